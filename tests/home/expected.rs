//! What the model knows from the answers that it has had: which notes must never be read again, and where.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// No home's clock is further than this from the true time, in seconds.
pub const MAX_SKEW: i64 = 400;

/// Matches a note. Each is shared once, and a later one has a higher number.
pub const NOTE: &str = "note-[0-9]+-end";

/// A sender, and the name of one of its shares.
pub type Share = (&'static str, &'static str);

#[derive(Default)]
pub struct Expected {
    /// The share of each note.
    notes: Vec<Share>,
    /// For a home and a share, the notes below this number have ended there.
    floors: BTreeMap<(String, Share), usize>,
    /// For a peer and a share, the note that its sender means it to have, where the answers leave no doubt.
    meant: BTreeMap<(String, Share), Option<usize>>,
}

fn numbers(text: &str) -> BTreeSet<usize> {
    text.split("note-").filter_map(|rest| rest.split_once("-end")?.0.parse().ok()).collect()
}

impl Expected {
    pub fn new_note(&mut self, share: Share) -> String {
        self.notes.push(share);
        format!("note-{}-end", self.notes.len() - 1)
    }

    /// Takes in the answer to sharing the latest note. A call that was killed has none.
    pub fn shared(&mut self, share: Share, answer: &Value) {
        let note = self.notes.len() - 1;
        let Some(statuses) = answer["value"].as_array() else { return self.doubt(share) };
        self.raise(share.0, share, note);
        for status in statuses {
            let peer = status["peer"].as_str().unwrap();
            self.meant.insert((peer.into(), share), Some(note));
            if status["state"] == "delivered" {
                self.raise(peer, share, note);
            }
        }
    }

    pub fn withdrew(&mut self, share: Share, from_all: bool, now: i64, answer: &Value) {
        let Some(statuses) = answer["value"].as_array() else { return self.doubt(share) };
        if from_all {
            self.raise(share.0, share, self.notes.len());
        }
        for peer in statuses.iter().map(|status| status["peer"].as_str().unwrap()) {
            self.meant.insert((peer.into(), share), None);
            // Once the lease has ended, "withdrawn" does not say that the peer was told.
            let was_told = |status: &Value| {
                status["state"] == "withdrawn" && now < status["lapses_at"].as_i64().unwrap()
            };
            if statuses.iter().filter(|status| status["peer"] == peer).all(was_told) {
                self.raise(peer, share, self.notes.len());
            }
        }
    }

    /// Checks a context, and takes in that its notes have replaced the earlier ones.
    pub fn read(&mut self, home: &str, text: &str) -> Result<usize, String> {
        numbers(text).into_iter().for_each(|note| self.raise(home, self.notes[note], note));
        self.check_has_none_ended(home, text).map(|()| numbers(text).len())
    }

    pub fn check_has_none_ended(&self, home: &str, text: &str) -> Result<(), String> {
        let has_ended = |&note: &usize| {
            self.floors.get(&(home.into(), self.notes[note])).is_some_and(|&floor| note < floor)
        };
        match numbers(text).into_iter().find(has_ended) {
            Some(note) => Err(format!("note {note} has ended, and {home} has it in {text}")),
            None => Ok(()),
        }
    }

    /// Checks the context of a home that has had all that its peers meant to send.
    pub fn check_is_current(&self, home: &str, text: &str) -> Result<(), String> {
        for ((_, share), meant) in self.meant.iter().filter(|((peer, _), _)| peer == home) {
            if numbers(text).into_iter().find(|&note| self.notes[note] == *share) != *meant {
                return Err(format!("{home} should have {meant:?} of {share:?}, and has {text}"));
            }
        }
        Ok(())
    }

    fn raise(&mut self, home: &str, share: Share, note: usize) {
        let floor = self.floors.entry((home.into(), share)).or_default();
        *floor = note.max(*floor);
    }

    fn doubt(&mut self, share: Share) {
        self.meant.retain(|(_, known), _| *known != share);
    }
}
