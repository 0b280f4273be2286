//! Sequences of C calls, with handles freed in any order, NULLs and spoilt arguments.
//!
//! Besides the header's rules: a revoked bond is never read again, and the history stays clean.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "every call follows the header's rules")]

use std::collections::HashSet;
use std::ptr::{null, null_mut};

use parabiont::{Candidate, Store};
use serde_json::Value;

use super::machine::{Handle, Machine, Str, c};
use super::world::*;

/// The first kinds of step make one handle of each sort, and every sequence begins with them.
const OPENING: usize = 8;
const KINDS: usize = 60;

/// Makes a call from its handles, the templates of its strings, its scalars and the sort of its result.
macro_rules! call {
    ($m:ident, $name:ident($($handle:ident),* $(; $($text:ident = $template:expr),* $(; $scalar:expr => $type:ty)?)?) $(-> $sort:ident)?) => {{
        $(let $handle = $m.handle(stringify!($handle));)*
        $($(let $text = $m.argument($template);)*)?
        call!(@make $m, $name, [$($handle => Handle,)* $($($text.0 => *const u8, $text.1 => usize,)* $($scalar => $type,)?)?] $($sort)?)
    }};
    (@make $m:ident, $name:ident, [$($argument:tt)*] $sort:ident) => {
        $m.make(stringify!($sort), |out, err| c!($name($($argument)* out => *mut Handle, err => *mut Handle) -> i32))
    };
    (@make $m:ident, $name:ident, [$($argument:tt)*]) => {
        $m.attempt(|err| c!($name($($argument)* err => *mut Handle) -> i32)).then_some(Handle::default())
    };
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(8);
    (0..20).map(|_| (0..200).map(|_| if rng.bool() { rng.u8(..) } else { rng.u8(..3) }).collect()).collect()
}

pub fn check(input: &[u8]) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let keys = [&WORLD.recipient, &WORLD.sender].map(private);
    let candidate = candidate(&["The release branch is cut on Mondays.", "A NUL: \0."]);
    let mut m = Machine::default();
    m.texts.extend([
        ("folder", vec![folder.path().to_str().unwrap().into()]),
        ("secret", keys.iter().map(|key| key.to_pem().to_string()).collect()),
        ("review", vec![approve_all(&Candidate::parse(&candidate).unwrap()).to_json()]),
        ("candidate", vec![candidate]),
        ("object", STORY.0.iter().rev().cloned().collect()),
        ("bond_id", vec![BOND.into()]),
        ("decision_ref", vec!["none".into()]),
        ("relationship_id", vec![BOND.into()]),
        ("flag", vec!["true".into(), "false".into()]),
        ("now", [i64::MIN, i64::MAX, 0, NOW + 600, NOW, NOW, NOW, NOW].map(|now| now.to_string()).into()),
    ]);
    std::fs::create_dir(folder.path().join("in")).unwrap();

    let mut revoked = HashSet::new();
    (0..OPENING).for_each(|kind| assert!(step(&mut m, kind, &mut revoked).is_some(), "step {kind}"));
    (m.choices, m.successes) = (input, 0);
    let steps = (0..64).take_while(|_| {
        let kind = m.choose() % KINDS;
        step(&mut m, kind, &mut revoked);
        !m.choices.is_empty()
    });
    let mostly_succeeded = steps.count() < m.successes * 4 / 3;
    drop(m);
    Store::open(folder.path().join("bonds.db")).unwrap().verify_history(None).unwrap();
    mostly_succeeded
}

