//! Where a store is: a path or a PostgreSQL URL. Nothing here opens or connects to one.

use parabiont::{Class, Store};

const PASSWORD: &str = "hunter2";

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "bonds.db",
        "postgres://agent:hunter2@127.0.0.1/bonds",
        "postgresql://agent:hunter2%40@[::1]:5433,%2Ftmp/bonds?store=support&timeout=30",
        "postgres://agent:hunter2@localhost/bonds?sslmode=verify-ca&sslrootcert=ca.pem",
        "host=127.0.0.1 user=agent password=hunter2",
    ]
    .map(Vec::from)
    .into()
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let store = Store::on_demand(&*text);
    assert!(!format!("{store:?}").contains(PASSWORD), "{text:?}");
    match store {
        Err(error) => {
            assert_eq!(error.class(), Class::Invalid, "{text:?}");
            false
        }
        Ok(_) => {
            // In the form `NAME=VALUE`, a value may hold anything.
            if let Some((scheme, url)) = text.split_once("://").filter(|(scheme, _)| !scheme.contains('=')) {
                assert!(matches!(scheme, "postgres" | "postgresql"), "{text:?}");
                assert!(url.matches('@').count() <= 1, "{text:?}");
                // The store's name goes into SQL, between double quotes.
                let query = url.split_once('?').unwrap_or_default().1;
                let mut names = query.split('&').filter(|parameter| parameter.starts_with("store="));
                assert!(!names.any(|name| name.contains('"') || name.contains("%22")), "{text:?}");
            }
            true
        }
    }
}
