//! Several issuers on one store: names, rotation and revoked keys.

use parabiont::{
    BondQuery, BondState, Issuer, PackOptions, ParcelOptions, PrivateKey, Reason, Receiver, Verifier,
};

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

fn renewal_by_second(previous: &str) -> parabiont::Sealed {
    let envelope = pack_with(&second(), &["new"], &at(NOW)).unwrap().envelope;
    second().parcel(envelope, &ParcelOptions { renews: Some(previous.into()), ..Default::default() }).unwrap()
}

#[test]
fn one_issuer_cannot_close_replace_or_take_over_anothers_bond() {
    let (place, packed) = (Place::new(), pack("mine"));
    let receiver = receiver(&place, [Some("a"), Some("b")]);
    receiver.accept(&packed.envelope).unwrap();
    receiver.accept(renewal_by_second(&packed.envelope).parcel).unwrap();
    assert_eq!(receiver.read_latest(&packed.bond_id).unwrap().state()[0].text, "mine");

    let twin =
        pack_with(&second(), &["mine"], &PackOptions { bond_id: Some(packed.bond_id), ..at(NOW) }).unwrap();
    assert!(receiver.accept(&twin.envelope).is_err_and(|error| error.reason() != Reason::Replay));
    receiver.accept(second().notice(&packed.envelope, Some(NOW)).unwrap()).unwrap();
    assert_eq!(receiver.read(&packed.bond_id).unwrap().issuer().as_str(), "a");

    let id = place.bond("also mine");
    let twin = pack_with(&second(), &["also mine"], &PackOptions { bond_id: Some(id), ..at(NOW) }).unwrap();
    assert_eq!(reason(receiver.accept(twin.envelope)), Reason::BondConflict);
}

#[test]
fn a_new_key_under_the_same_name_carries_the_line_on() {
    let (place, packed) = (Place::new(), pack("old"));
    let receiver = receiver(&place, [Some("a"), Some("a")]);
    receiver.accept(&packed.envelope).unwrap();
    let renewed = receiver.accept(renewal_by_second(&packed.envelope).parcel).unwrap().bond_id.unwrap();
    place.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    assert_eq!(receiver.read_latest(&packed.bond_id).unwrap().state()[0].text, "new");
    receiver.accept(second().notice(&packed.envelope, Some(NOW)).unwrap()).unwrap();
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
    assert_eq!(reason(named.accept(&noticed.envelope)), Reason::Revoked);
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
    assert!(place.store.revoke_key(&key().public_key().fingerprint()).unwrap().seen);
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
    assert_eq!(place.store.prune().unwrap().erased, 2);
    assert!(receiver.read(&spared).is_ok());
}

#[test]
fn a_new_keys_first_word_reaches_what_the_old_key_did_before_it_had_the_name() {
    let (place, [live, noticed]) = (Place::new(), [pack("a"), pack("b")]);
    place.receiver().accept(&live.envelope).unwrap();
    let rotated = receiver(&place, [Some("a"), Some("a")]);
    rotated.accept(second().notice(&live.envelope, Some(NOW)).unwrap()).unwrap();
    assert_eq!(reason(rotated.read(&live.bond_id)), Reason::Revoked);

    let place = Place::new();
    place.receiver().accept(notice(&noticed.envelope)).unwrap();
    place.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    let rotated = receiver(&place, [Some("a"), Some("a")]);
    assert_eq!(reason(rotated.accept(renewal_by_second(&noticed.envelope).parcel)), Reason::Revoked);
    assert_eq!(reason(rotated.accept(pack("c").envelope)), Reason::IssuerRevoked);
}

#[test]
fn a_notice_under_a_name_holds_as_soon_as_a_reader_gives_the_old_key_that_name() {
    let (place, packed) = (Place::new(), pack("a"));
    place.receiver().accept(&packed.envelope).unwrap();
    receiver(&place, [None, Some("a")])
        .accept(second().notice(&packed.envelope, Some(NOW)).unwrap())
        .unwrap();
    assert_eq!(reason(receiver(&place, [Some("a"), Some("a")]).read(&packed.bond_id)), Reason::Revoked);
}
