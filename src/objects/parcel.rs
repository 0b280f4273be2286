//! The parcel: an envelope, unchanged, with CEP's sealed manifest around it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::capsule::CapsuleVersion;
use super::{Body, Claims, Envelope, ObjectType, Runtime, Signed, Surface, SurfaceParts, envelope};
use crate::canonical::{self, Canonical, Plain, read};
use crate::clock::format_time;
use crate::context::{BondId, Position};
use crate::error::{Reason, Result};
use crate::keys::{PublicKey, Signature};

pub(crate) struct Parcel {
    pub envelope: Envelope,
    pub seal: Signed<Manifest>,
}

/// An envelope, its manifest, and the signature of the type, a line feed and the canonical manifest.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Parcel")]
pub(super) struct Wire {
    #[serde(rename = "type")]
    _type: ObjectType,
    #[serde(deserialize_with = "read::object")]
    envelope: envelope::Wire,
    #[serde(deserialize_with = "read::object")]
    manifest: Manifest,
    signature: Signature,
}

/// The fields of CEP 14.2, and the capsule's place in its line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    schema: CapsuleVersion,
    surface_time_fragment: String,
    surface_context: String,
    surface_profile: String,
    surface_priority: String,
    sealed_created_at: String,
    /// `sha256:` and the digest of the canonical capsule.
    content_digest: String,
    causal_parent: Option<BondId>,
    line: BondId,
    #[serde(deserialize_with = "read::within::<_, 0, { 1 << 53 }>")]
    generation: i64,
    fork_of: Option<Member>,
    /// The key that signed the capsule. Being carried, it shows consistency and never authenticates.
    pub public_key: PublicKey,
    /// The runtime that signs this manifest, under a relationship; otherwise `public_key` signs.
    pub runtime: Option<Runtime>,
}

impl Body for Manifest {
    const TYPE: ObjectType = ObjectType::Parcel;
}

/// A bond, and the line that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Member {
    pub bond_id: BondId,
    pub line: BondId,
}

/// What a manifest says of a bond's forebears.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Descent {
    /// Any earlier id of the line, from which `generation` counts.
    pub line: BondId,
    pub generation: i64,
    pub causal_parent: Option<BondId>,
    /// The closed bond that the line goes on from. Renewals repeat it, as any may arrive first.
    pub fork_of: Option<Member>,
}

impl Descent {
    /// No forebears, which is all that a bare envelope says.
    pub fn first(bond_id: BondId) -> Self {
        Self { line: bond_id, generation: 0, causal_parent: None, fork_of: None }
    }

    /// What an object says of its own descent.
    pub fn claimed(envelope: &Envelope, manifest: Option<&Manifest>) -> Self {
        manifest.map_or(Self::first(envelope.claims.bond_id), Manifest::descent)
    }

    /// Where the bond with this descent stands. Its id says so, unless 0.1.0 sealed it: then the id is
    /// random, and its generation is its revision.
    pub fn position_of(&self, bond_id: &BondId) -> Position {
        let (own, line) = (bond_id.position(), self.line.position());
        if own.tag == line.tag {
            return own;
        }
        let generations = u32::try_from(self.generation).unwrap_or(u32::MAX);
        Position { revision: line.revision.saturating_add(generations), ..line }
    }

    /// The descent of the bond that follows `bond_id`, whose descent this is.
    pub fn next(self, bond_id: BondId) -> Self {
        Self { generation: self.generation + 1, causal_parent: Some(bond_id), ..self }
    }

    fn fits(&self, bond_id: BondId) -> bool {
        match self.causal_parent {
            None => self.generation == 0 && self.line == bond_id,
            Some(parent) => {
                self.generation > 0
                    && ![parent, self.line].contains(&bond_id)
                    && (self.generation == 1) == (parent == self.line)
            }
        }
    }
}

impl Manifest {
    pub fn of(
        envelope: &Envelope,
        priority: Option<&str>,
        descent: Descent,
        public_key: PublicKey,
        runtime: Option<Runtime>,
    ) -> Self {
        let Claims { version, issued_at, .. } = envelope.claims;
        let surface = envelope.claims.surface(priority);
        Self {
            schema: version,
            surface_time_fragment: surface.time,
            surface_context: surface.context,
            surface_profile: surface.profile,
            surface_priority: surface.priority,
            sealed_created_at: format_time(issued_at),
            content_digest: format!("sha256:{}", envelope.content_digest()),
            causal_parent: descent.causal_parent,
            line: descent.line,
            generation: descent.generation,
            fork_of: descent.fork_of,
            public_key,
            runtime,
        }
    }

    pub fn descent(&self) -> Descent {
        Descent {
            line: self.line,
            generation: self.generation,
            causal_parent: self.causal_parent,
            fork_of: self.fork_of,
        }
    }

    pub fn surface(&self) -> SurfaceParts {
        SurfaceParts {
            time: self.surface_time_fragment.clone(),
            context: self.surface_context.clone(),
            profile: self.surface_profile.clone(),
            priority: self.surface_priority.clone(),
            extension: None,
        }
    }

    /// The key that should have signed this manifest, by its own account.
    pub fn sealing_key(&self) -> &PublicKey {
        self.runtime.as_ref().map_or(&self.public_key, |runtime| &runtime.public_key)
    }

    /// Fails unless this is a manifest of `envelope`, whose capsule `key` signed.
    pub fn check_describes(&self, envelope: &Envelope, key: &PublicKey) -> Result<()> {
        let expected = Self::of(
            envelope,
            Some(&self.surface_priority),
            self.descent(),
            key.clone(),
            self.runtime.clone(),
        );
        let fault = if self.content_digest != expected.content_digest {
            "its content_digest is that of another capsule"
        } else if *self != expected || Surface::build(self.surface()).is_err() {
            "its surface, time or key is not the capsule's"
        } else if !self.descent().fits(envelope.claims.bond_id) {
            "its line, generation and causal_parent contradict each other or the bond id"
        } else {
            return Ok(());
        };
        Err(Reason::ManifestMismatch.because(format!("the manifest does not describe its envelope: {fault}")))
    }
}

impl<'de> Deserialize<'de> for Parcel {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let wire = Wire::deserialize(input)?;
        Ok(Self {
            envelope: Envelope::from_wire(wire.envelope),
            seal: Signed::attach(wire.manifest, wire.signature),
        })
    }
}

impl Canonical for Parcel {
    fn write(&self, out: &mut Vec<u8>) {
        canonical::object(
            out,
            &[
                ("envelope", &self.envelope),
                ("manifest", &serde_json::json!(self.seal.body)),
                ("signature", &serde_json::json!(self.seal.signature)),
                ("type", &Plain(ObjectType::Parcel.as_str())),
            ],
        );
    }
}
