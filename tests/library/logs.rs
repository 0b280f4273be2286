//! A log is beyond a withdrawal's reach, so `Debug` shows no item text.

use parabiont::{Candidate, PackOptions, ParcelOptions, Review, inspect};

use crate::common::*;

#[test]
fn debug_output_has_no_item_text() {
    let text = "Tuesday";
    let (packed, candidate) = (pack(text), Candidate::parse(candidate_json(&[text])).unwrap());
    let (capsule, earlier) =
        (verifier_at(NOW).verify(&packed.envelope).unwrap(), Some(packed.envelope.clone()));
    let review = Review::approve(&candidate, ["item-0"]).unwrap();
    let shown = format!(
        "{:?}",
        (
            (&packed, &candidate, &capsule, capsule.render(None), renew(&packed.envelope)),
            (inspect(&packed.envelope), policy().select(&candidate, &review, false)),
            PackOptions { updates: earlier.clone(), ..Default::default() },
            ParcelOptions { renews: earlier.clone(), fork_of: earlier, priority: None },
        )
    );
    let as_bytes = format!("{:?}", text.as_bytes());
    assert!(!shown.contains(text) && !shown.contains(as_bytes.trim_matches(['[', ']'])), "{shown}");
    assert!(shown.contains("item-0") && shown.contains(packed.bond_id.as_str()));
}
