//! The keys, policy and objects that the checks share.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use parabiont::{
    AcceptOptions, Candidate, Error, HandOverOptions, Issuer, Node, Outcome, PackOptions, Policy, PrivateKey,
    Reason, Receiver, RenewOptions, Review, Store, Verifier,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const NOW: i64 = 1_790_000_001;
pub const POLICY: &str = include_str!("../../vectors/base.yaml");
pub const BOND: &str = "00000000-0000-4000-8000-000000000001";
/// Part of the item text of the vectors, which no message may hold.
pub const TEXT: &str = "cut on Mondays";

pub struct World {
    pub policy: Policy,
    /// The key of the vectors.
    pub sender: SigningKey,
    pub recipient: SigningKey,
    pub issuer: Issuer,
    pub verifier: Verifier,
}

pub static WORLD: LazyLock<World> = LazyLock::new(|| {
    let policy = Policy::parse(POLICY).unwrap();
    let sender = SigningKey::from_bytes(&std::array::from_fn(|at| at as u8));
    let recipient = SigningKey::from_bytes(&[7; 32]);
    let verifier = Verifier::builder()
        .policy(&policy)
        .key(&private(&sender).public_key())
        .key(&private(&recipient).public_key())
        .clock(NOW)
        .build()
        .unwrap();
    World { issuer: Issuer::new(&policy, &private(&sender)), policy, sender, recipient, verifier }
});

/// Every type of object, in an order in which a receiver takes them, and the history of one that did.
pub static STORY: LazyLock<(Vec<String>, Vec<u8>)> = LazyLock::new(|| {
    let World { policy, issuer, verifier, .. } = &*WORLD;
    let (here, there) = (Scratch::new(), Scratch::new());
    let (key, receiver) = (private(&WORLD.sender), here.receiver());
    let sender = Receiver::new(verifier, &there.store).with_identity(&key);

    let first = envelope(1);
    let accepted = receiver.accept(&first).unwrap();
    let handed = receiver.hand_over(&HandOverOptions { newest: true, ..Default::default() }).unwrap();
    here.store.record_outcome(&handed.decision_ref, Outcome::Executed).unwrap();
    let misnamed = AcceptOptions { name: Some("2020-01-01.a.b.c".into()), ..Default::default() };
    receiver.accept_announced(envelope(5), &misnamed).unwrap_err();
    let renewal = RenewOptions { now: Some(NOW) };
    let renewal = issuer.renew(&first, &renewal).unwrap().parcel;
    let notice = issuer.notice(envelope(3), Some(NOW)).unwrap();

    let scope = "release-work.build-agent".parse().unwrap();
    let offer = sender.offer(&private(&WORLD.recipient).public_key(), &[scope]).unwrap();
    let relationship = receiver.countersign(offer).unwrap();
    sender.accept(&relationship).unwrap();
    let node = Node::start(&there.store, &"sender".parse().unwrap(), Some(&key)).unwrap();
    let attested = node.attest(None).unwrap().refreshed.remove(0);
    let runtime = node.issuer(policy, &attested.relationship_id).unwrap();
    let sealed = runtime.parcel(envelope(4), &Default::default()).unwrap().parcel;
    let ending = sender.end_relationship(&attested.relationship_id).unwrap();

    let receipt = accepted.receipt.unwrap();
    let objects = vec![first, renewal, notice, receipt, relationship, attested.attestation, sealed, ending];
    objects.iter().for_each(|object| drop(receiver.accept(object)));
    here.store.revoke(&BOND.parse().unwrap()).unwrap();
    here.store.revoke_key(&key.public_key().fingerprint()).unwrap();
    here.store.prune().unwrap();
    Node::start(&here.store, &"receiver".parse().unwrap(), Some(&key)).unwrap().close().unwrap();
    let mut export = Vec::new();
    here.store.export_history(&mut export).unwrap();
    (objects, export)
});

pub struct Scratch {
    pub store: Store,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: Store::create(folder.path().join("bonds.db")).unwrap().at(NOW), _folder: folder }
    }

    pub fn receiver(&self) -> Receiver {
        Receiver::new(&WORLD.verifier, &self.store).with_identity(&private(&WORLD.recipient))
    }
}

pub fn private(key: &SigningKey) -> PrivateKey {
    PrivateKey::from_raw(key.as_bytes()).unwrap()
}

pub fn candidate(texts: &[&str]) -> String {
    let item = |(at, text)| json!({"id": format!("item-{at}"), "kind": "fact", "topic": "release", "text": text, "labels": ["technical"]});
    let items: Vec<_> = texts.iter().enumerate().map(item).collect();
    json!({"version": "parabiont-candidate/v0.1", "items": items}).to_string()
}

pub fn approve_all(candidate: &Candidate) -> Review {
    Review::approve(candidate, candidate.items().iter().map(|entry| entry.item.id.as_str())).unwrap()
}

pub fn pack_options(number: u8) -> PackOptions {
    let bond_id = format!("{}{number:02x}", &BOND[..34]).parse().ok();
    PackOptions { bond_id, now: Some(NOW), ..Default::default() }
}

pub fn envelope(number: u8) -> String {
    let candidate = Candidate::parse(candidate(&["The release branch is cut on Mondays."])).unwrap();
    WORLD.issuer.pack(&candidate, &approve_all(&candidate), &pack_options(number)).unwrap().envelope
}

pub fn lines(vectors: &str) -> impl Iterator<Item = Value> {
    vectors.split_terminator('\n').map(|line| serde_json::from_str(line).unwrap())
}

/// One text field of each line of the vectors.
pub fn column(vectors: &str, field: &str) -> Vec<Vec<u8>> {
    lines(vectors).map(|line| line[field].as_str().unwrap().into()).collect()
}

/// Canonical JSON by other means than the library's, with whole doubles as integers.
pub fn canonical(value: &Value) -> String {
    fn whole(value: &mut Value) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(whole),
            Value::Object(members) => members.values_mut().for_each(whole),
            Value::Number(number) if number.is_f64() => {
                let exact = |double: &f64| double.fract() == 0.0 && double.abs() <= (1u64 << 53) as f64;
                number.as_f64().filter(exact).into_iter().for_each(|double| *number = (double as i64).into());
            }
            _ => {}
        }
    }
    let mut value = value.clone();
    whole(&mut value);
    value.sort_all_objects();
    value.to_string()
}

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub fn sign(key: &SigningKey, message: &str) -> Value {
    BASE64_STANDARD.encode(key.sign(message.as_bytes()).to_bytes()).into()
}

/// Passes a result on, once any failure in it is seen to be deliberate and safe to print.
#[track_caller]
pub fn orderly<T>(result: Result<T, Error>) -> Result<T, Error> {
    if let Err(error) = &result {
        assert_ne!(error.reason(), Reason::Internal, "{error}");
        assert!(!error.message().is_empty() && !error.message().contains(char::is_control), "{error:?}");
    }
    result
}
