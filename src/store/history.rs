//! Reading the history: checking it, showing it and exporting it.

use std::io::{BufRead, Read, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::handle::{Mode, Store};
use super::page::{Page, Paging};
use crate::canonical::{self, Digest, read};
use crate::context::BondId;
use crate::engine::{Row, damaged};
use crate::error::{Error, Reason, Result, visible_json};
use crate::ledger::{CleanHistory, Outcome, Record, Walk, bad};
use crate::objects::Head;

/// Which records to show.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HistoryQuery {
    /// Only the records that concern this bond and its line.
    #[serde(deserialize_with = "BondId::typed_option")]
    pub bond_id: Option<BondId>,
    /// For repair work: label damage and go on, instead of failing. No decision ever reads this way.
    pub lenient: bool,
    /// The `next` of the page before.
    pub after: Option<String>,
    /// The size of the page: 100 by default, 10,000 at most.
    pub limit: Option<usize>,
}

/// One line of the timeline.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Entry {
    /// The record's number.
    pub seq: i64,
    /// When it was written, by the writer's clock.
    pub at: Option<i64>,
    /// What happened, for people.
    pub summary: String,
    /// What came of it, for a hand-over.
    pub outcome: Option<Outcome>,
    /// What the lenient reader found wrong here.
    pub damage: Option<String>,
    /// The record, unless the lenient reader had to skip it.
    #[schemars(with = "Option<serde_json::Value>")]
    pub record: Option<Box<RawValue>>,
}

impl Store {
    /// Checks every record, link and state row, and that the history passes through `head`.
    ///
    /// Damage is unknown, with the detail `first_bad`.
    pub fn verify_history(&self, head: Option<Head>) -> Result<CleanHistory> {
        let mut walk = Walk::through(head);
        while self.maintain(Mode::Read, |ledger| walk.page(ledger, |_, _, _| Ok(())))? {
            self.report(walk.seq() as u64);
        }
        let (mut after, mut done) = (String::new(), walk.seq() as u64);
        while let Some(last) = self.maintain(Mode::Read, |ledger| {
            let subjects = ledger.check_subjects(&after)?;
            done += subjects.len() as u64;
            Ok(subjects.into_iter().last())
        })? {
            after = last;
            self.report(done);
        }
        walk.finish()
    }

    /// Writes the history as JSON Lines of `hash` and `record`, checking it on the way.
    pub fn export_history(&self, mut out: impl Write) -> Result<CleanHistory> {
        let (mut walk, mut more) = (Walk::default(), true);
        while more {
            // A slow reader of `out` must not hold a snapshot open.
            let mut lines = String::new();
            more = self.maintain(Mode::Read, |ledger| {
                walk.page(ledger, |_, row, _| {
                    lines.extend([
                        "{\"hash\":\"",
                        &row.hash,
                        "\",\"record\":",
                        &visible_json(&row.record),
                        "}\n",
                    ]);
                    Ok(())
                })
            })?;
            out.write_all(lines.as_bytes()).map_err(|cause| {
                Reason::FileUnusable.because(format!("the export could not be written: {cause}"))
            })?;
            self.report(walk.seq() as u64);
        }
        walk.finish()
    }

    /// [`Self::export_history`], to a new file.
    pub fn export_history_to(&self, path: impl AsRef<std::path::Path>) -> Result<CleanHistory> {
        crate::files::create_with(path.as_ref(), |file| self.export_history(file))
    }

