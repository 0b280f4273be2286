//! Names as people give them.

use crate::context::Name;
use crate::error::{Error, Reason, Result, Spelled};

/// The name that a file or folder gives by default: its letters and digits, in lower case.
pub(super) fn made_from(text: &str) -> Option<Name> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Name::from_text(&format!("{:.64}", words.collect::<Vec<_>>().join("-").to_ascii_lowercase()))
}

/// The end of a message about something that is not there: the nearest name, or else all of them.
pub(super) fn suggestion(typed: &str, known: &[impl AsRef<str>]) -> String {
    let typed = format!("{typed:.100}").to_lowercase();
    let mut known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    known.dedup();
    let likeness = |name: &str| strsim::jaro_winkler(&typed, &name.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.75 => format!("; did you mean {nearest}?"),
        Some(_) => format!("; there is {}", known[..known.len().min(10)].join(", ")),
        None => String::new(),
    }
}

/// The peer that a person means.
pub(super) fn peer_among(typed: &str, peers: &[Name]) -> Result<Name> {
    peers.iter().copied().find(|name| name.as_str() == typed).ok_or_else(|| no_peer(typed, peers))
}

fn no_peer(typed: &str, peers: &[Name]) -> Error {
    let advice = match peers {
        [] => "; trust its card first".into(),
        _ => suggestion(typed, peers),
    };
    Reason::PeerAbsent.because(format!("this home has no peer {typed:.64}{advice}"))
}
