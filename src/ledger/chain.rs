//! The strict reader and the appender, through which every decision sees and changes the store.
//!
//! Each fact is written twice: in the history, and as its subject's state row. A lookup reads both
//! in one snapshot and fails unless they agree, so no single damaged row can hide a closure.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::fact::Fact;
use super::record::{Record, bad, state_column};
use super::subject::Subject;
use crate::engine::{Changes, Copies, NewRow, Row, Rows, Tail, damaged};
use crate::error::{Class, Reason, Result};
use crate::objects::Head;

/// How many rows one step of a long job reads.
pub(crate) const PAGE: usize = 1000;

/// One snapshot, and the changes that a decision wants to make on top of it.
pub(crate) struct Ledger<'a> {
    pub rows: &'a mut dyn Rows,
    pub changes: Changes,
    /// The time of the records that it appends.
    pub now: i64,
    known: HashMap<Subject, Option<Rc<Record>>>,
    tail: Option<Tail>,
}

impl<'a> Ledger<'a> {
    pub fn new(rows: &'a mut dyn Rows, now: i64) -> Self {
        Self { rows, changes: Changes::default(), now, known: HashMap::new(), tail: None }
    }

    /// Fails if nothing could be appended, as a notice would have to be.
    pub fn check_may_append(&mut self) -> Result<()> {
        if self.tail()?.may_append {
            return Ok(());
        }
        Err(Reason::StoreUnavailable
            .because("this role may not write to the store, so it would miss a withdrawal; grant it INSERT"))
    }

    pub fn has_changes(&self) -> bool {
        !self.changes.rows.is_empty()
    }

    /// The latest record about a subject.
    pub fn record(&mut self, subject: Subject) -> Result<Option<Rc<Record>>> {
        if let Some(known) = self.known.get(&subject) {
            return Ok(known.clone());
        }
        let record = agreed(&subject, self.rows.copies(&[&subject])?.pop().unwrap_or_default())?;
        self.known.insert(subject, record.clone());
        Ok(record)
    }

    pub(super) fn fact(&mut self, subject: Subject) -> Result<Option<Fact>> {
        Ok(self.record(subject)?.map(|record| record.fact.clone()))
    }

    /// Looks several subjects up at once, which saves round trips to a server.
    pub(super) fn prefetch(&mut self, mut subjects: Vec<Subject>) -> Result<()> {
        subjects.retain(|subject| !self.known.contains_key(subject));
        subjects.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        subjects.dedup();
        let copies = self.rows.copies(&subjects.iter().map(|subject| &**subject).collect::<Vec<_>>())?;
        for (subject, copies) in subjects.into_iter().zip(copies) {
            // Damage is left for the decision that needs this subject to find.
            if let Ok(record) = agreed(&subject, copies) {
                self.known.insert(subject, record);
            }
        }
        Ok(())
    }

    /// Checks both copies of the next page of subjects, and returns those subjects.
    pub fn check_subjects(&mut self, after: &str) -> Result<Vec<String>> {
        let subjects = self.rows.subjects(after, "\u{10ffff}", PAGE)?;
        self.prefetch(subjects.iter().cloned().map(Subject).collect())?;
        subjects.iter().try_for_each(|subject| self.record(Subject(subject.clone())).map(drop))?;
        Ok(subjects)
    }

    /// The subjects under `folder`, such as `held/TAG`, that come after `after`.
    pub fn subjects_in(&mut self, folder: &str, after: &str, limit: usize) -> Result<Vec<Subject>> {
        // `0` is the character after `/`.
        let (first, before) = (format!("{folder}/"), format!("{folder}0"));
        let after = after.max(&first);
        let mut subjects = BTreeSet::from_iter(self.rows.subjects(after, &before, limit)?);
        let pending = self.changes.rows.iter().filter_map(|new| new.row.subject.as_deref());
        subjects
            .extend(pending.filter(|&subject| after < subject && subject < before.as_str()).map(Into::into));
        Ok(subjects.into_iter().take(limit).map(Subject).collect())
    }

    /// The latest record of every subject under `folder`.
    pub fn records_in(&mut self, folder: &str) -> Result<Vec<Rc<Record>>> {
        let subjects = self.subjects_in(folder, "", i32::MAX as usize)?;
        subjects.into_iter().filter_map(|subject| self.record(subject).transpose()).collect()
    }

    /// The record with this reference, and the head that it made.
    pub fn referenced(&mut self, reference: &str) -> Result<(Record, Head)> {
        let absent =
            || Reason::DecisionAbsent.because(format!("the history has no decision {reference:.32}"));
        let seq = Record::seq_of(reference)
            .filter(|&seq| seq > 0 && reference.bytes().all(|b| b.is_ascii_hexdigit()))
            .ok_or_else(absent)?;
        let seq = match self.fact(Subject::renumbered(reference))? {
            Some(Fact::Renumbered { now_at, .. }) => now_at,
            _ => seq,
        };
        match self.row_from(seq)? {
            Some(row) if row.seq == seq => {
                let record = Record::from_row(&row)?;
                if record.reference == reference { Ok((record, row.head()?)) } else { Err(absent()) }
            }
            Some(_) => Err(bad(seq, "is missing")),
            None => self.head().and_then(|_| Err(absent())),
        }
    }

