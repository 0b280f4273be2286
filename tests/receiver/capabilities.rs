use std::collections::BTreeSet;

use parabiont::{
    Class, Home, Outcome, ParcelOptions, Reading, ReceiptState, ShareOptions, Store, capabilities,
};

use crate::common::*;

/// The stores of two homes, after a share has been read, has lapsed and has been withdrawn.
fn homes_stores(place: &Place) -> [Store; 2] {
    let [planner, builder] =
        ["planner", "builder"].map(|name| Home::init(place.path(name), &Default::default()).unwrap().at(NOW));
    planner.trust(builder.path(), &Default::default()).unwrap();
    builder.trust(planner.path(), &Default::default()).unwrap();
    let options =
        ShareOptions { to: vec!["builder".into()], name: "plan".parse().ok(), ..Default::default() };
    planner.approve_all(&planner.propose_notes("We cut on Mondays.", &options).unwrap().id).unwrap();
    builder.context(&Default::default()).unwrap();
    builder.at(NOW + 3600).sync().unwrap();
    planner.untrust("builder").unwrap();
    [planner, builder].map(|home| home.store().clone())
}

/// CEP 9.3-1, 9.3-2: the report is held against what stores really hold, and against the manual.
#[test]
fn every_kind_of_record_is_written_somewhere_and_has_a_consumer() {
    let place = Place::sqlite();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0/store.db");
    std::fs::write(place.path("old.db"), std::fs::read(fixture).unwrap()).unwrap();
    let old = Store::open(place.path("old.db")).unwrap();
    old.move_to(place.path("moved.db")).unwrap();

    // What is left to write: a renewal, a fork, and the renumbering of a restore over another store.
    let forking = ParcelOptions { fork_of: Some(pack("closed").envelope), ..Default::default() };
    let fork = issuer().parcel(pack("x").envelope, &forking).unwrap().parcel;
    let later = Store::create(place.path("later.db")).unwrap();
    old_receiver(&later).accept_batch([&fork, &renew(&fork).parcel]);
    place.store.restore_with(place.path("later.db"), &parabiont::RestoreOptions { merge: true }).unwrap();

    let mut export = Vec::new();
    for store in [later, Store::open(place.path("moved.db")).unwrap()].into_iter().chain(homes_stores(&place))
    {
        store.export_history(&mut export).unwrap();
    }
    let kind = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["record"]["kind"].take();
    let written: Vec<_> = str::from_utf8(&export).unwrap().lines().map(kind).collect();
    let written: BTreeSet<_> = written.iter().map(|kind| kind.as_str().unwrap()).collect();
    let report = capabilities();
    assert_eq!(written, report.records.iter().map(|record| record.kind).collect());
    for record in report.records {
        assert!(include_str!("../../docs/formats.md").contains(&format!("`{}`", record.kind)), "{record:?}");
        assert!(!record.consumer.is_empty());
    }
}

/// CEP 9.3-3.
#[test]
fn the_states_that_are_never_merged_are_those_of_the_enums() {
    let report = capabilities();
    let states = |of| report.never_merged.iter().find(|set| set.of == of).unwrap().states.clone();
    assert_eq!(states("failure"), ["refused", "invalid", "absent", "unknown"]);
    assert_eq!(states("outcome"), ["executed", "failed", "never", "unresolved"]);
    assert_eq!(states("history"), ["clean", "absent", "unknown"]);
    assert_eq!(states("decision"), ["continue", "fork", "triage", "refuse"]);
    let counts = ["failure", "outcome", "history", "receipt"].map(|of| BTreeSet::from_iter(states(of)).len());
    assert_eq!(counts, [Class::ALL.len(), Outcome::ALL.len(), Reading::ALL.len(), ReceiptState::ALL.len()]);
    assert!(report.left_out.iter().any(|gap| gap.starts_with("encryption")));
}
