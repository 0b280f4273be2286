//! Long lines: what many renewals and updates cost, and how long they keep a revocation waiting.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::claims::SMALL;
use crate::prose::Text;
use crate::race::prepared;
use crate::report::{Table, count, figure, row, time, times};
use crate::scene::{self, Scene};
use crate::{Result, Run, abi};

const LINES: usize = 200;

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let many = if run.quick { 4000 } else { 100_000 };
    let mut table = Table::new(
        format!("One batch of renewals for {LINES} small lines, beside revocations; then the key is named."),
        "Renewals|A renewal|Bytes on disk|Longest revocation|Accept that names the key",
    );
    let mut each = Vec::new();
    for renewals in [many / 4, many] {
        let Renewed { a_renewal, bytes, longest_revocation, naming } = renew(&scene, renewals)?;
        table.add(row![
            count(renewals),
            time(a_renewal),
            count(bytes),
            time(longest_revocation),
            time(naming)
        ]);
        each.push(a_renewal);
        for (work, took) in
            [("The longest revocation beside", longest_revocation), ("Naming a key with", naming)]
        {
            run.targets.at_most(format!("{work} {} renewals", count(renewals)), took / 1e3, 1000.0, " ms");
        }
    }
    table.print();
    run.targets.at_most("A renewal in a batch four times as large", each[1] / each[0], 1.5, "×");
    updates(run, &scene)
}

/// Times are in microseconds.
struct Renewed {
    a_renewal: f64,
    bytes: usize,
    longest_revocation: f64,
    naming: f64,
}

fn renew(scene: &Scene, count: usize) -> Result<Renewed> {
    let (path, issuer, verifier) = (scene.unused_path(), scene.issuer()?, scene.verifier()?);
    let (store, receiver) = scene::receiver(&verifier, &path)?;
    let doomed = scene.fill(&receiver, 1000, SMALL, Text::Ascii)?;
    let firsts = scene.envelopes(LINES, SMALL, Text::Ascii);
    receiver.accept_batch(&firsts)?;
    let renewal = |number| -> Result<String> {
        let sealed = abi::issuer_renew(&issuer, &firsts[number % LINES], "")?.json();
        Ok(sealed["parcel"].as_str().ok_or("a renewal has a parcel")?.into())
    };
    let renewals = (0..count).map(renewal).collect::<Result<Vec<_>>>()?;
    let before = fs::metadata(&path)?.len();

    let (batch, longest_revocation) = std::thread::scope(|scope| -> Result<_> {
        let batch = scope.spawn(|| timed(|| receiver.accept_batch(&renewals)));
        let mut longest = 0.0;
        for id in doomed.iter().take_while(|_| !batch.is_finished()) {
            longest = timed(|| store.revoke(id))?.max(longest);
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok((batch.join().expect("the batch does not panic")?, longest))
    })?;

    let named = abi::Verifier::naming(&scene.policy, "planner", &scene::public_key(&scene.key)?)?;
    let (named, envelope) = (scene::receiver(&named, &path)?.1, scene.envelope(SMALL, Text::Ascii));
    Ok(Renewed {
        a_renewal: batch / count as f64,
        bytes: (fs::metadata(&path)?.len() - before) as usize / count,
        longest_revocation,
        naming: timed(|| named.accept(&envelope))?,
    })
}

fn timed(call: impl FnOnce() -> abi::Result<()>) -> abi::Result<f64> {
    let started = Instant::now();
    call().map(|()| started.elapsed().as_secs_f64() * 1e6)
}

/// Reads by a line's first id, after updates that each name the bare envelope before them.
fn updates(run: &mut Run, scene: &Scene) -> Result<()> {
    let (issuer, verifier) = (scene.issuer()?, scene.verifier()?);
    let line = |updates| -> Result<_> {
        let claims = scene.claims(SMALL, Text::Ascii);
        let ([candidate, review], mut previous) = (scene.reviewed(&claims), scene.sign(&claims));
        let receiver = scene::receiver(&verifier, &scene.unused_path())?.1;
        for _ in 0..updates {
            let options = json!({ "updates": previous }).to_string();
            previous = abi::issuer_pack(&issuer, &candidate, &review, options)?.envelope();
            receiver.accept(&previous)?;
        }
        Ok((receiver, claims.bond_id))
    };
    let lines = [line(10)?, line(400)?];
    let reads = lines.each_ref().map(|(receiver, id)| {
        prepared(|_| (), move |()| abi::receiver_read(receiver, id, true)?.read_items())
    });
    let [short, long] = run.pace.race(SMALL.calls, reads);
    let (ratio, short, long) = (long / short, figure(short), figure(long));
    println!(
        "A read with `latest` takes {short} µs after 10 updates, and {long} µs after 400: {}.\n",
        times(ratio)
    );
    run.targets.at_most("Read after 400 updates: time over that after 10", ratio, 1.5, "×");
    Ok(())
}
