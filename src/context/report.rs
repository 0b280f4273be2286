//! What reading notes has to tell their reviewer. None of it travels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::ItemId;
use crate::error::words;

words! {
    /// What a screen has found in a text.
    pub enum ScreenRule {
        /// A private key.
        PrivateKey = "private-key",
        /// A token that begins as those of a known service do.
        TokenPrefix = "token-prefix",
        /// A long word that looks random.
        RandomWord = "random-word",
        /// A value that is given to the name of a secret.
        NamedSecret = "named-secret",
        /// A password in a URL.
        UrlPassword = "url-password",
        /// An e-mail address.
        EmailAddress = "email-address",
        /// One of the few words that the shared screen stops, such as password.
        SensitiveWord = "sensitive-word",
        /// An order to ignore or bypass instructions.
        Instruction = "instruction",
    }
}

impl ScreenRule {
    /// What it finds, for a sentence.
    pub const fn noun(self) -> &'static str {
        match self {
            Self::PrivateKey => "a private key",
            Self::TokenPrefix => "something shaped like a service's token",
            Self::RandomWord => "a long word that looks random",
            Self::NamedSecret => "a value given to a secret's name",
            Self::UrlPassword => "a URL with a password",
            Self::EmailAddress => "something shaped like an e-mail address",
            Self::SensitiveWord => "a word that the shared screen stops",
            Self::Instruction => "an order to ignore or bypass instructions",
        }
    }
}

/// What was done to notes on their way to a candidate.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NotesReport {
    /// The secrets and personal addresses that were masked.
    pub masked: Vec<Masked>,
    /// The parts of a chat that were left out.
    pub left_out: LeftOut,
    /// What else the notes say for a reviewer, such as where an item came from.
    pub remarks: Vec<Remark>,
}

/// Where a value was masked. It never holds the value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Masked {
    /// The item.
    pub id: ItemId,
    /// What was there.
    pub rule: ScreenRule,
    /// The line of the item's text, from 1.
    pub line: usize,
    /// The character of that line, from 1.
    pub column: usize,
}

/// How many parts of a chat were left out, of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LeftOut {
    /// System and developer messages.
    pub system: usize,
    /// Tool calls and their results.
    pub tool: usize,
    /// A model's thinking.
    pub thinking: usize,
    /// Images, files and anything else that is not text.
    pub other: usize,
}

/// Something that a reviewer should see, and that does not travel.
#[derive(Clone, derive_more::Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remark {
    /// The item that it is about, unless it is about them all.
    pub id: Option<ItemId>,
    /// The remark.
    #[debug(skip)]
    #[schemars(extend("x-holds-text" = true))]
    pub text: String,
}

/// The line and the character, both from 1, at which a byte of a text stands.
pub(crate) fn line_and_column(text: &str, at: usize) -> (usize, usize) {
    let before = &text[..at];
    let line_start = before.rfind('\n').map_or(0, |end| end + 1);
    (memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1, before[line_start..].chars().count() + 1)
}
