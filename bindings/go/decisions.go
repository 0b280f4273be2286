//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import (
	"encoding/base64"
	"time"
)

// A DecisionStatus is a recorded decision, with its outcome and its receipt.
type DecisionStatus struct {
	DecisionRef    string          `json:"decision_ref"`
	Decision       Verdict         `json:"decision"`
	Reason         Reason          `json:"reason"` // Of a refusal.
	BondID         string          `json:"bond_id"`
	ContentDigest  string          `json:"content_digest"`
	IssuedAt       time.Time       `json:"issued_at"`
	Head           Head            `json:"head"`
	Outcome        Outcome         `json:"outcome"` // Of a hand-over.
	ReceiptState   ReceiptState    `json:"receipt_state"`
	Receipt        []byte          `json:"receipt"`
	ReceiptAttempt *ReceiptAttempt `json:"receipt_attempt"`
	Statement      []byte          `json:"statement"` // What an outside minter signs to make the receipt.
}

// A ReceiptAttempt records that a minter refused to make a receipt.
type ReceiptAttempt struct {
	State  string   `json:"state"`
	Owner  string   `json:"owner"`  // The component that the refusal names, or "unattributed".
	Reason string   `json:"reason"` // The minter's own words.
	IsNot  []string `json:"is_not"` // What this record does not say.
}

// Decision looks a decision up.
func (s *Store) Decision(decisionRef string) (DecisionStatus, error) {
	return answer[DecisionStatus](fields{"decision_ref": decisionRef}, func(c *call) status {
		return C.parabiont_store_decision(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// RecordOutcome settles a hand-over that was left unresolved. [Receiver.HandOver] records its own.
func (s *Store) RecordOutcome(decisionRef string, outcome Outcome) (DecisionStatus, error) {
	return answer[DecisionStatus](fields{"decision_ref": decisionRef, "outcome": outcome}, func(c *call) status {
		return C.parabiont_store_record_outcome(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// AttachReceipt makes a decision's receipt from an outside minter's ed25519.Sign of its Statement.
func (s *Store) AttachReceipt(decisionRef string, minter *PublicKey, signature []byte) (DecisionStatus, error) {
	options := fields{"decision_ref": decisionRef, "signature": base64.StdEncoding.EncodeToString(signature)}
	return answer[DecisionStatus](options, func(c *call) status {
		return C.parabiont_store_attach_receipt(s.ptr, minter.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s, minter)
}

// RefuseReceipt records that a minter refused to make a receipt. Leave owner empty unless the refusal
// itself names a component.
func (s *Store) RefuseReceipt(decisionRef, reason, owner string) (DecisionStatus, error) {
	options := fields{"decision_ref": decisionRef, "reason": reason}
	if owner != "" {
		options["owner"] = owner
	}
	return answer[DecisionStatus](options, func(c *call) status {
		return C.parabiont_store_refuse_receipt(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}
