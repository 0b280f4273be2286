//! One step of keeping a home current.

use std::fs;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::write;
use super::handle::Home;
use super::holding::lapses;
use super::lines::{
    SigningKeys, allowed, close, is_renewal_due, items_of, may_be_read, renew, revise, terms,
};
use crate::canonical::read;
use crate::error::{Error, Result};
use crate::ledger::{Fact, Ledger, Outbound, Sent};
use crate::policy::Policy;
use crate::store::Access;

/// It is a file, so that it can tell of a store that is down.
const LAST_SYNC: &str = "last-sync.json";

/// That file is written when a failure comes or goes, and otherwise this often.
const NOTED_EVERY_SECONDS: i64 = 5;

/// How many lines are renewed under one lock.
const BATCH_LINES: usize = 32;

/// What a sync did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Synced {
    /// How many files it took from the inbox.
    pub taken: usize,
    /// How many shares it renewed, counting each peer.
    pub renewed: usize,
    /// How many it withdrew, because the policies no longer allow any of their items.
    pub withdrawn: usize,
    /// How many deliveries it made.
    pub delivered: usize,
    /// How many texts it erased.
    pub erased: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LastSync {
    pub at: i64,
    pub problem: Option<String>,
    could_renew: bool,
}

impl LastSync {
    /// Its time, if it kept the shares alive.
    pub fn renewing_at(&self) -> Option<i64> {
        self.could_renew.then_some(self.at)
    }
}

impl Home {
    /// Takes the inbox, renews the shares that are due, delivers what waits, and erases what has ended.
    ///
    /// It is safe to repeat, to kill and to run twice at once. Call it every second or so, and at least
    /// three times in a lease. A part that fails does not stop the others, and [`Self::status`] shows it.
    pub fn sync(&self) -> Result<Synced> {
        let taken = self.current().and_then(|current| self.take_inbox(&current));
        let renewed = self.renew_all();
        let could_renew = renewed.is_ok();
        let round = self.deliver();
        let erased = self.erase_ended();
        let synced = (|| {
            let (taken, renewed, round, erased) = (taken?.accepted, renewed?, round?, erased?);
            round.failure.map_or(Ok(Synced { taken, delivered: round.delivered, erased, ..renewed }), Err)
        })();
        let noted = self.note_sync(synced.as_ref().err(), could_renew);
        synced.and_then(|synced| noted.map(|()| synced))
    }

    pub(super) fn last_sync(&self) -> Option<LastSync> {
        read::load(&self.path().join(LAST_SYNC), 4096, |bytes| read::options(&bytes)).ok()
    }

    fn note_sync(&self, failure: Option<&Error>, could_renew: bool) -> Result<()> {
        let latest =
            LastSync { at: self.now(), problem: failure.map(|error| error.message().into()), could_renew };
        let says_as_much = |last: LastSync| {
            (&last.problem, last.could_renew) == (&latest.problem, could_renew)
                && (0..NOTED_EVERY_SECONDS).contains(&latest.at.saturating_sub(last.at))
        };
        if self.last_sync().is_some_and(says_as_much) {
            return Ok(());
        }
        write(&self.path().join(LAST_SYNC), serde_json::json!(latest).to_string().as_bytes())
    }

    pub(super) fn renew_all(&self) -> Result<Synced> {
        let own = self.policy()?;
        let due = self.store.read(Access::page(), |ledger| {
            let (key, mut due) = (self.key()?, Vec::new());
            for line in ledger.open_lines()?.into_iter().filter(|line| !line.is_withdrawn) {
                let has_new_terms = line.sent.terms != terms(&key, &own, &ledger.peer_of(&line.sent)?);
                if has_new_terms || is_renewal_due(&line, ledger.now) {
                    due.push(line.sent);
                }
            }
            Ok(due)
        })?;
        let mut synced = Synced::default();
        for batch in due.chunks(BATCH_LINES) {
            let record = |ledger: &mut Ledger<'_>| {
                let keys = self.signing_keys(ledger)?;
                for sent in batch {
                    let line = ledger.outbound(sent)?;
                    if line.is_live(ledger.now) {
                        refresh(ledger, line, &own, &keys, &mut synced)?;
                    }
                }
                Ok(())
            };
            self.store.write(Access::default(), record)?;
        }
        Ok(synced)
    }

    fn erase_ended(&self) -> Result<u64> {
        let note_lapses = |ledger: &mut Ledger<'_>| {
            let lines = lapses(ledger)?;
            if lines.iter().any(|lapse| !ledger.lapses().is_ok_and(|known| known.contains(lapse))) {
                ledger.append(Fact::Lapsed { lines })?;
            }
            Ok(ledger.has_changes())
        };
        let has_lapses = self.store.read(Access::page(), note_lapses)?;
        // Even a write of nothing finishes an erasure that a full disk or a long reader has held up.
        self.store.write(Access::default(), |ledger| Ok(has_lapses && note_lapses(ledger)?))?;
        let erased = self.store.erase_spent_texts()?;
        self.drop_old_keys().map(|()| erased)
    }

    fn drop_old_keys(&self) -> Result<()> {
        if self.folder.old_keys()?.is_empty() {
            return Ok(());
        }
        // Under the lock, no lease is on its way into the store, and no key on its way to the old ones.
        let drop_unused = |ledger: &mut Ledger<'_>| {
            let lines = ledger.open_lines()?;
            let signers =
                lines.iter().filter(|line| !line.is_withdrawn).flat_map(|line| &line.dispatch.signers);
            let in_use: Vec<_> =
                signers.filter(|(_, end)| may_be_read(*end, ledger.now)).map(|(key, _)| *key).collect();
            for (file, key) in self.folder.old_keys()? {
                if !in_use.contains(&key.public_key().fingerprint()) {
                    fs::remove_file(&file).map_err(|cause| Error::file(&file, cause))?;
                }
            }
            Ok(())
        };
        self.store.write(Access::default(), drop_unused).map(drop)
    }
}

/// Gives a live line a new lease if it needs one, and counts what it did.
fn refresh(
    ledger: &mut Ledger<'_>,
    mut line: Outbound,
    own: &Policy,
    keys: &SigningKeys,
    synced: &mut Synced,
) -> Result<()> {
    let peer = ledger.peer_of(&line.sent)?;
    let (theirs, terms) = (Policy::parse(&peer.policy)?, terms(&keys.present, own, &peer));
    if terms != line.sent.terms {
        // What a policy no longer allows stops travelling now.
        let items = allowed(items_of(ledger, &line)?, own, &theirs);
        if items.is_empty() {
            line.sent.is_disallowed = true;
            synced.withdrawn += 1;
            return close(ledger, &line, keys);
        }
        revise(ledger, Some(&line), Sent { terms, ..line.sent.clone() }, items, &theirs)?;
    } else if is_renewal_due(&line, ledger.now) {
        renew(ledger, &line, &theirs)?;
    } else {
        return Ok(());
    }
    synced.renewed += 1;
    Ok(())
}
