//! What the command line asks of a home, beyond what the libraries offer.

use std::path::{Path, PathBuf};

use super::drafts::Draft;
use super::folder::{self, Folder, is_home};
use super::handle::Home;
use super::names::suggestion;
use crate::error::{Error, Reason, Result};

/// The file in a home that has its private key.
pub const HOME_KEY: &str = folder::KEY;
/// The file in a home that has its policy.
pub const HOME_POLICY: &str = folder::POLICY;

/// The location of a home's store, if this is a home, and otherwise the location itself.
pub fn store_at(location: PathBuf) -> Result<PathBuf> {
    if is_home(&location) { Ok(Folder::open(&location)?.store()) } else { Ok(location) }
}

/// Fails, with the nearest name, unless this is a home.
pub fn check_home(path: &Path) -> Result<()> {
    Folder::open(path).map(drop)
}

impl Home {
    /// The draft that waits under a share's name, or has this id.
    #[doc(hidden)]
    pub fn draft_named(&self, typed: &str) -> Result<Draft> {
        let drafts = self.drafts()?;
        let advice = suggestion(typed, &drafts.iter().map(|draft| draft.name).collect::<Vec<_>>());
        let found = drafts.into_iter().find(|draft| draft.name.as_str() == typed || draft.id == typed);
        found.ok_or_else(|| Reason::DraftAbsent.because(format!("no draft {typed:.64} waits{advice}")))
    }
}

impl Draft {
    /// The answer of a command that has left this draft unapproved.
    #[doc(hidden)]
    pub fn still_waits(&self, cause: &str) -> Error {
        let message = format!(
            "{cause}, so nothing was sent, and the draft waits; `parabiont approve {}` asks on a terminal, and with --approve-all sends it",
            self.name
        );
        Reason::NotApproved.because(message).with("draft", self.id.as_str()).with("name", self.name)
    }
}
