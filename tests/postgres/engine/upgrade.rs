//! A store of format 1 on the server.

use parabiont::{BondId, Reason, Store};

use super::support::*;
use crate::common::{assert_reads_as_before, write_old_store};

/// Makes a store that holds the rows of 0.1.0, under its format number.
fn old_url() -> String {
    let (url, folder) = (new_url(), tempfile::tempdir().unwrap());
    create(&url);
    write_old_store(&folder.path().join("old.db"), 0);
    let old = rusqlite::Connection::open(folder.path().join("old.db")).unwrap();
    let inserts = "
        SELECT 'INSERT INTO history VALUES (' || seq || ',' || quote(subject) || ',' || quote(hash) || ',' || quote(record) || ');' FROM history
        UNION ALL SELECT 'INSERT INTO state VALUES (' || quote(subject) || ',' || quote(record) || ');' FROM state
        UNION ALL SELECT 'INSERT INTO head VALUES (1,' || seq || ',' || quote(hash) || ');' FROM head
        UNION ALL SELECT 'INSERT INTO objects VALUES (' || seq || ', btrim(decode(''' || hex(padded) || ''', ''hex''), ''\\x00''));' FROM objects";
    let inserts: Vec<String> =
        old.prepare(inserts).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    sql(
        &url,
        "ALTER TABLE history DISABLE TRIGGER append_only; DELETE FROM history; DELETE FROM state; DELETE FROM head;
         ALTER TABLE history ENABLE TRIGGER append_only; UPDATE parabiont_format SET version = 1",
    );
    inserts.chunks(20).for_each(|some| drop(sql(&url, &some.concat())));
    url
}

#[test]
#[ignore = "needs a server"]
fn its_owner_upgrades_it_and_any_other_role_is_told_so() {
    let (url, user) = (old_url(), BondId::random().unwrap());
    let (schema, place) = (schema(&url), url.split_once('@').unwrap().1);
    sql(
        &url,
        &format!(
            r#"CREATE ROLE "{user}" LOGIN PASSWORD 'other'; GRANT USAGE ON SCHEMA {schema} TO "{user}";
               GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA {schema} TO "{user}";
               GRANT UPDATE ON state, head, refusals_dropped TO "{user}"; GRANT DELETE ON objects TO "{user}""#
        ),
    );
    let store = Store::open(format!("postgres://{user}:other@{place}")).unwrap();
    let head = store.verify_history(None).unwrap().head;
    let error = store.prune().unwrap_err();
    assert_eq!((error.reason(), store.verify_history(None).unwrap().head), (Reason::StoreOutdated, head));

    let advice = error.message().split('`').nth(1).unwrap().replace("URL", &url);
    assert!(parabiont(&advice.split(' ').skip(1).collect::<Vec<_>>()).status.success(), "{error}");
    assert_eq!(sql(&url, "SELECT version FROM parabiont_format"), "2");
    assert_reads_as_before(&store);
    assert!(store.verify_history(Some(head)).is_ok());

    // A role that could not record a notice reads nothing.
    sql(&url, &format!(r#"REVOKE INSERT ON history FROM "{user}""#));
    let live = crate::common::id_of(&crate::common::old("named-0"));
    assert_eq!(crate::common::latest_text(&crate::common::old_receiver(&store), &live), "store-unavailable");
}
