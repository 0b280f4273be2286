//! Accepting and reading on SQLite, beside the least that any durable store must do.

use sha2::{Digest, Sha256};

use crate::bare::Bare;
use crate::claims::{LARGE, SMALL, Size, TYPICAL};
use crate::prose::{TEXTS, Text};
use crate::race::{Contender, Pace, geometric_mean, over, prepared};
use crate::report::{Table, figure, row, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, abi};

pub const BATCH: usize = 100;

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    let mut accepts = Table::new(
        "Microseconds an envelope, synced to disk. The floor is one verification and one bare SQLite insert. \
         \"Its SQL\" is one verification and the lookups and rows of an accept, with no library around them.",
        "Size|Text|Accept|Floor|Ratio|Its SQL|Over the floor|In batches of 100|Speed-up",
    );
    let mut reads = Table::new(
        "Microseconds to read a bond and its items. \"Its SQL\" is one verification and the lookups of a read, \
         with no library around them.",
        "Size|Text|Read|Verify|Ratio|Its SQL|Over verify",
    );
    for size in [SMALL, TYPICAL, LARGE].into_iter().filter(|&size| !run.quick || size != LARGE) {
        let (mut over_floor, mut batched, mut over_verify) = (Vec::new(), Vec::new(), Vec::new());
        for text in TEXTS {
            let [single, floor, rows, batch] = accept(run.pace, &scene, &verifier, size, text)?;
            let [read, verify, lookups] = read(run.pace, &scene, &verifier, size, text)?;
            let (name, text) = (size.name, text.name());
            let (ratio, speed_up) = (single / floor, single / batch);
            accepts.add(row![
                name,
                text,
                figure(single),
                figure(floor),
                times(ratio),
                figure(rows),
                times(rows / floor),
                figure(batch),
                times(speed_up)
            ]);
            reads.add(row![
                name,
                text,
                figure(read),
                figure(verify),
                times(read / verify),
                figure(lookups),
                times(lookups / verify)
            ]);
            over_floor.push(ratio);
            batched.push(speed_up);
            over_verify.push(read / verify);
        }
        let name = size.name;
        if size != LARGE {
            let work = format!("Accept, {name}: time over verify and a bare insert");
            run.targets.at_most(work, geometric_mean(&over_floor), 1.5, "×");
            let work = format!("Accept in batches, {name}: throughput over single accepts");
            run.targets.at_least(work, geometric_mean(&batched), 2.0);
        }
        if size == TYPICAL {
            run.targets.at_most("Read, typical: time over verify", geometric_mean(&over_verify), 1.6, "×");
        }
    }
    accepts.print();
    reads.print();
    Ok(())
}

fn accept(pace: Pace, scene: &Scene, verifier: &abi::Verifier, size: Size, text: Text) -> Result<[f64; 4]> {
    let (_, singly) = scene::receiver(verifier, &scene.unused_path())?;
    let (_, in_batches) = scene::receiver(verifier, &scene.unused_path())?;
    let (table, tables) = (Bare::table(&scene.unused_path())?, Bare::tables(&scene.unused_path())?);

    let fresh = |_| scene.envelope(size, text);
    let floor = prepared(fresh, |envelope| verifier.verify(envelope).map(|_| table.insert(envelope))?);
    let key = fingerprint(scene);
    let with_id = |_| {
        let claims = scene.claims(size, text);
        (scene.sign(&claims), claims.bond_id)
    };
    let rows = prepared(with_id, |(envelope, id)| {
        verifier.verify(envelope).map(|_| tables.admit(envelope, id, &key))?
    });
    let mut batches = prepared(|_| scene.envelopes(BATCH, size, text), |all| in_batches.accept_batch(all));
    let batches: Contender = Box::new(move |numbers| batches(numbers.start / BATCH..numbers.end / BATCH));
    // A round is long enough to hold its share of checkpoints, which a median would otherwise hide.
    let (calls, rounds) =
        if size == LARGE || pace.rounds == 1 { (BATCH, pace.rounds) } else { (5 * BATCH, pace.rounds * 2) };
    let contenders = [prepared(fresh, |envelope| singly.accept(envelope)), floor, rows, batches];
    Ok(Pace { rounds, ..pace }.race(calls, contenders))
}

fn read(pace: Pace, scene: &Scene, verifier: &abi::Verifier, size: Size, text: Text) -> Result<[f64; 3]> {
    let path = scene.unused_path();
    let (_, receiver) = scene::receiver(verifier, &path)?;
    let mut bonds: Vec<_> =
        scene.corpus(size, text).into_iter().map(|it| (scene.sign(&it), it.bond_id)).collect();
    receiver.accept_batch(&bonds.iter().map(|(envelope, _)| envelope).collect::<Vec<_>>())?;
    fastrand::Rng::with_seed(0).shuffle(&mut bonds);
    let read = over(&bonds, |(_, bond_id)| receiver.read(bond_id));
    let (bare, key) = (Bare::store(&path)?, fingerprint(scene));
    let lookups = over(&bonds, |(envelope, id)| verifier.verify(envelope).map(|_| bare.look_up(id, &key))?);
    Ok(pace.race(size.calls, [read, over(&bonds, |(envelope, _)| verifier.verify(envelope)), lookups]))
}

fn fingerprint(scene: &Scene) -> String {
    Sha256::digest(scene.key.verifying_key()).iter().map(|byte| format!("{byte:02x}")).collect()
}
