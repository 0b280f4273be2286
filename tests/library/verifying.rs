use parabiont::{Class, Issuer, Progress, Reason, Verifier, inspect};

use crate::common::*;

#[test]
fn each_trusted_key_is_tried_and_names_its_issuer() {
    let mut builder = Verifier::builder();
    builder.policy(&policy()).policy(&policy_named("wide")).key(&key().public_key());
    for seed in [1, 2] {
        builder.issuer("planner".parse().unwrap(), &other_key(seed).public_key());
    }
    let verifier = builder.clock(NOW).build().unwrap();
    let verify = |key, policy| {
        verifier
            .verify(pack_with(&Issuer::new(&policy_named(policy), &key), &["x"], &at(NOW)).unwrap().envelope)
    };

    for (seed, policy) in [(2, "wide"), (1, "base"), (2, "base")] {
        let capsule = verify(other_key(seed), policy).unwrap();
        assert_eq!(
            (capsule.issuer().as_str(), *capsule.key()),
            ("planner", other_key(seed).public_key().fingerprint())
        );
        assert_eq!(capsule.policy().digest(), policy_named(policy).digest());
    }
    assert_eq!(verify(key(), "base").unwrap().issuer().as_str(), key().public_key().fingerprint().as_str());
    assert_eq!(reason(verify(other_key(3), "base")), Reason::BadSignature);
}

#[test]
fn a_builder_takes_1_to_256_keys_each_under_one_name() {
    let mut builder = Verifier::builder();
    assert_eq!(reason(builder.policy(&policy()).build()), Reason::ArgumentInvalid);
    for seed in 0..=255 {
        builder.issuer("one".parse().unwrap(), &other_key(seed).public_key());
    }
    assert!(builder.key(&other_key(0).public_key()).build().is_ok());
    assert!(builder.clone().key(&key().public_key()).build().unwrap_err().message().contains("256"));
    assert!(
        builder
            .issuer("two".parse().unwrap(), &other_key(0).public_key())
            .build()
            .unwrap_err()
            .message()
            .contains("two issuer names")
    );
}

#[test]
fn leeway_covers_an_early_capsule_and_never_a_late_one() {
    let verifier = Verifier::builder().policy(&policy()).key(&key().public_key()).leeway(5).build().unwrap();
    let envelope = pack("x").envelope;
    assert!(verifier.verify_at(&envelope, NOW - 5).is_ok());
    assert!(verifier.verify_at(&envelope, NOW - 6).unwrap_err().message().contains("6 seconds"));
    assert_eq!(reason(verifier.verify_at(&envelope, NOW + 600)), Reason::Expired);
    assert_eq!(
        [i64::MIN, i64::MAX].map(|now| reason(verifier.verify_at(&envelope, now))),
        [Reason::NotYetValid, Reason::Expired]
    );
}

#[test]
fn a_schema_refusal_names_the_field() {
    for (pointer, named) in
        [("/capsule/state/0/kind", "capsule.state[0].kind"), ("/capsule/issued_at", "capsule.issued_at")]
    {
        let error = verifier_at(NOW).verify(edited(&pack("x").envelope, pointer, "soon")).unwrap_err();
        assert!(error.message().starts_with(named), "{error}");
    }
}

/// CEP 7.2-2, 7.2-3, and 7.1: no result has a later step passed and an earlier one failed.
#[test]
fn every_refusal_says_where_it_stopped_and_why() {
    let before_policy = [
        "too-large",
        "malformed-json",
        "envelope-shape",
        "capsule-schema",
        "signature-encoding",
        "bad-signature",
    ];
    for line in vectors("verify").iter().filter(|line| line["policy"] == "base") {
        let Err(error) =
            verifier_at(line["now"].as_i64().unwrap()).verify(line["envelope"].as_str().unwrap())
        else {
            continue;
        };
        let expected = if before_policy.contains(&error.reason().as_str()) {
            "manifest-verified"
        } else {
            "policy-verified"
        };
        let json = serde_json::json!(error);
        assert_eq!(
            [&json["verification_state"], &json["stopped_at"]],
            ["refused", expected],
            "{}",
            line["name"]
        );
        assert!(!error.message().is_empty());
    }
    let forged_and_late = edited(&pack("x").envelope, "/capsule/state/0/text", "y");
    assert_eq!(reason(verifier_at(NOW + 9999).verify(forged_and_late)), Reason::BadSignature);
}

/// CEP 7.3-3, 7.3-4.
#[test]
fn inspecting_says_outright_that_nothing_was_checked() {
    let packed = pack("x");
    let inspection = inspect(&packed.envelope).unwrap();
    let state = &inspection.state;
    assert_eq!(
        (state.class(), state.reason(), state.stopped_at()),
        (Class::Unknown, Reason::NotChecked, Some(Progress::ManifestVerified))
    );
    assert_eq!(inspection.claimed["capsule"]["bond_id"], packed.bond_id.as_str());
    assert_eq!(
        inspection.content_digest,
        verifier_at(NOW).verify(&packed.envelope).unwrap().content_digest()
    );
}
