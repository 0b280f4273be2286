use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signer, SigningKey};
use parabiont::{Reason, Receipt, ReceiptState, Verdict, inspect};
use serde_json::json;

use crate::common::*;

#[test]
fn the_sender_checks_a_receipt_offline_and_it_pins_the_history() {
    let (place, packed) = (Place::new(), pack("x"));
    let (receiver, public) = (place.receiver().with_identity(&other_key(1)), other_key(1).public_key());
    let decision = receiver.accept(&packed.envelope).unwrap();
    let signed = decision.receipt.unwrap();

    let receipt = Receipt::verify(&signed, &public).unwrap();
    assert_eq!(
        (receipt.decision, receipt.bond_id, &receipt.decision_ref),
        (Verdict::Continue, Some(packed.bond_id), &decision.decision_ref)
    );
    assert_eq!(receipt.content_digest, inspect(&packed.envelope).unwrap().content_digest);
    assert!(place.store.verify_history(Some(receipt.head)).is_ok());

    assert_eq!(reason(Receipt::verify(&signed, &key().public_key())), Reason::BadSignature);
    assert_eq!(
        reason(Receipt::verify(edited(&signed, "/body/decision", "refuse"), &public)),
        Reason::BadSignature
    );
    assert_eq!(
        receiver.accept(&packed.envelope).unwrap_err().detail("receipt"),
        Some(&json!(signed)),
        "a retry gets it too"
    );
    assert_eq!(place.store.decision(&decision.decision_ref).unwrap().receipt, Some(signed));
}

#[test]
fn an_authentic_object_gets_a_receipt_of_its_refusal_and_a_forgery_none() {
    let (place, packed) = (Place::new(), pack("x"));
    let receiver = place.receiver_at(NOW + 600).with_identity(&other_key(1));
    let error = receiver.accept(&packed.envelope).unwrap_err();
    let receipt =
        Receipt::verify(error.detail("receipt").unwrap().as_str().unwrap(), &other_key(1).public_key())
            .unwrap();
    assert_eq!((receipt.decision, receipt.reason.as_deref()), (Verdict::Refuse, Some("expired")));
    assert_eq!(
        receiver.accept(edited(&packed.envelope, "/capsule/purpose", "x")).unwrap_err().detail("receipt"),
        None
    );
}

/// CEP 9.1-1 to 9.1-4, and the three meanings of no receipt.
#[test]
fn no_receipt_has_three_meanings_and_the_decision_stands() {
    let place = Place::new();
    let accept = |receiver: parabiont::Receiver| receiver.accept(pack("x").envelope).unwrap();
    let [plain, waiting, declined] =
        [place.receiver(), place.receiver().require_receipts(), place.receiver().require_receipts()]
            .map(accept);
    let words = format!("hsm-7: {}", "é".repeat(600));
    let status = place.store.refuse_receipt(&declined.decision_ref, &words, None).unwrap();

    let states = [&plain, &waiting, &declined]
        .map(|decision| place.store.decision(&decision.decision_ref).unwrap().receipt_state);
    assert_eq!(states, [ReceiptState::NotNeeded, ReceiptState::NotAttempted, ReceiptState::RefusedByMinter]);
    let json = json!(status);
    assert_eq!((&json["decision"], &json["receipt"]), (&json!("continue"), &json!(null)));
    let attempt = status.receipt_attempt.unwrap();
    assert_eq!(
        (&*attempt.state, &*attempt.owner, &*attempt.reason),
        ("receipt_refused_by_minter", "unattributed", &words[..1023])
    );
    assert_eq!(attempt.is_not.len(), 3);
    assert_eq!(
        place
            .store
            .refuse_receipt(&declined.decision_ref, "no", Some("hsm-7"))
            .unwrap()
            .receipt_attempt
            .unwrap()
            .owner,
        "hsm-7"
    );

    // The demand was recorded with the decision, so a receiver without it is held to it too.
    assert_eq!(reason(place.receiver().read(&declined.bond_id.unwrap())), Reason::ReceiptMissing);
    assert_eq!(
        reason(place.receiver().require_receipts().read(&plain.bond_id.unwrap())),
        Reason::ReceiptMissing
    );
}

#[test]
fn an_outside_minters_signature_becomes_the_receipt_and_opens_the_read() {
    let place = Place::new();
    let receiver = place.receiver().require_receipts();
    let decision = receiver.accept(pack("x").envelope).unwrap();
    let (reference, minter) = (&decision.decision_ref, other_key(5).public_key());
    let statement = place.store.refuse_receipt(reference, "busy", None).unwrap().statement;
    let sign = |text: &str| {
        BASE64_STANDARD
            .encode(SigningKey::from_bytes(&[5; 32]).sign(text.as_bytes()).to_bytes())
            .parse()
            .unwrap()
    };

    assert_eq!(reason(place.store.attach_receipt(reference, &minter, sign("other"))), Reason::BadSignature);
    assert_eq!(reason(receiver.read(&decision.bond_id.unwrap())), Reason::ReceiptMissing);
    let status = place.store.attach_receipt(reference, &minter, sign(&statement)).unwrap();
    assert_eq!(Receipt::verify(status.receipt.unwrap(), &minter).unwrap(), status.decision);
    assert!(receiver.read(&decision.bond_id.unwrap()).is_ok());
    assert_eq!(reason(place.store.refuse_receipt(reference, "late", None)), Reason::AlreadySettled);
}
