//! Accepting signed objects: batches, commits, and what happens when the store cannot be written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::acceptance::{Acceptance, Decision};
use super::arrival::{Arrival, Examined};
use super::demand::Demand;
use super::handle::{REFUSAL_PATIENCE, Receiver};
use crate::engine::PATIENCE;
use crate::error::{Class, Error, Reason, Result};
use crate::ledger::{Ledger, Prefetch};
use crate::objects::{Notification, SignedObject};
use crate::store::Access;

/// How many objects, or bytes of them, share one commit. Other writers get their turn in between.
pub(crate) const BATCH_OBJECTS: usize = 128;
pub(crate) const BATCH_BYTES: usize = 8 << 20;

/// What was said of an object outside its signature. It can send the object to triage, never past a check.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AcceptOptions {
    /// The name that it arrived under.
    pub name: Option<String>,
    /// The notification that announced it.
    pub notification: Option<Notification>,
}

impl Receiver {
    /// Verifies a signed object and records it: an envelope or parcel becomes a bond.
    ///
    /// A refusal has the detail `recorded`. Only the reason `replay` means that it arrived before.
    pub fn accept(&self, object: impl AsRef<[u8]>) -> Result<Decision> {
        self.accept_announced(object, &AcceptOptions::default())
    }

    /// [`Self::accept`], for an object that came with a name or a notification.
    pub fn accept_announced(&self, object: impl AsRef<[u8]>, options: &AcceptOptions) -> Result<Decision> {
        let arrival = Arrival::new(object.as_ref(), "accept")
            .announced(options.name.clone(), options.notification.as_ref());
        self.accept_all(vec![arrival]).remove(0)
    }

    /// Accepts objects in order, with one sync for every 128, and a result for each.
    pub fn accept_batch(&self, objects: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<Result<Decision>> {
        self.accept_all(objects.into_iter().map(|object| Arrival::new(object.as_ref(), "accept")).collect())
    }

    fn accept_all(&self, arrivals: Vec<Arrival>) -> Vec<Result<Decision>> {
        if self.store.awaits_demand() {
            let mut demand = Demand::default();
            arrivals.iter().for_each(|arrival| demand.add(self, arrival));
            if demand.is_for_a_new_store()
                && let Err(error) = self.store.make_if_on_demand()
            {
                return vec![Err(error); arrivals.len()];
            }
        }
        let (mut results, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
        let count = arrivals.len();
        for arrival in arrivals {
            bytes += arrival.size;
            batch.push(arrival);
            if batch.len() == BATCH_OBJECTS || bytes >= BATCH_BYTES || results.len() + batch.len() == count {
                results.extend(
                    self.decide_all(std::mem::take(&mut batch)).into_iter().map(Acceptance::into_result),
                );
                bytes = 0;
            }
        }
        results
    }

    /// Decides arrivals in one commit.
    pub(crate) fn decide_all(&self, arrivals: Vec<Arrival>) -> Vec<Acceptance> {
        let batch: Vec<_> = arrivals.into_iter().map(|arrival| self.examine(arrival)).collect();
        let outcomes = self.commit_all(&batch);
        batch.iter().zip(outcomes).map(|(examined, outcome)| self.follow_up(examined, outcome)).collect()
    }

    /// Does what a withdrawal needs outside its commit.
    fn follow_up(&self, examined: &Examined, outcome: Acceptance) -> Acceptance {
        match (&examined.arrival.object, &examined.signer, &outcome) {
            (Ok(SignedObject::Notice(notice)), Ok(signer), Acceptance::Undecided(error)) => {
                for id in [notice.body.bond_id, notice.body.line] {
                    self.missed.add(*signer, id, error);
                }
            }
            (Ok(SignedObject::Ending(ending)), ..) if outcome.is_accepted_or_replay() => {
                if let Err(error) = self.store.erase_relationship(&ending.body.relationship_id) {
                    return Acceptance::Undecided(error);
                }
            }
            _ => {}
        }
        outcome
    }

    fn commit_all(&self, batch: &[Examined]) -> Vec<Acceptance> {
        let commit = |patience| {
            let access = Access { prefetch: prefetch_for(batch), patience, ..Access::default() };
            self.store.write(access, |ledger| {
                Ok(batch.iter().map(|examined| self.decide_and_record(ledger, examined)).collect())
            })
        };

        let mut failure = match commit(REFUSAL_PATIENCE) {
            Ok(written) => return written.value,
            Err(failure) => failure,
        };
        // A refusal neither waits for the store nor depends on it. Only what may yet be accepted waits.
        if failure.reason() == Reason::StoreLocked
            && self.refusals_without_writing(batch, true).any(|refusal| refusal.is_none())
        {
            match commit(PATIENCE) {
                Ok(written) => return written.value,
                Err(later) => failure = later,
            }
        }
        // After an uncertain commit, a read could mistake this very call for an earlier arrival.
        self.refusals_without_writing(batch, failure.reason() != Reason::CommitUncertain)
            .map(|refusal| {
                refusal.map_or_else(|| Acceptance::Undecided(failure.clone()), Acceptance::unrecorded)
            })
            .collect()
    }

    /// For each object, the reason to turn it away if one can be found without the writers' lock.
    fn refusals_without_writing(
        &self,
        batch: &[Examined],
        mut may_read: bool,
    ) -> impl Iterator<Item = Option<Error>> {
        batch.iter().map(move |examined| {
            if examined.failure().is_some() || !may_read {
                return examined.failure().cloned();
            }
            let access =
                Access { prefetch: prefetch_for(std::slice::from_ref(examined)), ..Access::default() };
            let error = self.store.read(access, |ledger| self.decide(ledger, examined)).err()?;
            // A silent server costs one timeout, not one for each object.
            may_read = error.reason() != Reason::StoreUnavailable;
            (error.class() == Class::Refused).then_some(error)
        })
    }

    /// Decides one object and, if a check refuses it, records the refusal.
    pub(super) fn decide_and_record(&self, ledger: &mut Ledger<'_>, examined: &Examined) -> Acceptance {
        match ledger.attempt(|ledger| self.decide(ledger, examined)) {
            Ok(outcome) => outcome,
            Err(error) if error.class() == Class::Refused => {
                let refusal = examined.arrival.refusal(&error);
                Acceptance::Refused(self.record_refusal(ledger, error, refusal, examined.signer.is_ok()))
            }
            Err(error) => {
                examined.failure().cloned().map_or(Acceptance::Undecided(error), Acceptance::unrecorded)
            }
        }
    }

    /// Accepts or holds an object, or fails with the first check that it does not pass.
    fn decide(&self, ledger: &mut Ledger<'_>, examined: &Examined) -> Result<Acceptance> {
        match examined.arrival.object()?.envelope() {
            Some(envelope) => self.decide_capsule(ledger, examined, envelope),
            None => self.decide_statement(ledger, examined).map(Acceptance::Accepted),
        }
    }
}

/// What the decisions on the capsules among these are likely to look up.
fn prefetch_for(batch: &[Examined]) -> Prefetch {
    let mut prefetch = Prefetch::default();
    for examined in batch {
        if let (Ok(signer), Ok(object)) = (&examined.signer, &examined.arrival.object)
            && let Some(position) = object.position()
        {
            prefetch.add_line(&position.tag, &signer.key);
            prefetch.add_issuer(&signer.name.unwrap_or_else(|| signer.key.into()));
        }
    }
    prefetch
}
