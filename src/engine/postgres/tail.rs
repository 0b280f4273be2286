//! The query for where the history ends, with which every transaction begins.

use tokio_postgres::Row as Found;

use super::columns::{column, history_row};
use super::watermark::Point;
use crate::engine::errors::damaged;
use crate::error::Result;

/// It also looks up the record that the handle last saw, whose number is `$1` here and in any query that includes this one.
pub(super) const TAIL: &str = "
    SELECT last.*, head.hash, NULL::bigint, head.seq,
           (SELECT max(number) FROM refusals), (SELECT count FROM refusals_dropped WHERE id = 1),
           has_table_privilege('history'::regclass, 'INSERT'),
           (SELECT hash FROM history WHERE seq = $1), (SELECT seq FROM head WHERE id = 2)
    FROM (SELECT) one
    LEFT JOIN (SELECT seq, subject, hash, record FROM history ORDER BY seq DESC LIMIT 1) last ON true
    LEFT JOIN head ON id = 1";

/// Reads a row of [`TAIL`]: the last record, and whether the history still holds `seen`.
pub(super) fn follow(tail: &Found, seen: &Point) -> Result<(Point, bool)> {
    let (seq, hash) = history_row(tail)?.map(|row| (row.seq, row.hash)).unwrap_or_default();
    let end = Point { restored_at: column::<Option<_>>(tail, 11)?.unwrap_or(0), seq, hash };
    let is_kept = seen.leads_to(&end, column(tail, 10)?);
    // A head row that is ahead of the history shows damage, not an older copy.
    if !is_kept && column::<Option<i64>>(tail, 6)?.is_some_and(|head| head > end.seq) {
        return Err(damaged("its history is shorter than its head row says"));
    }
    Ok((end, is_kept))
}
