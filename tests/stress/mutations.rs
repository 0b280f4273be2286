//! The fuzzer's checks on stable Rust, over seeded mutations of its seeds.

use fastrand::Rng;

use crate::checks::target;
use crate::rig::scaled;

const SPLINTERS: [&str; 20] = [
    "\"",
    "\\",
    "\\u0000",
    "\\ud800",
    "\u{feff}",
    "\u{1b}",
    "\n",
    "\r\n",
    " ",
    ",",
    "{}",
    "[]",
    "null",
    ".0",
    "e9",
    "-",
    "9223372036854775807",
    "&a ",
    "*a",
    "İ",
];

fn mutate(rng: &mut Rng, input: &mut Vec<u8>, other: &[u8]) {
    let span = |rng: &mut Rng, length: usize| {
        let start = rng.usize(..=length);
        start..length.min(start + rng.usize(..24))
    };
    let (here, there) = (span(rng, input.len()), span(rng, other.len()));
    let (gone, new) = match rng.u8(..8) {
        0 => (here, Vec::new()),
        1 => (here, other[there].to_vec()),
        2 => (here.start..here.start, input[here].to_vec()),
        3 => (here.start..here.start, rng.choice(SPLINTERS).unwrap().into()),
        4 => (here.start..input.len().min(here.start + 1), vec![rng.u8(..)]),
        _ => (here.start..input.len().min(here.start + 1), vec![rng.alphanumeric() as u8]),
    };
    input.splice(gone, new);
}

fn run(name: &str, rounds: usize) {
    let (target, mut rng) = (target(name), Rng::with_seed(8));
    let seeds = (target.seeds)();
    let mut verdicts = [0; 2];
    for round in 0..seeds.len() + scaled(rounds, rounds * 20) {
        let mut input = seeds[round % seeds.len()].clone();
        for _ in 0..if round < seeds.len() { 0 } else { rng.usize(1..4) } {
            let other = &seeds[rng.usize(..seeds.len())];
            mutate(&mut rng, &mut input, other);
        }
        let verdict = std::panic::catch_unwind(|| (target.check)(&input));
        verdicts[usize::from(verdict.unwrap_or_else(|_| panic!("on {}", input.escape_ascii())))] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > rounds / 100), "one-sided: {verdicts:?}");
}

macro_rules! targets {
    ($($name:ident: $rounds:literal),+) => {
        $(#[test]
        fn $name() {
            run(stringify!($name), $rounds);
        })+
    };
}

targets!(objects: 800, policy: 800, context: 800, notes: 2000, keys: 1000, surface: 5000, export: 600, calls: 15, signature: 1000, screen: 3000, location: 3000);