#[rustfmt::skip]
fn step(m: &mut Machine<'_>, kind: usize, revoked: &mut HashSet<String>) -> Option<Handle> {
    let (now, flag) = (m.text("now").parse::<i64>().unwrap(), m.text("flag") == "true");
    match kind {
        0 => call!(m, policy_parse(; text = POLICY) -> policy),
        1 => call!(m, private_key_parse(; pem = "$secret") -> private_key),
        2 => call!(m, private_key_public_key(private_key) -> public_key),
        3 => call!(m, issuer_new(policy, private_key) -> issuer),
        4 => {
            call!(m, verifier_builder_new() -> verifier_builder);
            call!(m, verifier_builder_policy(verifier_builder, policy));
            call!(m, verifier_builder_key(verifier_builder, public_key));
            call!(m, verifier_builder_clock(verifier_builder;; now => i64));
            call!(m, verifier_builder_build(verifier_builder) -> verifier)
        }
        5 => {
            call!(m, store_open(; path = "$folder/bonds.db"; true => bool) -> store);
            call!(m, store_at(store;; now => i64) -> store)
        }
        6 => call!(m, receiver_new(verifier, store, identity; o = r#"{"require_receipts":$flag}"#) -> receiver),
        7 => call!(m, node_start(store, identity; o = r#"{"name":"node-$flag"}"#) -> node),
        8 | 9 => {
            let packed = call!(m, issuer_pack(issuer; a = "$candidate", b = "$review", o = r#"{"now":$now}"#) -> packed)?;
            m.learn(&serde_json::from_str(&c!(packed_envelope(packed => Handle) -> Str).text()).unwrap());
            None
        }
        10..14 => {
            let decision = if kind < 13 {
                call!(m, receiver_accept(receiver; object = "$object", o = "") -> decision)?
            } else {
                call!(m, receiver_accept(receiver; object = "$object", o = r#"{"name":"2020-01-01.a.b.c"}"#) -> decision)?
            };
            let json: Value = serde_json::from_str(&c!(decision_json(decision => Handle) -> Str).text()).unwrap();
            assert!(json["items"] == 0 || !revoked.contains(json["bond_id"].as_str().unwrap()));
            m.learn(&json);
            None
        }
        14..17 => {
            let capsule = call!(m, receiver_read(receiver; id = "$bond_id"; flag => bool) -> capsule)?;
            assert!(!revoked.contains(&c!(capsule_bond_id(capsule => Handle) -> Str).text()));
            None
        }
        17 => {
            let (store, id, mut out) = (m.handle("store"), m.argument("$bond_id"), [false; 2]);
            let typed = String::from_utf8_lossy(&m.lent[0]).to_ascii_lowercase();
            let done = m.attempt(|err| c!(store_revoke(store => Handle, id.0 => *const u8, id.1 => usize, &raw mut out => *mut [bool; 2], err => *mut Handle) -> i32));
            revoked.extend(done.then_some(typed));
            None
        }
        18 => {
            let (capsule, index, mut item) = (m.handle("capsule"), m.choose() % 4, [Str(null(), 0); 4]);
            let found = m.attempt(|err| c!(capsule_item(capsule => Handle, index => usize, &raw mut item => *mut [Str; 4], err => *mut Handle) -> i32));
            assert_eq!(found, index < c!(capsule_item_count(capsule => Handle) -> usize));
            let json = c!(capsule_json(capsule => Handle) -> Str).text();
            assert!(!found || serde_json::from_str::<Value>(&json).unwrap()["state"][index]["text"] == item[3].text());
            None
        }
        19 => {
            let (capsule, budget) = (m.handle("capsule"), m.choose() * 4);
            let block = m.make("buffer", |out, err| c!(capsule_render(capsule => Handle, budget => usize, null_mut() => *mut usize, out => *mut Handle, err => *mut Handle) -> i32))?;
            assert!(c!(buffer_str(block => Handle) -> Str).text().len() <= budget);
            None
        }
        20 => {
            let (receiver, objects) = (m.handle("receiver"), [(); 3].map(|()| m.argument("$object")));
            m.make("buffer", |out, err| c!(receiver_accept_batch(receiver => Handle, objects.as_ptr() => *const Str, 3 => usize, out => *mut Handle, err => *mut Handle) -> i32))
        }
        21 => {
            let (receiver, o, mut reference) = (m.handle("receiver"), m.argument(r#"{"latest":$flag}"#), null_mut());
            let capsule = m.make("capsule", |out, err| c!(receiver_hand_over(receiver => Handle, o.0 => *const u8, o.1 => usize, &raw mut reference => *mut Handle, out => *mut Handle, err => *mut Handle) -> i32));
            assert_eq!(capsule.is_none(), reference.is_null());
            m.learn(&serde_json::json!({"decision_ref": c!(buffer_str(reference => Handle) -> Str).text()}));
            c!(buffer_free(reference => Handle));
            let capsule = capsule?;
            assert!(!revoked.contains(&c!(capsule_bond_id(capsule => Handle) -> Str).text()));
            None
        }
        22 => call!(m, verifier_verify_at(verifier; object = "$object"; now => i64) -> capsule),
        23 => call!(m, capsule_policy(capsule) -> policy),
        24 => call!(m, issuer_parcel(issuer; object = "$object", o = r#"{"priority":"high"}"#) -> buffer),
        25 => call!(m, issuer_renew(issuer; object = "$object", o = r#"{"now":$now}"#) -> buffer),
        26 => call!(m, issuer_notice(issuer; object = "$object", o = r#"{"now":$now}"#) -> buffer),
        27 => call!(m, review_approve(; a = "$candidate", o = r#"{"ids":["item-0"]}"#) -> buffer),
        28 => call!(m, policy_select(policy; a = "$candidate", b = "$review", o = r#"{"strict":$flag}"#) -> buffer),
        29 => call!(m, policy_check_tool(policy; o = r#"{"tool":"workspace_read","bytes":9,"path":"a/b.md"}"#)),
        30 => call!(m, inspect(; object = "$object") -> buffer),
        31 => call!(m, public_key_verify_receipt(public_key; object = "$object") -> buffer),
        32 => call!(m, publish(; object = "$object", to = "$folder/in", o = r#"{"now":$now}"#) -> buffer),
        33 => call!(m, receiver_receive(receiver; from = "$folder/in", o = "") -> buffer),
        34 => call!(m, receiver_answer(receiver; o = r#"{"decision_ref":"$decision_ref","yes":$flag}"#) -> buffer),
        35 => call!(m, receiver_offer(receiver, public_key; o = r#"{"surfaces":["release-work.build-agent"]}"#) -> buffer),
        36 => call!(m, receiver_countersign(receiver; object = "$object") -> buffer),
        37 => call!(m, receiver_end_relationship(receiver; o = r#"{"relationship_id":"$relationship_id"}"#) -> buffer),
        38 => call!(m, node_attest(node; o = r#"{"seconds":60}"#) -> buffer),
        39 => call!(m, node_issuer(node, policy; o = r#"{"relationship_id":"$relationship_id"}"#) -> issuer),
        40 => call!(m, node_close(node)),
        41 => call!(m, store_bonds(store; o = r#"{"state":"live","after":"1","limit":2}"#) -> buffer),
        42 => call!(m, store_newest(store; o = r#"{"purpose":"release-work"}"#) -> buffer),
        43 => call!(m, store_prune(store; o = "{}") -> buffer),
        44 => call!(m, store_history(store; o = r#"{"bond_id":"$bond_id","lenient":$flag,"after":"1"}"#) -> buffer),
        45 => call!(m, store_refusals(store; o = r#"{"after":"0","limit":3}"#) -> buffer),
        46 => call!(m, store_decision(store; o = r#"{"decision_ref":"$decision_ref"}"#) -> buffer),
        47 => call!(m, store_record_outcome(store; o = r#"{"decision_ref":"$decision_ref","outcome":"failed"}"#) -> buffer),
        48 => call!(m, store_refuse_receipt(store; o = r#"{"decision_ref":"$decision_ref","reason":"no"}"#) -> buffer),
        49 => call!(m, store_questions(store; o = r#"{"all":$flag}"#) -> buffer),
        50 => call!(m, store_report_probe(store; o = r#"{"decision_ref":"$decision_ref","channel":"c","answered":$flag}"#) -> buffer),
        51 => call!(m, store_relationships(store; o = r#"{"limit":1}"#) -> buffer),
        52 => call!(m, store_backup(store; o = r#"{"to":"$folder/backup.db"}"#) -> buffer),
        53 => call!(m, verifier_builder_issuer(verifier_builder; name = "peer"; null_mut() => Handle)).map(|_| panic!("took a NULL key")),
        54 => {
            call!(m, verifier_builder_key(verifier_builder, public_key));
            call!(m, verifier_builder_build(verifier_builder) -> verifier)
        }
        _ => {
            m.free_one();
            None
        }
    }
}
