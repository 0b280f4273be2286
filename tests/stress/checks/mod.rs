//! What must hold for any input at all. `mutations` runs these briefly, and tests/fuzz under libFuzzer.

mod calls;
mod documents;
mod export;
mod location;
mod machine;
mod notes;
mod objects;
mod screen;
mod signature;
mod world;

pub struct Target {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if an invariant is broken. Says whether the input was let through, so that a run can
    /// show that it has seen both verdicts.
    pub check: fn(&[u8]) -> bool,
}

pub fn target(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).expect("a target of that name")
}

static TARGETS: [Target; 11] = [
    Target { name: "objects", seeds: objects::seeds, check: objects::check },
    Target { name: "policy", seeds: documents::policy_seeds, check: documents::policy },
    Target { name: "context", seeds: documents::context_seeds, check: documents::context },
    Target { name: "notes", seeds: notes::seeds, check: notes::check },
    Target { name: "keys", seeds: documents::key_seeds, check: documents::keys },
    Target { name: "surface", seeds: documents::surface_seeds, check: documents::surface },
    Target { name: "export", seeds: export::seeds, check: export::check },
    Target { name: "calls", seeds: calls::seeds, check: calls::check },
    Target { name: "signature", seeds: signature::seeds, check: signature::check },
    Target { name: "screen", seeds: screen::seeds, check: screen::check },
    Target { name: "location", seeds: location::seeds, check: location::check },
];
