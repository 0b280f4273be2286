//! Time, in Unix seconds.

use std::time::{SystemTime, UNIX_EPOCH};

/// The time that the caller gave, or else the system's.
pub(crate) fn now(given: Option<i64>) -> i64 {
    given.unwrap_or_else(|| {
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
    })
}

/// Writes Unix seconds as `2026-09-21T14:13:20Z`, or as digits where no calendar reaches.
pub fn format_time(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).map_or_else(|_| seconds.to_string(), |time| time.to_string())
}
