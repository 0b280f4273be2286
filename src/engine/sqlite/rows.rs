//! All of the SQLite engine's SQL.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension, Params, params};

use crate::engine::contract::{Changes, Copies, NewRow, REFUSALS_KEPT, Row, Rows, Tail};
use crate::error::Result;

// When SQLite rebalances a table it can leave stale copies of rows in the gaps of leaf pages, even
// with `secure_delete`. It never copies overflow pages, and zeroes them when freed. So an object
// follows a blank lead, which is the part that stays in the leaf, and fills whole overflow pages.
// No length is stored: the object ends at the first zero byte.
const LEAD: usize = 256;
const OVERFLOW_PAGE: usize = 2048 - 4;

pub(super) struct Snapshot<'a>(pub &'a Connection);

impl Snapshot<'_> {
    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }
}

/// Reads a column as text whatever it holds, so that a damaged row fails its hash and not the query.
fn text(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<Option<String>> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => None,
        ValueRef::Text(bytes) => Some(str::from_utf8(bytes).unwrap_or_default().to_owned()),
        _ => Some(String::new()),
    })
}

/// The columns `seq, subject, hash, record`, which a left join may have left empty.
fn history_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Option<Row>> {
    let Some(seq) = row.get(0)? else { return Ok(None) };
    Ok(Some(Row {
        seq,
        subject: text(row, 1)?,
        hash: text(row, 2)?.unwrap_or_default(),
        record: text(row, 3)?.unwrap_or_default(),
    }))
}

impl Rows for Snapshot<'_> {
    fn copies(&mut self, subjects: &[&str]) -> Result<Vec<Copies>> {
        let mut statement = self.0.prepare_cached(
            "SELECT seq, subject, hash, record FROM history WHERE seq = (SELECT max(seq) FROM history WHERE subject = ?1)
             UNION ALL SELECT NULL, NULL, NULL, record FROM state WHERE subject = ?1",
        )?;
        let look_up = |subject: &&str| {
            let (mut rows, mut copies) = (statement.query([subject])?, Copies::default());
            while let Some(row) = rows.next()? {
                match history_row(row)? {
                    Some(row) => copies.history = Some(row),
                    None => copies.state = text(row, 3)?,
                }
            }
            Ok(copies)
        };
        subjects.iter().map(look_up).collect()
    }

    fn subjects(&mut self, after: &str, before: &str, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT subject FROM state WHERE subject > ?1 AND subject < ?2
                   UNION SELECT subject FROM history WHERE subject > ?1 AND subject < ?2 ORDER BY 1 LIMIT +?3";
        self.all(sql, params![after, before, limit as i64], |row| row.get(0))
    }

    fn history(&mut self, after: i64, prefix: Option<&str>, limit: usize) -> Result<Vec<Row>> {
        let sql = "SELECT seq, subject, hash, record FROM history
                   WHERE seq > ?1 AND (?2 IS NULL OR substr(subject, 1, length(?2)) = ?2) ORDER BY seq LIMIT +?3";
        Ok(self.all(sql, params![after, prefix, limit as i64], history_row)?.into_iter().flatten().collect())
    }

    fn states(&mut self, after: &str, limit: usize) -> Result<Vec<(String, String)>> {
        let sql = "SELECT subject, record FROM state WHERE subject > ?1 AND subject < x'' ORDER BY subject LIMIT +?2";
        self.all(sql, params![after, limit as i64], |row| {
            Ok((row.get(0)?, text(row, 1)?.unwrap_or_default()))
        })
    }

    fn tail(&mut self) -> Result<Tail> {
        let sql = "SELECT history.seq, subject, history.hash, record, head.seq, head.hash,
                          (SELECT max(number) FROM refusals), (SELECT count FROM refusals_dropped)
                   FROM (SELECT 1) LEFT JOIN history ON history.seq = (SELECT max(seq) FROM history) LEFT JOIN head ON id = 1";
        Ok(self.0.prepare_cached(sql)?.query_row([], |row| {
            Ok(Tail {
                last: history_row(row)?,
                head: row.get(4).ok().zip(text(row, 5)?),
                latest_refusal: row.get(6).unwrap_or(0),
                refusals_dropped: row.get(7).unwrap_or(0),
                may_append: true,
            })
        })?)
    }

    fn object(&mut self, seq: i64) -> Result<Option<Vec<u8>>> {
        let unpad = |row: &rusqlite::Row<'_>| {
            let padded = row.get_ref(0)?.as_bytes().unwrap_or_default().get(LEAD..).unwrap_or_default();
            Ok(padded[..memchr::memchr(0, padded).unwrap_or(padded.len())].to_vec())
        };
        Ok(self
            .0
            .prepare_cached("SELECT padded FROM objects WHERE seq = ?1")?
            .query_row([seq], unpad)
            .optional()?)
    }

    fn rows_with_text(&mut self, before: i64, limit: usize) -> Result<Vec<Row>> {
        let sql = "SELECT seq, subject, hash, record FROM objects CROSS JOIN history USING (seq)
                   WHERE objects.seq < ?1 ORDER BY objects.seq DESC LIMIT +?2";
        Ok(self.all(sql, params![before, limit as i64], history_row)?.into_iter().flatten().collect())
    }

    fn refusals(&mut self, after: i64, limit: usize) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT number, record FROM refusals WHERE number > ?1 ORDER BY number LIMIT +?2";
        self.all(sql, params![after, limit as i64], |row| {
            Ok((row.get(0)?, text(row, 1)?.unwrap_or_default()))
        })
    }
}

