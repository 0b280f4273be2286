//! Names and notifications held against what is sealed, and the questions that follow.

use parabiont::{
    AcceptOptions, Class, Disagreement, ParcelOptions, Progress, QuestionQuery, QuestionState, Reason,
    Verdict, publish,
};

use crate::common::*;

const RIGHT: &str = "20260921t141320z.release-work.build-agent.normal";

fn named(name: &str) -> AcceptOptions {
    AcceptOptions { name: Some(name.into()), notification: None }
}

/// Delivers an object under another audience's name, and returns the question's reference.
fn ask(place: &Place, object: &str) -> String {
    let error = place
        .receiver()
        .accept_announced(object, &named(&RIGHT.replace("build-agent", "other")))
        .unwrap_err();
    assert_eq!((error.class(), error.reason()), (Class::Refused, Reason::Triage));
    error.detail("decision_ref").unwrap().as_str().unwrap().into()
}

fn states(place: &Place, now: i64) -> Vec<QuestionState> {
    place
        .store
        .at(now)
        .questions(&QuestionQuery { all: true, ..Default::default() })
        .unwrap()
        .items
        .iter()
        .map(|question| question.state)
        .collect()
}

/// CEP 3.3-1.
#[test]
fn sealed_content_decides_and_a_name_can_only_raise_a_question() {
    let place = Place::new();
    let accept = |object: &str, name: &str| {
        place.receiver().accept_announced(object, &named(name)).err().map(|error| error.reason())
    };
    for (from, to, expected) in [
        ("normal", "normal.anything", None),
        ("20260921t141320z", "2026-09-21t14-13-20z", None),
        ("20260921t141320z", "2026-09-21", None),
        (RIGHT, "no surface at all.json", None),
        ("normal", "urgent", None),
        ("141320", "141321", Some(Reason::Triage)),
        ("release-work", "other", Some(Reason::Triage)),
        ("build-agent", "other", Some(Reason::Triage)),
    ] {
        assert_eq!(accept(&pack("x").envelope, &RIGHT.replace(from, to)), expected, "{to}");
    }
    let parcel = issuer().parcel(pack("x").envelope, &Default::default()).unwrap().parcel;
    assert_eq!(accept(&parcel, &RIGHT.replace("normal", "urgent")), Some(Reason::Triage));
    assert_eq!(
        accept(&edited(&pack("x").envelope, "/capsule/state/0/text", "y"), RIGHT),
        Some(Reason::BadSignature)
    );

    let packed = pack("x");
    place.receiver().answer(&ask(&place, &packed.envelope), true).unwrap();
    assert_eq!(place.receiver().read(&packed.bond_id).unwrap().audience().as_str(), "build-agent");
}

/// CEP 3.1-1, 6.1-1, 6.1-2.
#[test]
fn a_notification_proves_nothing_and_another_schema_goes_to_triage() {
    let (place, packed) = (Place::new(), pack("x"));
    let options = parabiont::PublishOptions { now: Some(NOW), ..Default::default() };
    let mut notification = publish(&packed.envelope, place.subfolder("inbox"), &options).unwrap();
    assert_eq!(notification.metadata.schema.as_deref(), Some("parabiont-context/v0.1"));

    notification.metadata.verification_state = Some("manifest-verified".into());
    let error = place.receiver().accept(serde_json::to_string(&notification).unwrap()).unwrap_err();
    assert_eq!((error.reason(), error.stopped_at()), (Reason::NotDelivered, Some(Progress::Present)));
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::BondAbsent);

    notification.metadata.schema = Some("other/v9".into());
    let announced = AcceptOptions { name: None, notification: Some(notification) };
    assert_eq!(reason(place.receiver().accept_announced(&packed.envelope, &announced)), Reason::Triage);
    let question = place.store.questions(&Default::default()).unwrap().items.remove(0);
    assert_eq!(
        (question.disagreements, question.claimed_schema.as_deref()),
        (vec![Disagreement::Schema], Some("other/v9"))
    );
}

