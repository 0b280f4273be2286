//! Several issuers on one store: names, rotation and revoked keys.

use parabiont::{BondQuery, BondState, Issuer, PackOptions, PrivateKey, Reason, Receiver, Verifier};

use crate::common::*;

/// A receiver that trusts the usual key and `other_key(1)`, under these names.
fn receiver(place: &Place, names: [Option<&str>; 2]) -> Receiver {
    let mut builder = Verifier::builder();
    for (name, key) in names.into_iter().zip([key(), other_key(1)].iter().map(PrivateKey::public_key)) {
        match name {
            Some(name) => builder.issuer(name.parse().unwrap(), &key),
            None => builder.key(&key),
        };
    }
    Receiver::new(&builder.policy(&policy()).clock(NOW).build().unwrap(), &place.store)
}

fn second() -> Issuer {
    Issuer::new(&policy(), &other_key(1))
}

fn update_by_second(previous: &str) -> String {
    let options = PackOptions { updates: Some(previous.into()), rotation: true, ..at(NOW) };
    pack_with(&second(), &["new"], &options).unwrap().envelope
}

fn notice_by_second(object: &str) -> String {
    second().notice_with(object, &parabiont::NoticeOptions { now: Some(NOW), rotation: true }).unwrap()
}

#[test]
fn one_issuer_cannot_close_replace_or_take_over_anothers_bond_and_is_told_so() {
    let (place, packed) = (Place::new(), pack("mine"));
    let receiver = receiver(&place, [Some("a"), Some("b")]);
    receiver.accept(&packed.envelope).unwrap();
    let twin =
        pack_with(&second(), &["mine"], &PackOptions { bond_id: Some(packed.bond_id), ..at(NOW) }).unwrap();
    assert_eq!(reason(receiver.accept(&twin.envelope)), Reason::BondConflict);
    for object in [update_by_second(&packed.envelope), notice_by_second(&packed.envelope)] {
        assert_eq!(reason(receiver.accept(object)), Reason::OtherIssuer);
    }
    assert_eq!(reason(receiver.accept(&twin.envelope)), Reason::Revoked, "it closed the id for its signer");

    receiver.accept(renew(&packed.envelope).parcel).unwrap();
    let read = receiver.read_latest(&packed.bond_id).unwrap();
    assert_eq!((read.issuer().as_str(), &*read.state()[0].text), ("a", "mine"));
}

#[test]
fn what_another_issuer_says_first_does_not_block_a_line() {
    let (place, packed) = (Place::new(), pack("mine"));
    let receiver = receiver(&place, [Some("a"), Some("b")]);
    assert_eq!(receiver.accept(notice_by_second(&packed.envelope)).unwrap().seen, Some(false));
    receiver.accept(&packed.envelope).unwrap();
    assert_eq!(latest_text(&receiver, &packed.bond_id), "mine");
}

#[test]
fn a_revoked_key_closes_and_retires_nothing_that_its_successor_signed() {
    let place = Place::new();
    let (receiver, packed) = (receiver(&place, [Some("a"), Some("a")]), pack("mine"));
    receiver.accept(&packed.envelope).unwrap();
    place.store.revoke_key(&other_key(1).public_key().fingerprint()).unwrap();
    for object in [update_by_second(&packed.envelope), notice_by_second(&packed.envelope)] {
        assert_eq!(reason(receiver.accept(object)), Reason::IssuerRevoked);
    }
    assert!(receiver.read(&packed.bond_id).is_ok());
}

