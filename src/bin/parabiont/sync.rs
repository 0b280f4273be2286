//! `sync`: keeping a home current, once or as a service.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use clap::Args;
use parabiont::{Home, Reason, Synced};
use sd_notify::NotifyState;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::home_args::HomeArg;
use crate::output::{Exit, Output, count};

/// A watcher syncs once a second, and looks this often for a signal in between.
const TICK: Duration = Duration::from_millis(100);
const TICKS_BETWEEN_SYNCS: usize = 10;

/// Take the inbox, renew shares, deliver what waits, and erase what has ended
#[derive(Args)]
pub struct SyncCommand {
    /// Keep going until SIGINT or SIGTERM; --json then prints one object a line
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    home: HomeArg,
}

impl SyncCommand {
    pub fn run(self, out: &Output) -> Exit {
        let home = self.home.open()?;
        if self.watch {
            return watch(out, &home);
        }
        let synced = home.sync()?;
        out.report(&synced, || [line(&synced)])
    }
}

/// Reports what each sync does, and a failure when it comes, changes or goes.
fn watch(out: &Output, home: &Home) -> Exit {
    let stop = Arc::new(AtomicBool::new(false));
    // There is nothing to reload, since each sync reads the policy and the peers afresh.
    for (signal, flag) in [(SIGINT, stop.clone()), (SIGTERM, stop.clone()), (SIGHUP, Arc::default())] {
        signal_hook::flag::register(signal, flag)
            .map_err(|cause| Reason::Internal.because(cause.to_string()))?;
    }
    tell_systemd(out, NotifyState::Ready);
    let mut failure = None;
    while !stop.load(Relaxed) {
        match home.sync() {
            Ok(synced) if failure.take().is_some() || synced != Synced::default() => {
                // Losing the terminal must not let the shares lapse.
                let _ = out.report(&synced, || [line(&synced)]);
            }
            Err(error) if failure.replace(error.to_string()) != Some(error.to_string()) => {
                out.fail(&error);
            }
            _ => {}
        }
        (0..TICKS_BETWEEN_SYNCS).take_while(|_| !stop.load(Relaxed)).for_each(|_| std::thread::sleep(TICK));
    }
    tell_systemd(out, NotifyState::Stopping);
    Ok(0)
}

fn tell_systemd(out: &Output, state: NotifyState<'_>) {
    if let Err(cause) = sd_notify::notify(&[state]) {
        out.note(&format!("systemd could not be told: {cause}"));
    }
}

fn line(Synced { taken, renewed, withdrawn, delivered, erased, .. }: &Synced) -> String {
    let done =
        format!("took {}, renewed {renewed}, delivered {delivered}, erased {erased}", count(*taken, "file"));
    match withdrawn {
        0 => done,
        _ => format!("{done}; withdrew {} that a changed policy does not allow", count(*withdrawn, "share")),
    }
}
