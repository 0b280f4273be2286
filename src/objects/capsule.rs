//! The capsule: the part of an envelope that is signed.

use schemars::JsonSchema;
use serde::Deserialize;

use super::SurfaceParts;
use crate::canonical::{self, Canonical, Digest, Plain, read};
use crate::context::{BondId, Item, MAX_ITEMS, Name};
use crate::error::words;

words! {
    pub(crate) enum CapsuleVersion {
        Current = "parabiont-context/v0.1",
    }
}

pub(crate) const CAPSULE_VERSION: CapsuleVersion = CapsuleVersion::Current;

/// Reviewed context, with whom it is for and how long it may be read.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Capsule")]
pub(crate) struct Claims {
    pub version: CapsuleVersion,
    pub bond_id: BondId,
    pub audience: Name,
    pub purpose: Name,
    /// Unix seconds.
    #[serde(deserialize_with = "read::whole")]
    pub issued_at: i64,
    /// Unix seconds; the lease has ended at this time.
    #[serde(deserialize_with = "read::whole")]
    pub expires_at: i64,
    pub policy_digest: Digest,
    #[serde(deserialize_with = "read::objects::<_, _, 1, MAX_ITEMS>")]
    #[schemars(length(min = 1, max = MAX_ITEMS))]
    pub state: Vec<Item>,
}

impl Claims {
    /// The bytes that the signature covers.
    pub fn canonical(&self) -> Vec<u8> {
        // Room that is never touched is free. And glibc keeps twice its largest block between calls, which
        // then covers every copy of the text, instead of paging them all in afresh each time.
        let text = self.state.iter().map(|item| item.text.len()).sum::<usize>() * 3;
        let mut out = Vec::with_capacity(512 + self.state.len() * 256 + text);
        canonical::object(
            &mut out,
            &[
                ("audience", &self.audience),
                ("bond_id", &self.bond_id),
                ("expires_at", &self.expires_at),
                ("issued_at", &self.issued_at),
                ("policy_digest", &self.policy_digest),
                ("purpose", &self.purpose),
                ("state", &self.state),
                ("version", &Plain(self.version.as_str()) as &dyn Canonical),
            ],
        );
        out
    }

    pub fn surface(&self, priority: Option<&str>) -> SurfaceParts {
        SurfaceParts::new(self.issued_at, self.purpose.as_str(), self.audience.as_str(), priority)
    }
}
