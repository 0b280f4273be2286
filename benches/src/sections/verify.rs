//! Verification through the C ABI, beside the token libraries and beside the cryptography alone.

use ed25519_dalek::Signer;
use sha2::{Digest, Sha512};

use crate::chart::{self, Panel};
use crate::claims::{Claims, SIZES, SMALL, Size, Spelling, TYPICAL};
use crate::peers::{Backend, Peers};
use crate::prose::{TEXTS, Text};
use crate::race::{Pace, computing, geometric_mean, least, over};
use crate::report::{Table, count, figure, row, times};
use crate::scene::Scene;
use crate::{Result, Run, abi};

const COLUMNS: &str = "Size|Text|libparabiont|jsonwebtoken (aws-lc)|jsonwebtoken (RustCrypto)|pasetors|\
    biscuit-auth (base64)|biscuit-auth (binary)|Floor|Speed-up";

struct Times {
    ours: f64,
    /// In the order of the columns.
    peers: [f64; 5],
    floor: f64,
}

impl Times {
    fn speed_up(&self) -> f64 {
        least(&self.peers) / self.ours
    }

    fn row(&self, size: Size, text: Text) -> Vec<String> {
        let [aws, dalek, paseto, base64, binary] = self.peers.map(figure);
        let (ours, floor) = (figure(self.ours), figure(self.floor));
        row![size.name, text.name(), ours, aws, dalek, paseto, base64, binary, floor, times(self.speed_up())]
    }
}

pub fn run(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let (verifier, peers) = (scene.verifier()?, Peers::new(&scene.key)?);
    let mut compact = Table::new(
        "Microseconds to verify compact JSON and read its items. The speed-up is over the fastest peer. \
         The floor is SHA-512 and the signature check alone.",
        COLUMNS,
    );
    let mut spaced = Table::new("The same, spelled as Python's `json.dumps` does by default.", COLUMNS);
    let mut panels = Vec::new();
    for size in SIZES {
        let both = TEXTS.map(|text| {
            let corpus = scene.corpus(size, text);
            let race = |spelling| race(run.pace, &scene, &verifier, &peers, size, &corpus, spelling);
            let times = race(Spelling::Compact);
            compact.add(times.row(size, text));
            spaced.add(race(Spelling::Python).row(size, text));
            times
        });
        let mean = |of: fn(&Times) -> f64| geometric_mean(&both.each_ref().map(of));
        let (name, short) = (size.name, size == SMALL || size == TYPICAL);
        let goal = if short { 2.0 } else { 1.75 };
        run.targets.at_least(
            format!("Verify, {name}: speed-up over the fastest peer"),
            mean(Times::speed_up),
            goal,
        );
        if !short {
            let [ascii, _] = &both;
            let work = format!("Verify, {name}, ASCII: time over hash and signature");
            run.targets.at_most(work, ascii.ours / ascii.floor, 1.3, "×");
        }
        panels.push(Panel {
            title: format!("{name}: {} × {} characters", size.items, count(size.chars)),
            bars: vec![
                ("libparabiont", mean(|it| it.ours)),
                ("jsonwebtoken", mean(|it| least(&it.peers[..2]))),
                ("biscuit, base64", mean(|it| it.peers[3])),
                ("biscuit, binary", mean(|it| it.peers[4])),
                ("pasetors", mean(|it| it.peers[2])),
            ],
        });
    }
    compact.print();
    spaced.print();
    Ok(std::fs::write(std::env::var("PARABIONT_BENCH_CHART")?, chart::svg(&panels))?)
}

fn race(
    pace: Pace,
    scene: &Scene,
    verifier: &abi::Verifier,
    peers: &Peers,
    size: Size,
    corpus: &[Claims],
    spelling: Spelling,
) -> Times {
    let envelopes: Vec<_> = corpus.iter().map(|claims| claims.envelope(&scene.key, spelling)).collect();
    let payloads: Vec<_> = corpus.iter().map(|claims| claims.json(spelling)).collect();
    let jwts: Vec<_> = payloads.iter().map(|payload| peers.jwt(payload)).collect();
    let pasetos: Vec<_> = payloads.iter().map(|payload| peers.paseto(payload)).collect();
    let biscuit_texts: Vec<_> = payloads.iter().map(|payload| peers.biscuit_text(payload)).collect();
    let biscuits: Vec<_> = payloads.iter().map(|payload| peers.biscuit(payload)).collect();

    // The library's table check has no entry point of its own, so the floor is the lesser of two upper
    // bounds: dalek's check, and the hash of the rest plus the library's call on a small envelope.
    let canonical = corpus.iter().map(|claims| claims.json(Spelling::Compact));
    let signed: Vec<_> = canonical.map(|bytes| (scene.key.sign(bytes.as_bytes()), bytes)).collect();
    let (public, smallest) = (scene.key.verifying_key(), scene.envelopes(SMALL.distinct, SMALL, Text::Ascii));
    let hashed_in_small = scene.claims(SMALL, Text::Ascii).json(Spelling::Compact).len();
    let hash_and_check = |&number: &usize| {
        let rest = signed[number % signed.len()].1.as_bytes().get(hashed_in_small..).unwrap_or_default();
        abi::verifier_verify(verifier, &smallest[number % smallest.len()]).map(|_| Sha512::digest(rest))
    };

    let [ours, aws, dalek, paseto, base64, binary, strict, table] = pace.race(
        size.calls,
        [
            over(&envelopes, |envelope| verifier.verify(envelope)),
            over(&jwts, |token| peers.verify_jwt(Backend::AwsLc, token)),
            over(&jwts, |token| peers.verify_jwt(Backend::RustCrypto, token)),
            over(&pasetos, |token| peers.verify_paseto(token)),
            over(&biscuit_texts, |token| peers.verify_biscuit_text(token)),
            over(&biscuits, |token| peers.verify_biscuit(token)),
            over(&signed, |(signature, bytes)| public.verify_strict(bytes.as_bytes(), signature)),
            computing(|number| number, hash_and_check),
        ],
    );
    Times { ours, peers: [aws, dalek, paseto, base64, binary], floor: strict.min(table) }
}

pub fn near_misses(run: &mut Run) -> Result<()> {
    let scene = Scene::new()?;
    let verifier = scene.verifier()?;
    let mut table = Table::new(
        "Microseconds to verify text in which every other phrase nearly trips the screen.",
        "Size|Plain ASCII|Near misses|Ratio",
    );
    for size in SIZES {
        let corpora = [Text::Ascii, Text::NearMisses].map(|text| scene.envelopes(size.distinct, size, text));
        let contenders = corpora.each_ref().map(|corpus| over(corpus, |envelope| verifier.verify(envelope)));
        let [plain, near] = run.pace.race(size.calls, contenders);
        table.add(row![size.name, figure(plain), figure(near), times(near / plain)]);
        run.targets.at_most(
            format!("Near misses, {}: time over plain text", size.name),
            near / plain,
            3.0,
            "×",
        );
    }
    table.print();
    Ok(())
}
