//! Every line of the vectors that pin us to the Python reference.

mod common;

use common::*;
use parabiont::{Candidate, Class, Issuer, PackOptions, Policy, PublicKey, Review, Verifier};
use serde_json::Value;

#[test]
fn verify_vectors_pass_before_and_after_the_key_has_its_table() {
    let public = PublicKey::load(format!("{VECTORS}/issuer.pub.pem")).unwrap();
    assert_eq!(public, key().public_key());
    let [base, wide] = ["base", "wide"].map(|name| Verifier::new(&policy_named(name), &public));
    for _ in 0..2 {
        for line in vectors("verify") {
            let verifier = if line["policy"] == "base" { &base } else { &wide };
            let reasons = line["refused_as"].as_array().unwrap();
            match verifier.verify_at(line["envelope"].as_str().unwrap(), line["now"].as_i64().unwrap()) {
                Ok(_) => assert!(reasons.is_empty(), "{} verified", line["name"]),
                Err(error) => {
                    assert!(reasons.contains(&error.reason().as_str().into()), "{}: {error}", line["name"]);
                    assert_eq!(error.class(), Class::Refused);
                    assert!(!error.message().contains("Mondays"), "{error}");
                }
            }
        }
        let envelope = pack("warm").envelope;
        for _ in 0..100 {
            base.verify_at(&envelope, NOW).unwrap();
            wide.verify_at(&envelope, NOW).unwrap_err();
        }
    }
}

#[test]
fn pack_vectors_pass() {
    for line in vectors("pack") {
        let issuer = Issuer::new(&policy_named(line["policy"].as_str().unwrap()), &key());
        let options = PackOptions {
            bond_id: line["bond_id"].as_str().unwrap().parse().ok(),
            ..at(line["now"].as_i64().unwrap())
        };
        let review = Review::parse(line["review"].to_string()).unwrap();
        let (envelope, withheld) = match Candidate::parse(line["candidate"].to_string())
            .and_then(|candidate| issuer.pack(&candidate, &review, &options))
        {
            Ok(packed) => (packed.envelope, serde_json::json!(packed.withheld)),
            Err(error) => ("null".into(), error.detail("withheld").cloned().unwrap_or_default()),
        };
        let withheld = withheld
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| (item["id"].as_str().unwrap(), item["reason"].clone()));
        assert_eq!(envelope, line["envelope"].to_string(), "{}", line["name"]);
        assert_eq!(withheld.collect::<Value>(), line["withheld"], "{}", line["name"]);
    }
}

#[test]
fn policy_vectors_pass() {
    for line in vectors("policies") {
        let digest = Policy::parse(line["text"].as_str().unwrap()).map(|policy| policy.digest().to_string());
        assert_eq!(digest.as_deref().ok(), line["digest"].as_str(), "{}: {digest:?}", line["name"]);
    }
}

#[test]
fn screen_vectors_pass() {
    for line in vectors("screen") {
        let packed = pack_with(&issuer(), &["plain", line["text"].as_str().unwrap()], &at(NOW)).unwrap();
        let sensitive = packed.withheld.iter().any(|item| item.reason.as_str() == "sensitive");
        assert_eq!(sensitive, line["sensitive"], "{}", line["text"]);
    }
}
