//! What each `sslmode` takes and turns away.

use std::process::Command;

use parabiont::{Issuer, Node, Policy, Reason, Receiver, Store, Verifier};

use super::server::Server;
use super::support::*;
use crate::common::{NOW, VECTORS, at, key, pack_with, reason};

/// The largest capsule fills the socket many times over.
fn assert_carries_the_largest(store: &Store) {
    let policy = std::fs::read_to_string(format!("{VECTORS}/base.yaml")).unwrap();
    let policy = Policy::parse(policy.replace("items: 5", "items: 500").replace(": 200", ": 10000")).unwrap();
    let words = "0123 56789".repeat(1000);
    let packed = pack_with(&Issuer::new(&policy, &key()), &[words.as_str(); 500], &at(NOW)).unwrap();
    let verifier = Verifier::builder().policy(&policy).key(&key().public_key()).clock(NOW).build().unwrap();
    let receiver = Receiver::new(&verifier, store);
    receiver.accept(&packed.envelope).unwrap();
    assert_eq!(receiver.read(&packed.bond_id).unwrap().state().len(), 500);
}

/// Writes `NAME.crt` and `NAME.key`.
fn certify(server: &Server, name: &str, more: &str) {
    let arguments = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} \
         -keyout {name}.key -out {name}.crt {more}"
    );
    succeed(server.as_owner(Command::new("openssl")).args(arguments.split_whitespace()));
}

#[test]
#[ignore = "needs a server"]
fn each_mode_checks_what_it_promises() {
    let server = Server::new();
    certify(&server, "root", "");
    certify(&server, "stranger", "");
    let leaf = "-CA root.crt -CAkey root.key -addext basicConstraints=CA:FALSE";
    certify(&server, "server", &format!("{leaf} -addext subjectAltName=IP:127.0.0.1"));
    let url = |host: &str, mode: &str, root: &str| {
        let mode = Some(format!("sslmode={mode}")).filter(|_| !mode.is_empty());
        let file = server.path(&format!("{root}.crt"));
        let root = Some(format!("sslrootcert={}", file.display())).filter(|_| !root.is_empty());
        let query = Vec::from_iter(mode.into_iter().chain(root)).join("&");
        format!("postgres://agent:hunter2@{host}:{}/postgres?{query}", server.port)
    };
    let check = |cases: &[(&str, &str, &str, Option<&str>)]| {
        for &(host, mode, root, fault) in cases {
            match (Store::create(url(host, mode, root)), fault) {
                (Ok(store), None) => assert_eq!(text(&store, &bond(&store, "carried")).unwrap(), "carried"),
                (Err(error), Some(fault)) if error.message().contains(fault) => {
                    assert_eq!(error.reason(), Reason::StoreUnavailable);
                }
                (outcome, _) => panic!("{host} {mode} {root}: {outcome:?}"),
            }
        }
    };
    let (here, no_tls) = ("127.0.0.1", Some("does not support TLS"));

    server.configure("");
    server.control(&["start"]);
    let socket = server.path("").display().to_string().replace('/', "%2F");
    check(&[
        (here, "", "", None),
        (&socket, "", "", None),
        (here, "prefer", "", None),
        (here, "require", "", no_tls),
        (here, "verify-full", "root", no_tls),
        // The same address, spelt so that only the resolver knows it for loopback: the default of any other host.
        ("127.1", "", "", no_tls),
    ]);

    // From here on, the server takes nothing but TLS.
    sql(&server.url(), "ALTER ROLE agent PASSWORD 'hunter2'");
    std::fs::write(server.path("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n").unwrap();
    server.configure("ssl = on\nssl_cert_file = '../server.crt'\nssl_key_file = '../server.key'");
    server.control(&["restart"]);
    let untrusted = Some("UnknownIssuer");
    check(&[
        (here, "disable", "", Some("pg_hba.conf")),
        (here, "prefer", "", None),
        (here, "require", "", None),
        (here, "require", "stranger", untrusted),
        (here, "verify-ca", "stranger", untrusted),
        ("localhost", "verify-ca", "root", None),
        (here, "verify-full", "root", None),
        (here, "verify-full", "stranger", untrusted),
        (here, "verify-full", "", untrusted),
        ("localhost", "verify-full", "root", Some("not valid for name")),
        ("localhost", "", "root", Some("not valid for name")),
    ]);
    assert_carries_the_largest(&open(&url(here, "verify-full", "root")));
    assert_eq!(reason(Store::open(url(here, "verify-full", "missing"))), Reason::FileUnusable);

    let failure = |url: &str| Store::open(url).unwrap_err().message().to_owned();
    assert!(failure(&format!("{}sslrootcert=system", url(here, "", ""))).contains("UnknownIssuer"));
    let bound = format!("{}&channel_binding=require", url(here, "require", ""));
    // A node starts only if the connection is known for a direct one, under TLS too.
    Node::start(&open(&bound), &"alpha".parse().unwrap(), Some(&key())).unwrap();

    // From here on, it takes nothing but a client certificate.
    certify(&server, "agent", leaf);
    std::fs::write(server.path("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 cert\n").unwrap();
    server.configure(
        "ssl = on\nssl_cert_file = '../server.crt'\nssl_key_file = '../server.key'\nssl_ca_file = '../root.crt'",
    );
    server.control(&["restart"]);
    let (plain, agent) = (url(here, "verify-full", "root"), server.path("agent").display().to_string());
    assert!(failure(&plain).contains("client certificate"));
    let certified = format!("{plain}&sslcert={agent}.crt&sslkey={agent}.key");
    open(&certified);
    assert!(failure(&format!("{certified}&channel_binding=require")).contains("channel binding"));
    assert!(failure(&certified.replace("agent.key", "agent.crt")).contains("sslkey"));
}
