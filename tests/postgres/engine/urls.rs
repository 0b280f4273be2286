//! Connection strings, and the passwords in them.

use std::fs;
use std::process::Command;

use parabiont::{Reason, Store};

use super::server::Server;
use super::support::*;

#[test]
fn a_malformed_url_is_invalid_and_is_not_quoted() {
    for url in [
        "postgres://",
        "postgres://agent:hunter2/bonds",
        "postgres://agent:1/hunter2@127.0.0.1/bonds",
        "postgres://agent:x?hunter2@127.0.0.1/bonds",
        "postgres://agent:x@hunter2@127.0.0.1/bonds",
        "postgres://agent:hunter2%ff@127.0.0.1/bonds",
        "postgres://agent:hunter2%00@127.0.0.1/bonds",
        "postgres://agent:hunter2@/bonds",
        "postgres://127.0.0.1@agent:hunter2/bonds",
        "postgres://agent@127.0.0.1/bonds?password=x&hunter2=y",
        "postgres://agent@127.0.0.1/bonds?sslmode=hunter2",
        "postgres://agent:hunter2@127.0.0.1/bonds?sslmode=verify-ca",
        "postgres://agent:hunter2@127.0.0.1/bonds?store=a%22b",
        "postgres://agent:hunter2@127.0.0.1/bonds?store=",
        "postgres://agent:hunter2@127.0.0.1/bonds?store=a&store=b",
        "postgres://agent:hunter2@127.0.0.1/bonds?stor=a",
        "postgres://agent:hunter2@127.0.0.1/bonds?timeout=0",
        "postgres:/agent:hunter2@127.0.0.1/bonds",
        "POSTGRES://agent:hunter2@127.0.0.1/bonds",
        " postgres://agent:hunter2@127.0.0.1/bonds",
        "postgresql+psycopg://agent:hunter2@127.0.0.1/bonds",
        "agent:hunter2@127.0.0.1/bonds",
        "host=127.0.0.1 password=x hunter2",
        "host=127.0.0.1 password='hunter2",
        "host=127.0.0.1;password=hunter2",
        "host=agent:hunter2@127.0.0.1",
        "host=127.0.0.1 dbname=postgres://agent:hunter2@127.0.0.1/bonds",
        "Host=127.0.0.1;Password=hunter2",
        "DATABASE_URL=postgres://agent:hunter2@127.0.0.1/bonds",
        "agent:hunter2=@127.0.0.1/bonds",
        "dbname=bonds password=hunter2",
        "host=a,b,c port=1,2 password=hunter2",
    ] {
        let error = Store::on_demand(url).expect_err(url);
        assert_eq!(error.reason(), Reason::ArgumentInvalid, "{url}");
        assert!(!format!("{error:?}").contains("hunter2"), "{url}");
        let output = parabiont(&["history", "verify", "--store", url]);
        assert_eq!(output.status.code(), Some(2));
        assert!(!format!("{output:?}").contains("hunter2"), "{url}");
    }
}

#[test]
fn a_refused_parameter_is_named() {
    for parameter in [
        "service=bonds",
        "sslcrl=list.pem",
        "stor=a",
        "sslmode=allow",
        "target_session_attrs=standby",
        "channel_binding=yes",
        "connect_timeout=soon",
        "gssencmode=require",
        "sslcert=alone.crt",
        "sslrootcert=system&sslmode=require",
    ] {
        let name = parameter.split('=').next().unwrap();
        let keywords = format!("host=127.0.0.1 {}", parameter.replace('&', " "));
        for location in [format!("postgres://agent:x@127.0.0.1/bonds?{parameter}"), keywords] {
            let error = Store::on_demand(&location).unwrap_err();
            let (fault, _advice) = error.message().split_once(';').unwrap();
            assert!(fault.split([' ', '`', '=']).any(|word| word == name), "{error}");
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn every_form_and_source_of_a_password_reaches_the_same_store() {
    let server = Server::start("");
    let (port, socket) = (server.port, server.path("").display().to_string());
    let id = bond(&create(&format!("{}?store=one", server.url())), "found");
    sql(&server.url(), r"ALTER ROLE agent PASSWORD 'a b:''\&@'");
    fs::write(server.path("data/pg_hba.conf"), "local all all trust\nhost all all all scram-sha-256\n")
        .unwrap();
    server.control(&["restart"]);
    let passfile = server.path("passfile").display().to_string();
    let lines = format!("# two servers\n*:1:*:*:wrong\n\n127.0.0.1:{port}:*:agent:{}\n", r"a b\:'\\&@");
    fs::write(&passfile, lines).unwrap();

    let keywords = format!("host=127.0.0.1 port = {port} dbname=postgres user=agent store=one");
    let url = format!("{}?store=one", server.url());
    for location in [
        format!(r"{keywords} password='a b:\'\\&@' connect_timeout=30 target_session_attrs=read-write"),
        format!("{keywords} passfile={passfile}"),
        format!("{url}&password=a%20b:'%5C%26%40&channel_binding=prefer&gssencmode=disable"),
        format!("{url}&passfile={passfile}"),
        format!("host={socket}/none,{socket} port={port} dbname=postgres user=agent store=one"),
        format!("postgresql:///postgres?host={socket}&port={port}&user=agent&store=one"),
    ] {
        assert_eq!(text(&open(&location), &id).unwrap(), "found", "{location}");
    }

    let local = format!("host={socket} port={port} dbname=postgres user=agent");
    let _store = open(&format!("{local} store=one application_name='help desk'"));
    let named = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'help desk'";
    assert_eq!(succeed(program("psql").args(["-XAt", "-c", named, &local])), "1");

    let verify = |location: &str, password: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_parabiont"));
        let output =
            command.args(["history", "verify", "--store", location]).env("PGPASSWORD", password).output();
        assert!(!format!("{output:?}").contains("hunter2"));
        output.unwrap().status.success()
    };
    for location in [&keywords, &url] {
        assert!(verify(location, r"a b:'\&@") && !verify(location, "hunter2"), "{location}");
    }
    assert!(verify(&format!("{url}&passfile={passfile}"), "hunter2"));
}

#[test]
#[ignore = "needs a server"]
fn no_failure_to_open_shows_the_password() {
    let url = new_url();
    let password = url.split([':', '@']).nth(2).unwrap();
    for (url, reason) in [
        (url.clone(), Reason::StoreAbsent),
        (url.replace('@', "wrong@"), Reason::StoreUnavailable),
        (url.replace("/postgres?", "/missing?"), Reason::StoreUnavailable),
    ] {
        let error = Store::open(&url).unwrap_err();
        assert_eq!(error.reason(), reason);
        let output = parabiont(&["history", "verify", "--store", &url]);
        assert_eq!(output.status.code(), Some(error.class().code().into()));
        assert!(!format!("{error:?} {output:?} {:?}", Store::on_demand(&url)).contains(password));
    }
}
