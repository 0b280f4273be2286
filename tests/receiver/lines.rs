//! Renewals, updates, notices and forks.

use parabiont::{BondId, BondState, PackOptions, ParcelOptions, Reason, RenewOptions, Verdict};

use crate::common::*;

#[test]
fn only_the_last_renewal_is_read_and_latest_follows_it_for_hours() {
    let (place, first) = (Place::new(), pack("x"));
    place.receiver().accept(&first.envelope).unwrap();
    let mut previous = first.envelope;
    for now in (1..=30).map(|step| NOW + step * 500) {
        let renewal = issuer().renew(&previous, &RenewOptions { now: Some(now) }).unwrap();
        let receiver = place.receiver_at(now);
        receiver.accept(&renewal.parcel).unwrap();
        let error = receiver.read(&first.bond_id).unwrap_err();
        assert_eq!(
            (error.reason(), error.detail("successor")),
            (Reason::Superseded, Some(&renewal.bond_id.as_str().into()))
        );
        assert_eq!(*receiver.read_latest(&first.bond_id).unwrap().bond_id(), renewal.bond_id);
        previous = renewal.parcel;
    }
}

#[test]
fn revoking_any_generation_in_any_way_closes_the_line_and_no_renewal_undoes_it() {
    for (generation, by_notice) in (0..3).flat_map(|generation| [(generation, false), (generation, true)]) {
        let (place, first) = (Place::new(), pack("x"));
        let second = renew(&first.envelope);
        let third = renew(&second.parcel);
        let line = [
            (first.bond_id, &first.envelope),
            (second.bond_id, &second.parcel),
            (third.bond_id, &third.parcel),
        ];
        // Only the last arrives, so the others are known by their ids alone.
        place.receiver().accept(&third.parcel).unwrap();
        if by_notice {
            place.receiver().accept(notice(line[generation].1)).unwrap();
        } else {
            assert!(place.store.revoke(&line[generation].0).unwrap().seen);
        }
        assert_eq!(line.map(|(id, _)| reason(place.receiver().read_latest(&id))), [Reason::Revoked; 3]);
        assert_eq!(reason(place.receiver().accept(renew(&third.parcel).parcel)), Reason::Revoked);
        assert_eq!(reason(place.receiver().accept(stripped(&second.parcel))), Reason::Revoked);
        assert_eq!(place.store.prune().unwrap().erased, 0, "the text went with the revocation");
    }
}

#[test]
fn renewing_an_envelope_instead_of_its_parcel_still_continues_the_line() {
    let (place, first) = (Place::new(), pack("x"));
    let second = renew(&first.envelope);
    let third = renew(&stripped(&second.parcel));
    assert!(
        place
            .receiver()
            .accept_batch([&first.envelope, &second.parcel, &third.parcel])
            .iter()
            .all(Result::is_ok)
    );
    assert_eq!(*place.receiver().read_latest(&first.bond_id).unwrap().bond_id(), third.bond_id);
    place.store.revoke(&first.bond_id).unwrap();
    assert_eq!(reason(place.receiver().read(&third.bond_id)), Reason::Revoked);
    assert_eq!(place.store.prune().unwrap().erased, 0, "the text went with the revocation");
}

#[test]
fn a_notice_may_come_first_and_never_expires() {
    let (place, packed) = (Place::new(), pack("x"));
    let ancient = issuer().notice(&packed.envelope, Some(0)).unwrap();
    assert_eq!(place.receiver().accept(&ancient).unwrap().bond_id, Some(packed.bond_id));
    assert_eq!(reason(place.receiver().accept(&ancient)), Reason::Replay);
    let padded = ancient.replacen('{', &format!("{{\"countersignature\":\"{}==\",", "A".repeat(86)), 1);
    assert_eq!(reason(place.receiver().accept(padded)), Reason::ObjectSchema);
    assert_eq!(
        place.receiver().accept(&packed.envelope).unwrap_err().detail("revoked_by"),
        Some(&"issuer".into())
    );
    assert_eq!(place.records("line-closed")[0]["unilateral"], true);
    assert_eq!(
        reason(place.receiver().accept(edited(&ancient, "/body/line", place.bond("y").as_str()))),
        Reason::BadSignature
    );
}

