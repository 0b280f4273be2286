//! The policy that both sides hold: its document, its item rules and its text screens.

mod assignment;
mod credential;
mod document;
mod hidden;
mod items;
mod screen;
mod tools;

use std::path::Path;
use std::sync::Arc;

use crate::canonical::{self, Digest, read};
use crate::context::Name;
use crate::error::Result;
use document::Document;
pub use items::{Selection, Withheld, WithholdReason};
pub use tools::{Tool, ToolCall};

/// An `axionorm/v0.1` policy. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Policy(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    document: Document,
    digest: Digest,
}

impl Policy {
    /// Reads a policy in YAML or JSON.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        let document = Document::parse(text.as_ref())?;
        let digest = Digest::of(&canonical::to_vec(&document));
        Ok(Self(Arc::new(Checked { document, digest })))
    }

    /// Reads a policy file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), document::MAX_BYTES, Self::parse)
    }

    /// A commented policy in YAML, to be edited.
    pub fn starter(audience: Name, purpose: Name) -> String {
        format!(include_str!("starter.yaml"), audience = audience, purpose = purpose)
    }

    /// SHA-256 of the canonical policy, with its defaults filled in.
    pub fn digest(&self) -> Digest {
        self.0.digest
    }

    /// The policy's own name.
    pub fn policy_id(&self) -> &Name {
        &self.0.document.policy_id
    }

    /// Who may receive under this policy.
    pub fn audience(&self) -> &Name {
        &self.0.document.audience
    }

    /// What the context is for.
    pub fn purpose(&self) -> &Name {
        &self.0.document.purpose
    }

    /// How long a capsule stays readable.
    pub fn lease_seconds(&self) -> i64 {
        self.0.document.lease_seconds
    }

    pub(crate) fn schema() -> schemars::Schema {
        schemars::schema_for!(Document)
    }
}
