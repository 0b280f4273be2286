//! Signed objects and notifications: as they come, and signed afresh so as to get past the signature.

use std::collections::HashSet;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::Signature;
use parabiont::{
    AcceptOptions, Class, Notification, ObjectType, PublishOptions, Reason, Surface, inspect, publish,
};
use regex::Regex;
use serde_json::{Value, json};

use super::screen;
use super::world::*;

pub fn seeds() -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let options = PublishOptions { now: Some(NOW), ..Default::default() };
    let notification = json!(publish(envelope(1), folder.path(), &options).unwrap()).to_string();
    let mut seeds = column(include_str!("../../vectors/verify.jsonl"), "envelope");
    seeds.retain(|seed| seed.len() < 4096);
    // Repeated, or the envelopes of the vectors would crowd them out.
    let made = STORY.0.iter().chain([&notification]).cycle().take(45);
    seeds.extend(made.map(|object| object.clone().into_bytes()));
    seeds
}

pub fn check(input: &[u8]) -> bool {
    as_it_comes(input);
    // A new store is slow, so only some inputs get one.
    let with_store = input.iter().fold(0u8, |sum, &byte| sum.wrapping_add(byte)) % 8 == 0;
    if let Ok(notification) = orderly(Notification::parse(input)) {
        assert_eq!(Notification::parse(json!(notification).to_string()).unwrap(), notification);
        if with_store {
            let options = AcceptOptions { name: None, notification: Some(notification) };
            let result = orderly(Scratch::new().receiver().accept_announced(&STORY.0[0], &options));
            assert!(result.err().is_none_or(|error| error.reason() == Reason::Triage));
        }
    }

    let Ok(mut object @ Value::Object(_)) = serde_json::from_slice(input) else { return false };
    sign_afresh(&mut object);
    let signed = object.to_string();
    let verified = orderly(WORLD.verifier.verify(&signed));
    if object.get("capsule").is_some() {
        let plainly_good = has_keys(&object, &["capsule", "signature"]) && is_good(&object["capsule"]);
        assert_eq!(verified.is_ok(), plainly_good, "{verified:?}");
    }
    match &verified {
        Ok(capsule) => assert!(is_good(&serde_json::from_str(capsule.json()).unwrap())),
        // Before the signature is checked, a message may name a stranger's field.
        Err(error) if inspect(&signed).is_ok() => assert!(!error.message().contains(TEXT), "{error}"),
        Err(_) => {}
    }
    if with_store && inspect(&signed).is_ok() {
        in_a_store(&signed);
    }
    verified.is_ok()
}

fn as_it_comes(input: &[u8]) {
    let verified = orderly(WORLD.verifier.verify(input));
    let seen = match orderly(inspect(input)) {
        Ok(seen) => seen,
        Err(error) => {
            assert_eq!(error.class(), Class::Refused);
            return assert_eq!(verified.unwrap_err().reason(), error.reason());
        }
    };
    let again = inspect(serde_json::to_string_pretty(&seen.claimed).unwrap()).unwrap();
    assert_eq!((&again.claimed, again.content_digest), (&seen.claimed, seen.content_digest));
    assert!(seen.name.iter().all(|name| Surface::parse(name).is_ok()));

    let Ok(capsule) = verified else { return };
    let envelope_in = |object: &Value| object.get("envelope").unwrap_or(object).clone();
    let envelope = envelope_in(&seen.claimed);
    let signature = BASE64_STANDARD.decode(envelope["signature"].as_str().unwrap()).unwrap();
    let signature = Signature::from_slice(&signature).unwrap();
    WORLD.sender.verify_strict(capsule.json().as_bytes(), &signature).unwrap();
    assert_eq!(capsule.content_digest().as_str(), sha256(capsule.json()));
    assert_eq!(json!(capsule.state()), envelope["capsule"]["state"]);
    // Another parser must not see other content in the same bytes.
    if let Ok(plain) = serde_json::from_slice(input) {
        assert_eq!(canonical(&envelope_in(&plain)["capsule"]), capsule.json());
    }
}

