use parabiont::{AcceptOptions, PackOptions, PageQuery, Reason};
use serde_json::Value;

use crate::common::*;

fn log(place: &Place) -> Vec<Value> {
    place.store.refusals(&PageQuery { limit: Some(1000), after: None }).unwrap().page.items
}

/// CEP 9.2-1.
#[test]
fn every_refusal_leaves_exactly_one_record_and_no_bond() {
    let place = Place::new();
    let refused = vectors("verify")
        .into_iter()
        .filter(|line| line["policy"] == "base" && line["refused_as"] != serde_json::json!([]));
    for (count, line) in (1..).zip(refused) {
        let error = place
            .receiver_at(line["now"].as_i64().unwrap())
            .accept(line["envelope"].as_str().unwrap())
            .unwrap_err();
        assert_eq!(error.detail("recorded"), Some(&true.into()), "{}", line["name"]);
        assert_eq!(log(&place).len() + place.records("refusal-record").len(), count);
    }
    assert!(place.records("accepted").is_empty());
    let chained = place.records("refusal-record");
    assert!(!chained.is_empty() && !log(&place).is_empty(), "the vectors have refusals of both kinds");
    assert!(chained.iter().all(|record| record["stopped_at"] == "policy-verified"));
}

/// CEP 9.2-2. `history_only_grows_and_its_tables_refuse_to_be_edited` has the other half.
#[test]
fn repeats_each_get_a_record_and_never_grow_the_chain() {
    let (place, expired) = (Place::new(), pack("x").envelope);
    for object in [&expired, &expired, &expired, "junk", "junk"] {
        place.receiver_at(NOW + 600).accept(object).unwrap_err();
    }
    let reasons: Vec<_> = log(&place).iter().map(|record| record["reason"].clone()).collect();
    assert_eq!(reasons, ["expired", "expired", "malformed-json", "malformed-json"]);
    assert_eq!(place.records("refusal-record").len(), 1);
}

/// CEP 9.2-3, 9.2-5.
#[test]
fn what_is_copied_is_labelled_as_claimed_and_kept_as_plain_bounded_data() {
    let place = Place::new();
    let (sql, pipe) = ("'); DROP TABLE history; --", place.path("pipe"));
    // Opening this for reading would never return.
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let forged = edited(
        &edited(&pack("the item text").envelope, "/capsule/bond_id", sql),
        "/capsule/audience",
        "\x1b[2J\n\"".repeat(999),
    );
    let forged = edited(&forged, "/capsule/purpose", "😀".repeat(999));
    for name in [pipe.to_str().unwrap(), &"\"".repeat(999)] {
        place
            .receiver()
            .accept_announced(&forged, &AcceptOptions { name: Some(name.into()), notification: None })
            .unwrap_err();
    }

    let record = &log(&place)[0];
    assert_eq!(
        [&record["claimed_bond_id"], &record["claimed_name"], &record["kind"]],
        [sql, pipe.to_str().unwrap(), "refusal-record"]
    );
    assert!(record["claimed_audience"].as_str().unwrap().starts_with("<U+001B>[2J<U+000A>"));
    assert_eq!(record["grants_nothing"], true);
    let ours =
        ["at", "content_digest", "decision", "grants_nothing", "kind", "reason", "refused_by", "stopped_at"];
    assert!(
        record
            .as_object()
            .unwrap()
            .keys()
            .all(|key| key.starts_with("claimed_") || ours.contains(&key.as_str())),
        "{record}"
    );
    assert!(
        log(&place)
            .iter()
            .all(|record| record.to_string().len() <= 1000 && !record.to_string().contains("item text"))
    );
    assert!(place.store.verify_history(None).is_ok());
}

/// CEP 9.2-4.
#[test]
fn a_forgery_neither_reserves_blocks_nor_revives_an_id() {
    let (place, unused) = (Place::new(), pack("real"));
    let (live, revoked) = (place.bond("live"), place.bond("revoked"));
    place.store.revoke(&revoked).unwrap();
    let forger = parabiont::Issuer::new(&policy(), &other_key(1));
    for id in [live, revoked, unused.bond_id] {
        let forged =
            pack_with(&forger, &["forged"], &PackOptions { bond_id: Some(id), ..at(NOW) }).unwrap().envelope;
        for object in [
            forger.notice(&forged, Some(NOW)).unwrap(),
            forger.renew(&forged, &Default::default()).unwrap().parcel,
            forged,
        ] {
            assert_eq!(reason(place.receiver().accept(object)), Reason::BadSignature);
        }
    }
    assert_eq!(place.receiver().read(&live).unwrap().state()[0].text, "live");
    assert_eq!(reason(place.receiver().read(&revoked)), Reason::Revoked);
    assert!(place.receiver().accept(unused.envelope).is_ok());
}

/// CEP 9.2-6. Full and read-only disks are in the stress tests.
#[test]
fn a_locked_or_broken_store_does_not_turn_a_refusal_into_anything_else() {
    let (place, packed) = (Place::sqlite(), pack("x"));
    place.store.revoke(&packed.bond_id).unwrap();
    let expect = |now, object: &str, expected| {
        let error = place.receiver_at(now).accept(object).unwrap_err();
        assert_eq!((error.reason(), error.detail("recorded")), (expected, Some(&false.into())));
    };
    let connection = place.tamper();
    connection.execute_batch("BEGIN IMMEDIATE").unwrap();
    expect(NOW, "junk", Reason::MalformedJson);
    expect(NOW, &packed.envelope, Reason::Revoked);
    connection.execute_batch("DELETE FROM head; COMMIT").unwrap();
    expect(NOW, "junk", Reason::MalformedJson);
    expect(NOW + 600, &pack("y").envelope, Reason::Expired);
}

#[test]
fn a_refused_hand_over_names_its_consumer() {
    let place = Place::new();
    let id = place.bond("x");
    place.store.revoke(&id).unwrap();
    for consumer in ["first", "second"] {
        let options = parabiont::HandOverOptions {
            bond_id: Some(id),
            consumer: Some(consumer.into()),
            ..Default::default()
        };
        assert_eq!(reason(place.receiver().hand_over(&options)), Reason::Revoked);
    }
    assert!(place.timeline().last().unwrap().summary.contains("to first"));
    assert_eq!(log(&place).last().unwrap()["claimed_consumer"], "second");
}
