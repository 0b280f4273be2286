use parabiont::{Candidate, Class, Issuer, PackOptions, Policy, Reason, Review};
use serde_json::json;

use crate::common::*;

#[test]
fn strict_packing_fails_only_over_an_approved_item() {
    let candidate = Candidate::parse(candidate_json(&["fine", "the password"])).unwrap();
    let strict = PackOptions { strict: true, ..at(NOW) };
    let pack = |ids: &[&str]| issuer().pack(&candidate, &Review::approve(&candidate, ids).unwrap(), &strict);
    assert_eq!(
        json!(pack(&["item-0"]).unwrap().withheld),
        json!([{"id": "item-1", "reason": "not-reviewed", "rule": null, "line": null, "column": null, "advice": "the review does not approve it"}])
    );

    let error = pack(&["item-0", "item-1"]).unwrap_err();
    assert_eq!((error.class(), error.reason()), (Class::Refused, Reason::ApprovedItemWithheld));
    assert_eq!(error.detail("withheld").unwrap()[0]["reason"], "sensitive");
    assert_eq!(reason(pack(&[])), Reason::NothingToPack);
}

#[test]
fn approving_an_id_that_is_not_there_is_invalid() {
    let candidate = Candidate::parse(candidate_json(&["fine"])).unwrap();
    assert!(Review::approve(&candidate, ["itme-0"]).unwrap_err().message().contains("itme-0"));
}

#[test]
fn an_item_needs_every_required_label_and_what_is_signed_verifies() {
    let yaml = std::fs::read_to_string(format!("{VECTORS}/base.yaml")).unwrap();
    let requiring = yaml.replace("  max_items", "  required_labels: [public, checked]\n  max_items");
    let pack = |yaml: &str, labels| {
        let candidate =
            Candidate::parse(edited(&candidate_json(&["fine"]), "/items/0/labels", labels)).unwrap();
        let (policy, review) =
            (Policy::parse(yaml).unwrap(), Review::approve(&candidate, ["item-0"]).unwrap());
        let packed = Issuer::new(&policy, &key())
            .pack(&candidate, &review, &at(NOW))
            .map_err(|error| error.detail("withheld").unwrap()[0]["reason"].clone())?;
        Ok(parabiont::Verifier::new(&policy, &key().public_key()).verify_at(packed.envelope, NOW).is_ok())
    };
    assert_eq!(pack(&requiring, json!(["checked", "public"])), Ok(true));
    assert_eq!(pack(&requiring, json!(["public", "technical"])), Err(json!("missing-label")));
    // The receiver takes every item to be technical, so under this policy it would refuse them all.
    assert_eq!(
        pack(&requiring.replace("[personal,", "[technical,"), json!(["checked", "public"])),
        Err(json!("denied-label"))
    );
}

#[test]
fn ids_are_random_and_the_clock_is_the_systems_unless_given() {
    let [first, second] = [(); 2].map(|()| pack_with(&issuer(), &["x"], &PackOptions::default()).unwrap());
    assert_ne!(first.bond_id, second.bond_id);
    let capsule = parabiont::Verifier::new(&policy(), &key().public_key()).verify(first.envelope).unwrap();
    assert_eq!(capsule.expires_at() - capsule.issued_at(), 600);
    assert_eq!(reason(pack_with(&issuer(), &["x"], &at(i64::MAX))), Reason::ArgumentInvalid);
}

#[test]
fn any_text_that_packs_comes_back_whole_in_serde_jsons_spelling() {
    let mut rng = fastrand::Rng::with_seed(4);
    let (issuer, verifier) = (issuer(), verifier_at(NOW));
    for _ in 0..300 {
        let top = rng.choice(['\x1a', '~', '\u{7ff}', char::MAX]).unwrap();
        let text: String = (0..rng.usize(1..200)).map(|_| rng.char('\0'..=top)).collect();
        let packed = pack_with(&issuer, &["plain", &text], &at(NOW)).unwrap();
        assert_eq!(
            packed.envelope,
            serde_json::from_str::<serde_json::Value>(&packed.envelope).unwrap().to_string()
        );
        let capsule = verifier.verify(&packed.envelope).unwrap();
        assert_eq!(
            capsule.state().get(1).map(|item| &item.text),
            packed.withheld.is_empty().then_some(&text)
        );
    }
}
