//! The receiver's commands: `accept`, `read` and `receive`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;
use parabiont::interface::Opened;
use parabiont::{
    AcceptOptions, BondId, Class, Decision, HandOverOptions, Handled, Name, Notification, ObjectType,
    Outcome, Progress, Reason, ReceiveOptions, Receiver, Result,
};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::args::{bond_id, load, parsed, read_object};
use crate::check::Showing;
use crate::output::{Exit, Output, count};
use crate::paging::Paging;
use crate::store_args::{ReceiverArgs, as_node};

/// Verify a signed object and record it; an envelope or parcel becomes a bond
#[derive(Args)]
pub struct Accept {
    /// The object; several are decided in order
    #[arg(required = true, value_name = "OBJECT")]
    objects: Vec<PathBuf>,
    #[command(flatten)]
    receiver: ReceiverArgs,
    /// The surface name that it arrived under, to be held against what is sealed
    #[arg(long)]
    name: Option<String>,
    /// The notification that announced it, likewise
    #[arg(long, value_name = "FILE")]
    notification: Option<PathBuf>,
}

impl Accept {
    pub fn run(self, out: &Output) -> Exit {
        let notification =
            self.notification.as_deref().map(|path| load(path, Notification::parse)).transpose()?;
        let objects = self.objects.iter().map(|path| read_object(path)).collect::<Result<Vec<_>>>()?;
        if let [object] = &objects[..] {
            let decision = self
                .receiver
                .receiver()?
                .accept_announced(object, &AcceptOptions { name: self.name, notification })?;
            return out.report(&decision, || [decision_line(&decision)]);
        }
        if self.name.is_some() || notification.is_some() {
            return Err(Reason::ArgumentInvalid.because("--name and --notification go with one object"));
        }
        let results = self.receiver.receiver()?.accept_batch(objects);
        let named = || self.objects.iter().map(|path| path.display().to_string()).zip(&results);
        let entries: Vec<_> = named().map(|(name, result)| json!({ "name": name, "decision": result.as_ref().ok(), "error": result.as_ref().err() })).collect();
        out.report(&json!({ "items": entries }), || {
            named().map(|(name, result)| {
                format!("{name}: {}", result.as_ref().map_or_else(ToString::to_string, decision_line))
            })
        })?;
        Ok(results.iter().filter_map(|result| Some(result.as_ref().err()?.class().code())).max().unwrap_or(0))
    }
}

pub fn decision_line(decision: &Decision) -> String {
    let what = match (decision.object_type, decision.bond_id) {
        (ObjectType::Envelope | ObjectType::Parcel, Some(id)) => {
            format!("bond {id} with {}", count(decision.items, "item"))
        }
        (other, Some(id)) if decision.seen == Some(false) => {
            format!("the {} about bond {id}, which this store has never seen and now blocks", other.noun())
        }
        (other, Some(id)) => format!("the {} about bond {id}", other.noun()),
        (other, None) => format!("the {}", other.noun()),
    };
    format!("accepted {what} ({} {})", decision.decision, decision.decision_ref)
}

/// Show a bond, if it is not closed and still verifies
#[derive(Args)]
pub struct Read {
    /// The bond
    #[arg(value_parser = bond_id)]
    bond_id: BondId,
    #[command(flatten)]
    receiver: ReceiverArgs,
    /// Follow renewals and updates to the latest of its line
    #[arg(long)]
    latest: bool,
    /// Record the decision to hand it to this consumer, and whether printing it worked
    #[arg(long, value_name = "CONSUMER")]
    hand_to: Option<String>,
    #[command(flatten)]
    showing: Showing,
}

impl Read {
    pub fn run(self, out: &Output) -> Exit {
        let receiver = self.receiver.receiver()?;
        let show = |capsule| self.showing.show(out, &capsule, Progress::ContinuationApproved);
        if self.hand_to.is_none() {
            return show(if self.latest {
                receiver.read_latest(&self.bond_id)
            } else {
                receiver.read(&self.bond_id)
            }?);
        }
        let handover = receiver.hand_over(&HandOverOptions {
            bond_id: Some(self.bond_id),
            newest: false,
            latest: self.latest,
            consumer: self.hand_to,
        })?;
        let shown = show(handover.capsule.clone());
        handover.conclude(if shown.is_ok() { Outcome::Executed } else { Outcome::Failed })?;
        shown
    }
}

/// Accept everything in a delivery folder
#[derive(Args)]
pub struct Receive {
    /// The folder
    dir: PathBuf,
    #[command(flatten)]
    receiver: ReceiverArgs,
    /// Keep going until SIGINT or SIGTERM; --json then prints one object a line
    #[arg(long, conflicts_with_all = ["retry", "notification"])]
    watch: bool,
    /// Try the files in its refused/ again, as after a key or policy has been rolled out
    #[arg(long)]
    retry: bool,
    /// Take only the object that this notification names
    #[arg(long, value_name = "FILE")]
    notification: Option<PathBuf>,
    /// Run as this named node, which resumes or reseeds; give its account key as --identity
    #[arg(long, value_name = "NAME", value_parser = parsed::<Name>)]
    node: Option<Name>,
}

impl Receive {
    pub fn run(self, out: &Output) -> Exit {
        let Opened { receiver, store, identity } = self.receiver.open()?;
        // From before the node starts, so that no signal finds it unable to close.
        let stop = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM].into_iter().filter(|_| self.watch) {
            signal_hook::flag::register(signal, stop.clone())
                .map_err(|cause| Reason::Internal.because(cause.to_string()))?;
        }
        let job = || if self.watch { self.watch(out, &receiver, &stop) } else { self.drain(out, &receiver) };
        let Some(name) = &self.node else { return job() };
        as_node(&store, name, identity.as_ref(), |node| {
            let start = node.started();
            if self.watch || !out.is_json() {
                out.report(start, || {
                    [format!("node {name}: {} ({})", start.restart.branch, start.restart.reason)]
                })?;
            }
            job()
        })
    }

    fn drain(&self, out: &Output, receiver: &Receiver) -> Exit {
        let notification =
            self.notification.as_deref().map(|path| load(path, Notification::parse)).transpose()?;
        let (options, mut undecided) =
            (ReceiveOptions { retry: self.retry, notification, ..ReceiveOptions::default() }, 0);
        let page = |after, _| {
            let page = receiver.receive(&self.dir, &ReceiveOptions { after, ..options.clone() })?;
            // A refusal is a job done, and a stray notification is no job.
            let errors = page.items.iter().filter_map(|item| item.error.as_ref());
            let failures = errors
                .filter(|error| error.class() != Class::Refused && error.reason() != Reason::NotDelivered);
            undecided = failures.map(|error| error.class().code()).fold(undecided, u8::max);
            Ok(page)
        };
        Ok(Paging::default().print(out, page, handled_line)?.max(undecided))
    }

    fn watch(&self, out: &Output, receiver: &Receiver, stop: &AtomicBool) -> Exit {
        let watcher = receiver.watch(&self.dir);
        while !stop.load(Relaxed) {
            for item in watcher.poll(Duration::from_millis(200))? {
                out.report(&item, || [handled_line(&item)])?;
            }
        }
        Ok(0)
    }
}

fn handled_line(item: &Handled) -> String {
    match (&item.decision, &item.error) {
        (Some(decision), _) => decision_line(decision),
        (_, error) => format!(
            "{} {}: {}",
            item.fate,
            item.name,
            error.as_ref().map_or(String::new(), ToString::to_string)
        ),
    }
}