#[test]
fn a_thiefs_update_from_the_future_does_not_block_the_line_once_its_key_is_revoked() {
    let place = Place::new();
    let (receiver, packed) = (receiver(&place, [Some("a"), Some("a")]), pack("mine"));
    receiver.accept(&packed.envelope).unwrap();
    let options = PackOptions { updates: Some(packed.envelope.clone()), rotation: true, ..at(NOW * 2) };
    let ahead = pack_with(&second(), &["stolen"], &options).unwrap().envelope;
    receiver.accept(update_by_second(&ahead)).unwrap();

    place.store.revoke_key(&other_key(1).public_key().fingerprint()).unwrap();
    assert_eq!(reason(receiver.accept(renew(&packed.envelope).parcel)), Reason::Superseded);
    receiver.accept(update(&packed.envelope, "mine again").envelope).unwrap();
    assert_eq!(latest_text(&receiver, &packed.bond_id), "mine again");
}

#[test]
fn a_missed_notice_by_a_key_that_the_store_has_not_met_stops_reads() {
    let (place, packed) = (Place::sqlite(), pack("mine"));
    let receiver = receiver(&place, [Some("a"), Some("a")]);
    receiver.accept(&packed.envelope).unwrap();
    let failing = "CREATE TRIGGER failing BEFORE INSERT ON history BEGIN SELECT RAISE(ABORT, 'full'); END";
    place.tamper().execute_batch(failing).unwrap();
    let missed = reason(receiver.accept(notice_by_second(&packed.envelope)));
    assert_eq!(reason(receiver.read(&packed.bond_id)), missed);
}

#[test]
fn a_name_that_conflicts_with_the_store_stops_reads_and_keeps_no_line_open() {
    let place = Place::new();
    let (agreed, [mine, other]) = (receiver(&place, [Some("a"), Some("a")]), [pack("x"), pack("y")]);
    agreed.accept_batch([&mine.envelope, &update_by_second(&other.envelope)]);
    for names in [[Some("b"), Some("a")], [Some("b"), Some("b")]] {
        assert_eq!(reason(receiver(&place, names).read(&mine.bond_id)), Reason::IssuerConflict);
    }
    let renamed = receiver(&place, [Some("a"), Some("b")]);
    assert_eq!(reason(renamed.accept(notice_by_second(&mine.envelope))), Reason::IssuerConflict);
    assert_eq!(reason(renamed.read(&mine.bond_id)), Reason::Revoked);
}

#[test]
fn an_issuer_is_held_to_its_own_policies_and_retires_nothing_under_another() {
    let (place, packed) = (Place::new(), pack("mine"));
    let mut builder = Verifier::builder();
    builder.issuer("a".parse().unwrap(), &key().public_key()).key(&other_key(1).public_key()).clock(NOW);
    builder.issuer_policy("a".parse().unwrap(), &policy());
    assert_eq!(reason(builder.build()), Reason::ArgumentInvalid, "the other key has no policy");
    let receiver = Receiver::new(&builder.policy(&policy_named("wide")).build().unwrap(), &place.store);
    receiver.accept(&packed.envelope).unwrap();

    let options = PackOptions { updates: Some(packed.envelope.clone()), ..at(NOW) };
    let wide = pack_with(&Issuer::new(&policy_named("wide"), &key()), &["y"], &options).unwrap();
    for envelope in [wide.envelope, pack_with(&second(), &["z"], &at(NOW)).unwrap().envelope] {
        assert_eq!(reason(receiver.accept(envelope)), Reason::PolicyNotPermitted);
    }
    assert!(receiver.read(&packed.bond_id).is_ok());
}

#[test]
fn a_new_key_under_the_same_name_carries_the_line_on() {
    let (place, packed) = (Place::new(), pack("old"));
    let receiver = receiver(&place, [Some("a"), Some("a")]);
    receiver.accept(&packed.envelope).unwrap();
    let renewed = receiver.accept(update_by_second(&packed.envelope)).unwrap().bond_id.unwrap();
    place.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    assert_eq!(receiver.read_latest(&packed.bond_id).unwrap().state()[0].text, "new");
    receiver.accept(notice_by_second(&packed.envelope)).unwrap();
    assert_eq!(reason(receiver.read(&renewed)), Reason::Revoked);
}

