use parabiont::{Issuer, PackOptions, ParcelOptions, Reason, RenewOptions, Verifier, inspect};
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
    let (first, later) = (pack("x"), RenewOptions { now: Some(NOW + 9000) });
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
}

#[test]
fn nothing_is_signed_for_a_line_under_an_id_outside_it() {
    let first = pack("x");
    let (second, stranger) = (update(&first.envelope, "y"), pack("z"));
    let renewing = ParcelOptions { renews: Some(first.envelope.clone()), ..Default::default() };
    let sealed = issuer().parcel(&second.envelope, &renewing).unwrap();
    assert_eq!((sealed.bond_id, sealed.line, sealed.generation), (second.bond_id, first.bond_id, 1));

    let forking = ParcelOptions { fork_of: Some(first.envelope.clone()), ..Default::default() };
    let packing = |options| pack_with(&issuer(), &["x"], &options).map(drop);
    for mistake in [
        issuer().parcel(&stranger.envelope, &renewing).map(drop),
        issuer().parcel(update(&stranger.envelope, "y").envelope, &renewing).map(drop),
        issuer().parcel(&first.envelope, &renewing).map(drop),
        issuer().parcel(&second.envelope, &forking).map(drop),
        packing(PackOptions { bond_id: Some(second.bond_id), ..at(NOW) }),
        packing(PackOptions {
            bond_id: Some(stranger.bond_id),
            updates: Some(first.envelope.clone()),
            ..at(NOW)
        }),
        packing(PackOptions { rotation: true, ..at(NOW) }),
        packing(PackOptions { updates: Some(first.envelope.clone()), ..at(NOW * 1000) }),
    ] {
        assert_eq!(reason(mistake), Reason::ArgumentInvalid);
    }
}

#[test]
fn an_update_or_notice_for_another_keys_object_must_be_called_a_rotation() {
    let (successor, parcel) = (Issuer::new(&policy(), &other_key(1)), renew(&pack("x").envelope).parcel);
    let updating = |updates: &str, rotation| {
        pack_with(&successor, &["y"], &PackOptions { updates: Some(updates.into()), rotation, ..at(NOW) })
    };
    assert_eq!(reason(updating(&parcel, false)), Reason::BadSignature);
    assert_eq!(reason(successor.notice(&parcel, None)), Reason::BadSignature);
    assert!(
        updating(&parcel, true).is_ok()
            && successor
                .notice_with(&parcel, &parabiont::NoticeOptions { now: None, rotation: true })
                .is_ok()
    );

    let redirected = edited(&parcel, "/manifest/line", pack("z").bond_id.as_str());
    assert_eq!(reason(updating(&redirected, true)), Reason::BadSignature);
}
