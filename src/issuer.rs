//! The sender's side: packing, and the objects that keep a capsule fresh or withdraw it.

use serde::{Deserialize, Serialize};

use crate::canonical::{self, into_string};
use crate::clock;
use crate::context::{BondId, Candidate, Item, Review};
use crate::error::{Reason, Result};
use crate::keys::PrivateKey;
use crate::objects::{
    CAPSULE_VERSION, Claims, Descent, Envelope, Manifest, Member, Notice, Parcel, Runtime, Signed,
    SignedObject, Surface,
};
use crate::policy::{Policy, Withheld};

/// Filters and signs context under one policy.
#[derive(Clone, Debug)]
pub struct Issuer {
    policy: Policy,
    key: PrivateKey,
    /// Under a relationship, the runtime whose key seals manifests.
    runtime: Option<(Runtime, PrivateKey)>,
}

/// Options of [`Issuer::pack`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PackOptions {
    /// The bond's id; random by default.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// The time of issue; the system's by default.
    pub now: Option<i64>,
    /// Fail if an item that the review approves is withheld.
    pub strict: bool,
}

/// A signed envelope, and what was left out of it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Packed {
    /// The envelope, as canonical JSON.
    pub envelope: String,
    /// The id under which a receiver records it.
    pub bond_id: BondId,
    /// When its lease ends.
    pub expires_at: i64,
    /// The items that do not travel, and why.
    pub withheld: Vec<Withheld>,
}

/// Options of [`Issuer::parcel`]. With neither `renews` nor `fork_of`, the parcel starts a line.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParcelOptions {
    /// The sealed priority: that of `renews`, or else `normal`, by default.
    pub priority: Option<String>,
    /// The previous envelope or parcel of the line, which this one supersedes.
    pub renews: Option<String>,
    /// The envelope or parcel of a closed bond, which this new line goes on from.
    pub fork_of: Option<String>,
}

/// Options of [`Issuer::renew`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RenewOptions {
    /// The new bond's id; random by default.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// The time of issue; the system's by default.
    pub now: Option<i64>,
}

/// A parcel, and its place in its line.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sealed {
    /// The parcel, as canonical JSON.
    pub parcel: String,
    /// The id under which a receiver records it.
    pub bond_id: BondId,
    /// The id of the line's first bond.
    pub line: BondId,
    /// How many renewals came before it.
    pub generation: i64,
    /// When its lease ends.
    pub expires_at: i64,
}

impl Issuer {
    /// An issuer that signs with `key`.
    pub fn new(policy: &Policy, key: &PrivateKey) -> Self {
        Self { policy: policy.clone(), key: key.clone(), runtime: None }
    }

    #[cfg(feature = "store")]
    pub(crate) fn sealing_as(self, runtime: Runtime, key: PrivateKey) -> Self {
        Self { runtime: Some((runtime, key)), ..self }
    }

    /// Signs the items that both the review and the policy let through.
    ///
    /// A failure has the detail `withheld` too.
    pub fn pack(&self, candidate: &Candidate, review: &Review, options: &PackOptions) -> Result<Packed> {
        let selection = self.policy.select(candidate, review, options.strict)?;
        let envelope =
            self.sign(selection.items.into_iter().cloned().collect(), options.bond_id, options.now)?;
        Ok(Packed {
            envelope: into_string(canonical::bytes(&envelope)),
            bond_id: envelope.claims.bond_id,
            expires_at: envelope.claims.expires_at,
            withheld: selection.withheld,
        })
    }

    /// Seals a manifest around an envelope that this issuer packed.
    pub fn parcel(&self, envelope: impl AsRef<[u8]>, options: &ParcelOptions) -> Result<Sealed> {
        let (envelope, None) = self.own(envelope.as_ref())? else {
            return Err(Reason::ArgumentInvalid
                .because("this is a parcel already; give the envelope, or renew the parcel"));
        };
        let (descent, inherited) = match (&options.renews, &options.fork_of) {
            (Some(_), Some(_)) => {
                return Err(Reason::ArgumentInvalid.because("a parcel renews a line or forks one, not both"));
            }
            (Some(previous), None) => {
                let (previous, seal) = SignedObject::parse(previous.as_bytes())?.into_capsule()?;
                after(&previous, seal.as_ref())
            }
            (None, closed) => {
                let fork_of = closed.as_ref().map(|closed| member(closed.as_bytes())).transpose()?;
                (Descent { fork_of, ..Descent::first(envelope.claims.bond_id) }, None)
            }
        };
        self.seal(envelope, descent, options.priority.as_deref().or(inherited.as_deref()))
    }

