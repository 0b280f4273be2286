//! The unsigned inputs: policies, candidates and reviews, key files and surface names.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::pkcs8::EncodePrivateKey;
use parabiont::{Candidate, Issuer, Policy, PrivateKey, PublicKey, Reason, Review, Surface, Verifier};
use regex::Regex;
use serde_json::{Value, json};

use super::world::*;

pub fn policy_seeds() -> Vec<Vec<u8>> {
    let mut seeds = column(include_str!("../../vectors/policies.jsonl"), "text");
    let json = json!({
        "version": "axionorm/v0.1", "policy_id": "p", "audience": "a", "purpose": "b",
        "context": {"topics": ["release"], "kinds": ["fact"], "denied_labels": ["personal or private, née \"x\""]},
        "tools": [{"name": "workspace_read", "extensions": [".md"]}],
    });
    let starter = Policy::starter(*WORLD.policy.audience(), *WORLD.policy.purpose());
    seeds.extend([json.to_string(), format!("{json:#}"), starter].map(String::into_bytes));
    seeds
}

pub fn policy(input: &[u8]) -> bool {
    let policy = match orderly(Policy::parse(input)) {
        Ok(policy) => policy,
        Err(error) => {
            assert_eq!(error.reason(), Reason::PolicyInvalid);
            return false;
        }
    };
    assert!((30..=3600).contains(&policy.lease_seconds()));
    if let Ok(document) = serde_json::from_slice(input) {
        assert_eq!(policy.digest().as_str(), sha256(&canonical(&with_defaults(document))));
    }
    // Whatever a policy lets out, it lets in.
    let (key, candidate) = (private(&WORLD.sender), Candidate::parse(candidate(&["One.", "Two."])).unwrap());
    let packed = Issuer::new(&policy, &key).pack(&candidate, &approve_all(&candidate), &pack_options(1));
    if let Ok(packed) = orderly(packed) {
        Verifier::new(&policy, &key.public_key()).verify_at(packed.envelope, NOW).unwrap();
    }
    true
}

fn with_defaults(mut policy: Value) -> Value {
    let fill = |object: &mut Value, defaults: Value| {
        for (name, value) in defaults.as_object().unwrap() {
            object.as_object_mut().unwrap().entry(name).or_insert(value.clone());
        }
    };
    fill(&mut policy, json!({"lease_seconds": 600}));
    fill(&mut policy["context"], json!({"max_items": 100, "max_item_chars": 2000}));
    for tool in policy["tools"].as_array_mut().unwrap() {
        fill(tool, json!({"allow": false, "extensions": [], "max_bytes": 32768}));
    }
    policy
}

/// A candidate, the byte 1, and a review.
pub fn context_seeds() -> Vec<Vec<u8>> {
    let mut seeds: Vec<Vec<u8>> = lines(include_str!("../../vectors/pack.jsonl"))
        .map(|line| format!("{}\u{1}{}", line["candidate"], line["review"]).into())
        .collect();
    seeds.retain(|seed| seed.len() < 4096);
    let near_misses =
        ["DB_SECRET=$HOME", "https://me:@host/", "ghp_ eyJ.a.b AKIA", "a\u{200b}\u{200b}b 🏴\u{e0067}"];
    seeds.push(candidate(&near_misses).into());
    seeds
}

pub fn context(input: &[u8]) -> bool {
    let (candidate, review) = input.split_at(input.iter().position(|&byte| byte == 1).unwrap_or(input.len()));
    let review = orderly(Review::parse(review.get(1..).unwrap_or_default())).ok();
    review
        .iter()
        .for_each(|review| assert_eq!(json!(Review::parse(review.to_json()).unwrap()), json!(review)));
    let Ok(parsed) = orderly(Candidate::parse(candidate)) else { return false };
    if let Ok(plain) = serde_json::from_slice::<Value>(candidate) {
        assert_eq!(json!(parsed.items()), plain["items"]);
    }

    for review in review.into_iter().chain([approve_all(&parsed)]) {
        let packed = match orderly(WORLD.issuer.pack(&parsed, &review, &pack_options(1))) {
            Ok(packed) => packed,
            Err(error) => {
                assert!(!json!(error).to_string().contains(TEXT), "{error}");
                continue;
            }
        };
        let capsule = WORLD.verifier.verify(&packed.envelope).unwrap();
        let sent =
            parsed.items().iter().filter(|entry| packed.withheld.iter().all(|out| out.id != entry.item.id));
        assert!(sent.clone().map(|entry| &entry.item).eq(capsule.state()));
        for entry in sent {
            assert_eq!(json!(review)["approved"][entry.item.id.as_str()], sha256(&canonical(&json!(entry))));
            let labelled = |label: &str| entry.labels.iter().any(|own| own == label);
            assert!(labelled("technical") && !labelled("personal") && !labelled("credential"));
            assert!(!entry.item.text.contains(['\u{1b}', '\u{9b}', '\u{202d}', '\u{202e}']));
        }
    }
    true
}

