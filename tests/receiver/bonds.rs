//! The main job: accept, read, revoke, list and prune.

use parabiont::{
    BondId, BondQuery, BondState, Class, Erasure, PackOptions, Progress, Reason, Receiver, Verdict, Verifier,
};

use crate::common::*;

#[test]
fn a_bond_is_read_until_it_is_revoked_and_never_comes_back() {
    let (place, packed) = (Place::new(), pack("We cut on Mondays."));
    let receiver = place.receiver();
    let decision = receiver.accept(&packed.envelope).unwrap();
    assert_eq!(
        (decision.bond_id, decision.decision, decision.items),
        (Some(packed.bond_id), Verdict::Continue, 1)
    );
    assert_eq!(decision.verification_state, Progress::ContinuationApproved);

    let records = place.timeline().len();
    assert!(packed.envelope.contains(receiver.read(&packed.bond_id).unwrap().json()));
    assert_eq!(place.timeline().len(), records, "a read writes nothing");

    for _ in 0..2 {
        let revocation = place.store.revoke(&packed.bond_id).unwrap();
        assert_eq!((revocation.seen, revocation.erasure), (true, Erasure::Done));
    }
    assert_eq!(place.records("revoked").len(), 1);
    let error = receiver.read(&packed.bond_id).unwrap_err();
    assert_eq!((error.reason(), error.stopped_at()), (Reason::Revoked, Some(Progress::ContinuationApproved)));
    assert_eq!(reason(receiver.accept(&packed.envelope)), Reason::Revoked);
}

#[test]
fn the_same_capsule_is_a_replay_and_other_content_a_conflict() {
    let (place, packed) = (Place::new(), pack("first"));
    let first = place.receiver().accept(&packed.envelope).unwrap();
    let respelled = format!("{:#}", serde_json::from_str::<serde_json::Value>(&packed.envelope).unwrap());
    for _ in 0..2 {
        let replay = place.receiver().accept(&respelled).unwrap_err();
        assert_eq!(
            (replay.reason(), replay.detail("decision_ref")),
            (Reason::Replay, Some(&first.decision_ref.as_str().into()))
        );
    }
    let rival =
        pack_with(&issuer(), &["second"], &PackOptions { bond_id: Some(packed.bond_id), ..at(NOW) }).unwrap();
    assert_eq!(reason(place.receiver().accept(rival.envelope)), Reason::BondConflict);
    assert_eq!(place.receiver().read(&packed.bond_id).unwrap().state()[0].text, "first");
}

#[test]
fn revoking_an_id_never_seen_blocks_it() {
    let (place, packed) = (Place::new(), pack("x"));
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::BondAbsent);
    let typed = BondId::typed(&packed.bond_id.as_str().to_uppercase()).unwrap();
    assert!(!place.store.revoke(&typed).unwrap().seen);
    assert_eq!(reason(place.receiver().accept(&packed.envelope)), Reason::Revoked);
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::Revoked);
}

/// CEP 11.1-6, 11.2-2, 11.2-3.
#[test]
fn each_read_is_decided_anew_under_the_present_clock_key_and_policy() {
    let place = Place::new();
    let id = place.receiver_at(NOW + 599).accept(pack("x").envelope).unwrap().bond_id.unwrap();
    let read = |policy, key: parabiont::PrivateKey, now| {
        let verifier = Verifier::builder()
            .policy(&policy_named(policy))
            .key(&key.public_key())
            .clock(now)
            .build()
            .unwrap();
        Receiver::new(&verifier, &place.store).read(&id).map(drop).map_err(|error| error.reason())
    };
    assert_eq!(read("base", key(), NOW + 600), Err(Reason::Expired));
    assert_eq!(read("wide", key(), NOW), Err(Reason::PolicyMismatch));
    assert_eq!(read("base", other_key(1), NOW), Err(Reason::BadSignature));
    assert_eq!(read("base", key(), NOW + 599), Ok(()));
}

/// CEP 8.2-2, 11.1-1.
#[test]
fn a_clock_that_steps_either_way_reopens_nothing_and_reorders_nothing() {
    let place = Place::new();
    let (revoked, kept) = (place.bond("a"), place.bond("b"));
    place.store.at(NOW - 100).revoke(&revoked).unwrap();
    for now in [NOW - 100, NOW, NOW + 315_360_000, i64::MIN, i64::MAX] {
        assert_eq!(reason(place.receiver_at(now).read(&revoked)), Reason::Revoked);
        assert!(place.store.at(now).verify_history(None).is_ok());
    }
    assert_eq!(reason(place.receiver_at(NOW + 315_360_000).read(&kept)), Reason::Expired);
    let last = place.timeline().pop().unwrap();
    assert!(last.summary.contains("revoked") && last.at == Some(NOW - 100));
}

