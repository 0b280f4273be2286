//! What the integration tests share: one key, one policy, one clock.
#![allow(dead_code, reason = "each test file uses its own part")]

use parabiont::{
    Candidate, Error, Issuer, PackOptions, Packed, Policy, PrivateKey, Reason, Review, Verifier,
};
use serde_json::{Value, json};

pub const NOW: i64 = 1_790_000_000;
pub const VECTORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vectors");

/// The key of the interop vectors.
pub fn key() -> PrivateKey {
    PrivateKey::from_raw(&std::array::from_fn::<u8, 32, _>(|at| at as u8)).unwrap()
}

pub fn other_key(seed: u8) -> PrivateKey {
    PrivateKey::from_raw(&[seed; 32]).unwrap()
}

pub fn policy_named(name: &str) -> Policy {
    Policy::load(format!("{VECTORS}/{name}.yaml")).unwrap()
}

/// Leases of 600 seconds, and at most 5 items of 200 characters.
pub fn policy() -> Policy {
    policy_named("base")
}

/// The starter policy, with one piece of its text replaced.
pub fn starter_with(old: &str, new: &str) -> Policy {
    let text = Policy::starter("build-agent".parse().unwrap(), "release-work".parse().unwrap());
    assert!(text.contains(old));
    Policy::parse(text.replacen(old, new, 1)).unwrap()
}

pub fn starter() -> Policy {
    starter_with("", "")
}

pub fn values_only() -> Policy {
    starter_with("# screen: values", "screen: values")
}

pub fn ids(candidate: &Candidate) -> Vec<&str> {
    candidate.items().iter().map(|entry| entry.item.id.as_str()).collect()
}

pub fn texts(candidate: &Candidate) -> Vec<&str> {
    candidate.items().iter().map(|entry| entry.item.text.as_str()).collect()
}

pub fn issuer() -> Issuer {
    Issuer::new(&policy(), &key())
}

pub fn verifier_at(now: i64) -> Verifier {
    Verifier::builder().policy(&policy()).key(&key().public_key()).clock(now).build().unwrap()
}

pub fn vectors(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(format!("{VECTORS}/{name}.jsonl")).unwrap();
    let lines: Vec<Value> =
        text.split_terminator('\n').map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!lines.is_empty());
    lines
}

/// A candidate of one item for each text, with the ids `item-0`, `item-1` and so on.
pub fn candidate_json(texts: &[&str]) -> String {
    let item = |(at, text)| json!({"id": format!("item-{at}"), "kind": "fact", "topic": "release", "text": text, "labels": ["technical"]});
    json!({"version": "parabiont-candidate/v0.1", "items": texts.iter().enumerate().map(item).collect::<Vec<_>>()}).to_string()
}

/// Approves every text and packs them.
pub fn pack_with(issuer: &Issuer, texts: &[&str], options: &PackOptions) -> Result<Packed, Error> {
    let candidate = Candidate::parse(candidate_json(texts))?;
    let review = Review::approve(&candidate, candidate.items().iter().map(|entry| entry.item.id.as_str()))?;
    issuer.pack(&candidate, &review, options)
}

pub fn at(now: i64) -> PackOptions {
    PackOptions { now: Some(now), ..Default::default() }
}

/// One text, packed at [`NOW`] under a new id.
pub fn pack(text: &str) -> Packed {
    pack_with(&issuer(), &[text], &at(NOW)).unwrap()
}

/// One text in place of that of an envelope or parcel, packed at [`NOW`].
pub fn update(previous: &str, text: &str) -> Packed {
    pack_with(&issuer(), &[text], &PackOptions { updates: Some(previous.into()), ..at(NOW) }).unwrap()
}

/// The renewal of an envelope or parcel, issued at [`NOW`].
pub fn renew(previous: &str) -> parabiont::Sealed {
    issuer().renew(previous, &parabiont::RenewOptions { now: Some(NOW) }).unwrap()
}

pub fn notice(object: &str) -> String {
    issuer().notice(object, Some(NOW)).unwrap()
}

/// The bare envelope inside a parcel.
pub fn stripped(parcel: &str) -> String {
    serde_json::from_str::<Value>(parcel).unwrap()["envelope"].to_string()
}

/// The names in a folder, hidden ones too, in order.
pub fn names(folder: &std::path::Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The names in a delivery folder, less the file in which it remembers its store.
pub fn delivered(folder: &std::path::Path) -> Vec<String> {
    names(folder).into_iter().filter(|name| name != ".store").collect()
}

#[track_caller]
pub fn reason<T: std::fmt::Debug>(result: Result<T, Error>) -> Reason {
    result.unwrap_err().reason()
}

/// A JSON document with one value replaced.
pub fn edited(json: &str, pointer: &str, value: impl Into<Value>) -> String {
    let mut document: Value = serde_json::from_str(json).unwrap();
    *document.pointer_mut(pointer).unwrap() = value.into();
    document.to_string()
}

#[cfg(feature = "store")]
mod old;
#[cfg(feature = "store")]
mod place;
#[cfg(feature = "store")]
#[allow(unused_imports, reason = "each test file uses its own part")]
pub use {old::*, place::*};
