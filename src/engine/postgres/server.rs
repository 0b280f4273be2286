//! One store on a server: its address, its connections and the key of its lock.

use std::time::Duration;

use sha2::{Digest, Sha256};

use super::address::Address;
use super::fault::Fault;
use super::layout::{self, Found};
use super::pool::Pool;
use super::session::Session;
use super::watermark::Watermark;
use crate::error::{Error, Reason, Result};

/// How long either side may be silent during a replacement or a backup, whose steps grow with the store.
pub(super) const LONG_STEP: Duration = Duration::from_secs(600);

pub(in crate::engine) struct Postgres {
    pub(super) address: Address,
    /// The key of the writers' lock.
    pub(super) lock: i64,
    pub(super) pool: Pool,
    pub(super) watermark: Watermark,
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

    pub(super) fn reconnect(&self, limit: Duration) -> Result<Session, Fault> {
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
pub(super) fn lock_key(address: &Address, node: &str) -> i64 {
    let digest = Sha256::digest(format!("{}/{node}", address.schema()));
    i64::from_be_bytes(std::array::from_fn(|at| digest[at]))
}
