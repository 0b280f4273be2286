//! Making a store on PostgreSQL, and reads and writes on it.

use std::time::Duration;

use super::address::Address;
use super::changes::with_queries;
use super::columns::column;
use super::fault::Fault;
use super::layout::{self, Found};
use super::node_lock;
use super::opening::{self, BEGIN_WRITE, LOCK, SET_UP};
use super::server::{LONG_STEP, Postgres, lock_key};
use super::session::Session;
use super::transaction::Transaction;
use crate::context::Name;
use crate::engine::contract::{Changes, Engine, Erasure, Extent, NodeLock, PATIENCE, Replacement, Visit};
use crate::error::{Error, Reason, Result};

pub(in crate::engine) fn create(address: &Address, first: &Changes) -> Result<()> {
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
        with_queries(&changes, |queries| {
            transaction.commit(queries, changes.rows.last().map(|new| &new.row))
        })?;
        Ok(Erasure::Done)
    }

    fn replace(
        &self,
        patience: Duration,
        replacement: &dyn Replacement,
        visit: Visit<'_, ()>,
    ) -> Result<Erasure> {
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
        replacement.copy_into(&mut |changes| with_queries(&changes, |queries| transaction.send(queries)))?;
        transaction.commit(&[(layout::NOTE_RESTORE, &[])], None).map(|()| Erasure::Done)
    }

    fn lock_node(&self, node: &Name) -> Result<Option<NodeLock>> {
        node_lock::acquire(self, node)
    }
}

impl Postgres {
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
}
