//! The sender's side of a folder. The stress tests race readers and kills against it.

use std::fs;

use parabiont::{PublishOptions, Reason, Receipt, Surface, publish};

use crate::common::*;

pub fn options(now: i64) -> PublishOptions {
    PublishOptions { now: Some(now), ..Default::default() }
}

/// CEP 3.2-3: the name appears by one link, which replaces nothing.
#[test]
fn an_object_appears_once_under_its_surface_and_overwrites_nothing() {
    let (folder, envelope) = (tempfile::tempdir().unwrap(), pack("x").envelope);
    let notification =
        publish(&envelope, &folder, &PublishOptions { from_agent: Some("planner".into()), ..options(NOW) })
            .unwrap();
    let name = &notification.metadata.envelope_name;
    assert!(name.starts_with("20260921t141320z.release-work.build-agent.normal."));
    assert_eq!(Surface::parse(name).unwrap().parts.extension.unwrap().len(), 32);
    let expected = serde_json::json!({
        "from_agent": "planner", "to_agent": "build-agent", "poll_type": "PUSH",
        "metadata": {
            "envelope_name": name, "envelope_ref": folder.path().join(name),
            "schema": "parabiont-context/v0.1", "verification_state": "referenced",
        },
    });
    assert_eq!(serde_json::json!(notification), expected);

    publish(&envelope, &folder, &options(NOW)).unwrap();
    assert_eq!(names(folder.path()), [name.as_str()]);
    fs::write(folder.path().join(name), "someone else's").unwrap();
    assert_eq!(reason(publish(&envelope, &folder, &options(NOW))), Reason::FileUnusable);
    assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "someone else's");
}

/// CEP 11.2-1.
#[test]
fn what_is_stale_or_no_signed_object_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(reason(publish(pack("x").envelope, &folder, &options(NOW + 600))), Reason::Expired);
    assert_eq!(
        reason(publish(candidate_json(&["unreviewed"]), &folder, &options(NOW))),
        Reason::EnvelopeShape
    );
    assert_eq!(
        reason(publish(pack("x").envelope, folder.path().join("typo"), &options(NOW))),
        Reason::FileUnusable
    );
    let escaping = PublishOptions { priority: Some("../up".into()), ..options(NOW) };
    assert_eq!(reason(publish(pack("x").envelope, &folder, &escaping)), Reason::SurfaceInvalid);
    assert_eq!(names(folder.path()), [""; 0]);
}

/// CEP 3.3-2, 3.3-3.
#[test]
fn receipts_of_either_kind_are_carried_byte_for_byte() {
    let (place, sender) = (Place::new(), Place::new());
    let receiver = place.receiver().with_identity(&key());
    let (accepted, stale) = (pack("x").envelope, pack_with(&issuer(), &["x"], &at(0)).unwrap().envelope);
    let refused = receiver.accept(stale).unwrap_err().detail("receipt").unwrap().as_str().unwrap().to_owned();
    let outbox = place.subfolder("outbox");
    for receipt in [receiver.accept(accepted).unwrap().receipt.unwrap(), format!("{refused}\r\n")] {
        let path = publish(&receipt, &outbox, &options(NOW + 99_999)).unwrap().metadata.envelope_ref.unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), receipt);
    }
    assert_eq!(sender.receiver().receive(&outbox, &Default::default()).unwrap().items.len(), 2);
    let kept = sender
        .records("taken")
        .into_iter()
        .map(|record| Receipt::verify(record["object"].to_string(), &key().public_key()).unwrap());
    assert_eq!(
        kept.map(|receipt| receipt.decision.as_str()).collect::<std::collections::BTreeSet<_>>(),
        ["continue", "refuse"].into()
    );
    assert!(sender.records("accepted").is_empty());
}
