//! Reading the database of the Python reference.

use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use crate::descriptors;
use crate::engine::contract::PATIENCE;
use crate::engine::fork;
use crate::error::{Error, Reason, Result};

/// A row of its one table.
pub(crate) struct ReferenceBond {
    pub id: String,
    pub expires_at: Option<i64>,
    pub is_revoked: bool,
}

pub(crate) fn reference_bonds(path: &Path) -> Result<Vec<ReferenceBond>> {
    path.metadata().map_err(|cause| Error::file(path, cause))?;
    let _in_flight = fork::enter();
    descriptors::reserve_standard();
    let read = || {
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_timeout(PATIENCE)?;
        let mut query = connection.prepare("SELECT coalesce(id, ''), expires, revoked FROM bonds")?;
        let bond = |row: &rusqlite::Row<'_>| {
            Ok(ReferenceBond { id: row.get(0)?, expires_at: row.get(1)?, is_revoked: row.get(2)? })
        };
        query.query_map([], bond)?.collect::<rusqlite::Result<_>>()
    };
    read().map_err(|cause| {
        let message = format!("it cannot be read as a database of the Python reference: {cause}");
        Reason::FileUnusable.because(message).about(path.display())
    })
}
