//! The statements that open every transaction.
//!
//! Behind a pooler each transaction may get another session, on another server, that other clients use too.
//! So each makes its own settings, which end with it, and asks anew whether the server is a primary.

use std::time::Duration;

use tokio_postgres::Row;

use super::address::Address;
use super::columns::column;
use super::fault::Fault;

pub(super) const BEGIN_READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// Under a stricter isolation, the snapshot would date from before the wait for the lock.
pub(super) const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";

/// Every lookup is by key, and a plan made while the tables were small must stay right when they are large.
/// Parameters stay out of the server's log, where text cannot be erased.
pub(super) const SET_UP: &str = "
    SELECT pg_is_in_recovery(), current_setting('default_transaction_read_only')::boolean,
           num_nulls(set_config('search_path', $1, true),
                     set_config('idle_in_transaction_session_timeout', $2, true),
                     set_config('plan_cache_mode', 'force_generic_plan', true),
                     set_config('enable_seqscan', 'off', true),
                     set_config('enable_bitmapscan', 'off', true),
                     set_config('jit', 'off', true),
                     set_config('log_parameter_max_length_on_error', '0', true))";

pub(super) const LOCK: &str = "
    SELECT set_config('lock_timeout', $2, true),
           set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true),
           pg_advisory_xact_lock($1)";

/// The parameters of [`SET_UP`]. The server ends a transaction whose client is silent for `idle`.
pub(super) fn settings(address: &Address, idle: Duration) -> [String; 2] {
    [format!("\"{}\", pg_temp", address.schema()), idle.as_millis().to_string()]
}

/// Reads a row that starts as that of [`SET_UP`] does. The fault is one after which another server is tried.
pub(super) fn check_primary(row: &Row) -> Result<(), Fault> {
    let cause = match (column(row, 0)?, column(row, 1)?) {
        (false, false) => return Ok(()),
        (true, _) => "the server is a standby, which may lack a revocation",
        (_, true) => "the server is fenced by default_transaction_read_only, and may lack a revocation",
    };
    Err(Fault::Lost(cause.into()))
}
