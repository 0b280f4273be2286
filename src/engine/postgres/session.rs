//! One connection to a primary, on which several statements can share a round trip.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_util::future::{FutureExt, join, maybe_done};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row, Statement, config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::{Address, Host, SslMode};
use super::columns::column;
use super::fault::{Fault, unavailable};
use super::wire::Wire;
use super::{opening, passfile, process_id, tls};
use crate::error::{Reason, Result};

/// A value that can name its type, so that the server need not be asked for it first.
pub(super) trait Value: ToSql + Sync {
    fn kind(&self) -> Type;
}

impl<T: ToSql + Sync> Value for T {
    fn kind(&self) -> Type {
        let kinds =
            [Type::INT8, Type::TEXT, Type::BYTEA, Type::INT8_ARRAY, Type::TEXT_ARRAY, Type::BYTEA_ARRAY];
        kinds.into_iter().find(T::accepts).expect("no query takes another type")
    }
}

pub(super) type Param<'a> = &'a dyn Value;
pub(super) type Query<'a> = (&'a str, &'a [Param<'a>]);

const GREETING: &str = "
    SELECT pg_is_in_recovery(), current_setting('default_transaction_read_only')::boolean, pg_backend_pid(),
           current_setting('server_version_num')::integer, current_setting('server_encoding')";

type Driver = Pin<Box<dyn Future<Output = ()> + Send>>;

pub(super) struct Session {
    // Fields drop in this order: once the client is gone, the link says goodbye to the server.
    client: Client,
    /// `None` behind a pooler, where a prepared statement would be left in a session that others use.
    statements: Option<HashMap<String, Statement>>,
    link: Link,
}

struct Link {
    wire: Wire,
    /// Moves messages between the client and the wire, until the connection ends.
    driver: Option<Driver>,
}

impl Session {
    /// Connects to the first host that is a primary, or says what was wrong with each.
    pub fn connect(address: &Address, limit: Duration) -> Result<Self, Fault> {
        // Certificates, a password file and the resolver all open files before the socket is made.
        crate::descriptors::reserve_standard();
        let is_hurried = limit < address.timeout;
        let limit = address.connect_timeout.filter(|&own| !is_hurried || own < limit).unwrap_or(limit);
        let (mut failures, mut all_silent) = (Vec::new(), true);
        for host in &address.hosts {
            let fault = match Self::connect_to(address, host, limit) {
                Ok(session) => return Ok(session),
                Err(Fault::Failed(error)) if error.reason() != Reason::StoreUnavailable => {
                    return Err(error.into());
                }
                Err(fault) => fault,
            };
            all_silent &= matches!(fault, Fault::Silent);
            failures.push(format!("{} port {}: {}", host.name, host.port(), fault.cause()));
        }
        Err(if all_silent && is_hurried { Fault::Silent } else { unavailable(&failures.join("; ")).into() })
    }

    fn connect_to(address: &Address, host: &Host, limit: Duration) -> Result<Self, Fault> {
        let mode = address.sslmode(host);
        let Ok(tls) = MakeTlsConnect::<Wire>::make_tls_connect(
            &mut MakeRustlsConnect::new(tls::config(address, mode)?),
            &host.name,
        );
        let mut config = address.login.clone();
        config.ssl_mode(match mode {
            SslMode::Disable => config::SslMode::Disable,
            SslMode::Prefer => config::SslMode::Prefer,
            _ => config::SslMode::Require,
        });
        if let Some(password) = passfile::password(address, host)? {
            config.password(password.as_bytes());
        }
        let wire = Wire::connect(host, limit)?;
        let mut handshake = pin!(config.connect_raw(wire.clone(), tls));
        let (client, connection) = wire.run(limit, |context| handshake.as_mut().poll(context))??;
        let link = Link { wire, driver: Some(Box::pin(connection.map(drop))) };
        let mut session = Self { client, statements: None, link };
        session.greet(limit).map(|()| session)
    }

    /// Checks the server, and finds out whether a pooler stands before it.
    fn greet(&mut self, limit: Duration) -> Result<(), Fault> {
        let row = &self.exchange(&[(GREETING, &[])], limit)?[0][0];
        opening::check_primary(row)?;
        if column::<i32>(row, 3)? < 140_000 {
            return Err(Fault::Lost("the server must be PostgreSQL 14 or later".into()));
        }
        if !matches!(column(row, 4)?, "UTF8" | "SQL_ASCII") {
            return Err(Reason::ArgumentInvalid.because("the database's encoding must be UTF8").into());
        }
        if process_id::announced(&self.client) == Some(column(row, 2)?) {
            self.statements = Some(HashMap::new());
        }
        Ok(())
    }

    /// Whether the server's session is this connection's alone, and ends with it.
    pub fn is_direct(&self) -> bool {
        self.statements.is_some()
    }

    pub fn is_open(&self) -> bool {
        self.link.driver.is_some()
    }

    pub fn script(&mut self, sql: &str, limit: Duration) -> Result<(), Fault> {
        Ok(self.link.run(limit, self.client.batch_execute(sql))??)
    }

    /// Sends all the queries at once, and returns the rows of each, or the first failure.
    pub fn exchange(&mut self, queries: &[Query<'_>], limit: Duration) -> Result<Vec<Vec<Row>>, Fault> {
        let mut answers: Vec<_> = queries
            .iter()
            .map(|&query| Box::pin(maybe_done(ask(&self.client, self.statements.as_ref(), query))))
            .collect();
        // A query is sent when it is first polled, so the order of polling is the order of running.
        let all = poll_fn(|context| {
            let waiting =
                answers.iter_mut().map(|answer| answer.poll_unpin(context)).filter(Poll::is_pending);
            if waiting.count() == 0 { Poll::Ready(()) } else { Poll::Pending }
        });
        self.link.run(limit, all)?;
        let answers: Vec<_> =
            answers.into_iter().filter_map(|mut answer| answer.as_mut().take_output()).collect();
        let mut found = Vec::new();
        for ((sql, _), answer) in queries.iter().zip(answers) {
            let (rows, prepared) = answer?;
            if let (Some(statements), Some(prepared)) = (&mut self.statements, prepared) {
                statements.insert((*sql).into(), prepared);
            }
            found.push(rows);
        }
        Ok(found)
    }

    /// Ends the transaction without waiting: the next exchange passes over the answer.
    pub fn roll_back(&mut self) {
        self.client.batch_execute("ROLLBACK").now_or_never();
        self.link.turn(&mut Context::from_waker(Waker::noop()));
    }
}

/// Runs a query. If statements are kept and this one is new, the same round trip prepares it for next time.
async fn ask(
    client: &Client,
    statements: Option<&HashMap<String, Statement>>,
    (sql, params): Query<'_>,
) -> Result<(Vec<Row>, Option<Statement>), tokio_postgres::Error> {
    let values: Vec<_> = params.iter().map(|&param| param as &(dyn ToSql + Sync)).collect();
    if let Some(statement) = statements.and_then(|statements| statements.get(sql)) {
        return Ok((client.query(statement, &values).await?, None));
    }
    let kinds: Vec<_> = params.iter().map(|&param| param.kind()).collect();
    let typed: Vec<_> = values.into_iter().zip(kinds.clone()).collect();
    if statements.is_none() {
        return Ok((client.query_typed(sql, &typed).await?, None));
    }
    let (rows, prepared) = join(client.query_typed(sql, &typed), client.prepare_typed(sql, &kinds)).await;
    Ok((rows?, prepared.ok()))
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
