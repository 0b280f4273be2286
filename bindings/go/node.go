//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import "time"

// A Node is one run of a named node. One process holds a name at a time. Only [Node.Close] ends a run
// gracefully: a node that the garbage collector frees has crashed, so keep it reachable while it runs.
type Node struct {
	*handle[*C.parabiont_node]

	Started Start // The receipt of this run's start.
}

// A Restart is the choice that a node makes when it starts.
type Restart struct {
	Branch Branch `json:"branch"`
	Reason string `json:"reason"` // graceful-close, no-close-record, first-start, account-changed or no-identity.
	Head   *Head  `json:"head"`   // The history's head when the choice was made.
}

// A Start is a recorded choice.
type Start struct {
	Restart
	DecisionRef string `json:"decision_ref"`
	RuntimeID   string `json:"runtime_id"` // The same after a resume, and new after a reseed.
	Epoch       int64  `json:"epoch"`      // It only rises.
}

// PlanNode says what [StartNode] would choose now, and uses nothing up.
func PlanNode(store *Store, name string, identity *PrivateKey) (Restart, error) {
	return answer[Restart](fields{"name": name}, func(c *call) status {
		return C.parabiont_node_plan(store.ptr, identity.ptrOrNil(), c.options, c.optionsLen, &c.out, &c.err)
	}, withIdentity(identity, store)...)
}

// StartNode takes the name, chooses between resume and reseed, and records the choice. The identity is
// the account key, and may be nil.
func StartNode(store *Store, name string, identity *PrivateKey) (*Node, error) {
	var ptr *C.parabiont_node
	err := run(fields{"name": name}, func(c *call) status {
		return C.parabiont_node_start(store.ptr, identity.ptrOrNil(), c.options, c.optionsLen, &ptr, &c.err)
	}, withIdentity(identity, store)...)
	if err != nil {
		return nil, err
	}
	node := &Node{handle: own(ptr, func(ptr *C.parabiont_node) { C.parabiont_node_free(ptr) })}
	node.Started, err = answer[Start](nil, func(c *call) status {
		return C.parabiont_node_started(node.ptr, &c.out, &c.err)
	}, node)
	if err != nil {
		node.Abandon()
		return nil, err
	}
	return node, nil
}

// AttestOptions are the options of [Node.Attest].
type AttestOptions struct {
	Lifetime time.Duration `json:"seconds,omitempty"` // An hour by default, and a day at most.
}

// A Reattestation sorts a node's relationships by what a round of attesting did for them.
type Reattestation struct {
	Refreshed []Attested   `json:"refreshed"`
	Skipped   []Unattested `json:"skipped"` // They have ended, or are another account's.
	Refused   []Unattested `json:"refused"` // Either account has been revoked.
}

// Attested holds a relationship's fresh attestation, to be delivered to the peer.
type Attested struct {
	RelationshipID string    `json:"relationship_id"`
	Attestation    []byte    `json:"attestation"`
	ExpiresAt      time.Time `json:"expires_at"` // Attest again before then.
}

// Unattested names a relationship that got no attestation.
type Unattested struct {
	RelationshipID string `json:"relationship_id"`
	Reason         Reason `json:"reason"`
}

// Attest attests this runtime for every surviving relationship, with no handshake.
func (n *Node) Attest(options *AttestOptions) (Reattestation, error) {
	return answer[Reattestation](options, func(c *call) status {
		return C.parabiont_node_attest(n.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, n)
}

// Issuer returns an issuer that packs with the account key, and seals its parcels as this runtime.
func (n *Node) Issuer(policy *Policy, relationshipID string) (*Issuer, error) {
	return newIssuer(fields{"relationship_id": relationshipID}, func(c *call, out **C.parabiont_issuer) status {
		return C.parabiont_node_issuer(n.ptr, policy.ptr, c.options, c.optionsLen, out, &c.err)
	}, n, policy)
}

// Close records a graceful close, so that the next start resumes, and frees the node. If the record
// cannot be written it says why; the name is given up all the same, and the next start reseeds.
func (n *Node) Close() error {
	return n.closeAfter(func(ptr *C.parabiont_node) error {
		return run(nil, func(c *call) status { return C.parabiont_node_close(ptr, &c.err) })
	})
}

// Abandon frees the node as a crash would, so that the next start reseeds. After Close it does nothing:
// defer it, and call Close where the run has ended well.
func (n *Node) Abandon() { n.close() }
