use parabiont::{
    Class, Fate, Node, PrivateKey, Reason, Receiver, RelationshipId, RelationshipState, Sealed, Verifier,
    publish,
};
use serde_json::{Value, json};

use crate::common::*;
use crate::folders::drain;
use crate::nodes::start;
use crate::publishing::options;

/// The usual sender and a receiver, each with its own store and account, and related.
pub struct Pair {
    pub place: Place,
    home: Place,
    receiver: Receiver,
    sender: Receiver,
    pub id: RelationshipId,
}

fn side(place: &Place, own: &PrivateKey, peer: &PrivateKey) -> Receiver {
    let verifier = Verifier::builder().policy(&policy()).key(&peer.public_key()).clock(NOW).build().unwrap();
    Receiver::new(&verifier, &place.store).with_identity(own)
}

fn relate(sender: &Receiver, receiver: &Receiver, peer: &PrivateKey, surface: &str) -> RelationshipId {
    let agreed =
        receiver.countersign(sender.offer(&peer.public_key(), &[surface.parse().unwrap()]).unwrap()).unwrap();
    sender.accept(&agreed).unwrap();
    serde_json::from_str::<Value>(&agreed).unwrap()["body"]["relationship_id"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap()
}

impl Pair {
    fn related() -> Self {
        Self::related_at(Place::new())
    }

    pub fn related_at(place: Place) -> Self {
        let home = Place::new();
        let (sender, receiver) = (side(&home, &key(), &other_key(1)), side(&place, &other_key(1), &key()));
        Self {
            id: relate(&sender, &receiver, &other_key(1), "release-work.build-agent"),
            place,
            home,
            receiver,
            sender,
        }
    }

    fn attestation(&self, node: &Node) -> String {
        node.attest(Some(300))
            .unwrap()
            .refreshed
            .into_iter()
            .find(|attested| attested.relationship_id == self.id)
            .unwrap()
            .attestation
    }

    pub fn attested_node(&self) -> Node {
        let node = start(&self.home);
        self.receiver.accept(self.attestation(&node)).unwrap();
        node
    }

    pub fn parcel(&self, node: &Node) -> Sealed {
        node.issuer(&policy(), &self.id).unwrap().parcel(pack("x").envelope, &Default::default()).unwrap()
    }
}

/// CEP 12.2-1, 12.2-4, 12.2-5.
#[test]
fn a_reseed_needs_no_handshake_and_retires_all_that_the_old_runtime_signs() {
    let pair = Pair::related();
    let signed = || pair.home.store.relationships(&Default::default()).unwrap().items.remove(0).object;
    let (old, before) = (pair.attested_node(), signed());
    let (earlier, stale_attestation) = (pair.parcel(&old), pair.attestation(&old));
    let zombie = old.issuer(&policy(), &pair.id).unwrap();
    pair.receiver.accept(&earlier.parcel).unwrap();
    drop(old);

    let new = start(&pair.home);
    let early = pair.parcel(&new).parcel;
    assert_eq!(pair.receiver.accept(&early).unwrap_err().class(), Class::Unknown);
    pair.receiver.accept(pair.attestation(&new)).unwrap();
    pair.receiver.accept(&early).unwrap();
    assert_eq!(signed(), before);

    let late = zombie.renew(&earlier.parcel, &parabiont::RenewOptions { now: Some(NOW) }).unwrap().parcel;
    assert_eq!(
        [&late, &stale_attestation].map(|object| reason(pair.receiver.accept(object))),
        [Reason::RuntimeReplay; 2]
    );
    assert_eq!(
        [stripped(&late), renew(&earlier.parcel).parcel].map(|object| reason(pair.receiver.accept(object))),
        [Reason::ParcelRequired; 2]
    );
    assert!(
        pair.receiver.read(&earlier.bond_id).is_ok(),
        "a reseed ends no bond, and the old runtime supersedes none"
    );
    assert_eq!(reason(verifier_at(NOW).verify(&early)), Reason::AttestationMissing);

    pair.place.store.allow_envelopes(&key().public_key().fingerprint().into()).unwrap();
    assert!(pair.receiver.accept(pack("x").envelope).is_ok());
}

#[test]
fn a_resumed_node_is_the_same_runtime() {
    let pair = Pair::related();
    pair.attested_node().close().unwrap();
    assert!(pair.receiver.accept(pair.parcel(&start(&pair.home)).parcel).is_ok());
}

/// CEP 9.2-7, 12.2-2.
#[test]
fn an_attestation_needs_both_signatures_and_each_half_is_reported() {
    let pair = Pair::related();
    let good = pair.attestation(&start(&pair.home));
    let wrong = serde_json::from_str::<Value>(&pack("x").envelope).unwrap()["signature"].take();
    let spoil = |object: &str, pointer, half| match half {
        "valid" => object.to_owned(),
        "invalid" => edited(object, pointer, wrong.clone()),
        _ => edited(object, pointer, Value::Null),
    };
    let halves = ["valid", "invalid", "missing"];
    for (account, runtime) in
        halves.iter().flat_map(|account| halves.map(|runtime| (*account, runtime))).skip(1)
    {
        let error = pair
            .receiver
            .accept(spoil(&spoil(&good, "/signature", account), "/countersignature", runtime))
            .unwrap_err();
        let expected = json!({"account": account, "runtime": runtime});
        assert_eq!(
            (error.reason(), error.detail("signature_halves")),
            (Reason::BadSignature, Some(&expected))
        );
        let record = pair.place.store.refusals(&Default::default()).unwrap().page.items.pop().unwrap();
        assert_eq!(
            (&record["signature_halves"], &record["claimed_relation_id"]),
            (&expected, &json!(pair.id))
        );
    }
    assert!(pair.receiver.accept(good).is_ok());
}

/// CEP 12.2-3.
#[test]
fn an_attestation_has_a_bound_which_its_parcels_share() {
    let pair = Pair::related();
    let node = start(&pair.home);
    let attestation = pair.attestation(&node);
    assert_eq!(
        reason(pair.receiver.accept(edited(&attestation, "/body/expires_at", Value::Null))),
        Reason::ObjectSchema
    );
    assert_eq!(reason(pair.place.receiver_at(NOW + 300).accept(&attestation)), Reason::Expired);
    pair.place.receiver_at(NOW + 299).accept(&attestation).unwrap();
    assert_eq!(
        reason(pair.place.receiver_at(NOW + 300).accept(pair.parcel(&node).parcel)),
        Reason::AttestationExpired
    );
    assert!(pair.place.receiver_at(NOW + 299).accept(pair.parcel(&node).parcel).is_ok());
    assert_eq!(reason(node.attest(Some(86_401))), Reason::ArgumentInvalid);
}

/// CEP 12.2-6, 12.2-7.
#[test]
fn one_call_attests_every_survivor_and_records_the_rest() {
    let (pair, elsewhere) = (Pair::related(), Place::new());
    let [ended, with_revoked] = [2, 3]
        .map(other_key)
        .map(|peer| relate(&side(&pair.home, &key(), &peer), &side(&elsewhere, &peer, &key()), &peer, "a.b"));
    pair.home.store.abandon_relationship(&ended).unwrap();
    pair.home.store.revoke_key(&other_key(3).public_key().fingerprint()).unwrap();

    let node = start(&pair.home);
    assert_eq!(node.attest(None).unwrap().refreshed.len(), 1);
    let expected = json!({
        "refreshed": [pair.id], "expires_at": NOW + 3600,
        "skipped": [{"relationship_id": ended, "reason": "relationship-ended"}],
        "refused": [{"relationship_id": with_revoked, "reason": "issuer-revoked"}],
    });
    assert_eq!(pair.home.records("re-attested")[0]["report"], expected);

    pair.home.store.revoke_key(&key().public_key().fingerprint()).unwrap();
    assert!(node.attest(None).unwrap().refreshed.is_empty());
}

/// CEP 12.2-8, 12.2-9.
#[test]
fn a_surface_outside_the_list_is_refused_and_an_unknown_relationship_is_absent() {
    let mut pair = Pair::related();
    pair.id = relate(&pair.sender, &pair.receiver, &other_key(1), "other-work.build-agent");
    let listed = pair.place.store.relationships(&Default::default()).unwrap().items;
    let narrow = listed.iter().find(|relationship| relationship.relationship_id == pair.id).unwrap();
    assert_eq!(json!(narrow.surfaces), json!(["other-work.build-agent"]));
    assert_eq!(
        reason(pair.receiver.accept(edited(&narrow.object, "/body/surfaces/0", "release-work.build-agent"))),
        Reason::BadSignature
    );

    let parcel = pair.parcel(&pair.attested_node()).parcel;
    assert_eq!(reason(pair.receiver.accept(&parcel)), Reason::SurfaceNotCovered);
    let error = Place::new().receiver().accept(&parcel).unwrap_err();
    assert_eq!((error.class(), error.reason()), (Class::Absent, Reason::RelationshipAbsent));
}

#[test]
fn only_the_two_accounts_can_make_a_relationship_count() {
    let (pair, elsewhere) = (Pair::related(), Place::new());
    let offer = pair.sender.offer(&other_key(1).public_key(), &["a.b".parse().unwrap()]).unwrap();
    assert_eq!(reason(pair.receiver.accept(&offer)), Reason::NotCountersigned);
    let bystander = side(&elsewhere, &other_key(2), &key());
    assert_eq!(reason(bystander.countersign(&offer)), Reason::NotAParty);
    assert_eq!(reason(bystander.accept(pair.receiver.countersign(&offer).unwrap())), Reason::NotAParty);
    assert_eq!(
        reason(side(&elsewhere, &other_key(1), &other_key(2)).countersign(&offer)),
        Reason::BadSignature
    );
    assert!(bystander.accept(pack("x").envelope).is_ok());
}

/// CEP 8.1-3, 8.1-4.
#[test]
fn an_end_is_unilateral_until_both_have_signed_and_a_successor_inherits_nothing() {
    let mut pair = Pair::related();
    let state = |place: &Place| place.store.relationships(&Default::default()).unwrap().items[0].state;
    let node = pair.attested_node();
    let [bond, late] = [(); 2].map(|()| pair.parcel(&node));
    pair.receiver.accept(&bond.parcel).unwrap();

    let ending = pair.sender.end_relationship(&pair.id).unwrap();
    assert_eq!(
        [state(&pair.home), state(&pair.place)],
        [RelationshipState::EndedUnilaterally, RelationshipState::Active]
    );
    pair.receiver.accept(&ending).unwrap();
    assert_eq!(state(&pair.place), RelationshipState::EndedUnilaterally);
    assert_eq!(
        [reason(pair.receiver.read(&bond.bond_id)), reason(pair.receiver.accept(&late.parcel))],
        [Reason::RelationshipEnded; 2]
    );
    assert_eq!(reason(pair.sender.countersign(&ending)), Reason::NotAParty);
    pair.sender.accept(pair.receiver.countersign(&ending).unwrap()).unwrap();
    assert_eq!([state(&pair.home), state(&pair.place)], [RelationshipState::EndedTogether; 2]);

    pair.id = relate(&pair.sender, &pair.receiver, &other_key(1), "release-work.build-agent");
    assert_eq!(reason(pair.receiver.accept(pair.parcel(&node).parcel)), Reason::AttestationMissing);
    assert_eq!(reason(pair.receiver.read(&bond.bond_id)), Reason::RelationshipEnded);
}

#[test]
fn one_drain_takes_a_parcel_that_sorts_before_its_attestation() {
    let pair = Pair::related();
    let (inbox, node) = (pair.place.subfolder("inbox"), start(&pair.home));
    std::fs::write(inbox.join("0-first"), pair.parcel(&node).parcel).unwrap();
    assert_eq!(drain(&pair.receiver, &inbox), [(Fate::Left, Some(Reason::AttestationMissing))]);
    publish(pair.attestation(&node), &inbox, &options(NOW)).unwrap();
    assert_eq!(drain(&pair.receiver, &inbox), [(Fate::Removed, None); 2]);
}

#[test]
fn no_secret_reaches_a_store() {
    let pair = Pair::related_at(Place::sqlite());
    pair.receiver.accept(pair.parcel(&pair.attested_node()).parcel).unwrap();
    pair.home.store.backup(pair.place.path("home")).unwrap();
    pair.place.store.backup(pair.place.path("ours")).unwrap();
    let bytes = ["home", "ours"].map(|name| std::fs::read(pair.place.path(name)).unwrap()).concat();
    for seed in [Vec::from_iter(0..32), vec![1; 32]] {
        let base64 = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &seed);
        let pem = PrivateKey::from_raw(&seed).unwrap().to_pem().lines().nth(1).unwrap().into();
        for spelling in [hex::encode(&seed).into_bytes(), base64.into_bytes(), pem, seed] {
            assert!(memchr::memmem::find(&bytes, &spelling).is_none());
        }
    }
}
