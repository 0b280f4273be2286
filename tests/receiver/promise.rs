//! The promise, from the user's side. Once a receiver has taken a withdrawal, no later read there returns
//! the text. Once it has taken a correction, no later read returns the replaced text. A call that reports
//! success has had its effect.
//!
//! Nothing here knows of tags or revisions.

use std::collections::BTreeSet;

use fastrand::Rng;
use parabiont::{
    BondId, Class, Decision, Error, Issuer, PackOptions, ParcelOptions, Reason, Receiver, RenewOptions,
    Store, Verifier,
};

use crate::common::*;

/// The planner's first key and its second, a key that is trusted as another issuer, and one that is not.
const ISSUERS: [&str; 4] = ["planner", "planner", "other", "stranger"];

#[derive(Clone)]
struct Sent {
    object: String,
    key: usize,
    /// A notice has none.
    capsule: Option<Written>,
}

#[derive(Clone)]
struct Written {
    id: BondId,
    text: String,
    /// The texts that this one corrects, directly or not.
    replaces: BTreeSet<String>,
}

fn signer(key: usize) -> Issuer {
    Issuer::new(&policy(), &other_key(key as u8))
}

fn receiver(store: &Store, now: i64) -> Receiver {
    let mut builder = Verifier::builder();
    for (key, name) in ISSUERS[..3].iter().enumerate() {
        builder.issuer(name.parse().unwrap(), &other_key(key as u8).public_key());
    }
    Receiver::new(&builder.policy(&policy()).clock(now).build().unwrap(), store)
}

/// Everything that is ever signed for one line, under a clock that jumps about.
fn send(rng: &mut Rng) -> Vec<Sent> {
    let first = pack_with(&signer(0), &["text 0"], &at(NOW)).unwrap();
    let written = Written { id: first.bond_id, text: "text 0".into(), replaces: BTreeSet::new() };
    let mut sent = vec![Sent { object: first.envelope, key: 0, capsule: Some(written) }];
    for number in 1..rng.usize(2..12) {
        let capsules: Vec<_> = sent.iter().filter(|sent| sent.capsule.is_some()).collect();
        let parent =
            if rng.bool() { capsules[capsules.len() - 1] } else { capsules[rng.usize(..capsules.len())] };
        let (previous, before) = (maybe_bare(rng, &parent.object), parent.capsule.clone().unwrap());
        let now = NOW + rng.choice([0, 0, 0, 1, 2, -1, -40, 40, 200, -5000, 5000]).unwrap();
        let key = if rng.u8(..5) == 0 { rng.usize(..4) } else { parent.key };
        let issuer = signer(key);
        sent.push(match rng.u8(..12) {
            0 => Sent {
                object: issuer
                    .notice_with(&previous, &parabiont::NoticeOptions { now: Some(now), rotation: true })
                    .unwrap(),
                key,
                capsule: None,
            },
            1..=5 => {
                let options =
                    PackOptions { updates: Some(previous.clone()), rotation: key != parent.key, ..at(now) };
                let text = format!("text {number}");
                let packed = pack_with(&issuer, &[&text], &options).unwrap();
                let sealing = ParcelOptions { renews: Some(previous), ..Default::default() };
                let replaces = before.replaces.into_iter().chain([before.text]).collect();
                let capsule = Some(Written { id: packed.bond_id, text, replaces });
                Sent { object: issuer.parcel(packed.envelope, &sealing).unwrap().parcel, key, capsule }
            }
            _ => {
                let renewal = signer(parent.key).renew(previous, &RenewOptions { now: Some(now) }).unwrap();
                let capsule = Some(Written { id: renewal.bond_id, ..before });
                Sent { object: renewal.parcel, key: parent.key, capsule }
            }
        });
    }
    sent
}

fn maybe_bare(rng: &mut Rng, object: &str) -> String {
    if object.contains("\"manifest\"") && rng.bool() { stripped(object) } else { object.into() }
}

/// What the receiver has said that it has taken.
#[derive(Default)]
struct Taken {
    /// Texts that must never be read again: from any issuer, or from the one that is named.
    ended: BTreeSet<(Option<&'static str>, String)>,
    texts: BTreeSet<String>,
}

impl Taken {
    fn end(&mut self, issuer: Option<&'static str>, texts: impl IntoIterator<Item = String>) {
        self.ended.extend(texts.into_iter().map(|text| (issuer, text)));
    }

