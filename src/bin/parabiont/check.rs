//! The checks that need no store: `verify`, `inspect` and `receipt`.

use std::path::PathBuf;

use clap::Args;
use parabiont::interface::format_time;
use parabiont::{Capsule, Progress, PublicKey, Receipt, inspect};

use crate::args::{load, read, read_object};
use crate::output::{Exit, Output, count};

#[derive(Args)]
pub struct Showing {
    /// Print it as a block for a prompt
    #[arg(long)]
    render: bool,
    /// Keep that block within this size, leaving out the last items if need be
    #[arg(long, value_name = "N", requires = "render")]
    max_bytes: Option<usize>,
}

impl Showing {
    pub fn show(&self, out: &Output, capsule: &Capsule, state: Progress) -> Exit {
        if !self.render {
            return out.capsule(capsule, state);
        }
        let rendering = capsule.render(self.max_bytes)?;
        if !rendering.omitted.is_empty() {
            out.note(&format!("left out {} to fit --max-bytes", count(rendering.omitted.len(), "item")));
        }
        if out.is_json() { out.report(&rendering, Vec::new) } else { out.raw(&rendering.text) }
    }
}

/// Check an envelope's signature, lease and policy, and show its items
#[derive(Args)]
pub struct Verify {
    /// An envelope or parcel
    envelope: PathBuf,
    #[command(flatten)]
    trust: parabiont::interface::TrustFlags,
    #[command(flatten)]
    showing: Showing,
}

impl Verify {
    pub fn run(self, out: &Output) -> Exit {
        #[cfg(feature = "store")]
        let locate = crate::store_args::with_password;
        #[cfg(not(feature = "store"))]
        let locate = |location| location;
        self.showing.show(
            out,
            &self.trust.verifier(read, locate)?.verify(read_object(&self.envelope)?)?,
            Progress::PolicyVerified,
        )
    }
}

/// Show a signed object without a key; nothing is checked, so it exits as unknown
#[derive(Args)]
pub struct Inspect {
    /// Any signed object
    object: PathBuf,
}

impl Inspect {
    pub fn run(self, out: &Output) -> Exit {
        let inspection = inspect(read_object(&self.object)?)?;
        out.report(&inspection, || {
            let consistency = inspection.internally_consistent.map(|consistent| match consistent {
                true => {
                    "its signatures fit the key that it carries, which does not say whose key that is".into()
                }
                false => "its signatures do not even fit the key that it carries".into(),
            });
            let claimed =
                format!("it claims to be this {}:\n{:#}", inspection.object_type.noun(), inspection.claimed);
            [inspection.state.to_string()]
                .into_iter()
                .chain(consistency)
                .chain(claimed.split('\n').map(Into::into))
                .collect::<Vec<_>>()
        })?;
        Ok(inspection.state.class().code())
    }
}

/// Check a receiver's signed receipt, offline
#[derive(Args)]
pub struct CheckReceipt {
    /// The receipt
    receipt: PathBuf,
    /// The receiver's public key
    #[arg(long, value_name = "FILE")]
    public_key: PathBuf,
}

impl CheckReceipt {
    pub fn run(self, out: &Output) -> Exit {
        let receipt = Receipt::verify(read(&self.receipt)?, &load(&self.public_key, PublicKey::parse)?)?;
        out.report(&receipt, || receipt_lines(&receipt))
    }
}

pub fn receipt_lines(receipt: &Receipt) -> Vec<String> {
    let reason = receipt.reason.as_ref().map_or(String::new(), |reason| format!(" ({reason})"));
    let lines = [
        Some(format!(
            "decision  {}: {}{reason}, at {}",
            receipt.decision_ref,
            receipt.decision,
            format_time(receipt.issued_at)
        )),
        receipt.bond_id.map(|id| format!("bond      {id}")),
        Some(format!("content   {}", receipt.content_digest)),
        Some(format!("head      {}", receipt.head)),
    ];
    lines.into_iter().flatten().collect()
}