    /// The first row with this number or a higher one, pending rows included.
    fn row_from(&mut self, seq: i64) -> Result<Option<Row>> {
        match self.changes.rows.first() {
            Some(NewRow { row: first, .. }) if first.seq <= seq => {
                Ok(self.changes.rows.get((seq - first.seq) as usize).map(|new| new.row.clone()))
            }
            _ => Ok(self.rows.history(seq - 1, None, 1)?.pop()),
        }
    }

    pub fn tail(&mut self) -> Result<&Tail> {
        let tail = match self.tail.take() {
            Some(tail) => tail,
            None => checked(self.rows.tail()?)?,
        };
        Ok(self.tail.insert(tail))
    }

    /// Where the history ends, pending records included.
    pub fn head(&mut self) -> Result<Option<Head>> {
        match self.changes.rows.last() {
            Some(new) => new.row.head().map(Some),
            None => self.tail()?.last.as_ref().map(|row| row.head()).transpose(),
        }
    }

    pub fn append(&mut self, fact: Fact) -> Result<Rc<Record>> {
        self.append_as(fact, None)
    }

    /// Appends a fact, under the reference that it had in another history if one is given.
    pub(super) fn append_as(&mut self, fact: Fact, reference: Option<String>) -> Result<Rc<Record>> {
        let head = self.head()?;
        let seq = head.map_or(1, |head| head.seq + 1);
        let reference = reference.map_or_else(|| Record::new_reference(seq), Ok)?;
        let record = Rc::new(Record { seq, prev: head.map(|head| head.hash), at: self.now, reference, fact });
        let row = record.to_row();
        if let Some(subject) = &row.subject {
            self.known.insert(Subject(subject.clone()), Some(record.clone()));
        }
        self.changes.rows.push(row.into());
        Ok(record)
    }

    /// Keeps a signed object beside the record with this number.
    pub fn keep(&mut self, seq: i64, object: Vec<u8>) {
        self.changes.objects.push((seq, object));
    }

    pub fn object(&mut self, seq: i64) -> Result<Option<Vec<u8>>> {
        match self.changes.objects.iter().find(|(kept, _)| *kept == seq) {
            _ if self.changes.erased.contains(&seq) => Ok(None),
            Some((_, object)) => Ok(Some(object.clone())),
            None => self.rows.object(seq),
        }
    }

    pub fn erase(&mut self, seq: i64) {
        self.changes.erased.push(seq);
    }

    /// Runs one decision of several. Its changes stay even if it refuses, since a refused capsule can still
    /// retire older text. They are dropped only if it fails as absent or unknown.
    pub fn attempt<T>(&mut self, decide: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Changes { rows, objects, erased, .. } = &self.changes;
        let lengths = (rows.len(), objects.len(), erased.len());
        let result = decide(self);
        if result.as_ref().is_err_and(|error| matches!(error.class(), Class::Absent | Class::Unknown)) {
            self.changes.rows.truncate(lengths.0);
            self.changes.objects.truncate(lengths.1);
            self.changes.erased.truncate(lengths.2);
            self.known.clear();
            for NewRow { row, .. } in &self.changes.rows {
                if let Some(subject) = &row.subject {
                    self.known.insert(Subject(subject.clone()), Some(Record::from_row(row)?.into()));
                }
            }
        }
        result
    }
}

fn agreed(subject: &str, copies: Copies) -> Result<Option<Rc<Record>>> {
    match copies {
        Copies { history: None, state: None } => Ok(None),
        Copies { history: Some(row), state: Some(state) } if row.column(state_column(subject)) == state => {
            Ok(Some(Record::from_row(&row)?.into()))
        }
        Copies { history, state } => {
            let stated = state.and_then(|state| Record::parse(&state)).map(|record| record.seq);
            let error = damaged(format_args!("its history and its state disagree about {subject:.200}"));
            Err(error.with("first_bad", stated.max(history.map(|row| row.seq))))
        }
    }
}

/// The head row must match the last record, or an append would bury the loss of the history's end.
fn checked(tail: Tail) -> Result<Tail> {
    let last = tail.last.as_ref().map(|row| (row.seq, row.hash.as_str()));
    let head = tail.head.as_ref().map(|(seq, hash)| (*seq, hash.as_str()));
    if last != head {
        let seq = last.map_or(0, |(seq, _)| seq);
        return Err(match head {
            Some((claimed, _)) if claimed > seq => bad(seq + 1, "is missing, or the head row is wrong"),
            _ => bad(seq, "is not the one that the head row names"),
        });
    }
    tail.last.as_ref().map(Record::from_row).transpose()?;
    Ok(tail)
}
