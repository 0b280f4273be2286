//! A record of the history: one fact, its number, and the hash of the record before it.

use serde::{Deserialize, Serialize};

use super::fact::Fact;
use super::subject::Subject;
use crate::canonical::{self, Digest};
use crate::engine::{NewRow, Row, StateColumn, damaged};
use crate::error::{Error, Result};
use crate::objects::Head;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Record {
    pub seq: i64,
    /// The order of writing, not a cause: a fact names what it rests on in its own fields.
    pub prev: Option<Digest>,
    /// For people. Order comes from `seq`, never from here.
    pub at: i64,
    /// What other records and callers know this one by: its number, and six random digits.
    #[serde(rename = "ref")]
    pub reference: String,
    #[serde(flatten)]
    pub fact: Fact,
}

impl Record {
    pub fn parse(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Header<'a> {
            seq: i64,
            prev: Option<Digest>,
            at: i64,
            r#ref: String,
            kind: &'a str,
        }
        let Header { seq, prev, at, r#ref, kind } = serde_json::from_str(text).ok()?;
        Some(Self { seq, prev, at, reference: r#ref, fact: Fact::parse(kind, text).ok()? })
    }

    pub fn new_reference(seq: i64) -> Result<String> {
        Ok(format!("{seq:010x}{}", hex::encode(crate::keys::random::<3>()?)))
    }

    pub fn seq_of(reference: &str) -> Option<i64> {
        i64::from_str_radix(reference.get(..10)?, 16).ok()
    }

    pub fn to_row(&self) -> Row {
        let record = canonical::into_string(canonical::to_vec(self));
        Row {
            seq: self.seq,
            subject: self.fact.subject().map(Into::into),
            hash: Digest::of(record.as_bytes()).to_string(),
            record,
        }
    }

    /// Reads a row, and checks each of its columns against the record.
    pub fn from_row(row: &Row) -> Result<Self> {
        let record = Self::from_hashed(&row.record, &row.hash, row.seq)?;
        if record.fact.subject().as_deref() != row.subject.as_deref() {
            return Err(bad(row.seq, "is filed under another subject"));
        }
        Ok(record)
    }

    pub fn from_hashed(text: &str, hash: &str, seq: i64) -> Result<Self> {
        if Digest::of(text.as_bytes()).as_str() != hash {
            return Err(bad(seq, "does not match its hash"));
        }
        let record = Self::parse(text).ok_or_else(|| bad(seq, "cannot be read"))?;
        if record.seq != seq {
            return Err(bad(seq, "is out of place"));
        }
        Ok(record)
    }

    /// Fails unless this record comes right after `head`, or first where there is none.
    pub fn check_follows(&self, head: Option<Head>) -> Result<()> {
        let next = head.map_or(1, |head| head.seq + 1);
        if self.seq != next {
            return Err(bad(next, "is missing"));
        }
        if self.prev != head.map(|head| head.hash) {
            return Err(bad(next, "does not link to the record before it"));
        }
        Ok(())
    }
}

/// What a subject's state row holds. It is the record again, so that either copy can mend the other.
///
/// An admission closes nothing, and there is one for every bond, so its hash is enough. That keeps
/// the state table small, and spares each accept several page writes.
pub(crate) fn state_column(subject: &str) -> StateColumn {
    if Subject::is_admission(subject) { StateColumn::Hash } else { StateColumn::Record }
}

impl From<Row> for NewRow {
    fn from(row: Row) -> Self {
        Self { state: row.subject.as_deref().map_or(StateColumn::Record, state_column), row }
    }
}

impl Row {
    pub fn head(&self) -> Result<Head> {
        Ok(Head {
            seq: self.seq,
            hash: self.hash.parse().map_err(|_| bad(self.seq, "does not match its hash"))?,
        })
    }
}

pub(crate) fn bad(seq: i64, cause: &str) -> Error {
    damaged(format_args!("record {seq} {cause}")).with("first_bad", seq)
}
