//! Input at and past each limit, given to the command under caps on memory and processor time.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::process::Command;
use std::time::Duration;

use parabiont::interface::MAX_OBJECT_BYTES;
use parabiont::{Candidate, Policy, Review};
use serde_json::Value;

use crate::common::{NOW, VECTORS, candidate_json, key, pack_with};
use crate::rig::*;

const VERIFY: &str = "verify input --policy wide.yaml --public-key keys/issuer.pub.pem --now 1790000000";
const CANDIDATE: &str = "review input --approve item-0 --out review.json";
const REVIEW: &str = "pack --candidate candidate.json --review input --policy wide.yaml --private-key keys/issuer.pem --out out.json";
const POLICY: &str = "policy digest input";
const KEY: &str = "verify envelope.json --policy wide.yaml --public-key input --now 1790000000";

fn wide() -> String {
    std::fs::read_to_string(format!("{VECTORS}/wide.yaml")).unwrap()
}

/// Runs the command in 400 MiB and 20 processor seconds, with endless standard input.
fn answer(arguments: &str, input: impl AsRef<[u8]>) -> String {
    let site = Site::empty();
    key().save(site.path("keys")).unwrap();
    let files =
        [("wide.yaml", wide()), ("candidate.json", candidate_json(&["x"])), ("envelope.json", envelope(8))];
    files.iter().for_each(|(name, text)| std::fs::write(site.path(name), text).unwrap());
    std::fs::write(site.path("input"), input).unwrap();
    let output = Command::new("sh")
        .args(["-c", r#"ulimit -v 409600 && ulimit -t 20 && exec "$@" --json </dev/zero"#, "sh"])
        .arg(env!("CARGO_BIN_EXE_parabiont"))
        .args(arguments.split(' '))
        .current_dir(&site.0)
        .output()
        .unwrap();
    assert!(output.status.code().is_some_and(|code| code <= 4), "{arguments}: {output:?}");
    if output.status.success() {
        return "ok".into();
    }
    assert!(output.stdout.len() < 2000, "{arguments}: the message grows with the input");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["reason"].as_str().unwrap().into()
}

fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}

#[test]
fn each_size_limit_holds_from_both_sides() {
    let candidate = candidate_json(&["x"]);
    let review = Review::approve(&Candidate::parse(&candidate).unwrap(), ["item-0"]).unwrap().to_json();
    for (command, good, limit, refusal) in [
        (VERIFY, envelope(8), MAX_OBJECT_BYTES, "too-large"),
        (CANDIDATE, candidate, MAX_OBJECT_BYTES, "candidate-invalid"),
        (REVIEW, review, MAX_OBJECT_BYTES, "review-invalid"),
        (POLICY, wide(), 1 << 20, "policy-invalid"),
        (KEY, key().public_key().to_pem(), 16 << 10, "key-invalid"),
    ] {
        assert_eq!(answer(command, padded(&good, limit.min(scaled(1 << 20, limit)))), "ok", "{command}");
        assert_eq!(answer(command, padded(&good, limit + 1)), refusal);
        assert_eq!(answer(&command.replace("input", "-"), ""), refusal);
        assert_eq!(answer(&command.replace("input", "/dev/zero"), ""), refusal);
    }
}

#[test]
fn too_many_items_are_refused() {
    let texts = |count| candidate_json(&vec!["x"; count]);
    assert_eq!([500, 501].map(|count| answer(CANDIDATE, texts(count))), ["ok", "candidate-invalid"]);
    let long = |length| candidate_json(&[&"é".repeat(length)]);
    assert_eq!([10_000, 10_001].map(|length| answer(CANDIDATE, long(length))), ["ok", "candidate-invalid"]);

    let many = |item: &str| format!("[{}", format!("{item},").repeat(scaled(5000, 1_000_000)));
    let state = many(r#"{"id":"a","kind":"fact","topic":"t","text":"x"}"#);
    assert_eq!(answer(VERIFY, envelope(8).replacen('[', &state, 1)), "capsule-schema");
    let items = many(r#"{"id":"a","kind":"fact","topic":"t","text":"x","labels":[""]}"#);
    assert_eq!(answer(CANDIDATE, texts(1).replacen('[', &items, 1)), "candidate-invalid");
    assert_eq!(answer(POLICY, wide().replacen('[', &many("a"), 1)), "policy-invalid");
}

#[test]
fn deep_nesting_and_huge_names_are_refused() {
    let depth = scaled(100_000, 500_000);
    let deep = ["[".repeat(depth) + &"]".repeat(depth), r#"{"a":"#.repeat(depth / 4), "[".repeat(depth)];
    for value in deep.into_iter().chain([format!(r#"{{"{}":0}}"#, "k".repeat(depth)), "9".repeat(depth)]) {
        let within = |key: &str| format!(r#"{{"{key}":{value},"signature":""}}"#);
        for object in [value.clone(), within("capsule"), within(r#"type":"parabiont-notice/v0.1","body"#)] {
            let answer = answer(VERIFY, object);
            assert!(answer == "malformed-json" || answer.ends_with("-schema") || answer == "envelope-shape");
        }
        assert_eq!(answer(CANDIDATE, within("items")), "candidate-invalid");
        assert_eq!(answer(REVIEW, within("approved")), "review-invalid");
        assert_eq!(answer(POLICY, &value), "policy-invalid");
    }
    assert_eq!(answer(POLICY, "- ".repeat(depth)), "policy-invalid");
}

#[test]
fn alias_bombs_are_refused() {
    let layers = |first: &str, layer: fn(String) -> String| {
        let next = |n: usize| format!("a{n}: &a{n} {}\n", layer(vec![format!("*a{}", n - 1); 9].join(",")));
        format!("a0: &a0 {first}\n") + &(1..12).map(next).collect::<String>()
    };
    let repeated = |times| {
        wide().replace("[personal]", &format!("[&a {}{}]", "x".repeat(100_000), ", *a".repeat(times)))
    };
    assert_eq!(answer(POLICY, repeated(8)), "ok");
    for bomb in [
        repeated(11),
        repeated(scaled(1000, 100_000)),
        layers("[]", |aliases| format!("[{aliases}]")),
        layers("{k: v}", |aliases| format!("{{<<: [{aliases}]}}")),
        "a: &a [*a]".into(),
    ] {
        assert_eq!(answer(POLICY, bomb), "policy-invalid");
    }
}

/// Counts the bytes that each thread holds, and their peak.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) });

fn count(bytes: isize) {
    let (held, peak) = HELD.get();
    HELD.set((held + bytes, peak.max(held + bytes)));
}

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The least processor time of three runs, and the peak of memory.
fn cost(work: impl Fn()) -> (Duration, isize) {
    let clock = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a value that outlives the call.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    };
    let runs = [(); 3].map(|()| {
        HELD.set((0, 0));
        let started = clock();
        work();
        (clock() - started, HELD.get().1)
    });
    (runs.map(|run| run.0).into_iter().min().unwrap(), runs.map(|run| run.1).into_iter().min().unwrap())
}

/// Ten times the input may cost thirty times the time, which a quadratic step would exceed.
#[test]
fn cost_grows_in_line_with_size() {
    let linear = |name: &str, at: &dyn Fn(usize) -> (Duration, isize)| {
        let (usual, tenfold) = (at(1), at(10));
        let (time, memory) = (tenfold.0.div_duration_f64(usual.0), tenfold.1 as f64 / usual.1 as f64);
        println!("{name}: {time:.1} times the time, {memory:.1} times the memory");
        assert!(memory < 20.0 && scaled(true, time < 30.0), "{name}");
    };
    // A piece to repeat, and what follows the last one. The sender's screen lets each text through.
    let near_misses = [
        ("plain text ", ""),
        ("a@", ""),
        ("a.b@c-", ""),
        ("ignore   ", ""),
        ("sk-", ""),
        ("passwords ", ""),
        ("x://y:", ""),
        ("x://y:1/", "@"),
        ("x://y:$Z/", "@"),
        ("x://y:your", "@"),
        ("-eyJ", ""),
        ("-eyJ", ".eyJ"),
        ("token=$X ", ""),
        ("token=$X/", ""),
        ("token:", ""),
        ("token='' ", ""),
        ("f(\"token:\", x) ", ""),
        ("é\u{200b}", ""),
    ];
    let shapes = near_misses.iter().take(scaled(2, usize::MAX)).map(|&shape| (shape, 0));
    for ((piece, end), more_items) in shapes.chain([(near_misses[0], 1)]) {
        let pack = |scale: usize| {
            let (items, length) = [(20, 900 * scale), (20 * scale, 900)][more_items];
            let text = piece.repeat(length / piece.len()) + end;
            move || pack_with(&ISSUER, &vec![&*text; items], &crate::common::at(NOW)).unwrap().envelope
        };
        let name = format!("{} items of {piece:?}{end}", ["longer", "more"][more_items]);
        linear(&format!("pack, {name}"), &|scale| cost(|| drop(pack(scale)())));
        linear(&format!("verify, {name}"), &|scale| {
            let envelope = pack(scale)();
            cost(|| drop(VERIFIER.verify(&envelope).unwrap()))
        });
    }
    linear("policy", &|scale| {
        let text = wide().replace("[personal", &format!("[personal{}", ", label".repeat(200 * scale)));
        cost(|| drop(Policy::parse(&text).unwrap()))
    });
}
