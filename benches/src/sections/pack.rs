//! Packing, beside Python doing the same work and jsonwebtoken only signing.

use crate::claims::SIZES;
use crate::peers::{Backend, Peers};
use crate::prose::TEXTS;
use crate::race::{geometric_mean, over};
use crate::report::{Table, figure, row, times};
use crate::scene::Scene;
use crate::worker::{Call, Language, Worker};
use crate::{Result, Run};

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let (issuer, peers) = (scene.issuer()?, Peers::new(&scene.key)?);
    let python = Worker::start(Language::Python, &scene)?;
    let mut table = Table::new(
        "Microseconds to parse a candidate and its review, check digests, policy and screens, and sign. \
         jsonwebtoken, on its faster backend, only serialises and signs. The speed-up is of C over plain Python.",
        "Size|Text|From C|From Python|Plain Python|jsonwebtoken|Speed-up",
    );
    for size in SIZES {
        let speed_ups = TEXTS.map(|text| {
            let corpus = scene.corpus(size, text);
            let inputs: Vec<_> = corpus.iter().map(|claims| scene.reviewed(claims)).collect();
            let call = |pair: &[Vec<u8>; 2]| Call {
                files: pair.each_ref().map(|it| scene.file(it)).into(),
                words: vec![],
            };
            let calls: Vec<_> = inputs.iter().map(call).collect();
            let [ours, bound, plain, aws, dalek] = run.pace.race(
                size.calls,
                [
                    over(&inputs, |[candidate, review]| issuer.pack(candidate, review)),
                    python.over("pack", &calls),
                    python.over("peer-pack", &calls),
                    over(&corpus, |claims| peers.encode_jwt(Backend::AwsLc, claims)),
                    over(&corpus, |claims| peers.encode_jwt(Backend::RustCrypto, claims)),
                ],
            );
            let figures = [ours, bound, plain, aws.min(dalek)].map(figure).into();
            table.add([row![size.name, text.name()], figures, row![times(plain / ours)]].concat());
            plain / ours
        });
        let work = format!("Pack, {}: speed-up over plain Python", size.name);
        run.targets.at_least(work, geometric_mean(&speed_ups), 3.0);
    }
    table.print();
    Ok(())
}
