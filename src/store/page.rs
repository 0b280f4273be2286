//! Lists, a page at a time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Reason, Result};
use crate::ledger::PAGE;

const DEFAULT_LIMIT: usize = 100;
const MAX_LIMIT: usize = 10_000;

/// Part of a list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Page of {T}")]
#[non_exhaustive]
pub struct Page<T> {
    /// The entries.
    pub items: Vec<T>,
    /// What to give as `after` to go on; nothing at the end of the list.
    pub next: Option<String>,
}

/// Which page of a list to return.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PageQuery {
    /// The `next` of the page before.
    pub after: Option<String>,
    /// The size of the page: 100 by default, 10,000 at most.
    pub limit: Option<usize>,
}

/// Fills a page from rows that are read in steps, of which a filter may keep few.
pub(super) struct Paging<K, T> {
    /// The key of the last row that was used.
    pub cursor: K,
    limit: usize,
    items: Vec<T>,
    full: bool,
    ended: bool,
    steps: u32,
}

impl<T> Paging<i64, T> {
    pub fn numbered(after: Option<&str>, limit: Option<usize>) -> Result<Self> {
        let cursor = after.map_or(Some(0), |after| after.parse().ok().filter(|&seq| seq >= 0));
        let invalid = || Reason::ArgumentInvalid.because("after: expected the `next` of an earlier page");
        Self::new(cursor.ok_or_else(invalid)?, limit)
    }
}

impl<K: ToString, T> Paging<K, T> {
    pub fn new(cursor: K, limit: Option<usize>) -> Result<Self> {
        Ok(Self {
            cursor,
            limit: checked_limit(limit, DEFAULT_LIMIT)?,
            items: Vec::new(),
            full: false,
            ended: false,
            steps: 0,
        })
    }

    pub fn wants_more(&self) -> bool {
        !self.full && !self.ended
    }

    /// How many rows to read next: at first just enough to know whether another page follows.
    pub fn step(&self) -> usize {
        if self.steps == 0 { PAGE.min(self.limit + 1) } else { PAGE }
    }

    pub fn fill<R>(
        &mut self,
        rows: Vec<R>,
        key: impl Fn(&R) -> K,
        mut keep: impl FnMut(R) -> Result<Option<T>>,
    ) -> Result<()> {
        self.ended = rows.len() < self.step();
        self.steps += 1;
        for row in rows {
            let key = key(&row);
            if let Some(item) = keep(row)? {
                if self.items.len() == self.limit {
                    self.full = true;
                    break;
                }
                self.items.push(item);
            }
            self.cursor = key;
        }
        Ok(())
    }

    pub fn finish(self) -> Page<T> {
        Page { next: self.full.then(|| self.cursor.to_string()), items: self.items }
    }
}

pub(crate) fn checked_limit(limit: Option<usize>, default: usize) -> Result<usize> {
    match limit.unwrap_or(default) {
        limit @ 1..=MAX_LIMIT => Ok(limit),
        _ => Err(Reason::ArgumentInvalid.because(format!("limit: expected 1 to {MAX_LIMIT}"))),
    }
}
