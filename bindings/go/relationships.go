//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

// A Relationship is an agreement between two accounts.
type Relationship struct {
	RelationshipID string            `json:"relationship_id"`
	State          RelationshipState `json:"state"`
	Account        string            `json:"account"`  // The fingerprint of this side's account key.
	Peer           string            `json:"peer"`     // That of the other side's.
	Surfaces       []string          `json:"surfaces"` // Each is "PURPOSE.AUDIENCE".
	Object         []byte            `json:"object"`   // What both signed.
}

// Offer returns the signed offer of a relationship to a trusted peer. Each surface is "PURPOSE.AUDIENCE".
func (r *Receiver) Offer(peer *PublicKey, surfaces ...string) ([]byte, error) {
	return fetch(fields{"surfaces": surfaces}, func(c *call) status {
		return C.parabiont_receiver_offer(r.ptr, peer.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, r, peer)
}

// Countersign agrees to a peer's offer or ending, records that, and returns the object for the peer to
// accept.
func (r *Receiver) Countersign(object []byte) ([]byte, error) {
	return fetch(nil, func(c *call) status {
		return C.parabiont_receiver_countersign(r.ptr, chars(object), size(object), &c.out, &c.err)
	}, r)
}

// EndRelationship ends a relationship and its bonds at once, and returns the signed ending for the peer
// to accept or countersign.
func (r *Receiver) EndRelationship(relationshipID string) ([]byte, error) {
	return fetch(fields{"relationship_id": relationshipID}, func(c *call) status {
		return C.parabiont_receiver_end_relationship(r.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, r)
}

// Relationships lists relationships.
func (s *Store) Relationships(query *PageQuery) (Page[Relationship], error) {
	return answer[Page[Relationship]](query, func(c *call) status {
		return C.parabiont_store_relationships(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// AbandonRelationship ends a relationship and its bonds from this side alone, with no key.
func (s *Store) AbandonRelationship(relationshipID string) (Relationship, error) {
	return answer[Relationship](fields{"relationship_id": relationshipID}, func(c *call) status {
		return C.parabiont_store_abandon_relationship(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// AllowEnvelopes takes bare envelopes again from an issuer that a relationship made parcel-only.
func (s *Store) AllowEnvelopes(issuer string) error {
	return run(fields{"issuer": issuer}, func(c *call) status {
		return C.parabiont_store_allow_envelopes(s.ptr, c.options, c.optionsLen, &c.err)
	}, s)
}
