//! Reading a bond. The store keeps the request, not the permission, so each read decides anew.

use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Deserialize;

use super::acceptance::Refused;
use super::handle::{REFUSAL_PATIENCE, Receiver};
use crate::context::BondId;
use crate::engine::damaged;
use crate::error::{Class, Error, Reason, Result};
use crate::ledger::{Bonded, Closer, Closure, Fact, Ledger, Line, Outcome, Refusal, claimed};
use crate::objects::{Envelope, Lease, Verdict};
use crate::store::{Access, Store};
use crate::verifier::Capsule;

/// Which bond to hand to a model: give either `bond_id` or `newest`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HandOverOptions {
    /// The bond.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// The live bond that was accepted last, from any issuer whose key and policy this receiver holds.
    pub newest: bool,
    /// Follow renewals and updates to the latest of its line.
    pub latest: bool,
    /// Who gets it, for the history.
    pub consumer: Option<String>,
}

/// A capsule, and the recorded decision to hand it to a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handover {
    /// The decision's reference in the history.
    pub decision_ref: String,
    /// The context.
    pub capsule: Capsule,
    store: Store,
    outcome: Arc<OnceLock<Outcome>>,
}

impl Handover {
    /// Records what came of it. Until then the decision reads as unresolved.
    ///
    /// The first outcome that is given counts. A later call only tries again to record that one.
    pub fn conclude(&self, outcome: Outcome) -> Result<()> {
        let outcome =
            if outcome == Outcome::Unresolved { outcome } else { *self.outcome.get_or_init(|| outcome) };
        let recorded = self.store.record_outcome(&self.decision_ref, outcome);
        recorded.map(drop).map_err(|error| error.with("decision_ref", &self.decision_ref))
    }
}

impl Receiver {
    /// Checks that a bond is not closed, and verifies it under the present clock, keys and policy.
    ///
    /// It writes nothing.
    pub fn read(&self, bond_id: &BondId) -> Result<Capsule> {
        self.read_bond(Some(bond_id), false).map(|(capsule, _)| capsule)
    }

    /// [`Self::read`] of the current capsule of a line, given any of that line's ids.
    pub fn read_latest(&self, bond_id: &BondId) -> Result<Capsule> {
        self.read_bond(Some(bond_id), true).map(|(capsule, _)| capsule)
    }

