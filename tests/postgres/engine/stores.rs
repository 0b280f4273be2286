//! Making stores, keeping them apart, and what their tables allow.

use parabiont::{BondId, Reason, Store};

use super::support::*;
use crate::common::{pack, reason};

#[test]
#[ignore = "needs a server"]
fn opening_makes_nothing() {
    let url = new_url();
    assert_eq!(reason(Store::open(&url)), Reason::StoreAbsent);
    assert_eq!(
        reason(Store::on_demand(&url).unwrap().revoke(&BondId::random().unwrap())),
        Reason::StoreAbsent
    );
    assert_eq!(sql(&url, &format!("SELECT to_regnamespace('{}') IS NULL", schema(&url))), "t");
}

#[test]
#[ignore = "needs a server"]
fn named_stores_are_kept_apart() {
    let (one, other, packed) = (create(&new_url()), create(&new_url()), pack("in both"));
    receiver(&one).accept(&packed.envelope).unwrap();
    assert_eq!(reason(text(&other, &packed.bond_id)), Reason::BondAbsent);
    one.revoke(&packed.bond_id).unwrap();
    receiver(&other).accept(&packed.envelope).unwrap();
    assert_eq!(text(&other, &packed.bond_id).unwrap(), "in both");
    assert_eq!(reason(text(&one, &packed.bond_id)), Reason::Revoked);
}

#[test]
#[ignore = "needs a server"]
fn a_foreign_schema_or_a_later_format_is_left_alone() {
    let (foreign, later) = (new_url(), new_url());
    sql(&foreign, &format!("CREATE SCHEMA {}; CREATE TABLE history (event text)", schema(&foreign)));
    create(&later);
    sql(&later, "UPDATE parabiont_format SET version = 3");
    assert_eq!([&foreign, &later].map(|url| reason(Store::create(url))), [Reason::StoreForeign; 2]);
    assert_eq!(sql(&foreign, "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema"), "1");
}

#[test]
#[ignore = "needs a server"]
fn the_roles_in_the_manual_are_enough() {
    let url = new_url();
    let (schema, place) = (schema(&url), url.split_once('@').unwrap().1);
    let [owner, user] = [(); 2].map(|()| BondId::random().unwrap());
    sql(
        &url,
        &format!(
            r#"CREATE ROLE "{owner}" LOGIN PASSWORD 'p@ss/w?rd'; CREATE ROLE "{user}" LOGIN PASSWORD 'other';
               CREATE SCHEMA {schema} AUTHORIZATION "{owner}""#
        ),
    );
    create(&format!("postgres://{owner}:p%40ss%2Fw%3Frd@{place}"));
    let as_user = format!("postgres://{user}:other@{place}");
    let assert_lacks = |error: parabiont::Error, what: &str| {
        assert_eq!(error.reason(), Reason::StoreUnavailable);
        assert!(error.message().contains("lacks a right") && error.message().contains(what), "{error}");
    };
    assert_lacks(Store::open(&as_user).unwrap_err(), "USAGE");
    assert_lacks(Store::create(format!("{as_user}-new")).unwrap_err(), "database postgres");
    sql(
        &url,
        &format!(
            r#"GRANT USAGE ON SCHEMA {schema} TO "{user}";
               GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA {schema} TO "{user}";
               GRANT UPDATE ON state, head, refusals_dropped TO "{user}"; GRANT DELETE ON objects TO "{user}""#
        ),
    );
    let store = create(&as_user);
    let id = bond(&store, "erased");
    assert_eq!(sql(&url, "SELECT count(*) FROM objects"), "1");
    store.revoke(&id).unwrap();
    assert_eq!(sql(&url, "SELECT count(*) FROM objects"), "0");
    store.revoke(&id).unwrap();

    // The refusal log drops its oldest entries for a role that cannot.
    let kept = "SELECT min(number), max(number), count(*) FROM refusals";
    sql(&as_user, "INSERT INTO refusals SELECT generate_series(1, 30000), '{}'");
    assert_eq!(sql(&url, kept), "1|30000|30000");
    sql(&as_user, "INSERT INTO refusals VALUES (30001, '{}'), (30002, '{}')");
    assert_eq!(sql(&url, kept), "3|30002|30000");
    assert_append_only(&url);

    sql(&url, &format!(r#"REVOKE UPDATE ON head FROM "{user}""#));
    assert_lacks(store.revoke(&BondId::random().unwrap()).unwrap_err(), "table head");
}

pub fn assert_append_only(url: &str) {
    for table in ["history", "refusals"] {
        for change in ["UPDATE {} SET record = ''", "DELETE FROM {}", "TRUNCATE {}"] {
            let output = psql(url, &change.replace("{}", table)).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stderr).contains("append-only"), "{change}");
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn no_single_edit_reopens_a_bond() {
    for edit in [
        "DELETE FROM state WHERE subject LIKE 'revoked/%' OR subject LIKE 'line/%'",
        "ALTER TABLE history DISABLE TRIGGER append_only; DELETE FROM history WHERE seq = (SELECT seq FROM head)",
        "DROP TABLE state",
    ] {
        let (url, packed) = (new_url(), pack("closed"));
        let store = create(&url);
        store.revoke(&packed.bond_id).unwrap();
        assert_append_only(&url);
        sql(&url, edit);
        assert_eq!(reason(receiver(&store).accept(&packed.envelope)), Reason::StoreDamaged, "{edit}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_batch_of_more_than_a_page_crosses_whole() {
    let store = create(&new_url());
    let envelopes: Vec<_> = (0..1100).map(|number| pack(&format!("{number} {}", "é✓".repeat(90)))).collect();
    assert!(
        receiver(&store)
            .accept_batch(envelopes.iter().map(|packed| &packed.envelope))
            .iter()
            .all(Result::is_ok)
    );
    assert!(text(&store, &envelopes[1099].bond_id).unwrap().starts_with("1099 é✓"));
    assert_eq!(export(&store).matches("\"accepted\"").count(), 1100);
}
