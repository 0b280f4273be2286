//! Why an item is left out, where in it, and what would pass.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::{ItemId, ScreenRule, line_and_column};
use crate::error::words;

words! {
    /// Why an item is left out. The first that applies is given.
    pub enum WithholdReason {
        /// The review does not approve it.
        NotReviewed = "not-reviewed",
        /// It was edited after its approval.
        ChangedSinceReview = "changed-since-review",
        /// The policy does not list its topic.
        TopicNotAllowed = "topic-not-allowed",
        /// The policy does not list its kind.
        KindNotAllowed = "kind-not-allowed",
        /// It lacks a required label.
        MissingLabel = "missing-label",
        /// It has a denied label.
        DeniedLabel = "denied-label",
        /// Its text is over `max_item_chars`.
        TooLong = "too-long",
        /// Its text matches the screen that both sides run.
        Sensitive = "sensitive",
        /// Its text holds something shaped like a credential.
        Credential = "credential",
        /// Its text holds characters that a reviewer cannot see.
        HiddenText = "hidden-text",
    }
}

impl WithholdReason {
    /// The cause in general. [`Withheld::advice`] has that of one item.
    pub const fn advice(self) -> &'static str {
        match self {
            Self::NotReviewed => "the review does not approve it",
            Self::ChangedSinceReview => "it was edited after its approval; review it again",
            Self::TopicNotAllowed => "its topic is not in the policy's context.topics",
            Self::KindNotAllowed => "its kind is not in the policy's context.kinds",
            Self::MissingLabel => "it lacks one of the policy's context.required_labels",
            Self::DeniedLabel => "it has one of the policy's context.denied_labels",
            Self::TooLong => "its text is over the policy's context.max_item_chars",
            Self::Sensitive => "its text matches the screen that both sides run",
            Self::Credential => "it holds a secret",
            Self::HiddenText => "its text holds a character that a reviewer cannot see",
        }
    }
}

/// An item that was left out, and why. It never quotes the item's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Withheld {
    /// The item's id. One that holds a secret is given as `hidden-id-N`, for the Nth item.
    pub id: ItemId,
    /// The first rule that it fails.
    pub reason: WithholdReason,
    /// What a screen found in it.
    pub rule: Option<ScreenRule>,
    /// The line of its text on which that stands, from 1.
    pub line: Option<usize>,
    /// The character of that line, from 1.
    pub column: Option<usize>,
    /// The cause and what would pass, for people.
    pub advice: String,
}

/// A [`Withheld`] whose item is yet to be named.
pub(super) struct Objection {
    pub reason: WithholdReason,
    rule: Option<ScreenRule>,
    place: Option<(usize, usize)>,
    pub advice: String,
}

impl Objection {
    pub fn plain(reason: WithholdReason) -> Self {
        Self { reason, rule: None, place: None, advice: reason.advice().into() }
    }

    /// The general cause, followed by `detail`.
    pub fn with(reason: WithholdReason, detail: impl std::fmt::Display) -> Self {
        Self { advice: format!("{}{detail}", reason.advice()), ..Self::plain(reason) }
    }

    /// Something that stands at a byte of a text.
    pub fn at(
        reason: WithholdReason,
        rule: Option<ScreenRule>,
        (text, at): (&str, usize),
        what: &str,
        fix: &str,
    ) -> Self {
        let (line, column) = line_and_column(text, at);
        let advice = format!("line {line}, column {column} has {what}; {fix}");
        Self { reason, rule, place: Some((line, column)), advice }
    }

    pub fn in_id(rule: ScreenRule) -> Self {
        let advice = format!("its id holds {}; give it another", rule.noun());
        Self { reason: WithholdReason::Credential, rule: Some(rule), place: None, advice }
    }

    pub fn of(self, id: ItemId) -> Withheld {
        let (line, column) = self.place.unzip();
        Withheld { id, reason: self.reason, rule: self.rule, line, column, advice: self.advice }
    }
}