#[test]
fn a_renewal_is_one_record_and_is_admitted_once_even_within_one_second() {
    let (place, first) = (Place::new(), pack("x"));
    let renewals = [(); 3].map(|()| renew(&first.envelope));
    place.receiver().accept(&first.envelope).unwrap();
    let records = place.timeline().len();
    for renewal in &renewals {
        place.receiver().accept(stripped(&renewal.parcel)).unwrap();
    }
    assert_eq!(place.timeline().len(), records + 3);
    let again = renewals.each_ref().map(|renewal| reason(place.receiver().accept(&renewal.parcel)));
    assert_eq!(again, [Reason::Superseded, Reason::Superseded, Reason::Replay]);
    assert_eq!(reason(place.receiver().accept(&first.envelope)), Reason::Superseded);

    let bonds = place.store.bonds(&Default::default()).unwrap().items;
    let listed: Vec<_> = bonds.iter().map(|bond| (bond.line, bond.generation, bond.state)).collect();
    let state = |generation| if generation == 3 { BondState::Live } else { BondState::Superseded };
    assert_eq!(listed, [0, 1, 2, 3].map(|generation| (first.bond_id, generation, state(generation))));
}

#[test]
fn the_newest_bond_is_the_one_accepted_last_renewals_included() {
    let (place, [older, newer]) = (Place::new(), [pack("a"), pack("b")]);
    let renewal = renew(&older.envelope);
    place.receiver().accept_batch([&older.envelope, &newer.envelope, &renewal.parcel]);
    assert_eq!(place.store.newest(&Default::default()).unwrap().bond_id, renewal.bond_id);
}

#[test]
fn a_renewal_brings_its_own_text_where_the_old_one_is_pruned_or_damaged() {
    let (place, first) = (Place::sqlite(), pack("x"));
    place.receiver().accept(&first.envelope).unwrap();
    let renew_at = |now| {
        let renewal = issuer().renew(&first.envelope, &RenewOptions { now: Some(now) }).unwrap();
        place.receiver_at(now).accept(renewal.parcel).unwrap();
        assert!(place.receiver_at(now).read_latest(&first.bond_id).is_ok());
    };
    renew_at(NOW + 500);
    assert_eq!(place.store.at(NOW + 700).prune().unwrap().erased, 0);
    assert_eq!(place.store.at(NOW + 1100).prune().unwrap().erased, 1);
    renew_at(NOW + 1200);
    place.tamper().execute("UPDATE objects SET padded = zeroblob(999)", []).unwrap();
    renew_at(NOW + 1300);
}

#[test]
fn a_refused_renewal_changes_nothing_and_a_refused_update_retires_the_text() {
    for now in [NOW - 9999, NOW + 2] {
        let (place, first) = (Place::new(), pack("x"));
        place.receiver().accept(&first.envelope).unwrap();
        let renewal = issuer().renew(&first.envelope, &RenewOptions { now: Some(now) }).unwrap();
        assert!(place.receiver().accept(renewal.parcel).is_err());
        assert!(place.receiver().read(&first.bond_id).is_ok());

        let options = PackOptions { updates: Some(first.envelope.clone()), ..at(now) };
        assert!(place.receiver().accept(pack_with(&issuer(), &["y"], &options).unwrap().envelope).is_err());
        assert_eq!(reason(place.receiver().read(&first.bond_id)), Reason::Superseded);
        assert_eq!(reason(place.receiver().read_latest(&first.bond_id)), Reason::BondAbsent);
        assert_eq!(reason(place.receiver().accept(renew(&first.envelope).parcel)), Reason::Superseded);
        assert_eq!(place.store.prune().unwrap().erased, 0, "the text went when it was retired");
    }
}

#[test]
fn a_fresh_renewal_replaces_one_that_a_wrong_clock_let_in() {
    let (place, first) = (Place::new(), pack("x"));
    let early = issuer().renew(&first.envelope, &RenewOptions { now: Some(NOW + 9999) }).unwrap();
    place.receiver_at(NOW + 9999).accept(&early.parcel).unwrap();
    place.receiver().accept(renew(&first.envelope).parcel).unwrap();
    assert!(place.receiver().read_latest(&early.bond_id).is_ok());
}

