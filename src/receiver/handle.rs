//! The receiver handle, and the steps that all of its decisions share.

use std::sync::Arc;
use std::time::Duration;

use super::acceptance::{Decision, Refused, cite};
use super::arrival::SignerId;
use super::missed::MissedNotices;
use crate::context::IssuerName;
use crate::error::{Error, Progress, Reason, Result};
use crate::keys::PrivateKey;
use crate::ledger::{Ledger, Record, Refusal, receipt_for, receipted};
use crate::objects::{Signed, SignedObject, Verdict};
use crate::store::Store;
use crate::verifier::Verifier;

/// Accepts signed objects into a store, and reads bonds back out. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Receiver {
    pub(super) verifier: Verifier,
    pub(super) store: Store,
    pub(super) identity: Option<PrivateKey>,
    pub(super) receipts_required: bool,
    pub(super) missed: Arc<MissedNotices>,
}

impl Receiver {
    /// A receiver that goes by the verifier's keys, policies and clock.
    pub fn new(verifier: &Verifier, store: &Store) -> Self {
        Self {
            verifier: verifier.clone(),
            store: store.by_clock(verifier.fixed_clock()),
            identity: None,
            receipts_required: false,
            missed: Arc::default(),
        }
    }

    /// Gives the receiver its account key. It then signs a receipt for each decision, and can relate.
    #[must_use]
    pub fn with_identity(self, key: &PrivateKey) -> Self {
        Self { identity: Some(key.clone()), ..self }
    }

    /// Refuses to read a bond until its decision has a receipt.
    ///
    /// The bonds that it accepts keep that demand, whichever receiver reads them.
    #[must_use]
    pub fn require_receipts(self) -> Self {
        Self { receipts_required: true, ..self }
    }

    pub(crate) fn verifier(&self) -> &Verifier {
        &self.verifier
    }

    /// Its store, which goes by the verifier's clock.
    pub fn store(&self) -> &Store {
        &self.store
    }

    pub(super) fn identity(&self) -> Result<&PrivateKey> {
        self.identity.as_ref().ok_or_else(|| {
            Reason::NoIdentity
                .because("relationships need the receiver's own account key; give it an identity")
        })
    }

    /// Binds the signer's key, and names its issuer's other keys too: a notice signed by a new key
    /// must reach the bonds that the old one made before it had the name.
    pub(super) fn bind(&self, ledger: &mut Ledger<'_>, signer: SignerId) -> Result<IssuerName> {
        if let Some(name) = signer.name {
            self.verifier.keys_of(name).try_for_each(|key| ledger.check_name(key, &name))?;
            self.verifier.keys_of(name).try_for_each(|key| ledger.name(key, &name))?;
        }
        ledger.bind(&signer.key, signer.name)
    }

    /// Signs and records the receipt of a decision, which must be the record just appended.
    pub(super) fn sign_receipt(&self, ledger: &mut Ledger<'_>, decision: &Record) -> Result<Option<String>> {
        let Some(key) = &self.identity else { return Ok(None) };
        let Some(receipt) = ledger.head()?.and_then(|head| receipt_for(decision, head)) else {
            return Ok(None);
        };
        let receipt = Signed::sign(receipt, key);
        ledger.append(receipted(&receipt))?;
        Ok(Some(receipt.to_json()))
    }

    /// Records a refusal if it can, and makes the error name that record.
    pub(super) fn record_refusal(
        &self,
        ledger: &mut Ledger<'_>,
        error: Error,
        refusal: Refusal,
        authentic: bool,
    ) -> Refused {
        let recorded = ledger.attempt(|ledger| {
            let Some(record) = ledger.record_refusal(refusal, authentic)? else { return Ok(None) };
            Ok(Some((self.sign_receipt(ledger, &record)?, record)))
        });
        match recorded {
            // A replay goes on naming the first decision.
            Ok(Some((receipt, record))) if error.reason() != Reason::Replay => {
                Refused { error: cite(error, &record.reference, receipt), recorded: true }
            }
            Ok(_) => Refused { error, recorded: true },
            Err(_) => Refused { error, recorded: false },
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

/// How long a refusal waits to be recorded.
pub(super) const REFUSAL_PATIENCE: Duration = Duration::from_millis(50);
