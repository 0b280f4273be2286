//! Policies, candidates, reviews and envelopes as people save them, and as they get them wrong.

use parabiont::{
    Candidate, Class, Policy, PrivateKey, PublicKey, Reason, Review, SchemaKind, ToolCall, schema,
};

use crate::common::*;

fn base_yaml() -> String {
    std::fs::read_to_string(format!("{VECTORS}/base.yaml")).unwrap()
}

fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    vec![
        format!("\u{feff}{text}").into(),
        format!("{text}\n\n  \n").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

fn indented(json: &str) -> String {
    format!("{:#}", serde_json::from_str::<serde_json::Value>(json).unwrap())
}

#[test]
fn a_bom_crlf_utf16_and_trailing_blank_lines_change_nothing() {
    let text = "Déjà vu: 日本語 😀";
    let candidate = Candidate::parse(candidate_json(&[text])).unwrap();
    let review = Review::approve(&candidate, ["item-0"]).unwrap().to_json();
    for saved in as_saved(&base_yaml()) {
        assert_eq!(Policy::parse(saved).unwrap().digest(), policy().digest());
    }
    for saved in as_saved(&indented(&candidate_json(&[text]))) {
        assert_eq!(Candidate::parse(saved).unwrap().items()[0].digest(), candidate.items()[0].digest());
    }
    for saved in as_saved(&indented(&review)) {
        assert_eq!(Review::parse(saved).unwrap().to_json(), review);
    }
    for saved in as_saved(&indented(&pack(text).envelope)) {
        assert_eq!(verifier_at(NOW).verify(saved).unwrap().state()[0].text, text);
    }
    for saved in as_saved(&key().to_pem()) {
        assert_eq!(PrivateKey::parse(saved).unwrap().public_key(), key().public_key());
    }
    for saved in as_saved(&key().public_key().to_pem()) {
        assert_eq!(PublicKey::parse(saved).unwrap(), key().public_key());
    }
}

#[test]
fn a_legacy_encoding_is_named_and_never_guessed() {
    let latin1: Vec<u8> = candidate_json(&["café"]).chars().map(|c| c as u8).collect();
    assert!(Candidate::parse(latin1).unwrap_err().message().contains("UTF-8"));
}

#[test]
fn a_bad_policy_is_invalid_and_names_its_field() {
    for (from, to, named) in [
        ("lease_seconds: 600", "lease_seconds: 29", "lease_seconds: expected a whole number from 30 to 3600"),
        ("lease_seconds", "lease_second", "lease_second: unknown field"),
        ("max_items: 5", "max_items: many", "context.max_items"),
        ("[fact,", "[idea,", "context.kinds[0]"),
        ("release-handoff", "2027", "put it in quotes"),
        ("600", "10m", "lease_seconds: expected a whole number"),
        ("allow: true, max", "allow: maybe, max", "tools[0].allow"),
        ("audience: build-agent", "audience: a\naudience: b", "duplicate"),
        ("max_items: 5", "required_labels: null", "context.required_labels"),
        ("purpose: release-work\n", "", "missing field `purpose`"),
    ] {
        let error = Policy::parse(base_yaml().replacen(from, to, 1)).unwrap_err();
        assert_eq!((error.class(), error.reason()), (Class::Invalid, Reason::PolicyInvalid));
        assert!(error.message().contains(named), "{error}");
    }
}

#[test]
fn a_json_policy_may_be_indented_with_tabs_and_escape_anything() {
    let yaml = "{version: axionorm/v0.1, policy_id: p, audience: a, purpose: b, tools: [],
                 context: {topics: [t], kinds: [fact], denied_labels: [é😀/, y, n]}}";
    let json = "{\n\t\"version\":\"axionorm\\/v0.1\",\n\t\"policy_id\":\"p\",\"audience\":\"a\",\"purpose\":\"b\",\"tools\":[],\n\t\
                \"context\":{\"topics\":[\"t\"],\"kinds\":[\"fact\"],\"denied_labels\":[\"\\u00e9\\ud83d\\ude00/\",\"y\",\"n\"]}}";
    assert_eq!(Policy::parse(json).unwrap().digest(), Policy::parse(yaml).unwrap().digest());
}

