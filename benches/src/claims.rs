//! A capsule as typed values, and its spellings in JSON.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub name: &'static str,
    pub items: usize,
    pub chars: usize,
    /// How many different envelopes a race goes through.
    pub distinct: usize,
    /// How many calls make one round of a few milliseconds.
    pub calls: usize,
}

pub const SMALL: Size = Size { name: "small", items: 1, chars: 60, distinct: 1000, calls: 100 };
pub const TYPICAL: Size = Size { name: "typical", items: 20, chars: 300, distinct: 300, calls: 50 };
pub const LARGE: Size = Size { name: "large", items: 100, chars: 2000, distinct: 24, calls: 4 };
pub const MAX: Size = Size { name: "max", items: 500, chars: 10_000, distinct: 3, calls: 1 };
pub const SIZES: [Size; 4] = [SMALL, TYPICAL, LARGE, MAX];

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    Compact,
    /// As `json.dumps` writes by default: spaces, `\u` escapes and unsorted keys.
    Python,
}

/// The fields are in sorted order, so that serde_json writes the canonical form.
#[derive(Serialize, Deserialize)]
pub struct Claims<S = String> {
    pub audience: S,
    pub bond_id: S,
    pub expires_at: i64,
    pub issued_at: i64,
    pub policy_digest: S,
    pub purpose: S,
    pub state: Vec<Item<S>>,
    pub version: S,
}

#[derive(Serialize, Deserialize)]
pub struct Item<S = String> {
    pub id: S,
    pub kind: S,
    pub text: S,
    pub topic: S,
}

impl Claims {
    pub fn json(&self, spelling: Spelling) -> String {
        if spelling == Spelling::Compact {
            return serde_json::to_string(self).expect("claims are plain data");
        }
        let Self { audience, bond_id, expires_at, issued_at, policy_digest, purpose, state, version } = self;
        let item = |Item { id, kind, text, topic }: &Item| {
            format!(r#"{{"id": "{id}", "kind": "{kind}", "topic": "{topic}", "text": {}}}"#, in_ascii(text))
        };
        let state = state.iter().map(item).collect::<Vec<_>>().join(", ");
        format!(
            "{{\"version\": \"{version}\", \"bond_id\": \"{bond_id}\", \"audience\": \"{audience}\", \
             \"purpose\": \"{purpose}\", \"issued_at\": {issued_at}, \"expires_at\": {expires_at}, \
             \"policy_digest\": \"{policy_digest}\", \"state\": [{state}]}}"
        )
    }

    pub fn envelope(&self, key: &SigningKey, spelling: Spelling) -> String {
        let canonical = self.json(Spelling::Compact);
        let signature = BASE64_STANDARD.encode(key.sign(canonical.as_bytes()).to_bytes());
        match spelling {
            Spelling::Compact => format!(r#"{{"capsule":{canonical},"signature":"{signature}"}}"#),
            Spelling::Python => {
                format!(r#"{{"capsule": {}, "signature": "{signature}"}}"#, self.json(spelling))
            }
        }
    }

    /// The candidate that these items would be packed from.
    pub fn candidate(&self) -> String {
        let labelled = |item| {
            let mut item = json!(item);
            item["labels"] = json!(["technical"]);
            item
        };
        let items: Vec<_> = self.state.iter().map(labelled).collect();
        json!({"version": "parabiont-candidate/v0.1", "items": items}).to_string()
    }

    pub fn item_ids(&self) -> Vec<&str> {
        self.state.iter().map(|item| item.id.as_str()).collect()
    }
}

fn in_ascii(text: &str) -> String {
    let mut out = String::new();
    for unit in json!(text).to_string().encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => out.push(byte.into()),
            _ => write!(out, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    out
}
