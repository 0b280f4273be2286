//! A store's schema: telling whether it is there, making it, and emptying it.

use std::time::Duration;

use super::address::Address;
use super::columns::column;
use super::fault::{Fault, lacks_right};
use super::session::Session;
use crate::error::Reason;

pub(super) const SCHEMA: &str = include_str!("schema.sql");

pub(super) const IS_OWNER: &str =
    "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'parabiont_format'::regclass";

/// Compressing would take longer than writing, under the writers' lock. ANALYZE would copy text
/// into the planner's statistics, where erasing does not reach.
pub(super) const TUNING: &str =
    "ALTER TABLE objects ALTER object SET STORAGE EXTERNAL, ALTER object SET STATISTICS 0";

/// Unlike TRUNCATE, this leaves the old rows to readers, and none of its locks makes them wait.
pub(super) const EMPTY: &str = "
    ALTER TABLE history DISABLE TRIGGER append_only; ALTER TABLE refusals DISABLE TRIGGER append_only;
    DELETE FROM history; DELETE FROM state; DELETE FROM head WHERE id <> 2;
    DELETE FROM objects; DELETE FROM refusals; DELETE FROM refusals_dropped;
    ALTER TABLE history ENABLE TRIGGER append_only; ALTER TABLE refusals ENABLE TRIGGER append_only";

/// Goes with the `restored` record, and tells open handles that records may have new numbers.
pub(super) const NOTE_RESTORE: &str = "
    INSERT INTO head VALUES (2, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, '')
    ON CONFLICT (id) DO UPDATE SET seq = greatest(excluded.seq, head.seq + 1)";

#[derive(PartialEq)]
pub(super) enum Found {
    Nothing,
    /// As an administrator makes it for a role that may not make schemas.
    EmptySchema,
    Store,
}

/// Fails if the schema is another program's, or of a later format.
pub(super) fn find(session: &mut Session, address: &Address, limit: Duration) -> Result<Found, Fault> {
    let sql = "SELECT EXISTS (SELECT FROM pg_class WHERE relnamespace = s.oid AND relname = 'parabiont_format'),
                      EXISTS (SELECT FROM pg_depend WHERE refclassid = s.tableoid AND refobjid = s.oid AND deptype = 'n'),
                      has_schema_privilege(s.oid, 'USAGE')
               FROM pg_namespace s WHERE nspname = $1";
    let schema = address.schema();
    let Some(row) = session.exchange(&[(sql, &[&schema])], limit)?.remove(0).pop() else {
        return Ok(Found::Nothing);
    };
    let is_ours = match (column(&row, 0)?, column(&row, 1)?, column(&row, 2)?) {
        (_, _, false) => {
            return Err(lacks_right(&format!("no USAGE on schema {schema}")).into());
        }
        (false, false, _) => return Ok(Found::EmptySchema),
        (false, true, _) => false,
        (true, ..) => {
            let sql = format!("SELECT version FROM \"{schema}\".parabiont_format");
            let versions = session.exchange(&[(&sql, &[])], limit)?.remove(0);
            matches!(&versions[..], [row] if column(row, 0).is_ok_and(|version: i32| matches!(version, 1..=2)))
        }
    };
    if is_ours {
        return Ok(Found::Store);
    }
    Err(Reason::StoreForeign
        .because(format!("schema {schema} is another program's, or of a later format; choose another store"))
        .into())
}
