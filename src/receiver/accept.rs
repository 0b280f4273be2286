//! The one door: any signed object goes in, and one decision comes out.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Receiver;
use super::demand::Demand;
use super::examine::{Arrival, Examined};
use crate::context::BondId;
use crate::error::{Class, Error, Progress, Reason, Result};
use crate::objects::{Notification, ObjectType, SignedObject, Verdict};
use crate::store::{Ledger, PATIENCE, Record, Refusal, Subject};

/// How long a refusal waits to be recorded.
pub(super) const REFUSAL_PATIENCE: Duration = Duration::from_millis(50);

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

/// The decision to take an object, synced to disk.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    /// Always `continuation-approved`: anything less is an error.
    pub verification_state: Progress,
    /// `continue` or `fork`.
    pub decision: Verdict,
    /// The decision's reference in the history.
    pub decision_ref: String,
    /// The kind of object.
    pub object_type: ObjectType,
    /// The bond that it makes or concerns. Relationships and attestations have none.
    pub bond_id: Option<BondId>,
    /// How many items the bond has.
    pub items: usize,
    /// The signed receipt, if the receiver has an identity.
    #[schemars(extend("format" = "signed"))]
    pub receipt: Option<String>,
    /// For a notice, whether the store knew its line. If not, the line is blocked all the same.
    pub seen: Option<bool>,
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
                results.extend(self.decide_all(std::mem::take(&mut batch)));
                bytes = 0;
            }
        }
        results
    }

    /// Decides arrivals in one commit.
    pub(crate) fn decide_all(&self, arrivals: Vec<Arrival>) -> Vec<Result<Decision>> {
        let batch: Vec<_> = arrivals.into_iter().map(|arrival| self.examine(arrival)).collect();
        let results = self.commit_all(&batch);
        batch.iter().zip(results).map(|(examined, result)| self.follow_up(examined, result)).collect()
    }

    /// Does what a withdrawal needs outside its commit.
    fn follow_up(&self, examined: &Examined, result: Result<Decision>) -> Result<Decision> {
        let failure = result.as_ref().err();
        match (&examined.arrival.object, &examined.account, failure) {
            (Ok(SignedObject::Notice(notice)), Ok(account), Some(error))
                if error.class() != Class::Refused =>
            {
                for id in [notice.body.bond_id, notice.body.line] {
                    self.missed.add(*account, id, error);
                }
            }
            (Ok(SignedObject::Ending(ending)), ..)
                if failure.is_none_or(|error| error.reason() == Reason::Replay) =>
            {
                self.store.erase_relationship(&ending.body.relationship_id)?;
            }
            _ => {}
        }
        result
    }

    fn commit_all(&self, batch: &[Examined]) -> Vec<Result<Decision>> {
        let commit = |patience| {
            let decide = |ledger: &mut Ledger<'_>| {
                Ok(batch.iter().map(|examined| self.decide_and_record(ledger, examined)).collect())
            };
            let subjects = batch.iter().flat_map(Examined::subjects).collect();
            self.store.write_about(subjects, patience, decide).map(|(results, _)| results)
        };

        let mut failure = match commit(REFUSAL_PATIENCE) {
            Ok(results) => return results,
            Err(failure) => failure,
        };
        // A refusal neither waits for the store nor depends on it. Only what may yet be taken waits.
        if failure.reason() == Reason::StoreLocked
            && self.refusals_without_writing(batch, true).any(|refusal| refusal.is_none())
        {
            match commit(PATIENCE) {
                Ok(results) => return results,
                Err(later) => failure = later,
            }
        }
        // After an uncertain commit, a look could take this very call for an earlier arrival.
        self.refusals_without_writing(batch, failure.reason() != Reason::CommitUncertain)
            .map(|refusal| Err(refusal.map_or_else(|| failure.clone(), unrecorded)))
            .collect()
    }

    fn refusals_without_writing(
        &self,
        batch: &[Examined],
        mut may_look: bool,
    ) -> impl Iterator<Item = Option<Error>> {
        batch.iter().map(move |examined| {
            if examined.failure().is_some() || !may_look {
                return examined.failure().cloned();
            }
            let error =
                self.store.read_about(examined.subjects(), |ledger| self.decide(ledger, examined)).err()?;
            // A silent server costs one timeout, not one for each object.
            may_look = error.reason() != Reason::StoreUnavailable;
            (error.class() == Class::Refused && error.reason() != Reason::Triage).then_some(error)
        })
    }

    pub(super) fn decide_and_record(&self, ledger: &mut Ledger<'_>, examined: &Examined) -> Result<Decision> {
        match ledger.attempt(|ledger| self.decide(ledger, examined)) {
            Ok(decision) => Ok(decision),
            Err(error) if error.reason() == Reason::Triage => Err(error.with("recorded", true)),
            Err(error) if error.class() == Class::Refused => {
                let refusal = examined.arrival.refusal(&error);
                Err(self.record_refusal(ledger, error, refusal, examined.account.is_ok()))
            }
            Err(error) => Err(examined.failure().cloned().map_or(error, unrecorded)),
        }
    }

    fn decide(&self, ledger: &mut Ledger<'_>, examined: &Examined) -> Result<Decision> {
        let account = examined.account.clone()?;
        match examined.arrival.object()? {
            SignedObject::Envelope(envelope) => self.admit(ledger, examined, account, envelope, None),
            SignedObject::Parcel(parcel) => {
                self.admit(ledger, examined, account, &parcel.envelope, Some(&parcel.seal.body))
            }
            other => examined.verdict.clone().and_then(|()| self.take(ledger, account, other)),
        }
    }

    /// Records a refusal if it can, and returns it with the details that say so.
    pub(super) fn record_refusal(
        &self,
        ledger: &mut Ledger<'_>,
        error: Error,
        refusal: Refusal,
        authentic: bool,
    ) -> Error {
        let recorded = ledger.attempt(|ledger| {
            let Some(record) = ledger.record_refusal(refusal, authentic)? else { return Ok(None) };
            Ok(Some((self.sign_receipt(ledger, &record)?, record)))
        });
        match recorded {
            // A replay goes on naming the first decision.
            Ok(Some((receipt, record))) if error.reason() != Reason::Replay => {
                cite(error, &record, receipt).with("recorded", true)
            }
            Ok(_) => error.with("recorded", true),
            Err(_) => unrecorded(error),
        }
    }

    /// The decision that `record`, just appended, stands for.
    pub(super) fn approve(
        &self,
        ledger: &mut Ledger<'_>,
        record: &Record,
        object: &SignedObject,
        decision: Verdict,
    ) -> Result<Decision> {
        Ok(Decision {
            verification_state: Progress::ContinuationApproved,
            decision,
            decision_ref: record.reference.clone(),
            object_type: object.object_type(),
            bond_id: object.bond_id(),
            items: object.envelope().map_or(0, |envelope| envelope.claims.state.len()),
            seen: None,
            receipt: self.sign_receipt(ledger, record)?,
        })
    }
}