#[test]
fn an_unnamed_key_is_named_once_and_keeps_its_bonds_and_closures() {
    let (place, [noticed, renewed]) = (Place::new(), [pack("a"), pack("b")]);
    let renewal = renew(&renewed.envelope);
    for object in [&notice(&noticed.envelope), &renewed.envelope, &renewal.parcel] {
        place.receiver().accept(object).unwrap();
    }
    let named = receiver(&place, [Some("a"), None]);
    let records = place.timeline().len();
    assert_eq!(reason(named.accept(&noticed.envelope)), Reason::Revoked);
    assert_eq!(place.timeline().len(), records + 2, "the name, and the refusal");
    for receiver in [&named, &place.receiver()] {
        assert_eq!(reason(receiver.read(&renewed.bond_id)), Reason::Superseded);
        assert_eq!(*receiver.read_latest(&renewed.bond_id).unwrap().bond_id(), renewal.bond_id);
    }
    assert_eq!(
        place.store.bonds(&BondQuery { issuer: "a".parse().ok(), ..Default::default() }).unwrap().items.len(),
        2
    );
    assert_eq!(
        reason(receiver(&place, [Some("b"), None]).accept(pack("c").envelope)),
        Reason::IssuerConflict
    );
}

#[test]
fn revoking_a_key_ends_all_of_its_bonds_at_once_and_for_good() {
    let place = Place::new();
    let receiver = receiver(&place, [None, None]);
    let ids = [place.bond("a"), place.bond("b")];
    let spared =
        receiver.accept(pack_with(&second(), &["c"], &at(NOW)).unwrap().envelope).unwrap().bond_id.unwrap();
    let revoked = place.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    assert_eq!((revoked.seen, revoked.erased), (true, 2));
    assert!((0..2).all(|_| !place.store.revoke_key(&other_key(9).public_key().fingerprint()).unwrap().seen));

    assert_eq!(ids.map(|id| reason(receiver.read(&id))), [Reason::IssuerRevoked; 2]);
    assert_eq!(
        reason(self::receiver(&place, [Some("new-name"), None]).accept(pack("d").envelope)),
        Reason::IssuerRevoked
    );
    assert_eq!(
        place
            .store
            .bonds(&BondQuery { state: Some(BondState::IssuerRevoked), ..Default::default() })
            .unwrap()
            .items
            .len(),
        2
    );
    assert_eq!(place.store.prune().unwrap().erased, 0, "the text went with the revocation");
    assert!(receiver.read(&spared).is_ok());
}

#[test]
fn a_new_keys_first_word_reaches_what_the_old_key_did_before_it_had_the_name() {
    let (place, [live, noticed]) = (Place::new(), [pack("a"), pack("b")]);
    place.receiver().accept(&live.envelope).unwrap();
    let rotated = receiver(&place, [Some("a"), Some("a")]);
    rotated.accept(notice_by_second(&live.envelope)).unwrap();
    assert_eq!(reason(rotated.read(&live.bond_id)), Reason::Revoked);

    let place = Place::new();
    place.receiver().accept(notice(&noticed.envelope)).unwrap();
    place.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    let rotated = receiver(&place, [Some("a"), Some("a")]);
    assert_eq!(reason(rotated.accept(update_by_second(&noticed.envelope))), Reason::Revoked);
    assert_eq!(reason(rotated.accept(pack("c").envelope)), Reason::IssuerRevoked);
}

#[test]
fn a_notice_under_a_name_holds_as_soon_as_a_reader_gives_the_old_key_that_name() {
    let (place, packed) = (Place::new(), pack("a"));
    place.receiver().accept(&packed.envelope).unwrap();
    let refused = receiver(&place, [None, Some("a")]).accept(notice_by_second(&packed.envelope));
    assert_eq!(reason(refused), Reason::OtherIssuer);
    assert_eq!(reason(receiver(&place, [Some("a"), Some("a")]).read(&packed.bond_id)), Reason::Revoked);
}
