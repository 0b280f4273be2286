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
use crate::error::{Reason, Result};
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

impl Policy {
    /// Succeeds when the tool's rule allows it, the size fits and any file's extension is listed.
    pub fn check_tool(&self, call: &ToolCall) -> Result<()> {
        let denied =
            |cause: String| Err(Reason::ToolDenied.because(format!("policy {} {cause}", self.policy_id())));
        let rules = &self.0.document.tools;
        let Some(rule) = rules.iter().find(|rule| rule.allow && rule.name.as_str() == call.tool) else {
            return denied(format!("does not allow the tool {:.64}", call.tool));
        };
        if call.bytes > rule.max_bytes as u64 {
            return denied(format!(
                "allows {} at most {} bytes (max_bytes), not {}",
                rule.name, rule.max_bytes, call.bytes
            ));
        }
        if matches!(rule.name, Tool::WorkspaceRead | Tool::WorkspaceWrite) {
            let extension = call.path.as_deref().map(|path| match Path::new(path).extension() {
                Some(extension) => format!(".{}", extension.display()),
                None => String::new(),
            });
            if !extension.is_some_and(|extension| rule.extensions.contains(&extension)) {
                return denied(format!(
                    "allows {} only on files that end in [{}]",
                    rule.name,
                    rule.extensions.join(", ")
                ));
            }
        }
        Ok(())
    }
}
