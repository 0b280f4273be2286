//! `decision` and `question`: what follows on a recorded decision.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use parabiont::{Outcome, PublicKey, Question, QuestionQuery, Reason, Signature};
use serde_json::json;

use crate::args::{load, one_of, parsed};
use crate::check::receipt_lines;
use crate::destination::{Destination, Document};
use crate::output::{Exit, Output};
use crate::paging::Paging;
use crate::receive::decision_line;
use crate::store_args::{ReceiverArgs, StoreArg};

#[derive(Args)]
pub struct Referenced {
    /// The decision's reference
    decision_ref: String,
    #[command(flatten)]
    store: StoreArg,
}

/// Show a decision, or add its outcome or receipt
#[derive(Subcommand)]
pub enum DecisionCommand {
    /// Show a decision and what came of it; --json adds the statement for an outside minter
    Show(Referenced),
    /// Record what came of a hand-over
    Outcome {
        #[command(flatten)]
        decision: Referenced,
        /// What came of it
        #[arg(value_parser = one_of(&[Outcome::Executed, Outcome::Failed, Outcome::Never], Outcome::as_str))]
        outcome: Outcome,
    },
    /// Print its signed receipt, for the sender
    Receipt {
        #[command(flatten)]
        decision: Referenced,
        #[command(flatten)]
        destination: Destination,
    },
    /// Attach an outside minter's signature of its statement as its receipt
    AttachReceipt {
        #[command(flatten)]
        decision: Referenced,
        /// The minter's public key
        #[arg(long, value_name = "FILE")]
        public_key: PathBuf,
        /// The Ed25519 signature
        #[arg(long, value_name = "BASE64", value_parser = parsed::<Signature>)]
        signature: Signature,
    },
    /// Record that a minter refused to make its receipt
    RefuseReceipt {
        #[command(flatten)]
        decision: Referenced,
        /// The minter's own words
        #[arg(long)]
        reason: String,
        /// The component that those words name, if they name one
        #[arg(long)]
        owner: Option<String>,
    },
}

impl DecisionCommand {
    pub fn run(self, out: &Output) -> Exit {
        let status = match self {
            Self::Show(decision) => decision.store.open()?.decision(&decision.decision_ref)?,
            Self::Outcome { decision, outcome } => {
                decision.store.open()?.record_outcome(&decision.decision_ref, outcome)?
            }
            Self::AttachReceipt { decision, public_key, signature } => decision
                .store
                .open()?
                .attach_receipt(&decision.decision_ref, &load(&public_key, PublicKey::parse)?, signature)?,
            Self::RefuseReceipt { decision, reason, owner } => {
                decision.store.open()?.refuse_receipt(&decision.decision_ref, &reason, owner.as_deref())?
            }
            Self::Receipt { decision, destination } => {
                destination
                    .check(Document::Signed(parabiont::ObjectType::Receipt), &[&decision.store.store])?;
                let status = decision.store.open()?.decision(&decision.decision_ref)?;
                let receipt = status.receipt.ok_or_else(|| {
                    Reason::ReceiptMissing
                        .because(format!("the decision has no receipt: {}", status.receipt_state))
                })?;
                return destination.deliver(out, "receipt", &receipt, json!({}), Vec::new());
            }
        };
        out.report(&status, || {
            let attempt = status
                .receipt_attempt
                .as_ref()
                .map_or(String::new(), |attempt| format!(" ({}): {}", attempt.owner, attempt.reason));
            let outcome = status.outcome.map(|outcome| format!("outcome   {outcome}"));
            receipt_lines(&status.decision)
                .into_iter()
                .chain(outcome)
                .chain([format!("receipt   {}{attempt}", status.receipt_state)])
        })
    }
}

/// List and answer the objects held in triage
#[derive(Subcommand)]
pub enum QuestionCommand {
    /// List the questions that wait for an answer
    List {
        #[command(flatten)]
        store: StoreArg,
        /// Also those that no longer wait
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Answer one; a yes runs all of accept again, waiving only the recorded disagreement
    Answer {
        /// The question's reference
        decision_ref: String,
        /// The answer
        #[arg(value_parser = ["yes", "no"])]
        answer: String,
        #[command(flatten)]
        receiver: ReceiverArgs,
    },
    /// Report a probe of whoever should answer; only silence escalates a question
    Probe {
        #[command(flatten)]
        question: Referenced,
        /// What the probe found
        #[arg(value_parser = ["answered", "silent"])]
        result: String,
        /// How they were tried
        #[arg(long)]
        channel: String,
    },
}

impl QuestionCommand {
    pub fn run(self, out: &Output) -> Exit {
        match self {
            Self::List { store, all, paging } => {
                let store = store.open()?;
                paging.print(
                    out,
                    |after, limit| store.questions(&QuestionQuery { all, after, limit }),
                    question_line,
                )
            }
            Self::Answer { decision_ref, answer, receiver } => {
                match receiver.receiver()?.answer(&decision_ref, answer == "yes")? {
                    Some(decision) => out.report(&decision, || [decision_line(&decision)]),
                    None => out.report(&json!({ "decision_ref": decision_ref, "state": "declined" }), || {
                        ["declined, and its text erased".into()]
                    }),
                }
            }
            Self::Probe { question, result, channel } => {
                let question = question.store.open()?.report_probe(
                    &question.decision_ref,
                    &channel,
                    result == "answered",
                )?;
                out.report(&question, || [question_line(&question)])
            }
        }
    }
}

fn question_line(question: &Question) -> String {
    let Question { decision_ref, state, bond_id, issuer, .. } = question;
    let causes: Vec<_> = question.disagreements.iter().map(|cause| cause.as_str()).collect();
    let name = question
        .claimed_name
        .as_ref()
        .map_or(String::new(), |name| format!("  claimed_name={}", json!(name)));
    format!(
        "{decision_ref}  {state:9}  bond {bond_id} from {issuer}, over its {}{name}",
        causes.join(" and ")
    )
}
