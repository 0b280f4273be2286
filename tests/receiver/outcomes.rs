use parabiont::{BondId, HandOverOptions, Outcome, Reason};

use crate::common::*;

fn options(id: BondId) -> HandOverOptions {
    HandOverOptions { bond_id: Some(id), consumer: Some("the model".into()), ..Default::default() }
}

/// CEP 8.3-1, 8.3-2, 8.3-3.
#[test]
fn each_hand_over_is_a_decision_and_its_outcome_another_record_that_cites_it() {
    let place = Place::new();
    let id = place.bond("x");
    let outcomes = [Outcome::Executed, Outcome::Failed, Outcome::Never];
    let references = outcomes.map(|_| place.receiver().hand_over(&options(id)).unwrap().decision_ref);
    for (reference, outcome) in references.iter().zip(outcomes).rev() {
        place.store.record_outcome(reference, outcome).unwrap();
    }
    assert_eq!(
        references.each_ref().map(|reference| place.store.decision(reference).unwrap().outcome),
        outcomes.map(Some)
    );
    assert_eq!(place.records("handed-over")[0]["consumer"], "the model");
    let cited: Vec<_> =
        place.records("outcome").iter().rev().map(|record| record["decision_ref"].clone()).collect();
    assert_eq!(cited, references);

    assert!(place.store.record_outcome(&references[0], Outcome::Executed).is_ok());
    assert_eq!(reason(place.store.record_outcome(&references[0], Outcome::Failed)), Reason::AlreadySettled);
    for unknown in ["", "nonsense", "00000000ff000000", &format!("{}x", &references[0][..15])] {
        assert_eq!(reason(place.store.record_outcome(unknown, Outcome::Executed)), Reason::DecisionAbsent);
    }
    assert_eq!(place.records("outcome").len(), 3);
}

/// CEP 8.3-4. The command line's tests end a real process between the two.
#[test]
fn a_decision_without_an_outcome_is_unresolved() {
    let place = Place::new();
    let reference = place.receiver().hand_over(&options(place.bond("x"))).unwrap().decision_ref;
    assert_eq!(place.store.decision(&reference).unwrap().outcome, Some(Outcome::Unresolved));
    assert_eq!(place.timeline().pop().unwrap().outcome, Some(Outcome::Unresolved));
    assert_eq!(reason(place.store.record_outcome(&reference, Outcome::Unresolved)), Reason::ArgumentInvalid);
}

#[test]
fn a_hand_over_takes_the_newest_or_the_latest_and_records_its_refusal() {
    let (place, first) = (Place::new(), pack("x"));
    let receiver = place.receiver();
    assert_eq!(
        reason(receiver.hand_over(&HandOverOptions { newest: true, ..Default::default() })),
        Reason::BondAbsent
    );
    receiver.accept(&first.envelope).unwrap();
    let second = receiver.accept(renew(&first.envelope).parcel).unwrap().bond_id.unwrap();
    let newest = place.bond("y");

    assert_eq!(
        *receiver
            .hand_over(&HandOverOptions { newest: true, ..Default::default() })
            .unwrap()
            .capsule
            .bond_id(),
        newest
    );
    assert_eq!(
        *receiver
            .hand_over(&HandOverOptions { latest: true, ..options(first.bond_id) })
            .unwrap()
            .capsule
            .bond_id(),
        second
    );
    assert_eq!(reason(receiver.hand_over(&options(first.bond_id))), Reason::Superseded);
    assert_eq!(place.records("refusal-record")[0]["refused_by"], "hand-over");
    assert_eq!(place.records("handed-over").len(), 2);
}