    fn note(&mut self, sent: &Sent, result: &Result<Decision, Error>, all_texts: &[String]) {
        let issuer = Some(ISSUERS[sent.key]);
        match (&sent.capsule, result) {
            (None, Ok(decision)) => {
                self.end(issuer.filter(|_| decision.seen == Some(false)), all_texts.to_vec())
            }
            (Some(capsule), Ok(_)) => {
                self.texts.insert(capsule.text.clone());
                self.end(None, capsule.replaces.clone());
            }
            // A correction that comes at the wrong time still retracts what it corrects.
            (Some(capsule), Err(error))
                if matches!(error.reason(), Reason::Expired | Reason::NotYetValid) =>
            {
                self.end(issuer, capsule.replaces.clone());
            }
            _ => {}
        }
    }
}

/// The issuer and text that each id gives, with `latest` and then without.
fn readings(receiver: &Receiver, ids: &[BondId]) -> Vec<Option<(String, String)>> {
    let reads = ids.iter().map(|id| receiver.read_latest(id)).chain(ids.iter().map(|id| receiver.read(id)));
    let reading = |read: Result<parabiont::Capsule, Error>| {
        assert!(read.as_ref().err().is_none_or(|error| error.class() != Class::Unknown), "{read:?}");
        read.ok().map(|capsule| (capsule.issuer().to_string(), capsule.state()[0].text.clone()))
    };
    reads.map(reading).collect()
}

/// Hands an object over directly, or through a folder, in which it may be left to wait.
fn deliver(
    rng: &mut Rng,
    receiver: &Receiver,
    inbox: &std::path::Path,
    object: &str,
) -> Result<Decision, Error> {
    if rng.u8(..4) > 0 {
        return receiver.accept(object);
    }
    std::fs::write(inbox.join("object"), object).unwrap();
    let handled = receiver.receive(inbox, &Default::default()).unwrap().items.remove(0);
    let _ = std::fs::remove_file(inbox.join("object"));
    handled.decision.ok_or_else(|| handled.error.unwrap())
}

#[test]
fn a_withdrawal_holds_a_correction_is_never_undone_and_success_means_effect() {
    let mut place = Place::new();
    let inbox = place.subfolder("inbox");
    let (mut corrections, mut withdrawals, mut reasons) = (0, 0, BTreeSet::new());
    for seed in 0..if std::env::var_os("STRESS").is_some() { 5000 } else { 80 } {
        let mut rng = Rng::with_seed(seed);
        let (sent, mut taken) = (send(&mut rng), Taken::default());
        let written = || sent.iter().filter_map(|sent| sent.capsule.as_ref());
        let ids: Vec<_> = written().map(|capsule| capsule.id).collect();
        let all_texts: Vec<_> = written().map(|capsule| capsule.text.clone()).collect();

        // Some objects come several times, and some never.
        for step in 0..sent.len() * 2 {
            let is_in_order = seed % 2 == 0 && step < sent.len();
            let next = &sent[if is_in_order { step } else { rng.usize(..sent.len()) }];
            let now = NOW + rng.choice([2, 2, 2, 0, 45, 300, 700, -30]).unwrap();
            match rng.u8(..40) {
                0 => place.store = Store::open(&place.location).unwrap(),
                1 => drop(place.store.at(now).prune().unwrap()),
                2 => {
                    place.store.revoke(&ids[rng.usize(..ids.len())]).unwrap();
                    taken.end(None, all_texts.clone());
                }
                _ => {}
            }
            let receiver = receiver(&place.store, now);
            let (before, object) = (readings(&receiver, &ids), maybe_bare(&mut rng, &next.object));
            let result = deliver(&mut rng, &receiver, &inbox, &object);
            let after = readings(&receiver, &ids);
            let context = format!("seed {seed}, step {step}: {result:?}: {after:?}");

            match (&next.capsule, &result) {
                (Some(capsule), Ok(_)) => {
                    let expected = Some((ISSUERS[next.key].to_owned(), capsule.text.clone()));
                    assert!(after[..ids.len()].iter().all(|read| *read == expected), "{context}");
                    assert!(receiver.read(&capsule.id).is_ok(), "{context}");
                    corrections += usize::from(!capsule.replaces.is_disjoint(&taken.texts));
                }
                (None, Ok(decision)) => withdrawals += usize::from(decision.seen == Some(true)),
                (capsule, Err(error)) => {
                    reasons.insert(error.reason());
                    // What is refused takes nothing away, unless it is a correction by the text's own issuer.
                    let is_news =
                        capsule.as_ref().is_some_and(|capsule| !taken.texts.contains(&capsule.text));
                    for (before, after) in before.iter().zip(&after) {
                        let may_go = |(issuer, _): &(String, _)| is_news && issuer == ISSUERS[next.key];
                        assert!(before == after || before.as_ref().is_none_or(may_go), "{context}");
                    }
                }
            }
            taken.note(next, &result, &all_texts);
            for (issuer, text) in after.iter().flatten() {
                let is_ended = |(from, ended): &(Option<&str>, String)| {
                    ended == text && from.is_none_or(|from| from == issuer)
                };
                assert!(!taken.ended.iter().any(is_ended), "{context}");
                assert!(taken.texts.contains(text), "{context}");
            }
        }
    }
    assert!(corrections > 30 && withdrawals > 5, "{corrections} {withdrawals}");
    let met = [Reason::Superseded, Reason::Revoked, Reason::OtherIssuer, Reason::Replay, Reason::NotYetValid];
    assert!(met.iter().all(|reason| reasons.contains(reason)), "{reasons:?}");
    assert!(place.store.verify_history(None).is_ok());
}
