//! The one error type.

use std::fmt::Display;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::class::{Class, Progress};
use super::reason::Reason;
use super::visible::visible;
use super::words::Spelled;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure: a stable [`Reason`], a message for people, and details for programs.
///
/// The message never holds item text or a secret, and is safe to print on a terminal.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} ({}): {}", self.class(), self.reason(), self.message())]
pub struct Error(Box<Failure>);

/// Boxed, so that every `Result` is small and every `?` is little code.
#[derive(Clone, Debug)]
struct Failure {
    reason: Reason,
    message: String,
    details: Map<String, Value>,
}

impl Reason {
    /// An error for this reason; `message` names the cause and the fix.
    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn because(self, message: impl AsRef<str>) -> Error {
        Error(Box::new(Failure { reason: self, message: one_line(message.as_ref()), details: Map::new() }))
    }
}

impl Error {
    /// The class of the failure.
    pub fn class(&self) -> Class {
        self.0.reason.class()
    }

    /// The stable reason.
    pub fn reason(&self) -> Reason {
        self.0.reason
    }

    /// The progress state that was not reached, where verification was under way.
    pub fn stopped_at(&self) -> Option<Progress> {
        self.0.reason.stopped_at()
    }

    /// The cause and the fix, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// A fact that goes with the reason, such as `withheld`, `decision_ref` or `successor`.
    pub fn detail(&self, name: &str) -> Option<&Value> {
        self.0.details.get(name)
    }

    #[cold]
    pub(crate) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.details.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    /// The same reason and details, with another message.
    #[cfg(feature = "store")]
    pub(crate) fn reworded(mut self, message: &str) -> Self {
        self.0.message = one_line(message);
        self
    }

    /// Says which file or argument the message is about.
    #[doc(hidden)]
    #[cold]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.0.message = format!("{}: {}", one_line(&subject.to_string()), self.0.message);
        self
    }

    /// The error for a file or folder that the caller named.
    #[doc(hidden)]
    #[cold]
    pub fn file(path: &Path, cause: impl Display) -> Self {
        // A store's URL, given where a file belongs, may hold a password.
        let path = path.to_string_lossy();
        let shown = path.split_once("://").map_or(path.to_string(), |(scheme, _)| format!("{scheme}://..."));
        Reason::FileUnusable.because(cause.to_string()).about(shown)
    }
}

/// Messages quote names and paths from outside, which can be of any length and hold anything.
fn one_line(text: &str) -> String {
    const MAX_BYTES: usize = 600;
    let shown = visible(&text[..text.floor_char_boundary(MAX_BYTES)]);
    shown[..shown.floor_char_boundary(MAX_BYTES)].to_owned()
}

/// One flat object: the shape of CEP 14.3, with the details beside it.
#[derive(Serialize, JsonSchema)]
struct Flat<'a> {
    /// The class of the failure.
    verification_state: Class,
    /// The state that verification did not reach.
    stopped_at: Option<Progress>,
    /// The stable reason.
    reason: Reason,
    /// The cause and the fix.
    message: &'a str,
    #[serde(flatten)]
    #[schemars(skip)]
    details: &'a Map<String, Value>,
}

impl JsonSchema for Error {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Error".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Flat::json_schema(generator)
    }
}

impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Flat {
            verification_state: self.class(),
            stopped_at: self.stopped_at(),
            reason: self.0.reason,
            message: &self.0.message,
            details: &self.0.details,
        }
        .serialize(out)
    }
}

pub(crate) fn parse_spelled<T: Spelled>(text: &str) -> Result<T> {
    T::from_text(text).ok_or_else(|| Reason::ArgumentInvalid.because(format!("expected {}", T::spelling())))
}
