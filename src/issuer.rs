//! The sender's side: packing, and the objects that keep a capsule fresh or withdraw it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::canonical::{self, into_string};
use crate::clock;
use crate::context::{BondId, Candidate, Item, Review};
use crate::error::{Reason, Result};
use crate::keys::PrivateKey;
use crate::objects::{
    CAPSULE_VERSION, Carried, Claims, Descent, Envelope, Manifest, Member, Notice, Parcel, Runtime, Signed,
    Surface,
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
#[derive(Clone, derive_more::Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PackOptions {
    /// The id of a new line's first bond; random by default.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// The time of issue; the system's by default.
    pub now: Option<i64>,
    /// Fail if an item that the review approves is withheld.
    pub strict: bool,
    /// Any envelope or parcel of the line whose text this one replaces.
    #[debug(skip)]
    #[schemars(extend("format" = "signed", "x-holds-text" = true))]
    pub updates: Option<String>,
    /// This issuer's earlier key signed `updates`. Receivers must trust both keys under one name.
    pub rotation: bool,
}

/// A signed envelope, and what was left out of it.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Packed {
    /// The envelope, as canonical JSON.
    #[debug(skip)]
    #[schemars(extend("format" = "signed", "x-holds-text" = true))]
    pub envelope: String,
    /// The id under which a receiver records it.
    pub bond_id: BondId,
    /// When its lease ends.
    pub expires_at: i64,
    /// The items that do not travel, and why.
    pub withheld: Vec<Withheld>,
}

/// Options of [`Issuer::parcel`].
#[derive(Clone, derive_more::Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ParcelOptions {
    /// The sealed priority: that of `renews`, or else `normal`, by default.
    pub priority: Option<String>,
    /// The envelope or parcel that this one updates, for the manifest to name as its parent.
    #[debug(skip)]
    #[schemars(extend("format" = "signed", "x-holds-text" = true))]
    pub renews: Option<String>,
    /// The envelope or parcel of a closed bond, which this new line goes on from.
    #[debug(skip)]
    #[schemars(extend("format" = "signed", "x-holds-text" = true))]
    pub fork_of: Option<String>,
}

/// Options of [`Issuer::renew`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RenewOptions {
    /// The time of issue; the system's by default.
    pub now: Option<i64>,
}

/// Options of [`Issuer::notice_with`].
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NoticeOptions {
    /// The time of issue; the system's by default.
    pub now: Option<i64>,
    /// This issuer's earlier key signed the object. Receivers must trust both keys under one name.
    pub rotation: bool,
}

