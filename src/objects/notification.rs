//! The control-plane notification of CEP 14.1. It is unsigned, and proves nothing.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::canonical::read;
use crate::error::Result;

/// Word that an object has been published. Anyone can write one, so it can only raise doubt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notification {
    /// Who says so.
    pub from_agent: Option<String>,
    /// The capsule's audience.
    pub to_agent: Option<String>,
    /// `PUSH`.
    pub poll_type: Option<String>,
    /// What it announces.
    pub metadata: NotificationMetadata,
}

/// What a notification announces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NotificationMetadata {
    /// The object's surface name.
    pub envelope_name: String,
    /// Where the sender put it. A receiver never follows this: it looks in its own folder.
    pub envelope_ref: Option<String>,
    /// The capsule's version, or else the object's type.
    pub schema: Option<String>,
    /// `referenced`. A receiver ignores any claim to more.
    pub verification_state: Option<String>,
}

impl Notification {
    /// Reads a notification.
    pub fn parse(json: impl AsRef<[u8]>) -> Result<Self> {
        read::options(json.as_ref())
    }
}
