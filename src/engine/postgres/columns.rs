//! Reading the columns of a server's answer.

use tokio_postgres::Row as Found;
use tokio_postgres::types::FromSql;

use crate::engine::contract::Row;
use crate::engine::errors::damaged;
use crate::error::Result;

pub(super) fn column<'a, T: FromSql<'a>>(row: &'a Found, index: usize) -> Result<T> {
    row.try_get(index).map_err(damaged)
}

pub(super) fn subject(found: &Found, index: usize) -> Result<Option<String>> {
    Ok(column::<Option<_>>(found, index)?.map(|bytes| String::from_utf8_lossy(bytes).into()))
}

/// The columns `seq, subject, hash, record`, which a left join may have left empty.
pub(super) fn history_row(found: &Found) -> Result<Option<Row>> {
    let Some(seq) = column(found, 0)? else { return Ok(None) };
    Ok(Some(Row { seq, subject: subject(found, 1)?, hash: column(found, 2)?, record: column(found, 3)? }))
}
