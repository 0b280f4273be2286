//! What a process pays before its verifier is warm, and the whole command beside OpenSSL's.

use std::process::{Command, Stdio};

use ed25519_dalek::Signer;

use crate::claims::{LARGE, SMALL, Spelling, TYPICAL};
use crate::probe::{self, finish, parabiont};
use crate::prose::{TEXTS, Text};
use crate::race::{geometric_mean, prepared, quantile};
use crate::report::{Table, figure, row, time, times};
use crate::scene::{Scene, WARM_UP};
use crate::{Result, Run};

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    first_calls(run, &scene)?;

    let mut table = Table::new(
        "The whole process. OpenSSL only checks the signature of the canonical bytes.",
        "Size|Text|`parabiont verify`|`openssl pkeyutl -verify`|Ratio",
    );
    for size in [SMALL, TYPICAL, LARGE] {
        let ratios = TEXTS.map(|text| {
            let ours = |envelope: &String| finish(parabiont(["verify", envelope]).args(scene.trust()), 0);
            let detached = |_| {
                let canonical = scene.claims(size, text).json(Spelling::Compact);
                [scene.file(scene.key.sign(canonical.as_bytes()).to_bytes()), scene.file(canonical)]
            };
            let openssl = |[signature, message]: &[String; 2]| {
                let mut command = Command::new("openssl");
                command.args([
                    "pkeyutl",
                    "-verify",
                    "-rawin",
                    "-pubin",
                    "-inkey",
                    &scene.path("issuer.pub.pem"),
                ]);
                command.args(["-sigfile", signature, "-in", message]);
                finish(command.stdin(Stdio::null()).stdout(Stdio::null()), 0)
            };
            let envelope = |_| scene.file(scene.envelope(size, text));
            let [ours, theirs] = run.pace.race(1, [prepared(envelope, ours), prepared(detached, openssl)]);
            table.add(row![size.name, text.name(), time(ours), time(theirs), times(ours / theirs)]);
            ours / theirs
        });
        let work = format!("`parabiont verify`, {}: time over OpenSSL's", size.name);
        run.targets.at_most(work, geometric_mean(&ratios), 1.0, "×");
    }
    table.print();
    Ok(())
}

fn first_calls(run: &Run, scene: &Scene) -> Result<()> {
    let mut table = Table::new(
        format!(
            "Microseconds through the C ABI in a new process, over its first {WARM_UP} calls on one envelope \
             of mixed text. The slowest is the one that builds the tables."
        ),
        "Size|Load policy and key|First call|Second|Slowest|Last",
    );
    for size in [SMALL, TYPICAL, LARGE] {
        let process =
            |_| probe::ask(&["first-call", &scene.path(""), &scene.file(scene.envelope(size, Text::Mixed))]);
        let processes = (0..run.pace.rounds * 2).map(process).collect::<Result<Vec<[f64; 5]>>>()?;
        let median = |at: usize| quantile(&mut processes.iter().map(|it| it[at]).collect::<Vec<_>>(), 0.5);
        table.add([row![size.name], (0..5).map(median).map(figure).collect()].concat());
    }
    table.print();
    Ok(())
}