#[test]
fn of_two_updates_with_one_revision_the_same_wins_in_either_order() {
    let first = pack("x");
    let [a, b] = ["a", "b"].map(|text| update(&first.envelope, text).envelope);
    let winners = [[&a, &b], [&b, &a]].map(|order| {
        let place = Place::new();
        place.receiver().accept_batch(order);
        place.receiver().accept_batch([&a, &b].map(|rival| renew(rival).parcel));
        latest_text(&place.receiver(), &first.bond_id)
    });
    assert!(winners == ["a"; 2] || winners == ["b"; 2], "{winners:?}");
}

/// CEP 8.1: going on after a revocation is a fork, which cites the closed bond and inherits nothing.
#[test]
fn a_fork_names_the_closed_bond_starts_a_new_line_and_is_verified_in_full() {
    let (place, closed) = (Place::new(), pack("old"));
    place.receiver().accept(notice(&closed.envelope)).unwrap();
    let fork = issuer()
        .parcel(
            pack("new").envelope,
            &ParcelOptions { fork_of: Some(closed.envelope.clone()), ..Default::default() },
        )
        .unwrap();
    assert_eq!((fork.line, fork.generation), (fork.bond_id, 0));

    assert_eq!(reason(place.receiver_at(NOW + 600).accept(&fork.parcel)), Reason::Expired);
    assert_eq!(place.receiver().accept(&fork.parcel).unwrap().decision, Verdict::Fork);
    assert_eq!(place.records("fork-claimed")[0]["fork_of"]["bond_id"], closed.bond_id.as_str());
    assert_eq!(reason(place.receiver().read_latest(&closed.bond_id)), Reason::Revoked);
    assert_eq!(place.receiver().accept(renew(&fork.parcel).parcel).unwrap().decision, Verdict::Continue);
}

/// A few lines with their parcels, stripped envelopes, rival and stale renewals and updates, and notices.
fn objects(rng: &mut fastrand::Rng) -> (Vec<BondId>, Vec<String>) {
    let (mut ids, mut objects) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let first = pack("x");
        let mut line = vec![issuer().parcel(&first.envelope, &Default::default()).unwrap().parcel];
        ids.push(first.bond_id);
        for _ in 0..rng.u8(..5) {
            let parent = &line[line.len() - 1 - usize::from(line.len() > 1 && rng.u8(..4) == 0)];
            let parent = if rng.u8(..8) == 0 { stripped(parent) } else { parent.clone() };
            let now = NOW - rng.choice([0, 0, 0, 1, 9999]).unwrap();
            let renewal = match rng.u8(..3) {
                0 => {
                    let options = PackOptions { updates: Some(parent), ..at(now) };
                    let packed = pack_with(&issuer(), &[&line.len().to_string()], &options).unwrap();
                    issuer().parcel(packed.envelope, &Default::default()).unwrap()
                }
                _ => issuer().renew(parent, &RenewOptions { now: Some(now) }).unwrap(),
            };
            ids.push(renewal.bond_id);
            line.push(renewal.parcel);
        }
        for parcel in line {
            let forms = [
                (7, parcel.clone()),
                (4, stripped(&parcel)),
                (1, notice(&if rng.bool() { stripped(&parcel) } else { parcel })),
            ];
            objects.extend(
                forms.into_iter().filter(|(tenths, _)| rng.u8(..10) < *tenths).map(|(_, object)| object),
            );
        }
    }
    (ids, objects)
}

#[test]
fn the_same_objects_in_any_order_leave_the_same_texts_readable() {
    let (places, mut readable, mut closed) = ([(); 4].map(|()| Place::new()), 0, 0);
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (ids, mut objects) = objects(&mut rng);
        let outcomes = places.each_ref().map(|place| {
            rng.shuffle(&mut objects);
            place.receiver().accept_batch(&objects);
            let receiver = place.receiver();
            ids.iter()
                .map(|id| receiver.read_latest(id).ok().map(|read| read.state()[0].text.clone()))
                .collect::<Vec<_>>()
        });
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "seed {seed}: {outcomes:?}");
        readable += outcomes[0].iter().flatten().count();
        closed += outcomes[0].iter().filter(|text| text.is_none()).count();
    }
    assert!(readable > 40 && closed > 40, "{readable} {closed}");
}