    /// The timeline, oldest first.
    pub fn history(&self, query: &HistoryQuery) -> Result<Page<Entry>> {
        let mut paging = Paging::numbered(query.after.as_deref(), query.limit)?;
        let related = match &query.bond_id {
            Some(id) if query.lenient => {
                self.maintain(Mode::Read, |ledger| ledger.related_subjects(id)).unwrap_or_default()
            }
            Some(id) => self.maintain(Mode::Read, |ledger| ledger.related_subjects(id))?,
            None => Vec::new(),
        };
        let concerns = |row: &Row| {
            query.bond_id.is_none_or(|id| {
                row.record.contains(id.as_str())
                    || related.iter().any(|subject| row.subject.as_deref() == Some(subject))
            })
        };
        while paging.wants_more() {
            self.maintain(Mode::Read, |ledger| {
                let before = ledger
                    .rows
                    .history(paging.cursor - 1, None, 1)?
                    .pop()
                    .filter(|row| row.seq == paging.cursor);
                let mut walk = Walk::after(before.and_then(|row| row.head().ok()));
                let rows = ledger.rows.history(paging.cursor, None, paging.step())?;
                if rows.len() < paging.step() && !query.lenient {
                    ledger.head()?;
                }
                paging.fill(
                    rows,
                    |row| row.seq,
                    |row| match walk.step(&row) {
                        Ok(_) if !concerns(&row) => Ok(None),
                        Ok(record) => match ledger.outcome(&record) {
                            Err(error) if !query.lenient => Err(error),
                            outcome => Ok(Some(Entry::of(row, Some(record), outcome))),
                        },
                        Err(error) if query.lenient => {
                            walk.head = row.head().ok();
                            let record = Record::from_row(&row).ok();
                            Ok(Some(Entry::of(row, record, Err(error))))
                        }
                        Err(error) => Err(error),
                    },
                )
            })?;
            self.report(paging.cursor as u64);
        }
        Ok(paging.finish())
    }
}

impl Entry {
    fn of(row: Row, record: Option<Record>, outcome: Result<Option<Outcome>>) -> Self {
        Self {
            seq: row.seq,
            at: record.as_ref().map(|record| record.at),
            summary: record
                .as_ref()
                .map_or_else(|| "skipped: this record cannot be trusted".into(), Record::summary),
            damage: outcome.as_ref().err().map(|error| error.message().to_owned()),
            outcome: outcome.unwrap_or_default(),
            record: record.and_then(|_| RawValue::from_string(row.record).ok()),
        }
    }
}

/// [`verify_export`], of a file.
pub fn verify_export_file(path: impl AsRef<std::path::Path>, head: Option<Head>) -> Result<CleanHistory> {
    let path = path.as_ref();
    let file = crate::descriptors::open_to_read(path).map_err(|cause| Error::file(path, cause))?;
    verify_export(std::io::BufReader::new(file), head)
}

/// Checks an exported history without its store, and that it passes through `head`.
///
/// Only a head kept elsewhere shows that an export was cut short.
pub fn verify_export(mut export: impl BufRead, head: Option<Head>) -> Result<CleanHistory> {
    const MAX_LINE: usize = 16 << 20;

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Line<'a> {
        hash: Digest,
        #[serde(borrow)]
        record: &'a RawValue,
    }

    let (mut walk, mut line) = (Walk::through(head), Vec::new());
    loop {
        line.clear();
        let unreadable =
            |cause| Reason::FileUnusable.because(format!("the export could not be read: {cause}"));
        if export.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line).map_err(unreadable)? == 0 {
            return walk.finish();
        }
        let seq = walk.seq() + 1;
        let text = read::text(&line, MAX_LINE, Reason::StoreDamaged)
            .map_err(|_| damaged("the export is not UTF-8").with("first_bad", seq))?;
        if text.trim().is_empty() {
            continue;
        }
        let Line { hash, record } = read::json(&text).map_err(|_| bad(seq, "cannot be read"))?;
        let record = Record::from_hashed(record.get(), hash.as_str(), seq).or_else(|error| {
            // The hash is of the canonical record, which the export may have respelled.
            // Reading it as a record first refuses repeated keys, of which a `Value` would keep the last.
            let respelled: serde_json::Value = Record::parse(record.get())
                .and_then(|_| serde_json::from_str(record.get()).ok())
                .ok_or(error)?;
            Record::from_hashed(&canonical::into_string(canonical::bytes(&respelled)), hash.as_str(), seq)
        })?;
        walk.follow(&record, Head { seq, hash })?;
    }
}
