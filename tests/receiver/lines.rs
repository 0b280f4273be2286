//! Renewal, notices and forks.

use parabiont::{BondId, ParcelOptions, Reason, RenewOptions, Verdict};

use crate::common::*;

#[test]
fn only_the_highest_generation_is_read_and_latest_follows_it_for_hours() {
    let (place, first) = (Place::new(), pack("x"));
    place.receiver().accept(&first.envelope).unwrap();
    let mut previous = first.envelope;
    for now in (1..=30).map(|step| NOW + step * 500) {
        let renewal = issuer().renew(&previous, &RenewOptions { now: Some(now), bond_id: None }).unwrap();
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
        // Only the last arrives, so the others are known by descent alone.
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
fn a_refused_renewal_still_supersedes() {
    let (place, first) = (Place::new(), pack("x"));
    place.receiver().accept(&first.envelope).unwrap();
    let stale =
        issuer().renew(&first.envelope, &RenewOptions { now: Some(NOW - 9999), bond_id: None }).unwrap();
    assert_eq!(reason(place.receiver().accept(stale.parcel)), Reason::Expired);
    assert_eq!(reason(place.receiver().read(&first.bond_id)), Reason::Superseded);
    assert_eq!(reason(place.receiver().read_latest(&first.bond_id)), Reason::BondAbsent);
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
    assert_eq!(place.records("descended")[0]["descent"]["fork_of"]["bond_id"], closed.bond_id.as_str());
    assert_eq!(reason(place.receiver().read_latest(&closed.bond_id)), Reason::Revoked);
    assert_eq!(place.receiver().accept(renew(&fork.parcel).parcel).unwrap().decision, Verdict::Continue);
}

/// A few lines with their parcels, stripped envelopes, rival and stale renewals, and notices.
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
            let renewal = issuer().renew(parent, &RenewOptions { now: Some(now), bond_id: None }).unwrap();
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
fn the_same_objects_in_any_order_leave_the_same_bonds_readable() {
    let (places, mut readable, mut closed) = ([(); 4].map(|()| Place::new()), 0, 0);
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (ids, mut objects) = objects(&mut rng);
        let outcomes = places.each_ref().map(|place| {
            rng.shuffle(&mut objects);
            place.receiver().accept_batch(&objects);
            let receiver = place.receiver();
            ids.iter().map(|id| receiver.read(id).is_ok()).collect::<Vec<_>>()
        });
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]), "seed {seed}: {outcomes:?}");
        readable += outcomes[0].iter().filter(|&&is_readable| is_readable).count();
        closed += outcomes[0].iter().filter(|&&is_readable| !is_readable).count();
    }
    assert!(readable > 40 && closed > 40, "{readable} {closed}");
}
