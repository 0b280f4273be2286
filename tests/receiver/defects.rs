//! Every single defect of every row of every table, on a history with every kind of closure (CEP 10).

use parabiont::{BondId, Class, Issuer, Receiver, Store, Verifier};
use rusqlite::Connection;

use crate::common::*;
use crate::relationships::Pair;

struct Scene {
    pair: Pair,
    verifier: Verifier,
    /// Closed bonds, each with an object that would deliver it again.
    closed: Vec<(BondId, String)>,
    live: BondId,
}

fn scene() -> Scene {
    let pair = Pair::related_at(Place::sqlite());
    let (place, store) = (&pair.place, &pair.place.store);
    let [plain, doomed] = [7, 8].map(|seed| Issuer::new(&policy(), &other_key(seed)));
    let mut builder = Verifier::builder();
    for key in [key(), other_key(7), other_key(8)] {
        builder.key(&key.public_key());
    }
    let verifier = builder.policy(&policy()).clock(NOW).build().unwrap();
    let receiver = Receiver::new(&verifier, store);
    let bond = |issuer| {
        let packed = pack_with(issuer, &["x"], &at(NOW)).unwrap();
        receiver.accept(&packed.envelope).unwrap();
        (packed.bond_id, packed.envelope)
    };
    let renew = |previous: &str| {
        let sealed = plain.renew(previous, &parabiont::RenewOptions { now: Some(NOW) }).unwrap();
        (sealed.bond_id, sealed.parcel)
    };

    let [revoked, noticed, superseded, root, of_revoked_key] =
        [&plain, &plain, &plain, &plain, &doomed].map(bond);
    store.revoke(&revoked.0).unwrap();
    receiver.accept(plain.notice(&noticed.1, Some(NOW)).unwrap()).unwrap();
    let (live, sibling) = (renew(&superseded.1), renew(&root.1));
    receiver.accept(&live.1).unwrap();
    receiver.accept(&sibling.1).unwrap();
    store.revoke(&root.0).unwrap();
    let corrected = bond(&plain);
    let options = parabiont::PackOptions { updates: Some(corrected.1.clone()), ..at(NOW - 9999) };
    receiver.accept(pack_with(&plain, &["y"], &options).unwrap().envelope).unwrap_err();
    let unseen = pack_with(&plain, &["x"], &at(NOW)).unwrap();
    store.revoke(&unseen.bond_id).unwrap();
    store.revoke_key(&other_key(8).public_key().fingerprint()).unwrap();
    receiver.accept("junk").unwrap_err();

    let under_relationship = pair.parcel(&pair.attested_node());
    receiver.accept(&under_relationship.parcel).unwrap();
    place.store.abandon_relationship(&pair.id).unwrap();

    let closed = vec![
        (sibling.0, stripped(&sibling.1)),
        (sibling.0, renew(&sibling.1).1),
        (unseen.bond_id, unseen.envelope),
        (under_relationship.bond_id, under_relationship.parcel),
        (corrected.0, renew(&corrected.1).1),
        revoked,
        noticed,
        superseded,
        root,
        sibling,
        of_revoked_key,
    ];
    Scene { pair, verifier, closed, live: live.0 }
}

fn column(connection: &Connection, sql: &str) -> Vec<String> {
    connection.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// For each table, SQL that deletes one row, edits one of its columns, or swaps it with the next.
fn defects(connection: &Connection) -> Vec<(String, String)> {
    let mut defects = Vec::new();
    for table in column(connection, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        let columns = column(connection, &format!("SELECT name FROM pragma_table_info('{table}')"));
        let key = &columns[0];
        let keys = column(connection, &format!("SELECT quote({key}) FROM {table} ORDER BY {key}"));
        for (at, row) in keys.iter().enumerate() {
            let update =
                |change: String, row: &str| format!("UPDATE {table} SET {change} WHERE {key} = {row};");
            let mut sql = vec![format!("DELETE FROM {table} WHERE {key} = {row}")];
            sql.extend(columns.iter().filter(|name| *name != "id").map(|name| {
                update(format!("{name} = iif(typeof({name}) = 'integer', {name} + 1000, coalesce(replace({name}, 'e', 'f'), '') || '0')"), row)
            }));
            sql.extend(keys.get(at + 1).map(|next| {
                update(format!("{key} = -1"), row)
                    + &update(format!("{key} = {row}"), next)
                    + &update(format!("{key} = {next}"), "-1")
            }));
            defects.extend(sql.into_iter().map(|sql| (table.clone(), sql)));
        }
    }
    defects
}

#[test]
fn no_single_defect_reopens_a_closed_bond_and_verify_reports_each_in_the_history() {
    let Scene { pair, verifier, closed, live } = scene();
    let (pristine, path) = (pair.place.path("pristine"), pair.place.path("damaged"));
    pair.place.store.backup(&pristine).unwrap();
    let tamper = |path| {
        let connection = Connection::open(path).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        connection
    };
    for trigger in column(&tamper(&pristine), "SELECT name FROM sqlite_schema WHERE type = 'trigger'") {
        tamper(&pristine).execute(&format!("DROP TRIGGER {trigger}"), []).unwrap();
    }

    let defects = defects(&tamper(&pristine));
    assert!(defects.len() > 200);
    let mut still_live = 0;
    for (table, sql) in defects {
        std::fs::copy(&pristine, &path).unwrap();
        tamper(&path).execute_batch(&sql).unwrap();
        let store = Store::open(&path).unwrap();
        if ["history", "state", "head"].contains(&table.as_str()) {
            let error = store.verify_history(None).expect_err(&sql);
            assert!(error.class() == Class::Unknown && error.detail("first_bad").is_some(), "{sql}: {error}");
        }
        let receiver = Receiver::new(&verifier, &store);
        for result in receiver.accept_batch(closed.iter().map(|(_, object)| object)) {
            assert!(result.is_err(), "{sql}");
        }
        for (id, _) in &closed {
            let error = receiver.read(id).expect_err(&sql);
            assert!(matches!(error.class(), Class::Refused | Class::Unknown), "{sql}: {error}");
            assert!(receiver.read_latest(id).ok().is_none_or(|capsule| *capsule.bond_id() == live), "{sql}");
        }
        match receiver.read(&live) {
            Ok(_) => still_live += 1,
            Err(error) => assert_eq!(error.class(), Class::Unknown, "{sql}: {error}"),
        }
    }
    assert!(still_live > 100, "damage elsewhere must not close a live bond");
}

#[test]
fn a_record_rewritten_with_a_matching_hash_is_caught_too() {
    use sha2::{Digest, Sha256};

    let place = Place::sqlite();
    let (id, other) = (place.bond("x"), pack("y").bond_id);
    place.store.revoke(&id).unwrap();
    place.bond("later");
    let [tag, other] = [id, other].map(|id| hex::encode(&Sha256::digest(id.as_str())[..8]));
    let forged = column(&place.tamper(), "SELECT record FROM history WHERE seq = 4")[0].replace(&tag, &other);
    let sql = "UPDATE history SET record = ?1, hash = ?2, subject = ?3 WHERE seq = 4";
    place
        .tamper()
        .execute(sql, [&forged, &hex::encode(Sha256::digest(&forged)), &format!("line/{other}")])
        .unwrap();
    assert_eq!(place.receiver().read(&id).unwrap_err().class(), Class::Unknown);
    assert_eq!(place.store.verify_history(None).unwrap_err().detail("first_bad"), Some(&5.into()));
}