#[test]
fn a_batch_has_a_result_for_each_object_in_order() {
    let (place, [a, b]) = (Place::new(), [pack("a"), pack("b")]);
    let results =
        place.receiver().accept_batch([&a.envelope, "junk", &a.envelope, &notice(&b.envelope), &b.envelope]);
    let reasons: Vec<_> =
        results.iter().map(|result| result.as_ref().err().map(|error| error.reason())).collect();
    assert_eq!(
        reasons,
        [None, Some(Reason::MalformedJson), Some(Reason::Replay), None, Some(Reason::Revoked)]
    );
    assert!(place.receiver().accept_batch([""; 0]).is_empty());
    assert!(place.store.verify_history(None).is_ok());
}

#[test]
fn bonds_are_listed_by_state_issuer_and_purpose_in_pages() {
    let place = Place::new();
    let old = pack_with(&issuer(), &["old"], &at(NOW - 700)).unwrap();
    place.receiver_at(NOW - 700).accept(&old.envelope).unwrap();
    let ids: Vec<_> = (0..7).map(|_| place.bond("x")).collect();
    place.store.revoke(&ids[6]).unwrap();

    let list = |query: BondQuery| {
        let (mut query, mut ids) = (BondQuery { limit: Some(3), ..query }, Vec::new());
        loop {
            let page = place.store.bonds(&query).unwrap();
            assert!(page.items.len() == 3 || page.next.is_none());
            ids.extend(page.items.iter().map(|bond| bond.bond_id));
            query.after = page.next;
            if query.after.is_none() {
                return ids;
            }
        }
    };
    let in_state = |state| list(BondQuery { state: Some(state), ..Default::default() });
    assert_eq!(
        [in_state(BondState::Live), in_state(BondState::Revoked), in_state(BondState::Expired)],
        [&ids[..6], &ids[6..], &[old.bond_id]]
    );
    assert_eq!(
        list(BondQuery { issuer: Some(key().public_key().fingerprint().into()), ..Default::default() }).len(),
        8
    );
    assert_eq!(list(BondQuery { issuer: "nobody".parse().ok(), ..Default::default() }), []);
    assert_eq!(list(BondQuery { purpose: "other".parse().ok(), ..Default::default() }), []);

    assert_eq!(place.store.newest(&BondQuery::default()).unwrap().bond_id, ids[5]);
    assert_eq!(place.store.at(NOW + 600).newest(&BondQuery::default()).unwrap_err().class(), Class::Absent);
    assert_eq!(
        reason(place.store.bonds(&BondQuery { limit: Some(0), ..Default::default() })),
        Reason::ArgumentInvalid
    );
}

#[test]
fn pruning_erases_text_and_nothing_else() {
    let (place, packed) = (Place::new(), pack("x"));
    place.receiver().accept(&packed.envelope).unwrap();
    assert_eq!(place.store.at(NOW + 599).prune().unwrap().erased, 0);
    assert_eq!(place.store.at(NOW + 600).prune().unwrap().erased, 1);
    assert_eq!(reason(place.receiver_at(NOW + 600).read(&packed.bond_id)), Reason::Expired);

    // The clock was wrong, and has been put back.
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::TextErased);
    assert_eq!(reason(place.receiver().accept(&packed.envelope)), Reason::Replay);
    assert_eq!(place.receiver().read(&packed.bond_id).unwrap().state()[0].text, "x");
}

#[test]
fn jobs_longer_than_one_step_reach_the_end_and_report_progress() {
    let (place, issuer) = (Place::new(), issuer());
    let envelopes: Vec<_> =
        (0..1100).map(|_| pack_with(&issuer, &["x"], &at(NOW)).unwrap().envelope).collect();
    assert!(place.receiver().accept_batch(envelopes).iter().all(Result::is_ok));
    let (progress, reports) = std::sync::mpsc::channel();
    let store = place.store.at(NOW + 600).reporting(move |done| progress.send(done).unwrap());

    assert_eq!(
        store.bonds(&BondQuery { limit: Some(2000), ..Default::default() }).unwrap().items.len(),
        1100
    );
    assert_eq!(store.verify_history(None).unwrap().head.seq, 1102);
    assert!(reports.try_iter().count() > 1);
    assert_eq!(store.backup(place.path("copy")).unwrap().head.seq, 1102);
    assert_eq!(store.prune().unwrap().erased, 1100);
    assert_eq!(reports.try_iter().last(), Some(1100));
}
