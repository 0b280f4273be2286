//! Which tool calls a policy allows.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::words;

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
