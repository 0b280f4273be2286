//! A node's name, which is a lock that a session holds.

use std::sync::Mutex;
use std::time::Duration;

use super::columns::column;
use super::server::{Postgres, lock_key};
use super::session::Session;
use crate::context::Name;
use crate::engine::contract::NodeLock;
use crate::error::{Reason, Result};

/// The session stays while it is idle, and ends within half a minute of its machine's death.
const SETTINGS: &str = "SET idle_session_timeout = 0;
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";

struct LockedName(Session, Duration);

impl Drop for LockedName {
    fn drop(&mut self) {
        // Closing would free the name too, but not before the next start might ask for it.
        let _ = self.0.script("SELECT pg_advisory_unlock_all()", self.1);
    }
}

pub(super) fn acquire(engine: &Postgres, node: &Name) -> Result<Option<NodeLock>> {
    let (key, limit) = (lock_key(&engine.address, node.as_ref()), engine.address.timeout);
    let mut session = engine.reconnect(limit)?;
    if !session.is_direct() && !engine.address.pools_sessions {
        return Err(Reason::ArgumentInvalid.because(
            "a node needs a session of its own, and this connection goes through a pooler; connect to the \
             server itself, or add pool_mode=session if the pooler is in session mode",
        ));
    }
    session.script(SETTINGS, limit)?;
    let answers = session.exchange(&[("SELECT pg_try_advisory_lock($1)", &[&key])], limit)?;
    Ok(column::<bool>(&answers[0][0], 0)?
        .then(|| Box::new(Mutex::new(LockedName(session, limit))) as NodeLock))
}