pub(super) fn run(connection: &Connection, sql: &str, params: impl Params) -> Result<()> {
    connection.prepare_cached(sql)?.execute(params)?;
    Ok(())
}

pub(super) fn apply(connection: &Connection, changes: &Changes) -> Result<()> {
    if changes.upgrade {
        connection
            .execute_batch("PRAGMA user_version = 2; DROP TRIGGER IF EXISTS refusals_are_not_deleted")?;
        let is_taken = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'bonds'";
        if connection.prepare(is_taken)?.exists([])? {
            connection.execute_batch("ALTER TABLE bonds RENAME TO reference_bonds")?;
        }
        connection.execute_batch(include_str!("reference.sql"))?;
    }
    for NewRow { row: row @ Row { seq, subject, hash, record }, state } in &changes.rows {
        run(connection, "INSERT INTO history VALUES (?1, ?2, ?3, ?4)", params![seq, subject, hash, record])?;
        if subject.is_some() {
            run(
                connection,
                "INSERT OR REPLACE INTO state VALUES (?1, ?2)",
                params![subject, row.column(*state)],
            )?;
        }
    }
    if let Some(NewRow { row: Row { seq, hash, .. }, .. }) = changes.rows.last() {
        run(connection, "INSERT OR REPLACE INTO head VALUES (1, ?1, ?2)", params![seq, hash])?;
    }
    for (seq, object) in &changes.objects {
        let mut padded = vec![0; LEAD + object.len().next_multiple_of(OVERFLOW_PAGE)];
        padded[LEAD..][..object.len()].copy_from_slice(object);
        run(connection, "INSERT OR IGNORE INTO objects VALUES (?1, ?2)", params![seq, padded])?;
    }
    for seq in &changes.erased {
        run(connection, "DELETE FROM objects WHERE seq = ?1", [seq])?;
    }
    for (number, record) in &changes.refusals {
        run(connection, "INSERT INTO refusals VALUES (?1, ?2)", params![number, record])?;
    }
    if let Some((last, _)) = changes.refusals.last() {
        run(connection, "DELETE FROM refusals WHERE number <= ?1", [last - REFUSALS_KEPT])?;
    }
    if changes.refusals_dropped > 0 {
        let sql =
            "INSERT INTO refusals_dropped VALUES (1, ?1) ON CONFLICT (id) DO UPDATE SET count = count + ?1";
        run(connection, sql, [changes.refusals_dropped])?;
    }
    Ok(())
}
