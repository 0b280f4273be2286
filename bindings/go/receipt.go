package parabiont

// #include <parabiont.h>
import "C"

import "time"

// A Head is a record of a history. Keep one elsewhere to notice a store that was swapped for an older one.
type Head struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// A Receipt is a receiver's signed decision.
type Receipt struct {
	DecisionRef   string    `json:"decision_ref"`
	Decision      Verdict   `json:"decision"`
	Reason        Reason    `json:"reason"` // Of a refusal.
	BondID        string    `json:"bond_id"`
	ContentDigest string    `json:"content_digest"`
	IssuedAt      time.Time `json:"issued_at"`
	Head          Head      `json:"head"` // The history's head once the decision was recorded.
}

// VerifyReceipt checks, offline, that this key signed a receipt.
func (k *PublicKey) VerifyReceipt(receipt []byte) (Receipt, error) {
	return answer[Receipt](nil, func(c *call) status {
		return C.parabiont_public_key_verify_receipt(k.ptr, chars(receipt), size(receipt), &c.out, &c.err)
	}, k)
}
