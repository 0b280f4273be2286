//! The receiver's whole life cycle against a plain model of it.

use std::collections::HashSet;

use parabiont::{BondId, PackOptions, Reason, Store};

use crate::common::*;

struct Bond {
    id: BondId,
    object: String,
    line: usize,
    generation: usize,
    issued_at: i64,
}

#[derive(Default)]
struct Model {
    key_revoked: bool,
    closed_lines: HashSet<usize>,
    /// The last update of each line that has been delivered.
    tips: [usize; 6],
    accepted: HashSet<BondId>,
    with_text: HashSet<BondId>,
}

impl Model {
    fn closure(&self, bond: &Bond) -> Option<Reason> {
        let closures = [
            (self.key_revoked, Reason::IssuerRevoked),
            (self.closed_lines.contains(&bond.line), Reason::Revoked),
            (bond.generation < self.tips[bond.line], Reason::Superseded),
        ];
        closures.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
    }

    fn accept(&mut self, bond: &Bond, now: i64) -> Option<Reason> {
        self.tips[bond.line] = self.tips[bond.line].max(bond.generation);
        staleness(bond, now).or(self.closure(bond)).or_else(|| {
            self.with_text.insert(bond.id);
            (!self.accepted.insert(bond.id)).then_some(Reason::Replay)
        })
    }

    fn read(&self, bond: &Bond, now: i64) -> Option<Reason> {
        let erased = !self.with_text.contains(&bond.id) && now < bond.issued_at + 600;
        self.closure(bond).or(erased.then_some(Reason::TextErased)).or(staleness(bond, now))
    }
}

fn staleness(bond: &Bond, now: i64) -> Option<Reason> {
    (now < bond.issued_at)
        .then_some(Reason::NotYetValid)
        .or((now >= bond.issued_at + 600).then_some(Reason::Expired))
}

fn bonds() -> Vec<Bond> {
    let mut bonds = Vec::new();
    for line in 0..6 {
        let first = pack("x");
        bonds.push(Bond { id: first.bond_id, object: first.envelope, line, generation: 0, issued_at: NOW });
        for generation in 1..=line % 4 {
            let issued_at = NOW + 100 * generation as i64;
            let options =
                PackOptions { updates: Some(bonds[bonds.len() - 1].object.clone()), ..at(issued_at) };
            let next = pack_with(&issuer(), &["x"], &options).unwrap();
            bonds.push(Bond { id: next.bond_id, object: next.envelope, line, generation, issued_at });
        }
    }
    bonds
}

#[test]
fn the_receiver_does_what_the_model_does() {
    let (bonds, mut seen) = (bonds(), HashSet::new());
    for seed in 0..12 {
        let (mut rng, mut place, mut model) =
            (fastrand::Rng::with_seed(seed), Place::new(), Model::default());
        for step in 0..120 {
            // The clock jumps about, in both directions.
            let (bond, now) = (&bonds[rng.usize(..bonds.len())], NOW + rng.i64(-30..750));
            let (receiver, known) = (place.receiver_at(now), model.accepted.contains(&bond.id));
            match rng.u8(..100) {
                0..=44 => assert_eq!(
                    receiver.accept(&bond.object).err().map(|error| error.reason()),
                    model.accept(bond, now),
                    "{seed}/{step}"
                ),
                45..=47 if known => {
                    place.store.revoke(&bond.id).unwrap();
                    model.closed_lines.insert(bond.line);
                }
                48..=49 if !model.key_revoked => {
                    assert!(
                        receiver
                            .accept(notice(&bond.object))
                            .err()
                            .is_none_or(|error| error.reason() == Reason::Replay)
                    );
                    model.closed_lines.insert(bond.line);
                }
                50 if step > 80 => {
                    model.key_revoked = place.store.revoke_key(&key().public_key().fingerprint()).is_ok()
                }
                51..=60 => {
                    place.store.at(now).prune().unwrap();
                    bonds
                        .iter()
                        .filter(|bond| now >= bond.issued_at + 600)
                        .for_each(|bond| _ = model.with_text.remove(&bond.id));
                }
                61..=63 => place.store = Store::open(&place.location).unwrap(),
                64 => {
                    let copy = place.path(&format!("copy-{step}"));
                    place.store.backup(&copy).unwrap();
                    Store::open(copy).unwrap().restore_to(&place.location).unwrap();
                }
                _ if known => {
                    let expected = model.read(bond, now);
                    assert_eq!(
                        receiver.read(&bond.id).err().map(|error| error.reason()),
                        expected,
                        "{seed}/{step}"
                    );
                    seen.insert(expected);
                }
                _ => assert!(receiver.read(&bond.id).is_err()),
            }
        }
        assert!(place.store.verify_history(None).is_ok());
    }
    assert_eq!(seen.len(), 7, "{seen:?}");
}