pub fn key_seeds() -> Vec<Vec<u8>> {
    let key = private(&WORLD.sender);
    let second_version = WORLD.sender.to_pkcs8_pem(Default::default()).unwrap();
    let forms = |pem: String| {
        let wide = format!("\u{feff}{pem}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [pem.replace('\n', "\r\n").into(), wide, pem.into()]
    };
    let pems = [key.to_pem().to_string(), second_version.to_string(), key.public_key().to_pem()];
    let der = WORLD.sender.to_pkcs8_der().unwrap().as_bytes().to_vec();
    pems.into_iter().flat_map(forms).chain([der, WORLD.sender.to_keypair_bytes().into()]).collect()
}

pub fn keys(input: &[u8]) -> bool {
    // Mutating base64 seldom gives near-valid DER, so the input also goes inside a sound PEM frame.
    let body: Vec<_> = input.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
    for label in ["PRIVATE KEY", "PUBLIC KEY"] {
        key_file(format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", body.join("\n")).as_bytes());
    }
    if let Ok(key) = orderly(PrivateKey::from_raw(input)) {
        let public = BASE64_STANDARD.decode(key.public_key().to_string()).unwrap();
        assert!(input.len() == 32 || input[32..] == public);
    }
    key_file(input)
}

fn key_file(input: &[u8]) -> bool {
    let (private, public) = (orderly(PrivateKey::parse(input)), orderly(PublicKey::parse(input)));
    assert!(private.is_err() || public.is_err());
    if let Ok(key) = &private {
        assert_eq!(PrivateKey::parse(key.to_pem().as_bytes()).unwrap().public_key(), key.public_key());
    }
    if let Ok(key) = &public {
        assert_eq!(&PublicKey::parse(key.to_pem()).unwrap(), key);
        let raw = BASE64_STANDARD.decode(key.to_string()).unwrap();
        assert!(!ed25519_dalek::VerifyingKey::try_from(&raw[..]).unwrap().is_weak());
    }
    for error in [private.as_ref().err(), public.as_ref().err()].into_iter().flatten() {
        assert_eq!(error.reason(), Reason::KeyInvalid);
        assert!(error.message().split(' ').all(|word| word.len() < 24), "key material in: {error}");
    }
    private.is_ok() || public.is_ok()
}

pub fn surface_seeds() -> Vec<Vec<u8>> {
    let longest = format!("2026-05-14t06-41-48z.{0}.{0}.{1}.{0}", "a".repeat(48), "b".repeat(32));
    ["20260514T064148Z.release-work.build-agent.normal", "2026-05-14.a.b.c.0f", &longest]
        .map(Vec::from)
        .into()
}

pub fn surface(input: &[u8]) -> bool {
    static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r"^(D{8}[tT]D{6}[zZ]|D{4}-DD-DD([tT]DD-DD-DD[zZ])?)\.S{1,48}\.S{1,48}\.S{1,32}(\.S{1,48})?$";
        Regex::new(&pattern.replace('D', "[0-9]").replace('S', "[a-z0-9-]")).unwrap()
    });
    let name = String::from_utf8_lossy(input);
    let parsed = orderly(Surface::parse(&name));
    assert_eq!(parsed.is_ok(), name.len() <= 200 && GRAMMAR.is_match(&name), "{name:?}");
    parsed.is_ok_and(|surface| {
        assert_eq!(surface.name, name.to_ascii_lowercase());
        assert_eq!(Surface::build(surface.parts.clone()).unwrap(), surface);
        true
    })
}
