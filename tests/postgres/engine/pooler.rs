//! Stores behind PgBouncer.

use std::fs;
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use parabiont::{Node, Reason, Store};

use super::server::{Server, free_port};
use super::support::*;
use crate::common::{key, notice, pack, reason};

struct Pooler {
    process: Child,
    port: u16,
}

impl Pooler {
    /// Its database `postgres` has one session for all clients, and `sessions` has one for each.
    fn before(server: &Server) -> Self {
        let (port, target) =
            (free_port(), format!("host=127.0.0.1 port={} dbname=postgres user=agent", server.port));
        let settings = format!(
            "[databases]\npostgres = {target} pool_mode=transaction pool_size=1\n\
             sessions = {target} pool_mode=session\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
             server_login_retry = 0\n"
        );
        fs::write(server.path("pgbouncer.ini"), settings).unwrap();
        let mut command = server.as_owner(Command::new("pgbouncer"));
        let process =
            command.arg("pgbouncer.ini").stderr(Stdio::null()).spawn().expect("pgbouncer is installed");
        let pooler = Self { process, port };
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        pooler
    }

    fn url(&self, rest: &str) -> String {
        format!("postgres://agent@127.0.0.1:{}/{rest}", self.port)
    }

    /// What another client of the one session is told.
    fn ask(&self, query: &str) -> String {
        succeed(program("psql").args(["-XqAt", "-c", query, &self.url("postgres")]))
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs a server"]
fn two_stores_share_one_session_and_leave_nothing_in_it() {
    let server = Server::start("");
    let pooler = Pooler::before(&server);
    let state = "SELECT string_agg(name || '=' || setting, ' ' ORDER BY name), pg_backend_pid(),
                        (SELECT count(*) FROM pg_prepared_statements),
                        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')
                 FROM pg_settings WHERE source = 'session'";
    let before = pooler.ask(state);
    let [one, other] = ["one", "other"].map(|name| create(&pooler.url(&format!("postgres?store={name}"))));
    let packed = pack("in both");
    for store in [&one, &other] {
        receiver(store).accept(&packed.envelope).unwrap();
    }
    receiver(&one).accept(notice(&packed.envelope)).unwrap();
    let direct = |name| open(&format!("{}?store={name}", server.url()));
    assert_eq!(reason(text(&direct("one"), &packed.bond_id)), Reason::Revoked);
    assert_eq!(text(&direct("other"), &packed.bond_id).unwrap(), "in both");

    std::thread::scope(|scope| {
        for (store, words) in [(&one, "first"), (&one, "first"), (&other, "second"), (&other, "second")] {
            scope.spawn(move || {
                (0..10).for_each(|_| assert_eq!(text(store, &bond(store, words)).unwrap(), words))
            });
        }
    });
    for name in ["one", "other"] {
        assert_eq!(export(&direct(name)).matches("\"accepted\"").count(), 21);
    }

    let start = |store: &Store| Node::start(store, &"alpha".parse().unwrap(), Some(&key()));
    let error = start(&one).unwrap_err();
    assert!(error.reason() == Reason::ArgumentInvalid && error.message().contains("pooler"), "{error}");
    assert_eq!(pooler.ask(state), before);

    let _node = start(&open(&pooler.url("sessions?store=one&pool_mode=session"))).unwrap();
    assert_eq!(reason(start(&direct("one"))), Reason::NodeBusy);
}

#[test]
#[ignore = "needs a server"]
fn a_standby_that_takes_the_place_of_the_primary_is_not_read() {
    let primary = Server::start("");
    let pooler = Pooler::before(&primary);
    let store = create(&pooler.url("postgres"));
    let id = bond(&store, "revoked");
    let mut standby = primary.standby();
    standby.control(&["stop"]);
    // This handle does not see the revocation, so only the server's own word can save it.
    open(&primary.url()).revoke(&id).unwrap();
    primary.control(&["stop"]);
    standby.port = primary.port;
    standby.configure("");
    standby.control(&["start"]);
    assert_eq!(pooler.ask("SELECT count(*) FROM parabiont_default.objects"), "1");

    for error in [text(&store, &id).unwrap_err(), Store::open(pooler.url("postgres")).unwrap_err()] {
        assert!(error.reason() == Reason::StoreUnavailable && error.message().contains("standby"), "{error}");
    }
}
