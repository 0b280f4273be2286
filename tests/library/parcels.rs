use parabiont::{Issuer, ParcelOptions, Reason, RenewOptions, Verifier, inspect};
use serde_json::{Value, json};

use crate::common::*;

#[test]
fn a_parcel_holds_its_envelope_unchanged_under_the_manifest_of_cep() {
    let packed = pack("x");
    let options = ParcelOptions { priority: Some("high".into()), ..Default::default() };
    let parcel = issuer().parcel(&packed.envelope, &options).unwrap().parcel;
    assert!(parcel.contains(&packed.envelope));
    let digest = verifier_at(NOW).verify(&parcel).unwrap().content_digest();

    let manifest = serde_json::from_str::<Value>(&parcel).unwrap()["manifest"].take();
    let expected = json!({
        "schema": "parabiont-context/v0.1", "surface_time_fragment": "20260921t141320z", "surface_context": "release-work",
        "surface_profile": "build-agent", "surface_priority": "high", "sealed_created_at": "2026-09-21T14:13:20Z",
        "content_digest": format!("sha256:{digest}"), "causal_parent": null, "line": packed.bond_id, "generation": 0,
        "fork_of": null, "runtime": null, "public_key": key().public_key(),
    });
    assert_eq!(manifest, expected);
}

#[test]
fn a_manifest_cannot_be_edited_or_put_around_another_envelope() {
    let parcel = issuer().parcel(pack("x").envelope, &Default::default()).unwrap().parcel;
    let other: Value = serde_json::from_str(&pack("y").envelope).unwrap();
    let verify = |parcel| reason(verifier_at(NOW).verify(parcel));
    assert_eq!(verify(edited(&parcel, "/manifest/surface_priority", "high")), Reason::BadSignature);
    assert_eq!(verify(edited(&parcel, "/envelope", other)), Reason::ManifestMismatch);
    assert_eq!(verify(edited(&parcel, "/manifest/generation", -1)), Reason::ObjectSchema);
    assert_eq!(verify(parcel.replacen('{', "{\"capsule\":{},", 1)), Reason::EnvelopeShape);
    assert!(verifier_at(NOW).verify(edited(&parcel, "/manifest/generation", 0.0)).is_ok());
}

/// CEP 6.2-1, 6.2-2.
#[test]
fn a_carried_key_shows_consistency_and_never_authenticates() {
    let stranger = Issuer::new(&policy(), &other_key(1));
    let parcel = stranger
        .parcel(pack_with(&stranger, &["x"], &at(NOW)).unwrap().envelope, &Default::default())
        .unwrap()
        .parcel;
    let inspection = inspect(&parcel).unwrap();
    assert_eq!(
        (inspection.internally_consistent, inspection.state.reason()),
        (Some(true), Reason::NotChecked)
    );
    assert_eq!(
        inspect(edited(&parcel, "/envelope/capsule/state/0/text", "y")).unwrap().internally_consistent,
        Some(false)
    );

    assert_eq!(reason(verifier_at(NOW).verify(&parcel)), Reason::BadSignature);
    assert!(Verifier::new(&policy(), &other_key(1).public_key()).verify_at(&parcel, NOW).is_ok());
}

#[test]
fn renewal_is_one_call_and_signs_only_what_this_issuer_packed_under_this_policy() {
    let (first, later) = (pack("x"), RenewOptions { now: Some(NOW + 9000), ..Default::default() });
    let second = issuer().renew(&first.envelope, &later).unwrap();
    let third = issuer().renew(&second.parcel, &later).unwrap();
    assert_eq!((third.line, third.generation, third.expires_at), (first.bond_id, 2, NOW + 9600));
    assert_eq!(inspect(&third.parcel).unwrap().claimed["manifest"]["causal_parent"], second.bond_id.as_str());
    assert_eq!(verifier_at(NOW + 9000).verify(&third.parcel).unwrap().state()[0].text, "x");

    assert_eq!(
        reason(issuer().renew(edited(&first.envelope, "/capsule/state/0/text", "unreviewed"), &later)),
        Reason::BadSignature
    );
    assert_eq!(
        reason(Issuer::new(&policy_named("wide"), &key()).renew(&first.envelope, &later)),
        Reason::PolicyMismatch
    );
    let same_id = RenewOptions { bond_id: Some(first.bond_id), ..later };
    assert_eq!(reason(issuer().renew(&second.parcel, &same_id)), Reason::ManifestMismatch);
}