fn sign_afresh(object: &mut Value) {
    let statement = |object: &Value, part: &str| {
        format!("{}\n{}", object["type"].as_str().unwrap_or_default(), canonical(&object[part]))
    };
    if let Some(capsule) = object.get("capsule") {
        object["signature"] = sign(&WORLD.sender, &canonical(capsule));
    } else if object["envelope"].is_object() && object["manifest"].is_object() {
        sign_afresh(&mut object["envelope"]);
        let digest = sha256(&canonical(&object["envelope"]["capsule"]));
        object["manifest"]["content_digest"] = format!("sha256:{digest}").into();
        object["signature"] = sign(&WORLD.sender, &statement(object, "manifest"));
    } else {
        object["signature"] = sign(&WORLD.sender, &statement(object, "body"));
        if object.get("countersignature").is_some() {
            object["countersignature"] = sign(&WORLD.recipient, &statement(object, "body"));
        }
    }
}

fn in_a_store(object: &str) {
    let scratch = Scratch::new();
    let receiver = scratch.receiver();
    let seen = inspect(object).unwrap();
    if matches!(seen.object_type, ObjectType::Attestation | ObjectType::Ending) {
        receiver.accept(&STORY.0[4]).unwrap();
    }
    match orderly(receiver.accept(object)) {
        Ok(decision) => {
            assert_eq!(receiver.accept(object).unwrap_err().reason(), Reason::Replay);
            if let Some(id) = decision.bond_id.filter(|_| decision.items > 0) {
                assert_eq!(receiver.read(&id).unwrap().json(), WORLD.verifier.verify(object).unwrap().json());
                assert!(scratch.store.revoke(&id).unwrap().seen);
                assert_eq!(receiver.read(&id).unwrap_err().reason(), Reason::Revoked);
            }
        }
        Err(error) => {
            assert!(!error.reason().as_str().starts_with("store-"), "{error}");
            assert!(scratch.store.bonds(&Default::default()).unwrap().items.is_empty());
        }
    }
    scratch.store.verify_history(None).unwrap();
}

fn has_keys(object: &Value, keys: &[&str]) -> bool {
    object.as_object().is_some_and(|members| {
        members.len() == keys.len() && keys.iter().all(|&key| members.contains_key(key))
    })
}

/// The schema and the base policy, written out plainly.
fn is_good(capsule: &Value) -> bool {
    static UUID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$").unwrap());
    static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new("^[A-Za-z0-9-]{1,64}$").unwrap());

    let time = |name: &str| canonical(&capsule[name]).parse::<i64>();
    let (Ok(from), Ok(until), Some(state)) =
        (time("issued_at"), time("expires_at"), capsule["state"].as_array())
    else {
        return false;
    };
    let mut ids = HashSet::new();
    let good_item = |item: &Value| {
        let [id, kind, topic, text] =
            ["id", "kind", "topic", "text"].map(|name| item[name].as_str().unwrap_or_default());
        has_keys(item, &["id", "kind", "topic", "text"])
            && ID.is_match(id)
            && ids.insert(id.to_owned())
            && ["fact", "decision", "task"].contains(&kind)
            && ["architecture", "release", "testing"].contains(&topic)
            && (1..=200).contains(&text.chars().count())
            && !screen::plainly_sensitive(text)
    };
    capsule.as_object().unwrap().len() == 8
        && capsule["version"] == "parabiont-context/v0.1"
        && capsule["bond_id"].as_str().is_some_and(|id| UUID.is_match(id))
        && capsule["audience"] == "build-agent"
        && capsule["purpose"] == "release-work"
        && capsule["policy_digest"] == WORLD.policy.digest().as_str()
        && (from..until).contains(&NOW)
        && until.abs_diff(from) <= 600
        && (1..=5).contains(&state.len())
        && state.iter().all(good_item)
}
