//! Verification from Python and Go, beside what a user of each would write instead.

use crate::claims::{Claims, SIZES, SMALL, Spelling, TYPICAL};
use crate::peers::Peers;
use crate::prose::TEXTS;
use crate::race::{geometric_mean, least};
use crate::report::{Table, figure, row, times};
use crate::scene::Scene;
use crate::worker::{Call, Language, Worker};
use crate::{Result, Run};

pub fn python(run: &mut Run) -> Result<()> {
    compare(
        run,
        Language::Python,
        "Size|Text|Spelling|parabiont|`json` + `cryptography`|joserfc|Speed-up",
        3.0,
    )
}

pub fn go(run: &mut Run) -> Result<()> {
    let columns =
        "Size|Text|Spelling|parabiont|`encoding/json` + `crypto/ed25519`|The same, as a JWT|Speed-up";
    compare(run, Language::Go, columns, 2.5)
}

fn compare(run: &mut Run, language: Language, columns: &'static str, goal: f64) -> Result<()> {
    let scene = Scene::new()?;
    let (worker, peers) = (Worker::start(language, &scene)?, Peers::new(&scene.key)?);
    let mut table = Table::new(
        "Microseconds to verify and read the items. The speed-up is over the faster peer.",
        columns,
    );
    for size in SIZES {
        let mut speed_ups = Vec::new();
        for text in TEXTS {
            let corpus = scene.corpus(size, text);
            let files = |write: &dyn Fn(&Claims) -> String| -> Vec<_> {
                corpus.iter().map(|claims| Call::file(scene.file(write(claims)))).collect()
            };
            for (spelling, name) in [(Spelling::Compact, "compact"), (Spelling::Python, "Python's")] {
                let envelopes = files(&|claims| claims.envelope(&scene.key, spelling));
                let jwts = files(&|claims| peers.jwt(&claims.json(spelling)));
                let [ours, plain, jwt] = run.pace.race(
                    size.calls,
                    [
                        worker.over("verify", &envelopes),
                        worker.over("peer-verify", &envelopes),
                        worker.over("peer-jwt", &jwts),
                    ],
                );
                let speed_up = least(&[plain, jwt]) / ours;
                speed_ups.extend((spelling == Spelling::Compact).then_some(speed_up));
                table.add(row![
                    size.name,
                    text.name(),
                    name,
                    figure(ours),
                    figure(plain),
                    figure(jwt),
                    times(speed_up)
                ]);
            }
        }
        if size == SMALL || size == TYPICAL {
            let work =
                format!("Verify from {}, {}: speed-up over the faster peer", language.name(), size.name);
            run.targets.at_least(work, geometric_mean(&speed_ups), goal);
        }
    }
    table.print();
    Ok(())
}
