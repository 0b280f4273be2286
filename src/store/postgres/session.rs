//! One connection to a primary, on which several statements can share a round trip.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_util::future::{FutureExt, maybe_done};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::types::{FromSql, ToSql};
use tokio_postgres::{Client, Config, Row, Statement, config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::{Address, Host, SslMode};
use super::fault::{Fault, unavailable};
use super::tls;
use super::wire::Wire;
use crate::error::{Reason, Result};
use crate::store::record::damaged;

pub(super) type Param<'a> = &'a (dyn ToSql + Sync);
pub(super) type Query<'a> = (&'static str, &'a [Param<'a>]);

type Driver = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) struct Session {
    // Fields drop in this order: once the client is gone, the link says goodbye to the server.
    client: Client,
    statements: HashMap<&'static str, Statement>,
    link: Link,
}

struct Link {
    wire: Wire,
    /// Moves messages between the client and the wire, until the connection ends.
    driver: Option<Driver>,
}

impl Session {
    /// Connects to the first host that is a primary.
    pub fn connect(address: &Address, limit: Duration) -> Result<Self, Fault> {
        let mut outcome = Err(Fault::Silent);
        for host in &address.hosts {
            outcome = outcome.or_else(|_| Self::connect_to(address, host, limit));
        }
        outcome
    }

    fn connect_to(address: &Address, host: &Host, limit: Duration) -> Result<Self, Fault> {
        let mode = address.sslmode(host);
        let Ok(tls) = MakeTlsConnect::<Wire>::make_tls_connect(
            &mut MakeRustlsConnect::new(tls::config(address, mode)?),
            &host.name,
        );
        let mut config = Config::new();
        config.user(&address.user).dbname(&address.database).application_name("parabiont");
        config.ssl_mode(match mode {
            SslMode::Disable => config::SslMode::Disable,
            SslMode::Prefer => config::SslMode::Prefer,
            _ => config::SslMode::Require,
        });
        if let Some(password) = &address.password {
            config.password(password.as_bytes());
        }
        let wire = Wire::connect(host, limit)?;
        let mut handshake = pin!(config.connect_raw(wire.clone(), tls));
        let (client, connection) = wire.run(limit, |context| handshake.as_mut().poll(context))??;
        if !matches!(connection.parameter("server_encoding"), Some("UTF8" | "SQL_ASCII")) {
            return Err(Reason::ArgumentInvalid.because("the database's encoding must be UTF8").into());
        }
        // A server becomes a standby only by restarting, which ends this connection.
        match connection.parameter("in_hot_standby") {
            Some("off") => {}
            Some(_) => return Err(unavailable("the server is a standby, which may lack a revocation").into()),
            None => return Err(unavailable("the server must be PostgreSQL 14 or later").into()),
        }
        let link = Link { wire, driver: Some(Box::pin(connection.map(drop))) };
        let mut session = Self { client, statements: HashMap::new(), link };
        let settings = format!(
            "SET search_path = \"{}\", pg_temp; SET idle_in_transaction_session_timeout = {}; {}",
            address.schema(),
            // A stopped client must not keep the writers' lock.
            3 * address.timeout.as_millis(),
            include_str!("settings.sql"),
        );
        session.script(&settings, limit).map(|()| session)
    }

    pub fn is_open(&self) -> bool {
        self.link.driver.is_some()
    }

    pub fn script(&mut self, sql: &str, limit: Duration) -> Result<(), Fault> {
        Ok(self.link.run(limit, self.client.batch_execute(sql))??)
    }

    /// Prepares those statements that this session has not met.
    pub fn prepare(&mut self, queries: &[Query<'_>], limit: Duration) -> Result<(), Fault> {
        for (sql, _) in queries {
            if !self.statements.contains_key(sql) {
                self.statements.insert(sql, self.link.run(limit, self.client.prepare(sql))??);
            }
        }
        Ok(())
    }

    /// Sends all the queries at once, and returns the rows of each, or the first failure.
    pub fn exchange(&mut self, queries: &[Query<'_>], limit: Duration) -> Result<Vec<Vec<Row>>, Fault> {
        self.prepare(queries, limit)?;
        let mut answers: Vec<_> = queries
            .iter()
            .map(|(sql, params)| Box::pin(maybe_done(self.client.query(&self.statements[sql], params))))
            .collect();
        // A query is sent when it is first polled, so the order of polling is the order of running.
        let all = poll_fn(|context| {
            let waiting =
                answers.iter_mut().map(|answer| answer.poll_unpin(context)).filter(Poll::is_pending);
            if waiting.count() == 0 { Poll::Ready(()) } else { Poll::Pending }
        });
        self.link.run(limit, all)?;
        Ok(answers.iter_mut().filter_map(|answer| answer.as_mut().take_output()).collect::<Result<_, _>>()?)
    }

    /// Ends the transaction without waiting: the next exchange passes over the answer.
    pub fn roll_back(&mut self) {
        self.client.batch_execute("ROLLBACK").now_or_never();
        self.link.turn(&mut Context::from_waker(Waker::noop()));
    }
}

impl Link {
    fn turn(&mut self, context: &mut Context<'_>) {
        // Dropping the driver fails whatever still waits for an answer.
        self.driver.take_if(|driver| driver.as_mut().poll(context).is_ready());
    }

    fn run<T>(&mut self, limit: Duration, task: impl Future<Output = T>) -> Result<T, Fault> {
        let mut task = pin!(task);
        let outcome = self.wire.clone().run(limit, |context| {
            let progress = task.as_mut().poll(context);
            if progress.is_pending() {
                self.turn(context);
            }
            progress
        });
        Ok(outcome.inspect_err(|_| self.driver = None)?)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.turn(&mut Context::from_waker(Waker::noop()));
    }
}

pub(super) fn column<'a, T: FromSql<'a>>(row: &'a Row, index: usize) -> Result<T> {
    row.try_get(index).map_err(damaged)
}
