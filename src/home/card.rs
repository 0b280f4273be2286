//! A card: all that one home needs to know of another. It holds no secret.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::folder::{CARD, Folder, PUBLIC_KEY, address_of, is_url, write};
use crate::canonical::read;
use crate::context::{BondId, Name};
use crate::error::{Reason, Result, words};
use crate::keys::PublicKey;
use crate::policy::Policy;

pub(super) const MAX_BYTES: usize = 2 << 20;

words! {
    enum Version {
        Current = "parabiont-card/v0.1",
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Card {
    version: Version,
    pub id: BondId,
    pub name: Name,
    #[serde(deserialize_with = "read::list::<_, _, 1, 4>")]
    pub public_keys: Vec<PublicKey>,
    pub address: String,
    policy: Value,
}

impl Card {
    pub fn parse(bytes: &[u8]) -> Result<(Self, Policy)> {
        let invalid = |field, cause: &str| Reason::CardInvalid.because(cause).about(field);
        let card: Self = read::document(bytes, Reason::CardInvalid)?;
        let policy = Policy::parse(card.policy.to_string()).map_err(|it| invalid("policy", it.message()))?;
        if address_of(&card.address).is_err() || !(is_url(&card.address) || card.address.starts_with('/')) {
            return Err(invalid(
                "address",
                "expected the absolute path of a folder, or an http or https URL",
            ));
        }
        Ok((card, policy))
    }

    /// Makes a home's `card.json` and `key.pub.pem` say what is so now.
    pub fn refresh(folder: &Folder, policy: &Policy) -> Result<()> {
        let card = Self {
            version: Version::Current,
            id: folder.settings.id,
            name: folder.settings.name,
            public_keys: vec![folder.key()?.public_key()],
            address: folder.address(),
            policy: serde_json::from_str(&policy.to_json()).expect("a policy is JSON"),
        };
        write_if_changed(&folder.path.join(PUBLIC_KEY), &card.public_keys[0].to_pem())?;
        write_if_changed(&folder.path.join(CARD), &format!("{:#}\n", serde_json::json!(card)))
    }
}

fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    let is_written = read::load(path, MAX_BYTES, Ok).is_ok_and(|bytes| bytes == text.as_bytes());
    if is_written { Ok(()) } else { write(path, text.as_bytes()) }
}
