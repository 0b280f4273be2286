//! What each release wrote opens, whole, in this one. Never edit a folder under `tests/fixtures`.
//!
//! For a new release: `cargo test --test compatibility -- --ignored`, which adds its folder.
#![cfg(feature = "store")]

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::*;
use parabiont::{
    AcceptOptions, Branch, HandOverOptions, HandoffOptions, Node, Outcome, ParcelOptions, PublishOptions,
    Reason, Receipt, Receiver, Store, Verifier, publish,
};
use serde_json::{Value, json};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// One of each signed object, in an order in which a new receiver accepts them all.
const OBJECTS: [&str; 7] =
    ["envelope", "parcel", "notice", "receipt", "relationship", "attestation", "ending"];

/// The sender is `key()`, and the receiver `other_key(1)`.
fn side(store: &Store, own: &parabiont::PrivateKey) -> Receiver {
    let mut builder = Verifier::builder();
    builder.issuer("planner".parse().unwrap(), &key().public_key()).key(&other_key(1).public_key());
    Receiver::new(&builder.policy(&policy()).clock(NOW).build().unwrap(), store).with_identity(own)
}

/// Each bond's id, with its text or the reason for refusing it.
fn readings(store: &Store) -> Value {
    let read = |id| {
        side(store, &other_key(1))
            .read(id)
            .map_or_else(|error| json!(error.reason()), |capsule| json!([capsule.state()[0].text]))
    };
    store
        .bonds(&Default::default())
        .unwrap()
        .items
        .iter()
        .map(|bond| (bond.bond_id.as_str(), read(&bond.bond_id)))
        .collect()
}

fn releases() -> Vec<PathBuf> {
    let releases: Vec<_> =
        names(FIXTURES.as_ref()).iter().map(|name| Path::new(FIXTURES).join(name)).collect();
    assert!(!releases.is_empty());
    releases
}

#[test]
fn every_released_store_opens_whole_and_goes_on() {
    for release in releases() {
        let (folder, expected) =
            (tempfile::tempdir().unwrap(), fs::read(release.join("expected.json")).unwrap());
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        fs::write(folder.path().join("store.db"), fs::read(release.join("store.db")).unwrap()).unwrap();
        let store = Store::open(folder.path().join("store.db")).unwrap().at(NOW);

        store.verify_history(serde_json::from_value(expected["head"].clone()).unwrap()).unwrap();
        assert_eq!(readings(&store), expected["bonds"]);
        assert_eq!(
            (
                store.refusals(&Default::default()).unwrap().kept,
                store.questions(&Default::default()).unwrap().items.len()
            ),
            (1, 1)
        );
        let object = |name| fs::read(release.join(format!("{name}.json"))).unwrap();
        assert_eq!(reason(side(&store, &other_key(1)).accept(object("parcel"))), Reason::Revoked);
        let node = Node::start(&store, &"builder".parse().unwrap(), Some(&other_key(1))).unwrap();
        assert_eq!(node.started().restart.branch, Branch::Resume);
        assert!(store.verify_history(None).is_ok());
    }
}

#[test]
fn every_released_object_is_accepted() {
    for release in releases() {
        let (place, object) = (Place::new(), |name| fs::read(release.join(format!("{name}.json"))).unwrap());
        for name in OBJECTS {
            assert_eq!(
                side(&place.store, &other_key(1)).accept(object(name)).unwrap().object_type.noun(),
                name
            );
        }
        assert!(Receipt::verify(object("receipt"), &other_key(1).public_key()).is_ok());
    }
}

#[test]
#[ignore = "adds the fixtures of a new release"]
fn write_this_releases_fixtures() {
    let release = Path::new(FIXTURES).join(env!("CARGO_PKG_VERSION"));
    fs::create_dir(&release).expect("a release's fixtures are written once");
    let (place, home) = (Place::sqlite(), Place::sqlite());
    let (store, receiver, sender) =
        (&place.store, side(&place.store, &other_key(1)), side(&home.store, &key()));
    let accept = |object: &str| receiver.accept(object).unwrap();

    let first = pack("Superseded, then withdrawn.");
    let (parcel, receipt) = (renew(&first.envelope).parcel, accept(&first.envelope).receipt.unwrap());
    let notice = notice(&parcel);
    accept(&parcel);
    accept(&notice);
    let fork = ParcelOptions { fork_of: Some(parcel.clone()), ..Default::default() };
    let fork = issuer().parcel(pack("Live: déjà vu, 日本語.").envelope, &fork).unwrap().parcel;
    accept(&fork);
    accept(&renew(&fork).parcel);
    store.revoke(&place.bond("Revoked.")).unwrap();
    store.revoke_key(&other_key(9).public_key().fingerprint()).unwrap();
    let expired = pack_with(&issuer(), &["Pruned."], &at(NOW - 999)).unwrap().envelope;
    let unsigned = place.receiver_at(NOW - 999).accept(&expired).unwrap();
    store.refuse_receipt(&unsigned.decision_ref, "busy", None).unwrap();
    store.prune().unwrap();
    let handover = receiver.hand_over(&HandOverOptions { newest: true, ..Default::default() }).unwrap();
    store.record_outcome(&handover.decision_ref, Outcome::Executed).unwrap();
    receiver.accept_batch([&expired, "junk"]);
    let misnamed = AcceptOptions { name: Some("2020-01-01.a.b.c".into()), notification: None };
    let [open, declined] =
        [(); 2].map(|()| receiver.accept_announced(pack("Held.").envelope, &misnamed).unwrap_err());
    let reference =
        |error: &parabiont::Error| error.detail("decision_ref").unwrap().as_str().unwrap().to_owned();
    store.report_probe(&reference(&open), "pager", false).unwrap();
    receiver.answer(&reference(&declined), false).unwrap();

    let (folder, to) = (place.subfolder("first"), place.subfolder("second"));
    let name = publish(
        pack("Handed off.").envelope,
        &folder,
        &PublishOptions { now: Some(NOW), ..Default::default() },
    )
    .unwrap()
    .metadata
    .envelope_name;
    store
        .hand_off(&HandoffOptions {
            folder,
            name,
            window_seconds: 0,
            to,
            preserved: vec!["content".parse().unwrap()],
        })
        .unwrap();

    let offer =
        sender.offer(&other_key(1).public_key(), &["release-work.build-agent".parse().unwrap()]).unwrap();
    let relationship = receiver.countersign(offer).unwrap();
    sender.accept(&relationship).unwrap();
    let planner = Node::start(&home.store, &"planner".parse().unwrap(), Some(&key())).unwrap();
    let attested = planner.attest(None).unwrap().refreshed.remove(0);
    accept(&attested.attestation);
    accept(
        &planner
            .issuer(&policy(), &attested.relationship_id)
            .unwrap()
            .parcel(pack("Ended.").envelope, &Default::default())
            .unwrap()
            .parcel,
    );
    let builder = Node::start(store, &"builder".parse().unwrap(), Some(&other_key(1))).unwrap();
    builder.attest(None).and_then(|_| builder.close()).unwrap();
    let ending = sender.end_relationship(&attested.relationship_id).unwrap();
    accept(&ending);

    for (name, object) in OBJECTS.iter().zip([
        first.envelope,
        parcel,
        notice,
        receipt,
        relationship,
        attested.attestation,
        ending,
    ]) {
        fs::write(release.join(format!("{name}.json")), object).unwrap();
    }
    let head = store.backup(release.join("store.db")).unwrap().head;
    fs::write(
        release.join("expected.json"),
        format!("{:#}\n", json!({ "head": head, "bonds": readings(store) })),
    )
    .unwrap();
}