    /// Reads a bond, and records the decision to hand it to a model, or the refusal.
    pub fn hand_over(&self, options: &HandOverOptions) -> Result<Handover> {
        // An id that was lost on the way must not stand for whichever bond is newest.
        if options.newest == options.bond_id.is_some() {
            return Err(Reason::ArgumentInvalid.because("give either a bond id or `newest`"));
        }
        let follows = options.latest || options.newest;
        loop {
            let handed = self.read_bond(options.bond_id.as_ref(), follows).and_then(|(capsule, current)| {
                let Lease { bond_id, content_digest, .. } = current.lease();
                // It may have closed since the read; the history must never show it handed over after that.
                let written = self.store.write(Access::default(), |ledger| {
                    match ledger.closure(&bond_id, &current.admission)? {
                        Some(Closure::Superseded { .. }) if follows => return Ok(None),
                        Some(closure) => return Err(closure.error(&bond_id)),
                        None => {}
                    }
                    let decision = ledger.append(Fact::HandedOver {
                        decision: Verdict::Continue,
                        bond_id,
                        admission: current.decision.reference.clone(),
                        content_digest,
                        consumer: options.consumer.as_deref().map(|consumer| claimed(consumer, 200)),
                        receipt_required: self.receipts_required,
                    })?;
                    self.sign_receipt(ledger, &decision)?;
                    Ok(Some(decision.reference.clone()))
                })?;
                let (store, outcome) = (self.store.clone(), Arc::default());
                Ok(written.value.map(|decision_ref| Handover { decision_ref, capsule, store, outcome }))
            });
            match handed {
                Ok(Some(handover)) => return Ok(handover),
                Ok(None) => {}
                Err(error) if error.class() == Class::Refused => {
                    return Err(self.record_refused_hand_over(options, error));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn record_refused_hand_over(&self, options: &HandOverOptions, error: Error) -> Error {
        let id = options.bond_id;
        let claims = [("bond_id", id.map(|id| id.to_string())), ("consumer", options.consumer.clone())];
        let claims = claims.into_iter().filter_map(|(field, claim)| Some((field, claim?))).collect();
        let recorded =
            self.store.write(Access { patience: REFUSAL_PATIENCE, ..Access::default() }, |ledger| {
                let line = id.map(|id| ledger.line_of(&id)).transpose()?.flatten();
                let digest = line.and_then(|line| line.last).map(|last| last.lease().content_digest);
                let refusal = Refusal::new(&error, "hand-over", digest, claims);
                Ok(self.record_refusal(ledger, error.clone(), refusal, true))
            });
        recorded.map_or(Refused { error, recorded: false }, |written| written.value).into_error()
    }

    /// Runs every check of a read, in order, on a bond or, with no id, on the newest.
    pub(crate) fn read_bond(&self, id: Option<&BondId>, latest: bool) -> Result<(Capsule, Bonded)> {
        let mut access = Access::default();
        if let Some((id, signer)) = id.zip(self.verifier.recent_signer()) {
            access.prefetch.add_line(&id.tag(), &signer.fingerprint);
        }
        let (current, object) = self.store.read(access, |ledger| {
            // 1. This receiver could record a notice. If not, it might have missed one.
            ledger.check_may_append()?;
            // 2. The store knows the line.
            let id = id.map_or_else(|| self.newest_id(ledger), |id| Ok(*id))?;
            let line = self.line_of(ledger, &id)?;
            // 3. Its key, its line and its relationship are open, and the capsule has not been replaced.
            let current = current_of(ledger, &line, &id, latest)?;
            // 4. No notice for the line has arrived and failed to be recorded.
            self.missed.check(ledger, &line)?;
            // 5. It has a receipt, if it needs one.
            self.check_receipt(ledger, &current)?;
            // 6. Its text is still there.
            let seq = ledger.text_seq(&current)?;
            let object = self.text_of(ledger, seq, current.lease().expires_at)?;
            Ok((current, object))
        })?;

        // 7. Its key is still trusted.
        let (key, lease) = (current.admission.key, current.lease());
        let signer = self.verifier.signer(key).ok_or_else(|| {
            Reason::BadSignature.because(format!("the key {key}, which signed this bond, is not trusted now"))
        })?;
        // 8. The text is what that key signed.
        let envelope = Envelope::from_stored(object, current.admission.signature)
            .map(|kept| if current.renewal.is_some() { kept.with_lease(&lease) } else { kept })
            .filter(|envelope| signer.key.signed(&envelope.canonical, &lease.signature))
            .ok_or_else(|| {
                damaged(format_args!("the text of bond {} is not what was accepted", lease.bond_id))
            })?;
        // 9. It is fresh, and the present policy allows it.
        let policy = self.verifier.judge(signer, &envelope.claims, self.verifier.now())?;
        Ok((Capsule::new(envelope, signer, policy), current))
    }

    fn newest_id(&self, ledger: &mut Ledger<'_>) -> Result<BondId> {
        let newest = ledger.newest(|admission, _| {
            self.verifier.signer(admission.key).is_some_and(|signer| signer.may_use(admission.policy_digest))
        });
        newest.map(|bond| bond.bond_id)
    }

    /// An id's line, as it will be once the store has learnt the names that this receiver gives to keys.
    fn line_of(&self, ledger: &mut Ledger<'_>, id: &BondId) -> Result<Line> {
        let mut line = ledger.line_of(id)?;
        let key = line.as_ref().and_then(|line| line.last.as_ref()).map(|last| last.admission.key);
        if let Some(signer) = key.and_then(|key| self.verifier.signer(key)) {
            self.bind(ledger, signer.into())?;
            if ledger.has_changes() {
                line = ledger.line_of(id)?;
            }
        }
        match line {
            Some(line) => Ok(line),
            None if ledger.marks(id.tag())?.revoked => Err(Closure::Revoked(Closer::Operator).error(id)),
            None => Err(absent(id)),
        }
    }

    fn check_receipt(&self, ledger: &mut Ledger<'_>, current: &Bonded) -> Result<()> {
        let reference = &current.decision.reference;
        if (current.admission.receipt_required || self.receipts_required)
            && ledger.receipt(reference)?.is_none()
        {
            let error = Reason::ReceiptMissing
                .because(format!("decision {reference} has no receipt yet; attach one"));
            return Err(error.with("decision_ref", reference));
        }
        Ok(())
    }

    /// The object kept beside a record that is not closed, or why it is gone.
    pub(super) fn text_of(&self, ledger: &mut Ledger<'_>, seq: i64, expires_at: i64) -> Result<Vec<u8>> {
        if let Some(object) = ledger.object(seq)? {
            return Ok(object);
        }
        self.verifier.check_fresh(i64::MIN, expires_at, ledger.now)?;
        Err(if expires_at <= ledger.pruned_through()? {
            Reason::TextErased
                .because("its text was pruned under a later clock; delivering it again restores it")
        } else {
            damaged("the text is missing, and delivering the capsule again restores it")
        })
    }
}

/// The line's current capsule, if nothing has closed it and it is the one that is asked for.
fn current_of(ledger: &mut Ledger<'_>, line: &Line, id: &BondId, latest: bool) -> Result<Bonded> {
    let wanted = line.latest_id().filter(|_| latest).unwrap_or(*id);
    let closure = match &line.last {
        Some(Bonded { admission, .. }) => {
            ledger.first_closure(&admission.key, line.closure(&wanted), admission.relationship_id)?
        }
        None => line.closure(&wanted),
    };
    match (closure, line.current()) {
        (Some(closure), _) => Err(closure.error(id)),
        (None, Some(current)) if current.lease().bond_id == wanted => Ok(current.clone()),
        _ if wanted == *id => Err(absent(id)),
        _ => Err(Reason::BondAbsent
            .because(format!(
                "the latest of the line is bond {wanted}, which has not been accepted; see the history"
            ))
            .with("successor", wanted)),
    }
}

fn absent(id: &BondId) -> Error {
    Reason::BondAbsent.because(format!("the store holds no bond {id}"))
}
