//! Accepting and reading on SQLite, beside the least that any durable store must do.

use rusqlite::Connection;

use crate::claims::{LARGE, SMALL, Size, TYPICAL};
use crate::prose::{TEXTS, Text};
use crate::race::{Contender, Pace, geometric_mean, over, prepared};
use crate::report::{Table, figure, row, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, abi};

pub const BATCH: usize = 100;

/// The library's own settings, and one table with no index.
const BARE: &str = "PRAGMA page_size = 4096; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF;
    CREATE TABLE envelopes (seq INTEGER PRIMARY KEY, envelope BLOB NOT NULL)";

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    let mut accepts = Table::new(
        "Microseconds an envelope, synced to disk. The floor is one verification and one bare SQLite insert.",
        "Size|Text|Accept|Floor|Ratio|In batches of 100|Speed-up",
    );
    let mut reads = Table::new("Microseconds to read a bond and its items.", "Size|Text|Read|Verify|Ratio");
    for size in [SMALL, TYPICAL, LARGE].into_iter().filter(|&size| !run.quick || size != LARGE) {
        let (mut over_floor, mut batched, mut over_verify) = (Vec::new(), Vec::new(), Vec::new());
        for text in TEXTS {
            let [single, floor, batch] = accept(run.pace, &scene, &verifier, size, text)?;
            let [read, verify] = read(run.pace, &scene, &verifier, size, text)?;
            let (name, text) = (size.name, text.name());
            let (ratio, speed_up) = (single / floor, single / batch);
            accepts.add(row![
                name,
                text,
                figure(single),
                figure(floor),
                times(ratio),
                figure(batch),
                times(speed_up)
            ]);
            reads.add(row![name, text, figure(read), figure(verify), times(read / verify)]);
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

fn accept(pace: Pace, scene: &Scene, verifier: &abi::Verifier, size: Size, text: Text) -> Result<[f64; 3]> {
    let (_, singly) = scene::receiver(verifier, &scene.unused_path())?;
    let (_, in_batches) = scene::receiver(verifier, &scene.unused_path())?;
    let bare = Connection::open(scene.unused_path())?;
    bare.execute_batch(BARE)?;
    let mut insert = bare.prepare("INSERT INTO envelopes (envelope) VALUES (?)")?;

    let fresh = |_| scene.envelope(size, text);
    let floor = |envelope: &String| -> Result<_> {
        verifier.verify(envelope)?;
        Ok(insert.execute([envelope.as_bytes()])?)
    };
    let mut batches = prepared(|_| scene.envelopes(BATCH, size, text), |all| in_batches.accept_batch(all));
    let batches: Contender = Box::new(move |numbers| batches(numbers.start / BATCH..numbers.end / BATCH));
    // A round is long enough to hold its share of checkpoints, which a median would otherwise hide.
    let (calls, rounds) =
        if size == LARGE || pace.rounds == 1 { (BATCH, pace.rounds) } else { (5 * BATCH, pace.rounds * 2) };
    let contenders = [prepared(fresh, |envelope| singly.accept(envelope)), prepared(fresh, floor), batches];
    Ok(Pace { rounds, ..pace }.race(calls, contenders))
}

fn read(pace: Pace, scene: &Scene, verifier: &abi::Verifier, size: Size, text: Text) -> Result<[f64; 2]> {
    let (_, receiver) = scene::receiver(verifier, &scene.unused_path())?;
    let mut bonds: Vec<_> =
        scene.corpus(size, text).into_iter().map(|it| (scene.sign(&it), it.bond_id)).collect();
    receiver.accept_batch(&bonds.iter().map(|(envelope, _)| envelope).collect::<Vec<_>>())?;
    fastrand::Rng::with_seed(0).shuffle(&mut bonds);
    let read = over(&bonds, |(_, bond_id)| receiver.read(bond_id));
    Ok(pace.race(size.calls, [read, over(&bonds, |(envelope, _)| verifier.verify(envelope))]))
}