#[test]
fn no_message_quotes_the_text_or_the_secret_that_it_was_given() {
    let candidate = candidate_json(&["fine"]);
    for pointer in ["/items", "/items/0", "/items/0/id", "/items/0/kind", "/items/0/labels", "/version"] {
        let error = Candidate::parse(edited(&candidate, pointer, "Top secret, expected nobody")).unwrap_err();
        assert!(!error.message().contains("secret") && !error.message().contains("nobody"), "{error}");
    }
    let (pem, secret) = (key().to_pem(), key().to_pem().lines().nth(1).unwrap().to_owned());
    for error in [
        Policy::parse(&pem).unwrap_err(),
        Review::parse(&pem).unwrap_err(),
        PublicKey::parse(&pem).unwrap_err(),
    ] {
        assert!(!error.message().contains(&secret[24..40]), "{error}");
    }
}

#[test]
fn one_document_given_for_another_is_named() {
    let (candidate, envelope) = (candidate_json(&["x"]), pack("x").envelope);
    assert!(verifier_at(NOW).verify(&candidate).unwrap_err().message().contains("this is a candidate"));
    assert!(Review::parse(&candidate).unwrap_err().message().contains("items: unknown field"));
    assert!(Candidate::parse(envelope).unwrap_err().message().contains("capsule: unknown field"));
}

#[test]
fn a_review_that_approves_an_id_twice_is_invalid() {
    let entry = format!("\"a\": \"{}\"", "0".repeat(64));
    let review = |entries: &str| {
        Review::parse(format!(r#"{{"version": "axionorm-review/v0.1", "approved": {{{entries}}}}}"#))
    };
    assert!(review(&entry).is_ok());
    assert_eq!(reason(review(&format!("{entry}, {entry}"))), Reason::ReviewInvalid);
}

#[test]
fn a_tool_call_needs_its_rule_its_size_and_its_extension() {
    for (tool, bytes, path, allowed) in [
        ("context_read", 65_536, None, true),
        ("context_read", 65_537, None, false),
        ("workspace_read", 32_768, Some("src/lib.rs"), true),
        ("workspace_read", 1, Some("notes.md.exe"), false),
        ("workspace_read", 1, Some(".md"), false),
        ("workspace_read", 1, None, false),
        ("workspace_write", 1, Some("notes.md"), false),
        ("shell", 1, None, false),
    ] {
        let verdict = policy().check_tool(&ToolCall { tool: tool.into(), bytes, path: path.map(Into::into) });
        assert_eq!(
            verdict.map_err(|error| error.reason()),
            allowed.then_some(()).ok_or(Reason::ToolDenied),
            "{tool} {path:?}"
        );
    }
    let unsaid = Policy::parse(base_yaml().replace("allow: true, ", "")).unwrap();
    assert!(unsaid.check_tool(&ToolCall { tool: "context_read".into(), bytes: 1, path: None }).is_err());
}

#[test]
fn the_starter_policy_takes_names_that_yaml_would_read_as_something_else() {
    let policy = Policy::parse(Policy::starter("no".parse().unwrap(), "2027".parse().unwrap())).unwrap();
    assert_eq!((policy.audience().as_str(), policy.purpose().as_str()), ("no", "2027"));
}

#[test]
fn schemas_are_closed_and_the_capsules_has_its_fields() {
    assert!(SchemaKind::ALL.iter().all(|&kind| schema(kind)["additionalProperties"] == false));
    let envelope: serde_json::Value = serde_json::from_str(&pack("x").envelope).unwrap();
    let keys = |object: &serde_json::Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&schema(SchemaKind::Capsule)["properties"]), keys(&envelope["capsule"]));
}
