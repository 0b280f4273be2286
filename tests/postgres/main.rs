//! The PostgreSQL engine. The tests that need a server are ignored; `tests/postgres/run` runs them.
#![cfg(all(feature = "store", feature = "cli"))]

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "postgres")]
mod engine {
    mod failover;
    mod failures;
    mod moving;
    mod pooler;
    mod proxy;
    mod server;
    mod sharing;
    mod stores;
    mod support;
    mod tls;
    mod upgrade;
    mod urls;
}

#[test]
fn a_build_says_whether_it_has_the_engine() {
    let is_built = cfg!(feature = "postgres");
    assert_eq!(parabiont::capabilities().engines.contains(&"postgres"), is_built);
    // This connects to nothing.
    for location in ["postgres://agent:hunter2@127.0.0.1/bonds", "host=127.0.0.1 dbname=bonds user=agent"] {
        let store = parabiont::Store::on_demand(location);
        assert!(!format!("{store:?}").contains("hunter2"));
        assert_eq!(
            store.err().map(|error| error.reason()),
            (!is_built).then_some(parabiont::Reason::NotBuilt)
        );
    }
}
