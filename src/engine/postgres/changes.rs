//! The queries that change a store. Their number does not grow with the number of rows.

use std::collections::HashMap;
use std::fmt;

use bytes::BytesMut;
use tokio_postgres::types::{IsNull, ToSql, Type, accepts, to_sql_checked};

use super::session::{Param, Query, Value};
use crate::engine::contract::{Changes, NewRow};

/// It takes the first of the objects along, as each further statement costs the server a packet.
const APPEND: &str = "
    WITH appended AS (
        INSERT INTO history SELECT unnest($1::bigint[]), unnest($2::bytea[]), unnest($3::text[]), unnest($4::text[])
    ), stated AS (
        INSERT INTO state SELECT unnest($5::bytea[]), unnest($6::text[])
        ON CONFLICT (subject) DO UPDATE SET record = excluded.record
    ), kept AS (
        INSERT INTO objects SELECT unnest($9::bigint[]), unnest($10::bytea[]) ON CONFLICT DO NOTHING
    )
    INSERT INTO head VALUES (1, $7, $8) ON CONFLICT (id) DO UPDATE SET seq = excluded.seq, hash = excluded.hash";
const KEEP: &str =
    "INSERT INTO objects SELECT unnest($1::bigint[]), unnest($2::bytea[]) ON CONFLICT DO NOTHING";
const ERASE: &str = "DELETE FROM objects WHERE seq = ANY ($1)";
const REFUSE: &str = "INSERT INTO refusals SELECT unnest($1::bigint[]), unnest($2::text[])";
const COUNT: &str = "INSERT INTO refusals_dropped AS dropped VALUES (1, $1)
                     ON CONFLICT (id) DO UPDATE SET count = dropped.count + $1";

/// Changes nothing, but gives a commit something to log. Only then does it wait for a synchronous standby,
/// which may still lack the earlier commit that left this one nothing to do.
const TOUCH: &str = "UPDATE head SET seq = seq WHERE id = 1";

/// A message to the server must stay well under 1 GiB.
const MESSAGE_BYTES: usize = 256 << 20;

/// Calls `send` with the queries that apply `changes`.
pub(super) fn with_queries<T>(changes: &Changes, send: impl FnOnce(&[Query<'_>]) -> T) -> T {
    let Changes { rows, objects, erased, refusals, refusals_dropped, scrub: _, upgrade: _ } = changes;
    let mut queries: Vec<(_, Vec<Box<dyn Value>>)> = Vec::new();
    let largest = objects.iter().map(|(_, object)| object.len()).max().unwrap_or(0);
    let mut loads = objects.chunks(1 + MESSAGE_BYTES / (1 + largest));
    if let Some(NewRow { row: last, .. }) = rows.last() {
        let latest: HashMap<_, _> = rows
            .iter()
            .filter_map(|NewRow { row, state }| Some((row.subject.as_ref()?.as_bytes(), row.column(*state))))
            .collect();
        let mut params = vec![
            array(rows.iter().map(|new| new.row.seq)),
            array(rows.iter().map(|new| new.row.subject.as_ref().map(String::as_bytes))),
            array(rows.iter().map(|new| &new.row.hash)),
            array(rows.iter().map(|new| &new.row.record)),
            array(latest.keys().copied()),
            array(latest.values().copied()),
            Box::new(last.seq),
            Box::new(&last.hash),
        ];
        params.extend(columns(loads.next().unwrap_or_default()));
        queries.push((APPEND, params));
    }
    queries.extend(loads.map(|load| (KEEP, columns(load))));
    if !erased.is_empty() {
        queries.push((ERASE, vec![Box::new(erased)]));
    }
    if !refusals.is_empty() {
        let records = array(refusals.iter().map(|(_, record)| record));
        queries.push((REFUSE, vec![array(refusals.iter().map(|(number, _)| number)), records]));
    }
    if *refusals_dropped > 0 {
        queries.push((COUNT, vec![Box::new(refusals_dropped)]));
    }
    // Erasing or keeping an object may find that done already.
    if rows.is_empty() && refusals.is_empty() {
        queries.push((TOUCH, Vec::new()));
    }
    let params: Vec<Vec<Param<'_>>> =
        queries.iter().map(|(_, params)| params.iter().map(|param| &**param).collect()).collect();
    send(&queries.iter().zip(&params).map(|((sql, _), params)| (*sql, &params[..])).collect::<Vec<_>>())
}

fn columns(objects: &[(i64, Vec<u8>)]) -> Vec<Box<dyn Value + '_>> {
    vec![array(objects.iter().map(|(seq, _)| seq)), array(objects.iter().map(|(_, object)| Unlogged(object)))]
}

fn array<'a, T: ToSql + Sync + 'a>(values: impl Iterator<Item = T>) -> Box<dyn Value + 'a> {
    Box::new(Vec::from_iter(values))
}

/// Bytes that stay out of a Rust host's debug log, to which the driver writes every parameter.
struct Unlogged<'a>(&'a [u8]);

impl fmt::Debug for Unlogged<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl ToSql for Unlogged<'_> {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        self.0.to_sql(kind, out)
    }

    accepts!(BYTEA);
    to_sql_checked!();
}
