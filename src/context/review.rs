//! What an operator approved.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{Candidate, ItemId};
use crate::canonical::read::{self, MAX_OBJECT_BYTES};
use crate::canonical::{self, Digest};
use crate::error::{Reason, Result, words};

words! {
    enum Version {
        Current = "axionorm-review/v0.1",
    }
}

/// The approved items of a candidate, each pinned by its digest, so that an edit voids the approval.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Review {
    version: Version,
    #[serde(deserialize_with = "approvals")]
    approved: BTreeMap<ItemId, Digest>,
}

impl Review {
    /// Approves the items of `candidate` that have these ids, as they now stand.
    pub fn approve(candidate: &Candidate, ids: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let items: BTreeMap<_, _> =
            candidate.items().iter().map(|entry| (entry.item.id.as_str(), entry)).collect();
        let pin =
            |id: &str| match items.get(id) {
                Some(entry) => Ok((entry.item.id, entry.digest())),
                None => Err(Reason::ArgumentInvalid
                    .because(format!("the candidate has no item with the id {id:.64}"))),
            };
        let approved = ids.into_iter().map(|id| pin(id.as_ref())).collect::<Result<_>>()?;
        Ok(Self { version: Version::Current, approved })
    }

    /// Approves every item of `candidate`, as it now stands.
    pub fn approve_all(candidate: &Candidate) -> Self {
        let approved = candidate.items().iter().map(|entry| (entry.item.id, entry.digest())).collect();
        Self { version: Version::Current, approved }
    }

    /// Reads an `axionorm-review/v0.1` document.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Self> {
        read::document(json.as_ref(), Reason::ReviewInvalid)
    }

    /// Reads a review file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), MAX_OBJECT_BYTES, Self::parse)
    }

    /// The review as canonical JSON.
    pub fn to_json(&self) -> String {
        canonical::into_string(canonical::to_vec(self))
    }

    pub(crate) fn digest_of(&self, id: &ItemId) -> Option<&Digest> {
        self.approved.get(id)
    }
}

/// Reads the map of approvals. Serde's own would let the last of two equal keys win.
fn approvals<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<ItemId, Digest>, D::Error> {
    struct Visitor;

    impl<'de> de::Visitor<'de> for Visitor {
        type Value = BTreeMap<ItemId, Digest>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object that maps item ids to digests")
        }

        fn visit_map<A: de::MapAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
            let mut approved = BTreeMap::new();
            while let Some((id, digest)) = input.next_entry()? {
                if approved.insert(id, digest).is_some() {
                    return Err(de::Error::custom(format_args!("the id {id} is repeated")));
                }
            }
            Ok(approved)
        }
    }
    input.deserialize_map(Visitor)
}
