//! The queries that read a store.

use std::sync::LazyLock;

use tokio_postgres::Row as Found;

use super::columns::{column, history_row, subject};
use super::session::Param;
use super::tail::TAIL;
use super::transaction::Transaction;
use crate::engine::contract::{Copies, Row, Rows, Tail};
use crate::error::Result;

// The range keeps the planner from walking the whole history backwards, as it may for `=`.
const COPIES: &str = "
    SELECT last.*, (SELECT record FROM state WHERE subject = wanted), place,
           NULL::bigint, NULL::bigint, NULL::bigint, NULL::boolean, NULL::text, NULL::bigint
    FROM unnest($2::bytea[]) WITH ORDINALITY AS asked (wanted, place)
    LEFT JOIN LATERAL (
        SELECT seq, subject, hash, record FROM history
        WHERE subject >= wanted AND subject <= wanted ORDER BY subject DESC, seq DESC LIMIT 1
    ) last ON true";

static ONLY_COPIES: LazyLock<String> = LazyLock::new(|| format!("{COPIES} ORDER BY place"));
/// Every transaction starts by reading the tail, so its first lookup brings that along, as the last row.
static COPIES_AND_TAIL: LazyLock<String> =
    LazyLock::new(|| format!("{COPIES} UNION ALL {TAIL} ORDER BY place"));

impl Transaction<'_> {
    fn all<T>(
        &mut self,
        sql: &'static str,
        params: &[Param<'_>],
        read: impl FnMut(&Found) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.ask((sql, params))?.iter().map(read).collect()
    }

    fn history_rows(&mut self, sql: &'static str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        Ok(self.all(sql, params, history_row)?.into_iter().flatten().collect())
    }
}

impl Rows for Transaction<'_> {
    fn copies(&mut self, subjects: &[&str]) -> Result<Vec<Copies>> {
        if subjects.is_empty() {
            return Ok(Vec::new());
        }
        let subjects: Vec<_> = subjects.iter().map(|subject| subject.as_bytes()).collect();
        let params = [&self.seen.seq.clone() as Param<'_>, &subjects];
        let found = if self.is_about_to_begin() {
            self.begin_with((&COPIES_AND_TAIL, &params))?
        } else {
            self.ask((&ONLY_COPIES, &params))?
        };
        found
            .iter()
            .map(|found| Ok(Copies { history: history_row(found)?, state: column(found, 4)? }))
            .collect()
    }

    fn subjects(&mut self, after: &str, before: &str, limit: usize) -> Result<Vec<String>> {
        let sql = "(SELECT subject FROM state WHERE subject > $1 AND subject < $2 ORDER BY 1 LIMIT $3) UNION
                   (SELECT DISTINCT subject FROM history WHERE subject > $1 AND subject < $2 ORDER BY 1 LIMIT $3)
                   ORDER BY 1 LIMIT $3";
        self.all(sql, &[&after.as_bytes(), &before.as_bytes(), &(limit as i64)], |found| {
            Ok(subject(found, 0)?.unwrap_or_default())
        })
    }

    fn history(&mut self, after: i64, prefix: Option<&str>, limit: usize) -> Result<Vec<Row>> {
        let sql = "SELECT seq, subject, hash, record FROM history
                   WHERE seq > $1 AND ($2::bytea IS NULL OR substr(subject, 1, length($2)) = $2)
                   ORDER BY seq LIMIT $3";
        self.history_rows(sql, &[&after, &prefix.map(str::as_bytes), &(limit as i64)])
    }

    fn states(&mut self, after: &str, limit: usize) -> Result<Vec<(String, String)>> {
        let sql = "SELECT subject, record FROM state WHERE subject > $1 ORDER BY subject LIMIT $2";
        self.all(sql, &[&after.as_bytes(), &(limit as i64)], |found| {
            Ok((subject(found, 0)?.unwrap_or_default(), column(found, 1)?))
        })
    }

    fn tail(&mut self) -> Result<Tail> {
        self.check()?;
        let found = &match self.tail.clone() {
            Some(found) => found,
            None => self.ask((TAIL, &[&0_i64]))?.remove(0),
        };
        Ok(Tail {
            last: history_row(found)?,
            head: column::<Option<_>>(found, 6)?.zip(column(found, 4)?),
            latest_refusal: column::<Option<_>>(found, 7)?.unwrap_or(0),
            refusals_dropped: column::<Option<_>>(found, 8)?.unwrap_or(0),
            may_append: column(found, 9)?,
        })
    }

    fn object(&mut self, seq: i64) -> Result<Option<Vec<u8>>> {
        Ok(self.all("SELECT object FROM objects WHERE seq = $1", &[&seq], |found| column(found, 0))?.pop())
    }

    fn rows_with_text(&mut self, before: i64, limit: usize) -> Result<Vec<Row>> {
        // The inner limit keeps this a lookup for each object, not a merge with all of the history.
        let sql = "SELECT holder.* FROM objects,
                   LATERAL (SELECT seq, subject, hash, record FROM history WHERE seq = objects.seq LIMIT 1) holder
                   WHERE objects.seq < $1 ORDER BY objects.seq DESC LIMIT $2";
        self.history_rows(sql, &[&before, &(limit as i64)])
    }

    fn refusals(&mut self, after: i64, limit: usize) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT number, record FROM refusals WHERE number > $1 ORDER BY number LIMIT $2";
        self.all(sql, &[&after, &(limit as i64)], |found| Ok((column(found, 0)?, column(found, 1)?)))
    }
}
