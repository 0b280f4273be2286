//! Two threads on one verifier.

use crate::claims::{LARGE, Size, TYPICAL};
use crate::prose::TEXTS;
use crate::race::{Contender, Pace, geometric_mean, in_parallel};
use crate::report::{Table, figure, row, times};
use crate::scene::Scene;
use crate::worker::{Call, Language, Worker};
use crate::{Result, Run};

/// Times one thread and two, on these envelopes.
type Race<'a> = &'a dyn Fn(Pace, usize, &[String]) -> [f64; 2];

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let mut table = Table::new(
        "Verifications a second, items read. \"Any C call\" leaves the library out: it is a plain loop in C of \
 about the same length, and one copy of the input.",
        "From|Size|Text|One thread|Two threads|Ratio",
    );
    let verifier = scene.verifier()?;
    let in_c: Race = &|pace, calls, envelopes| {
        let contender = |threads| -> Contender {
            let mut all = envelopes.iter().cycle();
            let next = move || all.next().expect("a cycle has no end");
            in_parallel(vec![&verifier; threads], next, |verifier, envelope| verifier.verify(envelope))
        };
        pace.race(calls, [1, 2].map(contender))
    };
    compare(run, &mut table, &scene, "C", in_c, &[TYPICAL, LARGE]);

    // Python holds its lock while it builds the items, so only large envelopes have a target there.
    let rest = [
        (Language::Python, "verify", "Python", &[LARGE][..]),
        (Language::Go, "verify", "Go", &[TYPICAL, LARGE]),
        (Language::Go, "bare-cgo", "Go, any C call", &[]),
    ];
    let outcome = rest.into_iter().try_for_each(|(language, operation, from, with_target)| {
        let worker = Worker::start(language, &scene)?;
        let in_worker: Race = &|pace, calls, envelopes| {
            let files: Vec<_> = envelopes.iter().map(|envelope| Call::file(scene.file(envelope))).collect();
            let file = |number| Call::clone(&files[number % files.len()]);
            pace.race(calls, [1, 2].map(|threads| worker.prepared(operation, threads, file)))
        };
        compare(run, &mut table, &scene, from, in_worker, with_target);
        Ok(())
    });
    table.print();
    outcome
}

fn compare(run: &mut Run, table: &mut Table, scene: &Scene, from: &str, race: Race, with_target: &[Size]) {
    for size in [TYPICAL, LARGE] {
        let ratios = TEXTS.map(|text| {
            // Rounds are long, so that starting the threads counts for little.
            let pace = Pace { rounds: run.pace.rounds * 2, ..run.pace };
            let [one, two] = race(pace, size.calls * 12, &scene.envelopes(size.distinct, size, text));
            table.add(row![
                from,
                size.name,
                text.name(),
                figure(1e6 / one),
                figure(1e6 / two),
                times(one / two)
            ]);
            one / two
        });
        if with_target.contains(&size) {
            let work = format!("Two threads from {from}, {}: throughput over one", size.name);
            run.targets.at_least(work, geometric_mean(&ratios), 1.8);
        }
    }
}
