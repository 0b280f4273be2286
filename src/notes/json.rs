//! JSON as models and logs give it: perhaps in a code fence, and perhaps a value on each line.

use std::collections::HashSet;
use std::fmt;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use serde::de::{self, Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Reason, Result};

/// Whether a text begins as a JSON object or a list of objects or strings does, in a fence or not.
pub(super) fn begins(text: &str) -> bool {
    let text = text.trim();
    let is_one_fence = text.starts_with("```") && text.ends_with("```") && text.matches("\n```").count() == 1;
    let text = text.split_once('\n').filter(|_| is_one_fence).map_or(text, |(_, inside)| inside.trim_start());
    let goes_on =
        |open, next: &[char]| text.strip_prefix(open).is_some_and(|rest| rest.trim_start().starts_with(next));
    goes_on('{', &['"', '\'', '“', '}']) || goes_on('[', &['{', '"'])
}

/// The value or, if there are several, a list of them.
pub(super) fn parse(text: &str) -> Result<Value> {
    if text.trim_start().starts_with(['{', '[']) {
        return values(text);
    }
    match &fenced(text)[..] {
        [only] => values(only),
        [] => values(text),
        _ => Err(Reason::CandidateInvalid
            .because("there are several code fences; keep only the one with the items")),
    }
}

fn fenced(text: &str) -> Vec<String> {
    let (mut fences, mut is_inside) = (Vec::<String>::new(), false);
    for event in Parser::new(text) {
        match (event, fences.last_mut()) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                fences.push(String::new());
                is_inside = true;
            }
            (Event::End(TagEnd::CodeBlock), _) => is_inside = false,
            (Event::Text(line), Some(fence)) if is_inside => *fence += &line,
            _ => {}
        }
    }
    fences
}

fn values(text: &str) -> Result<Value> {
    let invalid = |cause| -> Error {
        Reason::CandidateInvalid
            .because(format!("not a JSON document: {cause}; for prose, give the format markdown"))
    };
    let stream = || serde_json::Deserializer::from_str(text);
    stream().into_iter::<NoRepeats>().try_for_each(|checked| checked.map(drop)).map_err(invalid)?;
    let mut values = stream().into_iter().collect::<Result<Vec<Value>, _>>().map_err(invalid)?;
    Ok(if values.len() == 1 { values.remove(0) } else { values.into() })
}

/// Any JSON in which no object has a key twice. Otherwise a second `labels` could undo a denied one.
struct NoRepeats;

impl<'de> Deserialize<'de> for NoRepeats {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self)
    }
}

macro_rules! any_scalar {
    ($($visit:ident($($kind:ty)?)),+) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        })+
    };
}

impl<'de> de::Visitor<'de> for NoRepeats {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    any_scalar!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        while list.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut object: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, Self)) = object.next_entry::<String, Self>()? {
            if !keys.insert(key) {
                return Err(de::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}
