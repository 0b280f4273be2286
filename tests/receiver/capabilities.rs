use std::collections::BTreeSet;

use parabiont::{Class, Outcome, Reading, ReceiptState, capabilities};

/// CEP 9.3-1, 9.3-2: the report is held against the source, and against the manual.
#[test]
fn every_kind_of_record_is_written_somewhere_and_has_a_consumer() {
    let read =
        |path: &str| std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut code = String::new();
    for folder in ["store", "receiver", "delivery", "node"] {
        let files = std::fs::read_dir(format!("{}/src/{folder}", env!("CARGO_MANIFEST_DIR")))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let users = files.filter(|path| {
            path.is_file() && !["fact.rs", "summary.rs", "merge.rs"].iter().any(|name| path.ends_with(name))
        });
        code.extend(users.map(|path| std::fs::read_to_string(path).unwrap()));
    }
    let (facts, manual) = (read("src/store/fact.rs"), read("docs/formats.md"));
    let declared = regex::Regex::new(r#"(?m)^    (\w+)[^;\n]*\s+= "([a-z-]+)", read by"#).unwrap();
    let declared: Vec<_> = declared.captures_iter(&facts).map(|found| found.extract::<2>().1).collect();

    let report = capabilities();
    assert_eq!(
        report.records.iter().map(|record| record.kind).collect::<Vec<_>>(),
        declared.iter().map(|[_, kind]| *kind).collect::<Vec<_>>()
    );
    for (record, [variant, kind]) in report.records.iter().zip(declared) {
        let uses = code.matches(&format!("Fact::{variant}")).count();
        assert!(uses >= 1 && !record.consumer.is_empty(), "{kind} is never written, or has no consumer");
        assert!(manual.contains(&format!("`{kind}`")), "the manual lacks {kind}");
    }
}

/// CEP 9.3-3.
#[test]
fn the_states_that_are_never_merged_are_those_of_the_enums() {
    let report = capabilities();
    let states = |of| report.never_merged.iter().find(|set| set.of == of).unwrap().states.clone();
    assert_eq!(states("failure"), ["refused", "invalid", "absent", "unknown"]);
    assert_eq!(states("outcome"), ["executed", "failed", "never", "unresolved"]);
    assert_eq!(states("history"), ["clean", "absent", "unknown"]);
    assert_eq!(states("decision"), ["continue", "fork", "triage", "refuse"]);
    let counts = ["failure", "outcome", "history", "receipt"].map(|of| BTreeSet::from_iter(states(of)).len());
    assert_eq!(counts, [Class::ALL.len(), Outcome::ALL.len(), Reading::ALL.len(), ReceiptState::ALL.len()]);
    assert!(report.left_out.iter().any(|gap| gap.starts_with("encryption")));
}
