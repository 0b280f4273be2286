//! A policy that has been read, and what it says.

use std::path::Path;
use std::sync::Arc;

use super::document::{Document, MAX_BYTES, Screen, TECHNICAL, ToolRule};
use super::tools::{Tool, ToolCall};
use crate::canonical::{self, Digest, read};
use crate::context::{Kind, Name};
use crate::error::{Reason, Result};

/// An `axionorm/v0.1` policy. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Policy(pub(super) Arc<Checked>);

#[derive(Debug)]
pub(super) struct Checked {
    pub document: Document,
    digest: Digest,
    twin_digest: Option<Digest>,
}

impl Policy {
    /// Reads a policy in YAML or JSON.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        Document::parse(text.as_ref()).map(Self::of)
    }

    fn of(document: Document) -> Self {
        let digest = Digest::of(&canonical::to_vec(&document));
        let twin_digest = document.twin().map(|twin| Digest::of(&canonical::to_vec(&twin)));
        Self(Arc::new(Checked { document, digest, twin_digest }))
    }

    /// This policy with the smallest sizes and all the required labels of it and others, to cut notes by.
    #[cfg(feature = "store")]
    pub(crate) fn with_sizes_and_labels_for<'a>(&self, others: impl Iterator<Item = &'a Self>) -> Self {
        let mut document = self.0.document.clone();
        let mut labels: Vec<_> = self.required_labels().map(String::from).collect();
        for other in others {
            let (ours, theirs) = (&mut document.context, &other.0.document.context);
            ours.max_items = ours.max_items.min(theirs.max_items);
            ours.max_item_chars = ours.max_item_chars.min(theirs.max_item_chars);
            labels.extend(other.required_labels().map(String::from));
        }
        labels.sort_unstable();
        labels.dedup();
        labels.truncate(20);
        document.context.required_labels = Some(labels);
        Self::of(document)
    }

    /// Reads a policy file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        read::load(path.as_ref(), MAX_BYTES, Self::parse)
    }

    /// A commented policy in YAML, to be edited.
    pub fn starter(audience: Name, purpose: Name) -> String {
        format!(include_str!("starter.yaml"), audience = audience, purpose = purpose)
    }

    /// SHA-256 of the canonical policy, with its defaults filled in.
    pub fn digest(&self) -> Digest {
        self.0.digest
    }

    /// Whether a capsule that names this digest was packed under this policy.
    ///
    /// Axionorm's versions disagree on whether a default `required_labels` counts, so both digests do.
    pub(crate) fn has_digest(&self, digest: Digest) -> bool {
        digest == self.0.digest || Some(digest) == self.0.twin_digest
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

    /// The topics that may travel.
    pub fn topics(&self) -> &[String] {
        &self.0.document.context.topics
    }

    /// The kinds of item that may travel.
    pub fn kinds(&self) -> &[Kind] {
        &self.0.document.context.kinds
    }

    /// The labels that an item needs, all of them.
    pub fn required_labels(&self) -> impl Iterator<Item = &str> + Clone {
        let written = &self.0.document.context.required_labels;
        written.iter().flatten().map(String::as_str).chain(written.is_none().then_some(TECHNICAL))
    }

    /// The labels that keep an item from travelling.
    pub fn denied_labels(&self) -> &[String] {
        &self.0.document.context.denied_labels
    }

    /// How many items a capsule may have.
    pub fn max_items(&self) -> usize {
        self.0.document.context.max_items as usize
    }

    /// How many characters an item may have.
    pub fn max_item_chars(&self) -> usize {
        self.0.document.context.max_item_chars as usize
    }

    /// How the shared screen is narrowed, if it is.
    pub fn screen(&self) -> Option<Screen> {
        self.0.document.context.screen
    }

    /// What it says of each tool. One that it does not list is denied.
    pub fn tools(&self) -> &[ToolRule] {
        &self.0.document.tools
    }

    /// The policy as canonical JSON, which has the same digest.
    pub fn to_json(&self) -> String {
        canonical::into_string(canonical::to_vec(&self.0.document))
    }

    pub(crate) fn schema() -> schemars::Schema {
        schemars::schema_for!(Document)
    }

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
