//! Looking after a store: `revoke`, `list`, `prune`, `backup`, `restore`, `move` and `import`.

use std::path::{Path, PathBuf};

use clap::Args;
use parabiont::interface::format_time;
use parabiont::{
    Bond, BondId, BondQuery, BondState, Class, Erasure, Error, IssuerName, Name, PruneOptions, PublicKey,
    RestoreOptions, Result, RevokeKeyOptions, Store,
};
use serde_json::json;

use crate::args::{bond_id, load, one_of, parsed};
use crate::output::{Exit, Output, count};
use crate::paging::Paging;
use crate::store_args::{StoreArg, with_progress};

/// Close a bond and its whole line for good, or everything that a key has signed
#[derive(Args)]
pub struct Revoke {
    /// The bond; an id that was never seen is blocked all the same, with exit code 3
    #[arg(value_parser = bond_id, required_unless_present = "key", conflicts_with = "key")]
    bond_id: Option<BondId>,
    /// Revoke a key instead: its public key's file, its fingerprint, or its issuer's name for all of its keys
    #[arg(long, visible_alias = "issuer", value_name = "KEY")]
    key: Option<PathBuf>,
    /// Say which keys and how many texts that would be, and revoke nothing
    #[arg(long, conflicts_with = "bond_id")]
    dry_run: bool,
    #[command(flatten)]
    store: StoreArg,
}

impl Revoke {
    pub fn run(self, out: &Output) -> Exit {
        let seen = match (self.bond_id, &self.key) {
            (Some(id), _) => self.bond(out, &id)?,
            (_, Some(key)) => self.key(out, key)?,
            _ => unreachable!("clap requires one of the two"),
        };
        Ok(if seen { 0 } else { Class::Absent.code() })
    }

    fn bond(&self, out: &Output, id: &BondId) -> Result<bool> {
        let revocation = self.store.open()?.revoke(id)?;
        let summary = match revocation.seen {
            true => format!("revoked bond {id}"),
            false => format!("blocked bond {id}, {NEVER_SEEN}"),
        };
        out.report(&revocation, || with_erasure(summary, revocation.erasure)).map(|_| revocation.seen)
    }

    fn key(&self, out: &Output, key: &Path) -> Result<bool> {
        let text = key.to_string_lossy();
        let (fingerprint, issuer) = match (text.to_ascii_lowercase().parse(), text.parse()) {
            (Ok(fingerprint), _) => (Some(fingerprint), None),
            (_, Ok(name)) if !key.is_file() && !text.ends_with(".pem") && text != "-" => (None, Some(name)),
            _ => (Some(load(key, PublicKey::parse)?.fingerprint()), None),
        };
        let revocation =
            self.store.open()?.revoke_key(RevokeKeyOptions { fingerprint, issuer, dry_run: self.dry_run })?;
        let keys: Vec<_> = revocation.keys.iter().map(|key| format!("key {key}")).collect();
        let what =
            keys.join(" and ") + &revocation.issuer.map_or(String::new(), |name| format!(" of {name}"));
        let texts = count(revocation.erased, "text");
        let summary = match (revocation.seen, self.dry_run) {
            (true, false) => format!("revoked {what}, and erased {texts}"),
            (true, true) => format!("would revoke {what}, and erase {texts}"),
            (false, false) => format!("blocked {what}, {NEVER_SEEN}"),
            (false, true) => format!("would block {what}, {NEVER_SEEN}"),
        };
        out.report(&revocation, || with_erasure(summary, revocation.erasure)).map(|_| revocation.seen)
    }
}

const NEVER_SEEN: &str = "which this store has never seen; check for a typo";

fn with_erasure(summary: String, erasure: Erasure) -> Vec<String> {
    let pending = (erasure == Erasure::Pending)
        .then(|| "a reader still holds erased text in the log; the next write or open removes it".into());
    [summary].into_iter().chain(pending).collect()
}

/// List bonds, oldest first
#[derive(Args)]
pub struct List {
    #[command(flatten)]
    store: StoreArg,
    /// Only those in this state
    #[arg(long, value_parser = one_of(BondState::ALL, BondState::as_str))]
    state: Option<BondState>,
    /// Only this issuer's, by name or key fingerprint
    #[arg(long, value_parser = parsed::<IssuerName>)]
    issuer: Option<IssuerName>,
    /// Only those for this purpose
    #[arg(long, value_parser = parsed::<Name>)]
    purpose: Option<Name>,
    /// Only the live bond that was accepted last
    #[arg(long, conflicts_with_all = ["state", "after", "limit"])]
    newest: bool,
    #[command(flatten)]
    paging: Paging,
}

impl List {
    pub fn run(self, out: &Output) -> Exit {
        let store = self.store.open()?;
        let query = BondQuery {
            state: self.state,
            issuer: self.issuer,
            purpose: self.purpose,
            ..BondQuery::default()
        };
        let line = |bond: &Bond| {
            let Bond { bond_id, state, purpose, issuer, .. } = bond;
            format!(
                "{bond_id}  {state:10}  {purpose}  {}  until {}  from {issuer}",
                count(bond.items, "item"),
                format_time(bond.expires_at)
            )
        };
        if self.newest {
            let bond = store.newest(&query)?;
            return out.report(&bond, || [line(&bond)]);
        }
        self.paging.print(out, |after, limit| store.bonds(&BondQuery { after, limit, ..query.clone() }), line)
    }
}

