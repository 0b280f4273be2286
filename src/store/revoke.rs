//! The operator's changes to what is trusted: revoking bonds and keys, and ending relationships.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::handle::{Access, Store, Written};
use crate::canonical::Digest;
use crate::context::{BondId, IssuerName, RelationshipId};
use crate::engine::Erasure;
use crate::error::{Reason, Result};
use crate::ledger::{Ledger, Relationship, Sweep};

/// A revocation that has been synced to disk.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Revocation {
    /// Whether the store knew the line. If not it is blocked all the same, but check for a typo.
    pub seen: bool,
    /// Whether the erased text has left the store's files.
    pub erasure: Erasure,
}

/// Which keys to revoke: give either `fingerprint` or `issuer`. A `&Digest` converts into this.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RevokeKeyOptions {
    /// One key.
    pub fingerprint: Option<Digest>,
    /// Every key that the store knows under this name.
    pub issuer: Option<IssuerName>,
    /// Say what would be revoked, and change nothing.
    pub dry_run: bool,
}

/// What revoking keys did or, on a dry run, would do.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct KeyRevocation {
    /// Whether the store knew the key. If not it is blocked all the same, but check for a typo.
    pub seen: bool,
    /// Whether the erased text has left the store's files.
    pub erasure: Erasure,
    /// The keys' fingerprints.
    pub keys: Vec<Digest>,
    /// The name of their issuer, if it has one.
    pub issuer: Option<IssuerName>,
    /// How many texts they had signed, and were erased.
    pub erased: u64,
}

impl From<&Digest> for RevokeKeyOptions {
    fn from(fingerprint: &Digest) -> Self {
        Self { fingerprint: Some(*fingerprint), ..Self::default() }
    }
}

impl Store {
    /// Closes a bond and its whole line for good, and erases the text. Doing it again is harmless.
    pub fn revoke(&self, bond_id: &BondId) -> Result<Revocation> {
        let Written { value: seen, erasure } =
            self.write(Access::default(), |ledger| ledger.revoke(bond_id))?;
        Ok(Revocation { seen, erasure })
    }

    /// Closes every bond that a key has signed or ever will, at once, and then erases their text.
    ///
    /// Doing it again is harmless, and finishes an erasure that was broken off.
    pub fn revoke_key(&self, options: impl Into<RevokeKeyOptions>) -> Result<KeyRevocation> {
        let options: RevokeKeyOptions = options.into();
        let revoke = |ledger: &mut Ledger<'_>| {
            let (keys, mut seen) = (options.keys(ledger)?, false);
            for key in &keys {
                seen |= ledger.revoke_key(key)?;
            }
            Ok((seen, ledger.name_of(&keys[0])?, keys))
        };
        let (seen, issuer, keys) = if options.dry_run {
            self.read(Access::default(), revoke)?
        } else {
            self.write(Access::default(), revoke)?.value
        };
        let swept = match self.sweep(Sweep::SignedBy(&keys), options.dry_run) {
            Err(error) if !options.dry_run => {
                Err(error.about("the key is revoked, but some of its text remains"))
            }
            swept => swept,
        }?;
        Ok(KeyRevocation { seen, erasure: swept.erasure, keys, issuer, erased: swept.erased })
    }

    /// Ends a relationship from this side alone, as when the account key is lost, and erases its bonds.
    ///
    /// A receiver that has the key can also sign the end for the peer: see `Receiver::end_relationship`.
    pub fn abandon_relationship(&self, id: &RelationshipId) -> Result<Relationship> {
        let relationship =
            self.write(Access::default(), |ledger| ledger.end_relationship(id, None, true))?.value;
        self.erase_relationship(id).map(|()| relationship)
    }

    /// Erases the text that came under a relationship that has ended.
    pub(crate) fn erase_relationship(&self, id: &RelationshipId) -> Result<()> {
        let swept = self.sweep(Sweep::Under(id), false);
        swept
            .map(drop)
            .map_err(|error| error.about("the relationship has ended, but some of its text remains"))
    }

    /// Takes bare envelopes again from an issuer that a relationship made parcel-only.
    pub fn allow_envelopes(&self, issuer: &IssuerName) -> Result<()> {
        self.write(Access::default(), |ledger| ledger.allow_envelopes(issuer)).map(|written| written.value)
    }
}

impl RevokeKeyOptions {
    /// The keys that are meant, of which there is at least one.
    fn keys(&self, ledger: &mut Ledger<'_>) -> Result<Vec<Digest>> {
        match (self.fingerprint, self.issuer) {
            (Some(key), None) => Ok(vec![key]),
            (None, Some(issuer)) => match ledger.keys_of(&issuer)? {
                keys if keys.is_empty() => Err(Reason::IssuerAbsent.because(format!(
                    "the store knows no issuer {issuer}, so nothing was revoked; `list` shows the names"
                ))),
                keys => Ok(keys),
            },
            _ => Err(Reason::ArgumentInvalid.because("give either a key's fingerprint or its issuer's name")),
        }
    }
}