    /// Makes the next generation of an envelope or parcel of this issuer's: same items, new lease.
    ///
    /// To change the items, the policy or the key, pack afresh and see [`ParcelOptions::renews`].
    pub fn renew(&self, previous: impl AsRef<[u8]>, options: &RenewOptions) -> Result<Sealed> {
        let (previous, seal) = self.own(previous.as_ref())?;
        // Labels are gone by now, so another policy could not judge these items.
        if previous.claims.policy_digest != self.policy.digest() {
            return Err(Reason::PolicyMismatch.because(
                "it was packed under another policy; pack the candidate again, as a parcel that renews it",
            ));
        }
        let (descent, priority) = after(&previous, seal.as_ref());
        self.seal(
            self.sign(previous.claims.state, options.bond_id, options.now)?,
            descent,
            priority.as_deref(),
        )
    }

    /// Signs a notice that closes the whole line of an envelope or parcel, wherever it is accepted.
    pub fn notice(&self, object: impl AsRef<[u8]>, now: Option<i64>) -> Result<String> {
        let Member { bond_id, line } = member(object.as_ref())?;
        Ok(Signed::sign(Notice { bond_id, line, issued_at: clock::now(now) }, &self.key).to_json())
    }

    fn sign(&self, state: Vec<Item>, bond_id: Option<BondId>, now: Option<i64>) -> Result<Envelope> {
        let issued_at = clock::now(now);
        let expires_at = issued_at.checked_add(self.policy.lease_seconds());
        let claims = Claims {
            version: CAPSULE_VERSION,
            bond_id: bond_id.map_or_else(BondId::random, Ok)?,
            audience: *self.policy.audience(),
            purpose: *self.policy.purpose(),
            issued_at,
            expires_at: expires_at
                .ok_or_else(|| Reason::ArgumentInvalid.because("now: expected Unix seconds"))?,
            policy_digest: self.policy.digest(),
            state,
        };
        Ok(Envelope::sign(claims, &self.key))
    }

    fn seal(&self, envelope: Envelope, descent: Descent, priority: Option<&str>) -> Result<Sealed> {
        let (runtime, key) =
            self.runtime.as_ref().map_or((None, &self.key), |(runtime, key)| (Some(runtime.clone()), key));
        let manifest = Manifest::of(&envelope, priority, descent, self.key.public_key(), runtime);
        Surface::build(manifest.surface())?;
        manifest.check_describes(&envelope, &manifest.public_key)?;
        let Claims { bond_id, expires_at, .. } = envelope.claims;
        let parcel = into_string(canonical::bytes(&Parcel { envelope, seal: Signed::sign(manifest, key) }));
        Ok(Sealed { parcel, bond_id, line: descent.line, generation: descent.generation, expires_at })
    }

    /// Reads an object that this key signed. Signing anything else again would skip review.
    fn own(&self, object: &[u8]) -> Result<(Envelope, Option<Signed<Manifest>>)> {
        let (envelope, seal) = SignedObject::parse(object)?.into_capsule()?;
        let key = self.key.public_key();
        if !key.signed(&envelope.canonical, &envelope.signature)
            || seal.as_ref().is_some_and(|seal| !seal.is_signed_by(seal.body.sealing_key()))
        {
            return Err(Reason::BadSignature.because("it was altered, or was not packed with this key"));
        }
        seal.iter().try_for_each(|seal| seal.body.check_describes(&envelope, &key))?;
        Ok((envelope, seal))
    }
}

/// The descent and priority of the generation after `previous`.
fn after(previous: &Envelope, seal: Option<&Signed<Manifest>>) -> (Descent, Option<String>) {
    (
        Descent::claimed(previous, seal).next(previous.claims.bond_id),
        seal.map(|seal| seal.body.surface().priority),
    )
}

fn member(object: &[u8]) -> Result<Member> {
    let (envelope, seal) = SignedObject::parse(object)?.into_capsule()?;
    Ok(Member { bond_id: envelope.claims.bond_id, line: Descent::claimed(&envelope, seal.as_ref()).line })
}
