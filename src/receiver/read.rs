//! Reading a bond. The store keeps the request, not the permission, so each read decides anew.

use serde::Deserialize;

use super::Receiver;
use super::accept::{REFUSAL_PATIENCE, unrecorded};
use crate::context::BondId;
use crate::error::{Class, Error, Reason, Result};
use crate::objects::{Envelope, Verdict};
use crate::store::{
    Admission, Closer, Fact, Held, Ledger, Record, Refusal, Standing, Subject, claimed, damaged,
};
use crate::verifier::Capsule;

/// Which bond to hand to a model.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HandOverOptions {
    /// The bond; by default, the newest live one whose key and policy this receiver holds.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// Follow renewals to the latest of its line.
    pub latest: bool,
    /// Who gets it, for the history.
    pub consumer: Option<String>,
}

/// A capsule, and the recorded decision to hand it to a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handover {
    /// Give this to `Store::record_outcome`. Until then the decision reads as unresolved.
    pub decision_ref: String,
    /// The context.
    pub capsule: Capsule,
}

impl Receiver {
    /// Checks that a bond is not closed, and verifies it under the present clock, keys and policy.
    ///
    /// It writes nothing.
    pub fn read(&self, bond_id: &BondId) -> Result<Capsule> {
        self.open(Some(bond_id), false).map(|(capsule, _)| capsule)
    }

    /// [`Self::read`] of the latest generation in the bond's line.
    pub fn read_latest(&self, bond_id: &BondId) -> Result<Capsule> {
        self.open(Some(bond_id), true).map(|(capsule, _)| capsule)
    }

    /// Reads a bond, and records the decision to hand it to a model, or the refusal.
    pub fn hand_over(&self, options: &HandOverOptions) -> Result<Handover> {
        let follows = options.latest || options.bond_id.is_none();
        loop {
            let handed = self.open(options.bond_id.as_ref(), follows).and_then(|(capsule, held)| {
                let Admission { bond_id, key, content_digest, relationship_id, .. } = held.admission;
                // It may have closed since the read; the history must never show it handed over after that.
                self.store.write(|ledger| match ledger.check_open(&bond_id, &key, relationship_id.as_ref()) {
                    Err(error) if follows && error.reason() == Reason::Superseded => Ok(None),
                    Err(error) => Err(error),
                    Ok(()) => {
                        let decision = ledger.append(Fact::HandedOver {
                            decision: Verdict::Continue,
                            bond_id,
                            admission: held.record.reference.clone(),
                            content_digest,
                            consumer: options.consumer.as_deref().map(|consumer| claimed(consumer, 200)),
                            receipt_required: self.receipts_required,
                        })?;
                        self.sign_receipt(ledger, &decision)?;
                        Ok(Some(Handover { decision_ref: decision.reference.clone(), capsule }))
                    }
                })
            });
            match handed {
                Ok(Some(handover)) => return Ok(handover),
                Ok(None) => {}
                Err(error) if error.class() == Class::Refused => {
                    return Err(self.record_refused_hand_over(options.bond_id, error));
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn record_refused_hand_over(&self, id: Option<BondId>, error: Error) -> Error {
        let recorded = self.store.write_within(REFUSAL_PATIENCE, |ledger| {
            let digest = id
                .map(|id| ledger.bond_of(None, &id))
                .transpose()?
                .flatten()
                .map(|held| held.admission.content_digest);
            let refusal = Refusal::new(
                &error,
                "hand-over",
                digest,
                id.iter().map(|id| ("bond_id", id.to_string())).collect(),
            );
            Ok(self.record_refusal(ledger, error.clone(), refusal, true))
        });
        recorded.map_or_else(|_| unrecorded(error), |(error, _)| error)
    }

    fn open(&self, id: Option<&BondId>, latest: bool) -> Result<(Capsule, Held)> {
        let signer = self.verifier.recent_signer();
        let likely =
            id.map_or_else(Vec::new, |id| Subject::deciding(id, &signer.fingerprint, &signer.issuer()));
        let (held, object) = self.store.read_about(likely, |ledger| {
            let id = match id {
                Some(id) => *id,
                None => {
                    ledger
                        .newest(|admission, _| self.verifier.holds(admission.key, admission.policy_digest))?
                        .bond_id
                }
            };
            let held = locate(ledger, &id, latest)?;
            let Admission { bond_id, key, relationship_id, expires_at, receipt_required, .. } =
                &held.admission;
            ledger.check_open(bond_id, key, relationship_id.as_ref())?;
            // The store learns a key's name at the next accept, and what was said under that name holds now.
            if let Some(name) = self.verifier.signer(*key).and_then(|signer| signer.name)
                && name != ledger.issuer_of(key)?
            {
                ledger.standing(&name, bond_id)?.check(bond_id)?;
            }
            if (*receipt_required || self.receipts_required)
                && ledger.receipt(&held.record.reference)?.is_none()
            {
                let error = Reason::ReceiptMissing
                    .because(format!("decision {} has no receipt yet; attach one", held.record.reference));
                return Err(error.with("decision_ref", &held.record.reference));
            }
            let object = self.text_of(ledger, &held.record, *expires_at)?;
            Ok((held, object))
        })?;

        let Admission { bond_id, key, signature, .. } = &held.admission;
        let signer = self.verifier.signer(*key).ok_or_else(|| {
            Reason::BadSignature.because(format!("the key {key}, which signed this bond, is not trusted now"))
        })?;
        let envelope = Envelope::from_stored(object, *signature)
            .filter(|envelope| signer.key.signed(&envelope.canonical, signature))
            .ok_or_else(|| damaged(format_args!("the text of bond {bond_id} is not what was accepted")))?;
        let policy = self.verifier.judge(&envelope.claims, self.verifier.now())?;
        Ok((Capsule::new(envelope, signer, policy), held))
    }

    /// The object kept beside a record that is not closed, or why it is gone.
    pub(super) fn text_of(
        &self,
        ledger: &mut Ledger<'_>,
        record: &Record,
        expires_at: i64,
    ) -> Result<Vec<u8>> {
        if let Some(object) = ledger.object(record)? {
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

/// The bond with this id or, with `latest`, the one that has taken its place.
fn locate(ledger: &mut Ledger<'_>, id: &BondId, latest: bool) -> Result<Held> {
    let held = ledger.bond_of(None, id)?;
    let issuers = match &held {
        Some(_) if !latest => Vec::new(),
        Some(held) => vec![ledger.issuer_of(&held.admission.key)?],
        // A bond that came late, or never, may still be known from the rest of its line.
        None => Vec::from_iter(ledger.issuers_naming(id)?),
    };
    let standing = match issuers[..] {
        [issuer] => ledger.standing(&issuer, id)?,
        _ if ledger.record(Subject::revoked(id))?.is_some() => Standing::Closed(Closer::Operator),
        _ => Standing::Current,
    };
    match (standing, held) {
        (Standing::Superseded(tip), _) if latest => {
            let tip = ledger.latest(&issuers[0], tip)?;
            let absent =
                || format!("the latest of the line is bond {tip}, which was not accepted; see the history");
            ledger
                .bond_of(issuers.first(), &tip)?
                .ok_or_else(|| Reason::BondAbsent.because(absent()).with("successor", tip))
        }
        (_, Some(held)) => Ok(held),
        (_, None) => {
            standing.check(id).and(Err(Reason::BondAbsent.because(format!("the store holds no bond {id}"))))
        }
    }
}
