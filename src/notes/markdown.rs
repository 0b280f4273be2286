//! Markdown and plain text: an entry for each section, with its heading.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use super::entry::{Entries, Entry};

/// The events of a text, each with how many blocks enclose it.
fn events(text: &str) -> impl Iterator<Item = (usize, Event<'_>, Range<usize>)> {
    // Otherwise the line under a file's front matter or a table's head would make a heading.
    let body = front_matter_end(text);
    Parser::new_ext(&text[body..], Options::ENABLE_TABLES).into_offset_iter().scan(
        0,
        move |open, (event, range)| {
            *open -= usize::from(matches!(event, Event::End(_)));
            let depth = *open;
            *open += usize::from(matches!(event, Event::Start(_)));
            Some((depth, event, body + range.start..body + range.end))
        },
    )
}

/// The parser's own option would also take any two rules further down, and the headings between them.
fn front_matter_end(text: &str) -> usize {
    let inside = text.strip_prefix("---\n").filter(|inside| !inside.starts_with('\n'));
    inside.and_then(|inside| inside.split_once("\n---\n")).map_or(0, |(_, body)| text.len() - body.len())
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where each outermost block begins, in order.
pub(super) fn block_starts(text: &str) -> Vec<usize> {
    let blocks = events(text).filter(|(depth, event, _)| *depth == 0 && !matches!(event, Event::End(_)));
    blocks.map(|(_, _, range)| line_start(text, range.start)).collect()
}

struct Heading {
    start: usize,
    level: HeadingLevel,
    words: String,
}

fn headings(text: &str) -> Vec<Heading> {
    let (mut headings, mut is_inside) = (Vec::<Heading>::new(), false);
    for (depth, event, range) in events(text) {
        match (depth, event, headings.last_mut()) {
            (0, Event::Start(Tag::Heading { level, .. }), _) => {
                headings.push(Heading { start: line_start(text, range.start), level, words: String::new() });
                is_inside = true;
            }
            (0, ..) => is_inside = false,
            (_, Event::Text(words) | Event::Code(words), Some(heading)) if is_inside => {
                heading.words += &words
            }
            (_, Event::SoftBreak, Some(heading)) if is_inside => heading.words.push(' '),
            _ => {}
        }
    }
    headings
}

pub(super) fn read(text: &str) -> Entries {
    let headings = headings(text);
    let end_of = |next: usize| headings.get(next).map_or(text.len(), |heading| heading.start);
    let mut entries = vec![Entry::new("intro".into(), text[..end_of(0)].into())];
    let mut above: Vec<&Heading> = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        above.retain(|outer| outer.level < heading.level);
        let entry = Entry::new(heading.words.clone(), text[heading.start..end_of(index + 1)].into());
        entries.push(Entry { parent: above.last().map(|outer| outer.words.clone()), ..entry });
        above.push(heading);
    }
    Entries { entries, are_sections: true, ..Entries::default() }
}
