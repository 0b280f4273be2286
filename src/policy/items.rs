//! Which items a policy lets out, and lets in.

use super::document::{Screen, TECHNICAL};
use super::handle::Policy;
use super::labels::Denied;
use super::withheld::{Objection, Withheld, WithholdReason};
use super::{hidden, screen, secrets};
use crate::context::{Candidate, CandidateItem, Item, ItemId, Review, ScreenRule, first_repeat, longer_than};
use crate::error::{Reason, Result, visible};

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
        let (count, limit) = (candidate.items().len(), self.max_items());
        let mut selection = Selection { items: Vec::with_capacity(count), withheld: Vec::new() };
        if count > limit {
            let message =
                format!("the candidate has {count} items and the policy's max_items is {limit}; split it");
            return Err(Reason::TooManyItems.because(message).with("withheld", selection.withheld));
        }
        let denied = Denied::of(self);
        for (index, entry) in candidate.items().iter().enumerate() {
            let objection = match review.digest_of(&entry.item.id) {
                None => Some(Objection::plain(WithholdReason::NotReviewed)),
                Some(approved) if *approved != entry.digest() => {
                    Some(Objection::plain(WithholdReason::ChangedSinceReview))
                }
                Some(_) => self.objection_to_sending(entry, &denied),
            };
            match objection {
                Some(objection) => selection.withheld.push(objection.of(id_to_show(&entry.item, index))),
                None => selection.items.push(&entry.item),
            }
        }

        let approved = selection.withheld.iter().find(|item| item.reason != WithholdReason::NotReviewed);
        let failure = match approved {
            _ if selection.items.is_empty() => {
                let Withheld { id, advice, .. } = approved.unwrap_or(&selection.withheld[0]);
                Reason::NothingToPack
                    .because(format!("every item was withheld; {id}, for one, because {advice}"))
            }
            Some(Withheld { id, advice, .. }) if strict => {
                Reason::ApprovedItemWithheld.because(format!("the approved item {id} is withheld: {advice}"))
            }
            _ => return Ok(selection),
        };
        Err(failure.with("withheld", selection.withheld))
    }

    /// For each item of a candidate, why packing would withhold it even if it were approved.
    pub fn objections(&self, candidate: &Candidate) -> Vec<Option<Withheld>> {
        let denied = Denied::of(self);
        let withheld = |(index, entry): (usize, &CandidateItem)| {
            Some(self.objection_to_sending(entry, &denied)?.of(id_to_show(&entry.item, index)))
        };
        candidate.items().iter().enumerate().map(withheld).collect()
    }

    /// The receiver's own look at a capsule's items.
    pub(crate) fn admit(&self, items: &[Item]) -> Result<()> {
        if let Some((item, Objection { reason, advice, .. })) = self.objections_to_receiving(items).next() {
            return Err(
                Reason::ItemDenied.because(format!("item {} is denied as {reason}: {advice}", item.id))
            );
        }
        if items.len() > self.max_items() {
            let message = format!(
                "the capsule has {} items and the policy's max_items is {}",
                items.len(),
                self.max_items()
            );
            return Err(Reason::StateDiffers.because(message));
        }
        match first_repeat(items.iter()) {
            Some(id) => Err(Reason::StateDiffers.because(format!("the item id {id} is repeated"))),
            None => Ok(()),
        }
    }

    /// The items that this policy would not have let in, each with the cause.
    #[cfg(feature = "store")]
    pub(crate) fn denials(&self, items: &[Item]) -> Vec<(ItemId, String)> {
        let (within, beyond) = items.split_at(items.len().min(self.max_items()));
        let denied =
            self.objections_to_receiving(within).map(|(item, objection)| (item.id, objection.advice));
        let too_many =
            beyond.iter().map(|item| (item.id, "it is beyond the policy's context.max_items".into()));
        denied.chain(too_many).collect()
    }

    fn objections_to_receiving<'a>(&self, items: &'a [Item]) -> impl Iterator<Item = (&'a Item, Objection)> {
        // One look at all the texts is faster, and nearly always clears them.
        let is_suspect = screen::matches_any(items.iter().map(|item| item.text.as_str()), self.screen());
        let denies_all = self.denies_assumed_labels();
        items.iter().filter_map(move |item| {
            let objection = self
                .objection_to_subject(item)
                .or_else(|| denies_all.then(|| Objection::plain(WithholdReason::DeniedLabel)))
                .or_else(|| self.objection_to_length(item))
                .or_else(|| is_suspect.then(|| screen::objection(&item.text, self.screen())).flatten());
            Some((item, objection?))
        })
    }

    fn objection_to_sending(&self, entry: &CandidateItem, denied: &Denied) -> Option<Objection> {
        let CandidateItem { item, labels } = entry;
        self.objection_to_subject(item)
            .or_else(|| self.objection_to_labels(labels, denied))
            .or_else(|| self.objection_to_length(item))
            .or_else(|| screen::objection(&item.text, self.screen()))
            .or_else(|| objection_to_secrets(item, self.screen()))
            .or_else(|| hidden::objection(&item.text))
    }

    fn objection_to_subject(&self, item: &Item) -> Option<Objection> {
        if !self.topics().iter().any(|topic| topic == item.topic.as_str()) {
            Some(Objection::with(WithholdReason::TopicNotAllowed, which_are(self.topics())))
        } else if !self.kinds().contains(&item.kind) {
            Some(Objection::with(WithholdReason::KindNotAllowed, which_are(self.kinds())))
        } else {
            None
        }
    }

    fn objection_to_labels(&self, labels: &[String], denied: &Denied) -> Option<Objection> {
        if !self.required_labels().all(|required| labels.iter().any(|label| label == required)) {
            Some(Objection::with(WithholdReason::MissingLabel, which_are(self.required_labels())))
        } else if self.denies_assumed_labels() || labels.iter().any(|label| denied.includes(label)) {
            Some(Objection::with(WithholdReason::DeniedLabel, which_are(self.denied_labels())))
        } else {
            None
        }
    }

    /// Labels do not travel: to a receiver every item is technical, and has the required ones.
    fn denies_assumed_labels(&self) -> bool {
        let mut assumed = self.required_labels().chain([TECHNICAL]);
        assumed.any(|label| self.denied_labels().iter().any(|denied| denied == label))
    }

    fn objection_to_length(&self, item: &Item) -> Option<Objection> {
        let limit = self.max_item_chars();
        longer_than(&item.text, limit).then(|| {
            let detail = format!(", {limit}, by {}; split it", item.text.chars().count() - limit);
            Objection::with(WithholdReason::TooLong, detail)
        })
    }
}