impl Examined {
    /// What the decision on a capsule is likely to look up.
    fn subjects(&self) -> Vec<Subject> {
        let (Ok(account), Some(position)) =
            (&self.account, self.arrival.object.iter().find_map(SignedObject::position))
        else {
            return Vec::new();
        };
        let issuer = &account.name.unwrap_or_else(|| account.key.into());
        let mut subjects = Subject::deciding(&position.tag, &account.key);
        subjects.push(Subject::parcels(issuer));
        subjects
    }
}

/// Makes an error name a decision, and carry its receipt if there is one.
pub(super) fn cite(error: Error, decision: &Record, receipt: Option<String>) -> Error {
    receipt.into_iter().fold(error.with("decision_ref", &decision.reference), |error, receipt| {
        error.with("receipt", receipt)
    })
}

/// The answer to an object that has come before, with what its sender missed the first time.
pub(super) fn replay(ledger: &mut Ledger<'_>, first: &Record, bond_id: Option<BondId>) -> Result<Error> {
    let error = Reason::Replay.because(format!("this has already arrived, as decision {}", first.reference));
    Ok(cite(error, first, ledger.receipt(&first.reference)?).with("bond_id", bond_id))
}

pub(super) fn unrecorded(error: Error) -> Error {
    if error.class() == Class::Refused { error.with("recorded", false) } else { error }
}
