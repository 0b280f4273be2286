//! The `axionorm/v0.1` document, field by field.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::tools::Tool;
use crate::canonical::read::{self, Object};
use crate::context::{Kind, Name};
use crate::error::{Reason, Result, words};

pub(super) const MAX_BYTES: usize = 1 << 20;

/// The label that is required by default, and that a receiver takes every item to have.
pub(super) const TECHNICAL: &str = "technical";

words! {
    enum Version {
        Current = "axionorm/v0.1",
    }
}

words! {
    /// A narrower shared screen.
    pub enum Screen {
        /// Only values and orders are screened, and no words or addresses.
        Values = "values",
    }
}

/// What may be handed over, to whom, and for how long.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Policy")]
pub(super) struct Document {
    version: Version,
    pub policy_id: Name,
    pub audience: Name,
    pub purpose: Name,
    #[serde(default = "default::<600>", deserialize_with = "read::within::<_, 30, 3600>")]
    #[schemars(range(min = 30, max = 3600))]
    pub lease_seconds: i64,
    #[serde(deserialize_with = "read::object")]
    pub context: ContextRules,
    #[serde(deserialize_with = "read::objects::<_, _, 0, MAX_BYTES>")]
    pub tools: Vec<ToolRule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ContextRules {
    #[serde(deserialize_with = "read::list::<_, _, 1, 30>")]
    #[schemars(length(min = 1, max = 30))]
    pub topics: Vec<String>,
    pub kinds: Vec<Kind>,
    /// `[technical]` when left out; it enters the digest only when written.
    #[serde(default, deserialize_with = "labels", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<String>", length(min = 1, max = 20))]
    pub required_labels: Option<Vec<String>>,
    #[serde(deserialize_with = "read::list::<_, _, 1, MAX_BYTES>")]
    #[schemars(length(min = 1))]
    pub denied_labels: Vec<String>,
    #[serde(default = "default::<100>", deserialize_with = "read::within::<_, 1, 500>")]
    #[schemars(range(min = 1, max = 500))]
    pub max_items: i64,
    #[serde(default = "default::<2000>", deserialize_with = "read::within::<_, 1, 10_000>")]
    #[schemars(range(min = 1, max = 10_000))]
    pub max_item_chars: i64,
    /// Our one addition to the format. It enters the digest only when written.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screen: Option<Screen>,
}

/// What a policy says of one tool.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolRule {
    /// The tool.
    pub name: Tool,
    /// Whether a model may call it.
    #[serde(default)]
    pub allow: bool,
    /// The endings of the files that it may read or write, such as `.md`.
    #[serde(default)]
    pub extensions: Vec<String>,
    /// The most that one call may move.
    #[serde(default = "default::<32_768>", deserialize_with = "read::within::<_, 1, 1_048_576>")]
    #[schemars(range(min = 1, max = 1_048_576))]
    pub max_bytes: i64,
}

fn default<const N: i64>() -> i64 {
    N
}

fn labels<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<String>>, D::Error> {
    read::list::<_, _, 1, 20>(input).map(Some)
}

impl Document {
    /// The same policy with its default `required_labels` written if they are not, and left out if they are.
    pub fn twin(&self) -> Option<Self> {
        let mut twin = self.clone();
        twin.context.required_labels = match self.context.required_labels.as_deref() {
            None => Some(vec![TECHNICAL.into()]),
            Some([only]) if only == TECHNICAL => None,
            Some(_) => return None,
        };
        Some(twin)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let invalid = |cause: String| Reason::PolicyInvalid.because(cause);
        let text = read::text(bytes, MAX_BYTES, Reason::PolicyInvalid)?;
        if let Some(mistake) = read::mistake(&text) {
            return Err(invalid(mistake.into()));
        }
        let tree = yaml(&text)
            .map_err(|error| invalid(error.render_with_formatter(&serde_saphyr::UserMessageFormatter)))?;
        if tree.is_null() {
            return Err(invalid(
                "the policy is empty; `parabiont policy init` writes one to start from".into(),
            ));
        }
        let Object::<Self>(document) = serde_path_to_error::deserialize(tree).map_err(|error| {
            let (full, cause) = (error.to_string(), read::describe(&error));
            let is_scalar =
                ["type: integer", "type: boolean", "type: floating"].iter().any(|found| full.contains(found));
            let needs_quotes = is_scalar && (cause.contains("a string") || cause.contains("letters"));
            invalid(if needs_quotes {
                format!("{cause}; put it in quotes, or YAML reads a number or a yes or no")
            } else {
                cause
            })
        })?;
        match Tool::ALL
            .iter()
            .find(|&&tool| document.tools.iter().filter(|rule| rule.name == tool).count() > 1)
        {
            Some(tool) => Err(invalid(format!("tools: {tool} has more than one rule"))),
            None => Ok(document),
        }
    }
}

/// Reads YAML, of which JSON is a subset, within limits that count aliases as expanded.
fn yaml(text: &str) -> Result<Value, serde_saphyr::Error> {
    let read = |strict_booleans| {
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_total_scalar_bytes: MAX_BYTES, max_depth: 16 },
            // The reference reads YAML 1.1, where 0600 is octal.
            legacy_octal_numbers: true,
            strict_booleans: strict_booleans,
            reject_unsupported_tags: true,
            // A snippet would quote the file, which may be a key given by mistake.
            with_snippet: false,
        };
        serde_saphyr::from_str_with_options(text, options)
    };
    let mut tree = read(false)?;
    keep_letters(&mut tree, &read(true)?);
    Ok(tree)
}

/// To the reference `yes` is a boolean and `y` is text. The parser reads both one way or the other.
fn keep_letters(tree: &mut Value, as_text: &Value) {
    match tree {
        Value::Bool(_) if as_text.as_str().is_some_and(|word| word.len() == 1) => *tree = as_text.clone(),
        Value::Array(entries) => (0..).zip(entries).for_each(|(at, entry)| keep_letters(entry, &as_text[at])),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| keep_letters(member, &as_text[key]))
        }
        _ => {}
    }
}