fn objection_to_secrets(item: &Item, screen: Option<Screen>) -> Option<Objection> {
    let Some(found) = secrets::find(&item.text).into_iter().next() else {
        return secrets::find(item.id.as_str()).first().map(|found| Objection::in_id(found.rule));
    };
    // Unless the policy narrows the shared screen, `sensitive` means exactly what the reference refuses.
    let reason = if found.rule == ScreenRule::EmailAddress && screen.is_some() {
        WithholdReason::Sensitive
    } else {
        WithholdReason::Credential
    };
    let fix = "put a placeholder there, as `parabiont candidate` does";
    Some(Objection::at(reason, Some(found.rule), (&item.text, found.range.start), found.rule.noun(), fix))
}

fn id_to_show(item: &Item, index: usize) -> ItemId {
    match secrets::find(item.id.as_str()).is_empty() {
        true => item.id,
        false => format!("hidden-id-{}", index + 1).parse().expect("it is an id"),
    }
}

/// The end of a sentence about one of the policy's lists.
fn which_are(list: impl IntoIterator<Item = impl ToString>) -> String {
    let listed =
        list.into_iter().take(30).map(|entry| format!("{:.64}", entry.to_string())).collect::<Vec<_>>();
    format!(", which are [{}]", visible(&listed.join(", ")))
}
