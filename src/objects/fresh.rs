//! Whether a signed object is within its lifetime.

use crate::error::{Reason, Result};

/// Fails unless `now` is within `[issued_at - leeway, expires_at)`.
pub(crate) fn check_fresh(issued_at: i64, expires_at: i64, now: i64, leeway: i64) -> Result<()> {
    if now.saturating_add(leeway) < issued_at {
        let gap = issued_at.abs_diff(now);
        return Err(Reason::NotYetValid.because(format!(
            "issued {gap} seconds ahead of this clock; check both clocks, or allow leeway"
        )));
    }
    if now >= expires_at {
        let gap = now.abs_diff(expires_at);
        return Err(Reason::Expired
            .because(format!("the lease ended {gap} seconds ago; ask the sender for a fresh one")));
    }
    Ok(())
}
