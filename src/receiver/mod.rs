//! The decisions that need keys and policy as well as the store.

mod accept;
mod admit;
mod demand;
mod examine;
mod missed;
mod read;
mod relationships;
mod take;
mod triage;

pub use accept::{AcceptOptions, Decision};
pub(crate) use accept::{BATCH_BYTES, BATCH_OBJECTS};
pub(crate) use demand::Demand;
pub(crate) use examine::Arrival;
pub use read::{HandOverOptions, Handover};

use std::sync::Arc;

use crate::context::IssuerName;
use crate::error::{Reason, Result};
use crate::keys::PrivateKey;
use crate::objects::Signed;
use crate::store::{Ledger, Record, Store, receipt_for, receipted};
use crate::verifier::Verifier;
use examine::Account;
use missed::MissedNotices;

/// Accepts signed objects into a store, and reads bonds back out. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Receiver {
    verifier: Verifier,
    store: Store,
    identity: Option<PrivateKey>,
    receipts_required: bool,
    missed: Arc<MissedNotices>,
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

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    fn identity(&self) -> Result<&PrivateKey> {
        self.identity.as_ref().ok_or_else(|| {
            Reason::NoIdentity
                .because("relationships need the receiver's own account key; give it an identity")
        })
    }

    /// Binds the account's key, and names its issuer's other keys too: a notice signed by a new key
    /// must reach the bonds that the old one made before it had the name.
    fn bind(&self, ledger: &mut Ledger<'_>, account: Account) -> Result<IssuerName> {
        if let Some(name) = account.name {
            self.verifier.keys_of(name).try_for_each(|key| ledger.check_name(key, &name))?;
            self.verifier.keys_of(name).try_for_each(|key| ledger.name(key, &name))?;
        }
        ledger.bind(&account.key, account.name)
    }

    /// Signs and records the receipt of a decision, which must be the record just appended.
    fn sign_receipt(&self, ledger: &mut Ledger<'_>, decision: &Record) -> Result<Option<String>> {
        let Some(key) = &self.identity else { return Ok(None) };
        let Some(receipt) = ledger.head()?.and_then(|head| receipt_for(decision, head)) else {
            return Ok(None);
        };
        let receipt = Signed::sign(receipt, key);
        ledger.append(receipted(&receipt))?;
        Ok(Some(receipt.to_json()))
    }
}