/// Erase the text of expired and closed bonds; ids and history stay
#[derive(Args)]
pub struct Prune {
    #[command(flatten)]
    store: StoreArg,
    /// Also clear expired objects and week-old junk out of this delivery folder's refused/
    #[arg(long, value_name = "DIR")]
    folder: Vec<PathBuf>,
    /// Only count; with this, --now may be in the future
    #[arg(long)]
    dry_run: bool,
}

impl Prune {
    pub fn run(self, out: &Output) -> Exit {
        let (store, options) = (self.store.open()?, PruneOptions { dry_run: self.dry_run });
        let removed = self
            .folder
            .iter()
            .map(|folder| store.prune_folder_with(folder, &options))
            .sum::<Result<u64>>()?;
        let pruned = store.prune_with(&options)?;
        let (texts, files) = (count(pruned.erased, "text"), count(removed, "refused file"));
        let summary = match self.dry_run {
            true => format!("would erase {texts}, and remove {files}"),
            false => format!("erased {texts}, and removed {files}"),
        };
        out.report(&json!({ "erased": pruned.erased, "erasure": pruned.erasure, "removed": removed }), || {
            with_erasure(summary, pruned.erasure)
        })
    }
}

/// Write a checked copy of a store, while it stays in use
#[derive(Args)]
pub struct Backup {
    /// The new SQLite file; it holds item text, which later revocations do not erase
    file: PathBuf,
    #[command(flatten)]
    store: StoreArg,
}

impl Backup {
    pub fn run(self, out: &Output) -> Exit {
        let copy = self.store.open()?.backup(&self.file)?;
        out.report(&copy, || [format!("backed up to {}, through head {}", self.file.display(), copy.head)])
    }
}

/// Rebuild a store from a backup, undoing none of its closures
#[derive(Args)]
pub struct Restore {
    /// What `backup` wrote
    backup: PathBuf,
    /// The store to rebuild, which may be damaged or missing
    #[arg(long, value_name = "STORE", value_parser = crate::store_args::location())]
    store: PathBuf,
    /// Go on even if the backup is of another store, and make one store of the two
    #[arg(long)]
    merge: bool,
}

impl Restore {
    pub fn run(self, out: &Output) -> Exit {
        let restored = with_progress(&Store::open(&self.backup)?)
            .restore_with(&self.store, &RestoreOptions { merge: self.merge })?;
        let since = match restored.had_live_store {
            true => format!(
                "carried over {}; {} unreadable",
                count(restored.carried, "later record"),
                count(restored.unreadable, "row")
            ),
            false => "there was no store here, so repeat any revocation made since the backup".into(),
        };
        out.report(&restored, || {
            with_erasure(
                format!("restored through record {}; {since}", restored.backup.seq),
                restored.erasure,
            )
        })
    }
}

/// Retire a store and move it, history intact, as from SQLite to PostgreSQL
#[derive(Args)]
pub struct Move {
    #[command(flatten)]
    store: StoreArg,
    /// Its new location, which has no store; run this again to finish a move that was broken off
    #[arg(long, value_name = "STORE", required_unless_present = "undo", value_parser = crate::store_args::location())]
    to: Option<PathBuf>,
    /// Put the store back into service after a move that was broken off
    #[arg(long, conflicts_with = "to")]
    undo: bool,
}

impl Move {
    pub fn run(self, out: &Output) -> Exit {
        let store = self.store.open()?;
        let Some(to) = &self.to else {
            let summary = "the store is in service; remove whatever the move left at the other location";
            return out.report(&store.undo_move()?, || [summary.into()]);
        };
        let moved = store.move_to(to)?;
        out.report(&moved, || {
            [format!("moved, through head {}; the old store now answers unknown", moved.head)]
        })
    }
}

/// Carry over the revocations from a database of the Python reference
#[derive(Args)]
pub struct Import {
    /// Its database, which is only read
    file: PathBuf,
    #[command(flatten)]
    store: StoreArg,
    /// Make the store if there is none
    #[arg(long)]
    create: bool,
}

impl Import {
    pub fn run(self, out: &Output) -> Exit {
        if self.create {
            self.file.metadata().map_err(|cause| Error::file(&self.file, cause))?;
            Store::create(&self.store.store)?;
        }
        let imported = self.store.open()?.import_revocations(&self.file)?;
        out.report(&imported, || {
            let lines = [
                (true, format!("carried over {}", count(imported.revoked, "revocation"))),
                (
                    imported.invalid > 0,
                    format!("passed over {} that no bond can have", count(imported.invalid, "id")),
                ),
                (imported.live > 0, format!("{} must be delivered again", count(imported.live, "live bond"))),
            ];
            lines.into_iter().filter_map(|(applies, line)| applies.then_some(line))
        })
    }
}
