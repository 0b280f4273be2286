//! Which items a policy lets out, and lets in.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Policy, assignment, credential, hidden, screen};
use crate::context::{Candidate, CandidateItem, Item, ItemId, Review, first_repeat, longer_than};
use crate::error::{Reason, Result, words};

/// The label that is required by default, and that a receiver takes every item to have.
const TECHNICAL: &str = "technical";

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
    /// The cause and the fix, for people.
    pub const fn advice(self) -> &'static str {
        match self {
            Self::NotReviewed => "the review does not approve it",
            Self::ChangedSinceReview => "it was edited after its approval; review it again",
            Self::TopicNotAllowed => "its topic is not in the policy's context.topics",
            Self::KindNotAllowed => "its kind is not in the policy's context.kinds",
            Self::MissingLabel => "it lacks one of the policy's context.required_labels",
            Self::DeniedLabel => "it has one of the policy's context.denied_labels",
            Self::TooLong => "its text is over the policy's context.max_item_chars; split it",
            Self::Sensitive => {
                "its text has an e-mail address, a key, an order to ignore policy, or a word such as password, bearer or API key; reword it"
            }
            Self::Credential => "its text holds something shaped like a token or password; use a placeholder",
            Self::HiddenText => {
                "its text holds characters that a reviewer cannot see; `parabiont review` shows them"
            }
        }
    }
}

/// An item that was left out, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Withheld {
    /// The item's id.
    pub id: ItemId,
    /// The first rule that it fails.
    pub reason: WithholdReason,
}

/// What packing would send and withhold.
#[derive(Clone, Debug)]
pub struct Selection<'a> {
    /// The items that would travel, in order.
    pub items: Vec<&'a Item>,
    /// The items that would not.
    pub withheld: Vec<Withheld>,
}

impl Policy {
    /// Filters a candidate as packing does, without a key. Failures carry `withheld` too.
    ///
    /// With `strict`, withholding an item that the review approves is a failure.
    pub fn select<'a>(
        &self,
        candidate: &'a Candidate,
        review: &Review,
        strict: bool,
    ) -> Result<Selection<'a>> {
        let (count, limit) = (candidate.items().len(), self.0.document.context.max_items);
        let mut selection = Selection { items: Vec::with_capacity(count), withheld: Vec::new() };
        if count > limit as usize {
            let message =
                format!("the candidate has {count} items and the policy's max_items is {limit}; split it");
            return Err(Reason::TooManyItems.because(message).with("withheld", selection.withheld));
        }
        for entry in candidate.items() {
            match self.objection_to_sending(entry, review) {
                Some(reason) => selection.withheld.push(Withheld { id: entry.item.id, reason }),
                None => selection.items.push(&entry.item),
            }
        }

        let approved = selection.withheld.iter().find(|item| item.reason != WithholdReason::NotReviewed);
        let failure = match approved {
            _ if selection.items.is_empty() => {
                let Withheld { id, reason } = approved.unwrap_or(&selection.withheld[0]);
                Reason::NothingToPack
                    .because(format!("every item was withheld; {id}, for one, because {}", reason.advice()))
            }
            Some(Withheld { id, reason }) if strict => Reason::ApprovedItemWithheld
                .because(format!("the approved item {id} is withheld: {}", reason.advice())),
            _ => return Ok(selection),
        };
        Err(failure.with("withheld", selection.withheld))
    }

    /// The receiver's own look at a capsule's items.
    pub(crate) fn admit(&self, items: &[Item]) -> Result<()> {
        let rules = &self.0.document.context;
        // Labels do not travel: every item counts as technical, and as having the required ones.
        let mut assumed = self.required_labels().chain([TECHNICAL]);
        let labels = assumed.any(|label| self.denies(label)).then_some(WithholdReason::DeniedLabel);
        // One look at all the texts is faster, and nearly always clears them.
        let suspect = screen::matches_any(items.iter().map(|item| item.text.as_str()));
        for item in items {
            if let Some(reason) = self.objection(item, labels, suspect) {
                return Err(Reason::ItemDenied.because(format!(
                    "item {} is denied as {reason}: {}",
                    item.id,
                    reason.advice()
                )));
            }
        }
        if items.len() > rules.max_items as usize {
            let message = format!(
                "the capsule has {} items and the policy's max_items is {}",
                items.len(),
                rules.max_items
            );
            return Err(Reason::StateDiffers.because(message));
        }
        match first_repeat(items.iter()) {
            Some(id) => Err(Reason::StateDiffers.because(format!("the item id {id} is repeated"))),
            None => Ok(()),
        }
    }

    fn objection_to_sending(&self, entry: &CandidateItem, review: &Review) -> Option<WithholdReason> {
        let CandidateItem { item, labels } = entry;
        match review.digest_of(&item.id) {
            None => return Some(WithholdReason::NotReviewed),
            Some(approved) if *approved != entry.digest() => return Some(WithholdReason::ChangedSinceReview),
            Some(_) => {}
        }
        let labels = if !self.required_labels().all(|required| labels.iter().any(|label| label == required)) {
            Some(WithholdReason::MissingLabel)
        } else {
            // Counting the label that the receiver assumes keeps us from signing what it would refuse.
            let mut labels = labels.iter().map(String::as_str).chain([TECHNICAL]);
            labels.any(|label| self.denies(label)).then_some(WithholdReason::DeniedLabel)
        };
        self.objection(item, labels, true)
            .or_else(|| {
                (credential::matches(&item.text) || assignment::matches(&item.text))
                    .then_some(WithholdReason::Credential)
            })
            .or_else(|| hidden::matches(&item.text).then_some(WithholdReason::HiddenText))
    }

    /// The rules that both sides apply, with the verdict on the item's labels in its place.
    fn objection(
        &self,
        item: &Item,
        labels: Option<WithholdReason>,
        suspect: bool,
    ) -> Option<WithholdReason> {
        let rules = &self.0.document.context;
        if !rules.topics.iter().any(|topic| topic == item.topic.as_str()) {
            Some(WithholdReason::TopicNotAllowed)
        } else if !rules.kinds.contains(&item.kind) {
            Some(WithholdReason::KindNotAllowed)
        } else if labels.is_some() {
            labels
        } else if longer_than(&item.text, rules.max_item_chars as usize) {
            Some(WithholdReason::TooLong)
        } else {
            (suspect && screen::matches(&item.text)).then_some(WithholdReason::Sensitive)
        }
    }

    fn required_labels(&self) -> impl Iterator<Item = &str> {
        let written = &self.0.document.context.required_labels;
        written.iter().flatten().map(String::as_str).chain(written.is_none().then_some(TECHNICAL))
    }

    fn denies(&self, label: &str) -> bool {
        self.0.document.context.denied_labels.iter().any(|denied| denied == label)
    }
}
