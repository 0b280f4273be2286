//! An exported history: as it comes, and chained afresh so as to get past the hashes.

use parabiont::{Class, Head, Reason, verify_export};
use serde_json::{Value, json};

use super::world::*;

pub fn seeds() -> Vec<Vec<u8>> {
    let lines: Vec<_> = STORY.1.split_inclusive(|&byte| byte == b'\n').collect();
    let pairs = lines.iter().map(|line| [lines[0], line].concat());
    pairs.chain((1..5).map(|length| lines[..length].concat())).collect()
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let read = |line: &str| serde_json::from_str::<Value>(line.trim_start_matches('\u{feff}')).ok();
    let mut lines: Vec<_> =
        text.split('\n').filter_map(read).filter(|line| line["record"].is_object()).collect();
    let clean = verdict(input, &lines);

    let mut prev = Value::Null;
    for (line, seq) in lines.iter_mut().zip(1..) {
        let mut record = line["record"].take();
        (record["seq"], record["prev"]) = (json!(seq), prev);
        prev = sha256(&canonical(&record)).into();
        *line = json!({"hash": prev, "record": record});
    }
    let chained: String = lines.iter().map(|line| canonical(line) + "\n").collect();
    verdict(chained.as_bytes(), &lines) || clean
}

/// Whether the export reads clean, in which case `lines` must be an unbroken chain.
fn verdict(export: &[u8], lines: &[Value]) -> bool {
    let head = match orderly(verify_export(export, None)) {
        Ok(clean) => clean.head,
        Err(error) => {
            assert!(matches!(error.class(), Class::Unknown | Class::Absent), "{error}");
            return false;
        }
    };
    let mut prev = &Value::Null;
    for (line, seq) in lines.iter().zip(1..) {
        assert_eq!((&line["record"]["seq"], &line["record"]["prev"]), (&json!(seq), prev));
        assert_eq!(line["hash"], sha256(&canonical(&line["record"])));
        prev = &line["hash"];
    }
    assert_eq!((head.seq, &json!(head.hash)), (lines.len() as i64, prev));
    verify_export(export, Some(head)).unwrap();
    for other in [Head { seq: head.seq + 1, ..head }, Head { hash: WORLD.policy.digest(), ..head }] {
        assert_eq!(verify_export(export, Some(other)).unwrap_err().reason(), Reason::HeadMismatch);
    }
    true
}
