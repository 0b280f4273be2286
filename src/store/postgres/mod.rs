//! The PostgreSQL engine: one schema for each store, shared by receivers on many machines.

mod address;
mod changes;
mod fault;
mod hold;
mod layout;
mod opening;
mod parameters;
mod passfile;
mod pool;
mod process_id;
mod rows;
mod session;
mod socket;
mod tls;
mod transaction;
mod watermark;
mod wire;

use std::time::Duration;

use sha2::{Digest, Sha256};

pub(super) use address::Address;
pub(super) use parameters::with_password;

use super::PATIENCE;
use super::copy::Staged;
use super::engine::{Changes, Engine, Erasure, Extent, Hold, Visit};
use crate::context::Name;
use crate::error::{Error, Reason, Result};
use changes::with_queries;
use fault::Fault;
use layout::Found;
use opening::{BEGIN_WRITE, LOCK, SET_UP};
use pool::Pool;
use session::{Session, column};
use transaction::Transaction;
use watermark::Watermark;

/// How long either side may be silent during a replacement or a backup, whose steps grow with the store.
const LONG_STEP: Duration = Duration::from_secs(600);

pub(super) struct Postgres {
    address: Address,
    /// The key of the writers' lock.
    lock: i64,
    pool: Pool,
    watermark: Watermark,
}

impl Postgres {
    pub fn open(address: &Address) -> Result<Self> {
        let session = connect(address, address.timeout).map_err(|fault| Error::from(fault).about(address))?;
        let absent = || Reason::StoreAbsent.because(format!("there is no store at {address}"));
        let pool = Pool::holding(session.ok_or_else(absent)?);
        Ok(Self {
            address: address.clone(),
            lock: lock_key(address, ""),
            pool,
            watermark: Watermark::default(),
        })
    }

    fn upgrade(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        if column(&transaction.ask((layout::IS_OWNER, &[]))?[0], 0)? {
            return transaction.script(layout::SCHEMA);
        }
        Err(Reason::StoreOutdated.because(format!(
            "the store has format 1, and this role may not upgrade it; its owner must run \
             `parabiont list --limit 1 --store URL` once, with their own login in {}",
            self.address
        )))
    }

    fn reconnect(&self, limit: Duration) -> Result<Session, Fault> {
        let gone =
            || Reason::StoreReplaced.because(format!("the store at {} is no longer there", self.address));
        Ok(connect(&self.address, limit)?.ok_or_else(gone)?)
    }
}

/// A session, if there is a store.
fn connect(address: &Address, limit: Duration) -> Result<Option<Session>, Fault> {
    let mut session = Session::connect(address, limit)?;
    Ok((layout::find(&mut session, address, limit)? == Found::Store).then_some(session))
}

/// Advisory locks are numbers, shared by the whole database. The empty name is the writers'.
fn lock_key(address: &Address, node: &str) -> i64 {
    let digest = Sha256::digest(format!("{}/{node}", address.schema()));
    i64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}

pub(super) fn create(address: &Address, first: &Changes) -> Result<()> {
    let limit = address.timeout;
    let attempt = || -> Result<(), Fault> {
        let mut session = Session::connect(address, limit)?;
        let lock = [&lock_key(address, "") as _, &PATIENCE.as_millis().to_string() as _];
        let [path, idle] = opening::settings(address, 3 * limit);
        let begin = [(BEGIN_WRITE, &[][..]), (SET_UP, &[&path as _, &idle as _]), (LOCK, &lock)];
        opening::check_primary(&session.exchange(&begin, PATIENCE + limit)?[1][0])?;
        match layout::find(&mut session, address, limit)? {
            Found::Store => return session.script("ROLLBACK", limit),
            Found::Nothing => session.script(&format!("CREATE SCHEMA \"{}\"", address.schema()), limit)?,
            Found::EmptySchema => {}
        }
        session.script(&[layout::SCHEMA, layout::TUNING].concat(), limit)?;
        with_queries(first, |queries| session.exchange(queries, limit))?;
        session.script("COMMIT", limit).map_err(|fault| fault.while_committing().into())
    };
    attempt().map_err(|fault| Error::from(fault).about(address))
}

impl Engine for Postgres {
    fn read(&self, extent: Extent, visit: Visit<'_, ()>) -> Result<()> {
        visit(&mut Transaction::read(self, extent)?)
    }

    fn write(&self, patience: Duration, visit: Visit<'_, Changes>) -> Result<Erasure> {
        let mut transaction = Transaction::write(self, patience)?;
        let changes = visit(&mut transaction)?;
        if changes.upgrade {
            self.upgrade(&mut transaction)?;
        }
        with_queries(&changes, |queries| transaction.commit(queries, changes.rows.last()))?;
        Ok(Erasure::Done)
    }

    fn replace(&self, patience: Duration, staged: &Staged, visit: Visit<'_, ()>) -> Result<Erasure> {
        let mut transaction = Transaction::write(self, patience)?;
        transaction.salvaging = true;
        let millis = LONG_STEP.as_millis();
        transaction.script(&format!(
            "SET LOCAL idle_in_transaction_session_timeout = {millis}; SET LOCAL statement_timeout = {millis};
             SAVEPOINT intact"
        ))?;
        transaction.limit = LONG_STEP;
        visit(&mut transaction)?;
        transaction.script(&[layout::SCHEMA, layout::EMPTY].concat())?;
        staged.store.copy_into(|changes| with_queries(&changes, |queries| transaction.send(queries)))?;
        transaction.commit(&[(layout::NOTE_RESTORE, &[])], None).map(|()| Erasure::Done)
    }

    fn hold(&self, node: &Name) -> Result<Option<Hold>> {
        hold::take(self, node)
    }
}
