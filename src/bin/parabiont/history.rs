//! `history`: what the store has decided, and whether that record has been altered.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::PathBuf;

use clap::Subcommand;
use parabiont::interface::format_time;
use parabiont::{
    BondId, Class, Entry, Error, Head, HistoryQuery, PageQuery, Reading, Result, Store, verify_export,
};
use serde_json::{Value, json};

use crate::args::{bond_id, parsed};
use crate::output::{Exit, Output, count};
use crate::paging::Paging;
use crate::store_args::{StoreArg, with_progress};

/// Check, show or export what a store has decided
#[derive(Subcommand)]
pub enum History {
    /// Check every record and link: clean, absent or unknown
    Verify {
        /// The store
        #[arg(long, value_name = "STORE", value_parser = crate::store_args::location(), required_unless_present = "export", conflicts_with = "export")]
        store: Option<PathBuf>,
        /// Check this export instead, without its store
        #[arg(long, value_name = "FILE")]
        export: Option<PathBuf>,
        /// A head kept elsewhere, which the history must pass through
        #[arg(long, value_name = "SEQ:HASH", value_parser = parsed::<Head>)]
        head: Option<Head>,
    },
    /// Show the timeline
    Show {
        /// Only what concerns this bond
        #[arg(value_parser = bond_id)]
        bond_id: Option<BondId>,
        #[command(flatten)]
        store: StoreArg,
        /// For repair work: label damaged records and go on
        #[arg(long)]
        lenient: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print every record with its hash, as JSON Lines
    Export(StoreArg),
    /// List the refusals that are outside the chain: forgeries, garbage and repeats
    Refusals {
        #[command(flatten)]
        store: StoreArg,
        #[command(flatten)]
        paging: Paging,
    },
}

impl History {
    pub fn run(self, out: &Output) -> Exit {
        match self {
            Self::Verify { store, export, head } => verify(out, store, export, head),
            Self::Show { bond_id, store, lenient, paging } => {
                let store = store.open()?;
                let page = |after, limit| store.history(&HistoryQuery { bond_id, lenient, after, limit });
                paging.print(out, page, entry_line)
            }
            Self::Export(store) => store.open()?.export_history(io::stdout().lock()).map(|_| 0),
            Self::Refusals { store, paging } => {
                let store = store.open()?;
                let page = |after, limit| {
                    let log = store.refusals(&PageQuery { after, limit })?;
                    if log.page.next.is_none() && log.dropped > 0 {
                        // Under --json too, since a reader of the list must know that it is not all.
                        eprintln!("the log is full; {} only counted", count(log.dropped, "more refusal"));
                    }
                    Ok(log.page)
                };
                paging.print(out, page, refusal_line)
            }
        }
    }
}

fn verify(out: &Output, store: Option<PathBuf>, export: Option<PathBuf>, head: Option<Head>) -> Exit {
    let check = || -> Result<_> {
        match (store, export) {
            (Some(store), None) => with_progress(&Store::open(store)?).verify_history(head),
            (_, Some(path)) if path != *"-" => verify_export(
                BufReader::new(File::open(&path).map_err(|cause| Error::file(&path, cause))?),
                head,
            ),
            _ => verify_export(io::stdin().lock(), head),
        }
    };
    match check() {
        Ok(clean) => out
            .report(&clean, || [format!("clean: {}, head {}", count(clean.head.seq, "record"), clean.head)]),
        Err(error) if error.class() == Class::Invalid || !out.is_json() => Err(error),
        Err(error) => {
            let mut value = json!(error);
            value["history"] =
                json!(if error.class() == Class::Absent { Reading::Absent } else { Reading::Unknown });
            out.report(&value, Vec::new).map(|_| error.class().code())
        }
    }
}

fn entry_line(entry: &Entry) -> String {
    let outcome = entry.outcome.map_or(String::new(), |outcome| format!(": {outcome}"));
    let damage = entry.damage.as_ref().map_or(String::new(), |damage| format!("  [{damage}]"));
    format!(
        "{:>4}  {:20}  {}{outcome}{damage}",
        entry.seq,
        entry.at.map_or(String::new(), format_time),
        entry.summary
    )
}

fn refusal_line(record: &Value) -> String {
    let claims = record.as_object().into_iter().flatten().filter(|(key, _)| key.starts_with("claimed_"));
    let claims: String = claims.map(|(key, claim)| format!("  {key}={claim}")).collect();
    format!(
        "{}  {}{claims}",
        record["at"].as_i64().map_or(String::new(), format_time),
        record["reason"].as_str().unwrap_or_default()
    )
}
