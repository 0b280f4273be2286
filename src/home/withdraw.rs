//! Taking a share back.

use super::handle::Home;
use super::lines::close;
use super::names::suggestion;
use super::shares::ShareStatus;
use crate::clock::format_time;
use crate::context::Name;
use crate::error::{Error, Reason, Result};
use crate::ledger::{Ledger, Outbound};
use crate::store::Access;

impl Home {
    /// Stops a share, erases its text and its draft here, and tells each peer that has it, or only `peer`.
    ///
    /// It is unknown, with the detail `shares`, until each has been told or its copy has lapsed. Doing it
    /// again is harmless, and [`Self::sync`] goes on trying.
    pub fn withdraw(&self, name: &str, peer: Option<&str>) -> Result<Vec<ShareStatus>> {
        let record = |ledger: &mut Ledger<'_>| {
            let Ok(share) = name.parse::<Name>() else { return Err(no_share(ledger, name)?) };
            let mut lines = ledger.lines_named(&share)?;
            if !ledger.end_draft(share)? && lines.is_empty() {
                return Err(no_share(ledger, name)?);
            }
            if let Some(peer) = peer {
                let mut holders: Vec<_> = lines.iter().map(|line| line.sent.peer).collect();
                holders.sort_unstable();
                lines.retain(|line| line.sent.peer.as_str() == peer);
                if lines.is_empty() {
                    let advice = suggestion(peer, &holders);
                    return Err(
                        Reason::PeerAbsent.because(format!("{share} was not shared with {peer:.64}{advice}"))
                    );
                }
            }
            let keys = self.signing_keys(ledger)?;
            lines.iter().try_for_each(|line| close(ledger, line, &keys))?;
            let mut reported: Vec<_> =
                worth_reporting(&lines, ledger.now).map(|line| line.sent.clone()).collect();
            reported.sort_by_key(|sent| sent.peer);
            Ok((reported, ledger.forgotten_leases_end()?))
        };
        let (lines, forgotten_leases_end) = self.store.write(Access::default(), record)?.value;
        let shares = self.send_now(&lines)?;
        let Some(end) = forgotten_leases_end else { return Ok(shares) };
        let message = format!(
            "{name} is withdrawn as far as this home knows, but its store was lost; what it shared after its backup can be read until {}",
            format_time(end)
        );
        Err(Reason::Undelivered.because(message).with("shares", shares))
    }
}

/// Each peer's latest line, and any earlier one that it may still be reading.
fn worth_reporting(lines: &[Outbound], now: i64) -> impl Iterator<Item = &Outbound> {
    lines.iter().enumerate().filter_map(move |(index, line)| {
        let is_latest = lines[index + 1..].iter().all(|later| later.sent.peer != line.sent.peer);
        let is_open = line.dispatch.delivered.is_none() && now < line.dispatch.last_lease_end();
        (is_latest || is_open || !line.is_withdrawn).then_some(line)
    })
}

fn no_share(ledger: &mut Ledger<'_>, typed: &str) -> Result<Error> {
    let mut names: Vec<_> = ledger.open_lines()?.iter().map(|line| line.sent.name).collect();
    names.extend(ledger.drafts()?.iter().map(|(draft, _)| draft.name));
    names.sort_unstable();
    let advice = suggestion(typed, &names);
    Ok(Reason::ShareAbsent
        .because(format!("this home has no share {typed:.64}, so nothing was withdrawn{advice}")))
}
