//! One binary for every target, so that there is one build. `run` names the target and its corpus.
#![no_main]

#[path = "../stress/checks/mod.rs"]
mod checks;

use std::env;
use std::path::Path;
use std::sync::LazyLock;

static TARGET: LazyLock<&checks::Target> =
    LazyLock::new(|| checks::target(&env::var("FUZZ_TARGET").unwrap()));

fn sow() {
    let corpus = env::var_os("FUZZ_CORPUS").unwrap();
    for (number, seed) in (TARGET.seeds)().iter().enumerate() {
        std::fs::write(Path::new(&corpus).join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| {
    (TARGET.check)(input);
});
