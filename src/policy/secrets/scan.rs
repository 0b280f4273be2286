//! Runs every rule over a text, and masks what they find.

use super::finding::Finding;
use super::{address, command, named, pem, random, token};
use crate::context::ScreenRule;

/// A mask changes what its neighbours stand next to, so masking repeats. The bound keeps time linear.
const ROUNDS: usize = 8;

/// The secrets and personal addresses in `text`, in order and not overlapping.
pub(crate) fn find(text: &str) -> Vec<Finding> {
    let blocks = pem::blocks(text);
    let by_rule = [
        (ScreenRule::PrivateKey, blocks.private),
        (ScreenRule::TokenPrefix, token::prefixed(text)),
        (ScreenRule::UrlPassword, address::url_passwords(text)),
        (ScreenRule::NamedSecret, named::after_names(text)),
        (ScreenRule::NamedSecret, named::in_columns(text)),
        (ScreenRule::NamedSecret, command::passwords(text)),
        (ScreenRule::RandomWord, random::long_words(text, &blocks.public)),
        (ScreenRule::RandomWord, random::lone_passwords(text, &blocks.public)),
    ];
    let mut found = Vec::new();
    for (rule, ranges) in by_rule {
        found.extend(ranges.into_iter().map(|range| Finding { rule, range }));
    }
    found.extend(
        address::emails(text).into_iter().map(|range| Finding { rule: ScreenRule::EmailAddress, range }),
    );
    merge(found)
}

/// `text` with each value replaced, and where the masks stand in it. [`find`] finds nothing in the result.
pub(crate) fn mask(text: &str) -> (String, Vec<Finding>) {
    let (mut text, mut masks) = (text.to_owned(), Vec::new());
    for _ in 0..ROUNDS {
        let found = find(&text);
        if found.is_empty() {
            return (text, masks);
        }
        masks.extend(found);
        (text, masks) = replace(&text, merge(masks));
    }
    // Only a chain in which each mask uncovers the next value gets here. It is masked as one value.
    replace(&text, vec![Finding { rule: masks[0].rule, range: 0..text.len() }])
}

/// Joins findings that overlap. The one that starts first names the rule, or else the one listed first.
fn merge(mut found: Vec<Finding>) -> Vec<Finding> {
    found.sort_by_key(|finding| finding.range.start);
    let mut merged: Vec<Finding> = Vec::new();
    for next in found {
        match merged.last_mut() {
            Some(last) if next.range.start < last.range.end => {
                last.range.end = last.range.end.max(next.range.end);
            }
            _ => merged.push(next),
        }
    }
    merged
}

fn replace(text: &str, mut found: Vec<Finding>) -> (String, Vec<Finding>) {
    let (mut masked, mut from) = (String::with_capacity(text.len()), 0);
    for Finding { rule, range } in &mut found {
        let mask = if *rule == ScreenRule::EmailAddress { "[e-mail]" } else { "[secret]" };
        masked.push_str(&text[from..range.start]);
        from = range.end;
        *range = masked.len()..masked.len() + mask.len();
        masked.push_str(mask);
    }
    masked.push_str(&text[from..]);
    (masked, found)
}