#[test]
fn a_question_reserves_no_id_and_is_asked_once() {
    let (place, packed) = (Place::new(), pack("x"));
    let reference = ask(&place, &packed.envelope);
    assert_eq!(ask(&place, &packed.envelope), reference);
    assert_eq!(reason(place.receiver().read(&packed.bond_id)), Reason::BondAbsent);
    place.receiver().accept(&packed.envelope).unwrap();
    assert_eq!(reason(place.receiver().answer(&reference, true)), Reason::Replay);
    assert!(place.store.questions(&Default::default()).unwrap().items.is_empty());
}

#[test]
fn a_yes_runs_all_of_accept_again_and_a_no_is_final() {
    let (place, packed) = (Place::new(), pack("x"));
    let reference = ask(&place, &packed.envelope);
    assert_eq!(reason(place.receiver_at(NOW + 600).answer(&reference, true)), Reason::Expired);
    assert_eq!(states(&place, NOW), [QuestionState::Open]);
    assert!(place.receiver().answer(&reference, false).unwrap().is_none());
    assert_eq!(reason(place.receiver().answer(&reference, true)), Reason::AlreadySettled);
    assert_eq!(
        reason(
            place.receiver().accept_announced(&packed.envelope, &named(&RIGHT.replace("build-agent", "x")))
        ),
        Reason::Declined
    );
    assert_eq!(place.store.at(NOW + 600).prune().unwrap().erased, 0);
}

/// CEP 11.1-5.
#[test]
fn a_question_escalates_on_a_failed_probe_and_never_by_age() {
    let place = Place::new();
    let (reference, next_year) = (ask(&place, &pack("x").envelope), NOW + 31_536_000);
    assert_eq!(place.store.at(NOW + 600).prune().unwrap().erased, 1);
    assert_eq!(states(&place, next_year), [QuestionState::Open]);
    assert_eq!(place.store.report_probe(&reference, "pager", true).unwrap().state, QuestionState::Open);
    assert_eq!(place.store.report_probe(&reference, "pager", false).unwrap().state, QuestionState::Escalated);
    assert_eq!(states(&place, NOW), [QuestionState::Escalated]);
}

#[test]
fn closing_its_id_line_or_key_erases_a_questions_text() {
    for way in 0..3 {
        let (place, first) = (Place::new(), pack("x"));
        let second = renew(&first.envelope);
        let reference = ask(&place, &second.parcel);
        match way {
            0 => assert!(place.store.revoke(&second.bond_id).unwrap().seen),
            1 => drop(place.receiver().accept(notice(&first.envelope)).unwrap()),
            _ => assert!(place.store.revoke_key(&key().public_key().fingerprint()).unwrap().seen),
        }
        assert_eq!(states(&place, NOW), [QuestionState::Closed]);
        assert_eq!(place.store.prune().unwrap().erased, 0);
        assert!(matches!(
            reason(place.receiver().answer(&reference, true)),
            Reason::Revoked | Reason::IssuerRevoked
        ));
    }
}

#[test]
fn a_fork_from_a_line_revoked_here_waits_for_a_yes_that_waives_nothing_else() {
    let (place, closed) = (Place::new(), pack("old"));
    let fork = issuer()
        .parcel(pack("new").envelope, &ParcelOptions { fork_of: Some(closed.envelope), ..Default::default() })
        .unwrap();
    let about_the_name = ask(&place, &fork.parcel);
    place.store.revoke(&closed.bond_id).unwrap();
    assert_eq!(reason(place.receiver().answer(&about_the_name, true)), Reason::Triage);

    // Neither stripping the manifest nor renewing gets round the question.
    assert_eq!(reason(place.receiver().accept(stripped(&fork.parcel))), Reason::Triage);
    let renewal = renew(&fork.parcel);
    let error = place.receiver().accept(&renewal.parcel).unwrap_err();
    let decision = place
        .receiver()
        .answer(error.detail("decision_ref").unwrap().as_str().unwrap(), true)
        .unwrap()
        .unwrap();
    assert_eq!(decision.decision, Verdict::Fork);
    assert!(place.receiver().accept(renew(&renewal.parcel).parcel).is_ok());
}
