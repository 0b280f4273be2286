//! Each record in a line of plain words.

use super::fact::{Admission, Fact, HeldCapsule, Renewal, Route, Window};
use super::home_facts::{Dispatch, Sent, Usage};
use super::record::Record;
use crate::clock::format_time;
use crate::error::visible;

impl Record {
    pub fn summary(&self) -> String {
        let reference = &self.reference;
        let summary = match &self.fact {
            Fact::Created { .. } => "store created".into(),
            Fact::Moving { successor, .. } => format!("store out of service, to be moved to {successor}"),
            Fact::Retired { successor, .. } => format!("store retired in favour of {successor}"),
            Fact::Adopted { .. } => "store taken into service at its new location".into(),
            Fact::Upgrading { done, last, .. } => {
                format!("upgrading the format: {done} of {last} records done")
            }
            Fact::InService(_) if self.seq == 1 => "store created".into(),
            Fact::InService(service) => format!("store in service, with format {}", service.format),
            Fact::Restored { backup, carried, unreadable, .. } => {
                format!(
                    "restored from a backup that ends at record {}; {carried} later records carried over, {unreadable} unreadable",
                    backup.seq
                )
            }
            Fact::Renumbered { decision_ref, now_at } => {
                format!("decision {decision_ref} is now record {now_at}")
            }
            Fact::Pruned { erased, .. } => format!("pruned the text of {erased} bonds or questions"),
            Fact::KeyBound { key, issuer: Some(issuer) } => {
                format!("key {key} belongs to the issuer {issuer}")
            }
            Fact::KeyBound { key, issuer: None } => format!("key {key} first used"),
            Fact::KeyRevoked { key, .. } => {
                format!("key {key} revoked by the operator, unilaterally, with all of its bonds")
            }
            Fact::Accepted(Admission { decision, bond_id, key, purpose, items, expires_at, .. }) => format!(
                "accepted bond {bond_id} from key {key:.16}: {items} items for {purpose}, until {} ({decision} {reference})",
                format_time(*expires_at)
            ),
            Fact::Renewed(Renewal { bond_id, admission, expires_at, .. }) => format!(
                "accepted bond {bond_id}, which renews the text of {admission}, until {} (continue {reference})",
                format_time(*expires_at)
            ),
            Fact::Carried(admission) => format!("bond {} filed under its line", admission.bond_id),
            Fact::Taken { object_type, bond_id: Some(id), .. } => {
                format!("took a signed {} about bond {id} ({reference})", object_type.noun())
            }
            Fact::Taken { object_type, .. } => format!("took a signed {} ({reference})", object_type.noun()),
            Fact::Refused(refusal) => {
                match ["claimed_bond_id", "claimed_consumer"].map(|key| refusal.claims.get(key)) {
                    [id, Some(consumer)] => format!(
                        "refused as {}: a hand-over of bond {} to {consumer} ({reference})",
                        refusal.reason,
                        id.map_or("(the newest)", String::as_str)
                    ),
                    [Some(id), None] => format!(
                        "refused as {}: an object that claims to be bond {id} ({reference})",
                        refusal.reason
                    ),
                    [None, None] => format!("refused as {}: a signed object ({reference})", refusal.reason),
                }
            }
            Fact::Revoked { bond_id, by, .. } => format!("bond {bond_id} revoked by the {by}, unilaterally"),
            Fact::Descended { bond_id, descent, .. } => {
                format!("bond {bond_id} is generation {} of line {}", descent.generation, descent.line)
            }
            Fact::LineAdvanced { tip, supersedes, .. } => {
                format!("bond {} supersedes {supersedes}", tip.bond_id)
            }
            Fact::LineClosed { line, bond_id, by, .. } => {
                format!("line {line} closed by the {by}, unilaterally, through bond {bond_id}")
            }
            Fact::LineRevised { bond_id, revision, .. } => {
                format!("bond {bond_id} has revision {revision}, and retires the earlier texts of its line")
            }
            Fact::LineJoined { bond_id, .. } => {
                format!("bond {bond_id} joins the line that its parcel names")
            }
            Fact::ForkClaimed { bond_id, fork_of, .. } => {
                format!("bond {bond_id} starts a fork of bond {}", fork_of.bond_id)
            }
            Fact::QuestionFiled { decision_ref, .. } => {
                format!("question {decision_ref} filed under its line")
            }
            Fact::ForkAdmitted { line, .. } => format!("line {line} admitted as a fork"),
            Fact::Questioned(HeldCapsule { bond_id, disagreements, .. }) => {
                let causes: Vec<_> = disagreements.iter().map(|cause| cause.as_str()).collect();
                format!("held bond {bond_id} over its {} (triage {reference})", causes.join(" and "))
            }
            Fact::Probed { decision_ref, channel, answered, .. } => {
                format!(
                    "question {decision_ref}: {channel} {}",
                    if *answered { "responded" } else { "did not respond; escalated" }
                )
            }
            Fact::Answered { decision_ref, yes, .. } => {
                format!("question {decision_ref} answered {}", if *yes { "yes" } else { "no" })
            }
            Fact::HandedOver { bond_id, consumer, .. } => {
                format!(
                    "decided to hand bond {bond_id} to {} ({reference})",
                    consumer.as_deref().unwrap_or("a model")
                )
            }
            Fact::Concluded { decision_ref, outcome, .. } => format!("outcome of {decision_ref}: {outcome}"),
            Fact::Receipted { decision_ref, .. } => format!("receipt signed for {decision_ref}"),
            Fact::ReceiptRefused { decision_ref, receipt_attempt, .. } => {
                format!(
                    "receipt for {decision_ref} refused by its minter ({}): {}",
                    receipt_attempt.owner, receipt_attempt.reason
                )
            }
            Fact::WindowOpened(Window { name, to, lapses_at, .. }) => {
                format!("{name} goes to {to} if unclaimed at {}", format_time(*lapses_at))
            }
            Fact::WindowProbed { name, unclaimed, .. } => {
                format!("{name} was found {}", if *unclaimed { "unclaimed" } else { "claimed" })
            }
            Fact::FellBack { window, cause } => {
                format!("{} handed off to {} ({cause})", window.name, window.to)
            }
            Fact::Routed(Route { line, withdrawn: true, .. }) => format!("line {line} withdrawn by a notice"),
            Fact::Routed(Route { line, holders, .. }) => {
                format!("line {line} is delivered to {}", holders.join(" and "))
            }
            Fact::Related { object, peer } => {
                format!("relationship {} established with account {peer:.16}", object.body.relationship_id)
            }
            Fact::Ended { relationship_id, unilateral: false, .. } => {
                format!("relationship {relationship_id} ended by both accounts")
            }
            Fact::Ended { relationship_id, ended_by: Some(account), .. } => {
                format!("relationship {relationship_id} ended by account {account:.16}, unilaterally")
            }
            Fact::Ended { relationship_id, .. } => {
                format!("relationship {relationship_id} ended by the operator, unilaterally")
            }
            Fact::ParcelsOnly { issuer, required: true } => {
                format!("issuer {issuer} must send parcels sealed by its runtime")
            }
            Fact::ParcelsOnly { issuer, required: false } => {
                format!("issuer {issuer} may send bare envelopes again")
            }
            Fact::RuntimeMoved { account, node, epoch, .. } => {
                format!("node {node} of account {account:.16} is now at epoch {epoch}")
            }
            Fact::Attested { relationship_id, node, expires_at, .. } => {
                format!(
                    "node {node} attested for relationship {relationship_id} until {}",
                    format_time(*expires_at)
                )
            }
            Fact::NodeStarted { node, branch, reason, .. } => {
                format!("node {node} started: {branch} ({reason})")
            }
            Fact::NodeClosed { node, .. } => format!("node {node} closed gracefully"),
            Fact::Reattested { node, epoch, .. } => {
                format!("node {node} re-attested its relationships at epoch {epoch}")
            }
            Fact::Trusted(peer) => format!("trusted {}, at {}", peer.name, peer.address),
            Fact::Untrusted(peer) => format!("stopped trusting {}", peer.name),
            Fact::PolicyNamed { digest, .. } => format!("the card names the policy {digest:.16}"),
            Fact::Drafted(draft) => format!("made a draft of {} ({reference})", draft.name),
            Fact::DraftEnded { name } => format!("erased the draft of {name}"),
            Fact::Shared(Sent { name, peer, line, items, until, .. }) => {
                format!(
                    "shared {name} with {peer}: {items} item{}, until {} (line {line})",
                    if *items == 1 { "" } else { "s" },
                    format_time(*until)
                )
            }
            Fact::Withdrawn(Sent { name, peer, line, .. }) => {
                format!("withdrew {name} from {peer} (line {line})")
            }
            Fact::Dispatched(Dispatch { bond_id, problem: Some(problem), .. }) => {
                format!("could not deliver for {bond_id}: {problem}")
            }
            Fact::Dispatched(Dispatch { bond_id, delivered: Some(_), .. }) => {
                format!("delivered for {bond_id}")
            }
            Fact::Dispatched(Dispatch { bond_id, expires_at, .. }) => {
                format!("a delivery waits for {bond_id}, whose lease ends at {}", format_time(*expires_at))
            }
            Fact::Used(Usage { consumer, sender, line, revision }) => {
                format!("gave {consumer} revision {revision} of a share from {sender} (line {line})")
            }
            Fact::Lapsed { lines } => {
                format!("{} shares from peers have lapsed in the last day", lines.len())
            }
        };
        visible(&summary).into_owned()
    }
}