/// A parcel, and its place in its line.
#[derive(Clone, derive_more::Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Sealed {
    /// The parcel, as canonical JSON.
    #[debug(skip)]
    #[schemars(extend("format" = "signed", "x-holds-text" = true))]
    pub parcel: String,
    /// The id under which a receiver records it.
    pub bond_id: BondId,
    /// An id of its line: the first, unless an envelope on the way was carried without its parcel.
    pub line: BondId,
    /// How many renewals and updates lie between that id and this one.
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
        let issued_at = clock::now(options.now);
        let bond_id = self.id_to_pack(options, issued_at)?;
        let selection = self.policy.select(candidate, review, options.strict)?;
        let envelope = self.sign(selection.items.into_iter().cloned().collect(), bond_id, issued_at)?;
        Ok(Packed {
            envelope: into_string(canonical::bytes(&envelope)),
            bond_id,
            expires_at: envelope.claims.expires_at,
            withheld: selection.withheld,
        })
    }

    fn id_to_pack(&self, options: &PackOptions, issued_at: i64) -> Result<BondId> {
        let invalid = |message| Err(Reason::ArgumentInvalid.because(message));
        match (&options.updates, options.bond_id) {
            (Some(previous), None) => {
                let previous = self.earlier(previous.as_bytes(), options.rotation);
                previous.map_err(|error| error.about("updates"))?.position().updated(issued_at)?.new_id()
            }
            (Some(_), Some(_)) => invalid("an update takes its id from its line, so leave out the bond id"),
            (None, _) if options.rotation => {
                invalid("rotation goes with updates; name what this one updates")
            }
            (None, Some(id)) if id.continues_a_line() => invalid(
                "version 8 UUIDs are the ids of renewals and updates; give another id, or use updates",
            ),
            (None, given) => given.map_or_else(BondId::random, Ok),
        }
    }

    /// Seals a manifest around an envelope that this issuer packed.
    pub fn parcel(&self, envelope: impl AsRef<[u8]>, options: &ParcelOptions) -> Result<Sealed> {
        let invalid = |message| Err(Reason::ArgumentInvalid.because(message));
        let Carried { envelope, seal: None } = self.own(envelope.as_ref())? else {
            return invalid("this is a parcel already; give the envelope, or renew the parcel");
        };
        let (id, priority) = (envelope.claims.bond_id, options.priority.as_deref());
        match (&options.renews, &options.fork_of) {
            (Some(_), Some(_)) => invalid("a parcel renews a line or forks one, not both"),
            (Some(previous), None) => {
                let previous = Carried::parse(previous.as_bytes())?;
                if !id.continues_a_line() || id.tag() != previous.position().tag {
                    return invalid(
                        "the envelope is not in the line that it should renew; pack it again with `updates`",
                    );
                }
                self.seal(envelope, previous.next_descent(), priority.or(previous.priority().as_deref()))
            }
            (None, Some(_)) if id.continues_a_line() => {
                invalid("a fork starts a new line; pack the envelope again without `updates`")
            }
            (None, closed) => {
                let closed = closed.as_ref().map(|closed| Carried::parse(closed.as_bytes())).transpose()?;
                let fork_of = closed.map(|closed| closed.member());
                self.seal(envelope, Descent { fork_of, ..Descent::first(id) }, priority)
            }
        }
    }

    /// Puts the items of an envelope or parcel of this issuer's on a new lease.
    ///
    /// A renewal never undoes an update. To change the items, the policy or the key, see
    /// [`PackOptions::updates`].
    pub fn renew(&self, previous: impl AsRef<[u8]>, options: &RenewOptions) -> Result<Sealed> {
        let previous = self.own(previous.as_ref())?;
        // Labels are gone by now, so another policy could not judge these items.
        if !self.policy.has_digest(previous.envelope.claims.policy_digest) {
            return Err(Reason::PolicyMismatch.because(
                "it was packed under another policy; pack the candidate again, as an update of it",
            ));
        }
        let (id, descent, priority) =
            (previous.position().new_id()?, previous.next_descent(), previous.priority());
        let envelope = self.sign(previous.envelope.claims.state, id, clock::now(options.now))?;
        self.seal(envelope, descent, priority.as_deref())
    }

    /// Signs a notice that closes the whole line of an envelope or parcel that this key signed.
    pub fn notice(&self, object: impl AsRef<[u8]>, now: Option<i64>) -> Result<String> {
        self.notice_with(object, &NoticeOptions { now, rotation: false })
    }

    /// [`Self::notice`], with options.
    pub fn notice_with(&self, object: impl AsRef<[u8]>, options: &NoticeOptions) -> Result<String> {
        let member = self.earlier(object.as_ref(), options.rotation)?.member();
        Ok(sign_notice(member, clock::now(options.now), &self.key))
    }

    /// Signs items that have been reviewed and selected, for a lease that is no longer than the policy's.
    #[cfg(feature = "store")]
    pub(crate) fn envelope(&self, state: Vec<Item>, bond_id: BondId, lease: Range<i64>) -> String {
        into_string(canonical::bytes(&self.sign_for(state, bond_id, lease)))
    }

    fn sign(&self, state: Vec<Item>, bond_id: BondId, issued_at: i64) -> Result<Envelope> {
        let expires_at = issued_at.checked_add(self.policy.lease_seconds());
        let expires_at =
            expires_at.ok_or_else(|| Reason::ArgumentInvalid.because("now: expected Unix seconds"))?;
        Ok(self.sign_for(state, bond_id, issued_at..expires_at))
    }

    fn sign_for(&self, state: Vec<Item>, bond_id: BondId, lease: Range<i64>) -> Envelope {
        let claims = Claims {
            version: CAPSULE_VERSION,
            bond_id,
            audience: *self.policy.audience(),
            purpose: *self.policy.purpose(),
            issued_at: lease.start,
            expires_at: lease.end,
            policy_digest: self.policy.digest(),
            state,
        };
        Envelope::sign(claims, &self.key)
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
    fn own(&self, object: &[u8]) -> Result<Carried> {
        let object = Carried::parse(object)?;
        object.check_signed_by(&self.key.public_key()).map(|()| object)
    }

    /// Reads the object that an update or a notice is about. Under the wrong key, neither has any effect.
    fn earlier(&self, object: &[u8], is_rotation: bool) -> Result<Carried> {
        let object = Carried::parse(object)?;
        match (is_rotation, &object.seal) {
            (true, Some(seal)) => object.check_signed_by(&seal.body.public_key)?,
            (true, None) => {}
            (false, _) => object.check_signed_by(&self.key.public_key()).map_err(|error| {
                error.reason().because(format!(
                    "{}; use the key that packed it or, if this key has replaced that one, say `rotation`",
                    error.message()
                ))
            })?,
        }
        Ok(object)
    }
}

pub(crate) fn sign_notice(Member { bond_id, line }: Member, issued_at: i64, key: &PrivateKey) -> String {
    Signed::sign(Notice { bond_id, line, issued_at }, key).to_json()
}

/// What `pack` returns can be given wherever an envelope belongs.
impl AsRef<[u8]> for Packed {
    fn as_ref(&self) -> &[u8] {
        self.envelope.as_bytes()
    }
}

impl AsRef<[u8]> for Sealed {
    fn as_ref(&self) -> &[u8] {
        self.parcel.as_bytes()
    }
}
