//! An envelope as it was carried: bare, or in a parcel.

use super::envelope::Envelope;
use super::parcel::{Descent, Manifest, Member};
use super::signed::Signed;
use crate::context::Position;
use crate::error::{Reason, Result};
use crate::keys::PublicKey;

pub(crate) struct Carried {
    pub envelope: Envelope,
    pub seal: Option<Signed<Manifest>>,
}

impl Carried {
    /// Fails unless `key` signed the capsule, and any manifest is sealed and describes it.
    pub fn check_signed_by(&self, key: &PublicKey) -> Result<()> {
        if !key.signed(&self.envelope.canonical, &self.envelope.signature)
            || self.seal.as_ref().is_some_and(|seal| !seal.is_signed_by(seal.body.sealing_key()))
        {
            return Err(Reason::BadSignature.because("it was altered, or was not packed with this key"));
        }
        self.seal.iter().try_for_each(|seal| seal.body.check_describes(&self.envelope, key))
    }

    pub fn position(&self) -> Position {
        self.descent().position_of(&self.envelope.claims.bond_id)
    }

    pub fn member(&self) -> Member {
        Member { bond_id: self.envelope.claims.bond_id, line: self.descent().line }
    }

    /// What the manifest of the capsule that follows this one says.
    pub fn next_descent(&self) -> Descent {
        self.descent().next(self.envelope.claims.bond_id)
    }

    pub fn priority(&self) -> Option<String> {
        self.seal.as_ref().map(|seal| seal.body.surface().priority)
    }

    fn descent(&self) -> Descent {
        Descent::claimed(&self.envelope, self.seal.as_ref().map(|seal| &seal.body))
    }
}
