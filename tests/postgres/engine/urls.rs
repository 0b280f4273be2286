//! URLs, and the passwords in them.

use parabiont::{Reason, Store};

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
        "postgres://:hunter2@127.0.0.1/bonds",
        "postgres://agent:hunter2@/bonds",
        "postgres://agent:hunter2@127.0.0.1",
        "postgres://127.0.0.1@agent:hunter2/bonds",
        "postgres://agent@127.0.0.1/bonds?password=hunter2",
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
        "host=127.0.0.1 user=agent password=hunter2",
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
