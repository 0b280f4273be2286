//! Which tool calls a policy allows.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Policy;
use crate::error::{Reason, Result, words};

words! {
    /// A tool that a policy can allow.
    pub enum Tool {
        /// Reads the bonded context.
        ContextRead = "context_read",
        /// Lists the workspace.
        WorkspaceList = "workspace_list",
        /// Reads a workspace file.
        WorkspaceRead = "workspace_read",
        /// Writes a workspace file.
        WorkspaceWrite = "workspace_write",
        /// Describes the gateway.
        GatewayDescribe = "gateway_describe",
    }
}

/// A tool call to be decided.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// The tool's name. One that no policy can list is denied.
    pub tool: String,
    /// How many bytes the call moves.
    pub bytes: u64,
    /// The file, for `workspace_read` and `workspace_write`. Only its extension is judged.
    #[schemars(extend("format" = "path"))]
    pub path: Option<String>,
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
