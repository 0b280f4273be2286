//! Watching a delivery folder.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::receive::{Fate, Handled, ReceiveOptions};
use crate::error::{Error, Reason, Result};
use crate::receiver::Receiver;

/// Receives from one folder again and again, and reports what is new.
#[derive(Debug)]
pub struct Watcher {
    receiver: Receiver,
    folder: PathBuf,
    round: Mutex<Round>,
}

/// One pass through the folder, which may take several pages.
#[derive(Debug, Default)]
struct Round {
    after: Option<String>,
    /// The files that stay, each with its reason: those of this round, and those of the one before.
    left: HashSet<(String, Option<Reason>)>,
    left_before: HashSet<(String, Option<Reason>)>,
}

impl Receiver {
    /// Begins to watch a delivery folder, starting with the files that are there already.
    pub fn watch(&self, folder: impl Into<PathBuf>) -> Watcher {
        Watcher { receiver: self.clone(), folder: folder.into(), round: Mutex::default() }
    }
}

impl Watcher {
    /// Decides the next files, and waits up to `wait` if there are none. Call it in a loop.
    ///
    /// A file that stays in the folder is reported again only when its reason changes.
    pub fn poll(&self, wait: Duration) -> Result<Vec<Handled>> {
        let mut round = self.round.lock().unwrap_or_else(PoisonError::into_inner);
        let wait_ms = wait.as_millis().try_into().unwrap_or(u64::MAX);
        let options = ReceiveOptions { wait_ms, after: round.after.clone(), ..ReceiveOptions::default() };
        let mut page = self.receiver.receive(&self.folder, &options)?;
        page.items.retain(|item| item.fate != Fate::Left || round.is_news(item));
        if page.next.is_none() {
            round.left_before = std::mem::take(&mut round.left);
        }
        round.after = page.next;
        Ok(page.items)
    }
}

impl Round {
    fn is_news(&mut self, item: &Handled) -> bool {
        let left = (item.name.clone(), item.error.as_ref().map(Error::reason));
        let is_news = !self.left_before.contains(&left);
        self.left.insert(left);
        is_news
    }
}
