//! What 0.1.0 wrote: parcels with random ids, and a store whose lines are tangled in every way.

use std::path::Path;

use parabiont::{BondId, Receiver, Store, Verifier};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{NOW, key, other_key, policy};

const LINES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0/lines");

/// Each object that the store was given, in order, with its `name` and what 0.1.0 then `read` by its id.
pub fn old_objects() -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{LINES}/objects.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One of them, by its name.
pub fn old(name: &str) -> String {
    old_objects().into_iter().find(|entry| entry["name"] == name).unwrap()["object"].to_string()
}

pub fn id_of(object: &str) -> BondId {
    let object: Value = serde_json::from_str(object).unwrap();
    object.get("envelope").unwrap_or(&object)["capsule"]["bond_id"].as_str().unwrap().parse().unwrap()
}

/// A receiver with the keys that signed them, at a time when they are fresh.
pub fn old_receiver(store: &Store) -> Receiver {
    let mut builder = Verifier::builder();
    builder.issuer("planner".parse().unwrap(), &key().public_key()).key(&other_key(1).public_key());
    Receiver::new(&builder.policy(&policy()).clock(NOW + 5).build().unwrap(), store)
}

/// The text of a line's current capsule, or the reason why there is none.
pub fn latest_text(receiver: &Receiver, id: &BondId) -> String {
    receiver
        .read_latest(id)
        .map_or_else(|error| error.reason().to_string(), |read| read.state()[0].text.clone())
}

/// The id of a revocation that [`write_old_store`] adds.
pub fn blocked_id(number: usize) -> BondId {
    format!("00000000-0000-4000-8000-{number:012}").parse().unwrap()
}

/// Writes that store, with so many more revocations in format 1.
pub fn write_old_store(path: &Path, revocations: usize) {
    std::fs::write(path, std::fs::read(format!("{LINES}/store.db")).unwrap()).unwrap();
    let mut connection = rusqlite::Connection::open(path).unwrap();
    let rows = connection.transaction().unwrap();
    let (mut seq, mut hash): (i64, String) =
        rows.query_row("SELECT seq, hash FROM head", [], |row| row.try_into()).unwrap();
    for id in (0..revocations).map(blocked_id) {
        seq += 1;
        let record = json!({
            "admission": null, "at": NOW, "bond_id": id, "by": "operator", "kind": "revoked", "prev": hash,
            "ref": format!("{seq:010x}000000"), "seq": seq, "unilateral": true,
        })
        .to_string();
        hash = hex::encode(Sha256::digest(&record));
        let subject = format!("revoked/{id}");
        rows.execute("INSERT INTO history VALUES (?, ?, ?, ?)", (seq, &subject, &hash, &record)).unwrap();
        rows.execute("INSERT INTO state VALUES (?, ?)", (&subject, &record)).unwrap();
    }
    rows.execute("UPDATE head SET seq = ?, hash = ?", (seq, hash)).unwrap();
    rows.commit().unwrap();
}

/// Fails unless every id reads as it did in 0.1.0, and nothing that was closed can be delivered again.
#[track_caller]
pub fn assert_reads_as_before(store: &Store) {
    let receiver = old_receiver(store);
    // 0.1.0 did not know that the other had been corrected.
    for entry in old_objects().into_iter().filter(|entry| entry["name"] != "early-0") {
        let (object, name) = (entry["object"].to_string(), &entry["name"]);
        let id = id_of(&object);
        let read = receiver.read(&id).map(|read| read.state()[0].text.clone());
        assert_eq!(read.unwrap_or_else(|error| error.reason().to_string()), entry["read"], "{name}");
        assert_eq!(latest_text(&receiver, &id), entry["latest"], "{name}");
        if entry["read"] == "revoked" || entry["read"] == "superseded" {
            assert!(receiver.accept(&object).is_err(), "{name}");
        }
    }
}
