//go:build !parabiont_nostore

package parabiont

// #include <stdlib.h>
// #include <parabiont.h>
import "C"

// A Receiver accepts signed objects into a store, and reads bonds back out.
type Receiver struct {
	*handle[*C.parabiont_receiver]

	store *Store // Its own share, which is open as long as the receiver is.
}

// ReceiverOptions are the options of [NewReceiver].
type ReceiverOptions struct {
	Identity        *PrivateKey // With its own account key, a receiver signs receipts and can relate.
	RequireReceipts bool        // Refuse to read a bond until its decision has a receipt.
}

// NewReceiver makes a receiver that goes by the verifier's keys, policies and clock.
func NewReceiver(verifier *Verifier, store *Store, options *ReceiverOptions) (*Receiver, error) {
	if options == nil {
		options = &ReceiverOptions{}
	}
	var ptr *C.parabiont_receiver
	var share *Store
	err := run(fields{"require_receipts": options.RequireReceipts}, func(c *call) status {
		code := C.parabiont_receiver_new(verifier.ptr, store.ptr, options.Identity.ptrOrNil(),
			c.options, c.optionsLen, &ptr, &c.err)
		if code == C.PARABIONT_OK {
			share = shareStore(store.ptr, store.owners)
		}
		return code
	}, withIdentity(options.Identity, verifier, store)...)
	if err != nil {
		return nil, err
	}
	return &Receiver{own(ptr, func(ptr *C.parabiont_receiver) {
		C.parabiont_receiver_free(ptr)
		share.Close()
	}), share}, nil
}

// AcceptOptions say how an object was announced. They can only send it to triage.
type AcceptOptions struct {
	Name         string        `json:"name,omitempty"` // The name that it arrived under.
	Notification *Notification `json:"notification,omitempty"`
}

// A Decision to take an object has been synced to disk.
type Decision struct {
	VerificationState Progress   `json:"verification_state"` // Always [ProgressContinuationApproved].
	Decision          Verdict    `json:"decision"`           // [VerdictContinue] or [VerdictFork].
	DecisionRef       string     `json:"decision_ref"`
	ObjectType        ObjectType `json:"object_type"`
	BondID            string     `json:"bond_id"` // Empty for a relationship or an attestation.
	Items             int        `json:"items"`
	Receipt           []byte     `json:"receipt"` // Nil unless the receiver has an identity.
	Seen              bool       `json:"seen"`    // For a notice: the store knew its line. If not, it is blocked too.
}

// Accept verifies any signed object and records it; an envelope or parcel becomes a bond. Only
// [ReasonReplay] means that it had arrived before.
func (r *Receiver) Accept(object []byte, options *AcceptOptions) (decision Decision, err error) {
	var ptr *C.parabiont_decision
	err = run(options, func(c *call) status {
		return C.parabiont_receiver_accept(r.ptr, chars(object), size(object), c.options, c.optionsLen, &ptr, &c.err)
	}, r)
	if err == nil {
		defer C.parabiont_decision_free(ptr)
		err = decode(view(C.parabiont_decision_json(ptr)), &decision)
	}
	return decision, err
}

// A BatchResult is what [Receiver.Accept] would have returned for one object.
type BatchResult struct {
	Decision Decision `json:"decision"`
	Err      error    `json:"error"`
}

// AcceptBatch accepts objects in order, with one sync for every 128, and returns a result for each.
func (r *Receiver) AcceptBatch(objects [][]byte) ([]BatchResult, error) {
	// cgo lets no list of Go pointers through, so the objects are copied.
	list := make([]C.parabiont_str, len(objects))
	var first *C.parabiont_str
	for i, object := range objects {
		copied := C.CBytes(object)
		defer C.free(copied)
		list[i], first = C.parabiont_str{ptr: (*C.char)(copied), len: size(object)}, &list[0]
	}
	return answer[[]BatchResult](nil, func(c *call) status {
		return C.parabiont_receiver_accept_batch(r.ptr, first, C.size_t(len(list)), &c.out, &c.err)
	}, r)
}

// Read checks that a bond is not closed, and verifies it under the present clock, keys and policy. It
// writes nothing.
func (r *Receiver) Read(bondID string) (*Capsule, error) { return r.read(bondID, false) }

// ReadLatest is [Receiver.Read] of the current capsule of a line, given any of that line's ids.
func (r *Receiver) ReadLatest(bondID string) (*Capsule, error) { return r.read(bondID, true) }

func (r *Receiver) read(bondID string, latest C.bool) (*Capsule, error) {
	return newCapsule(nil, func(c *call, out **C.parabiont_capsule) status {
		return C.parabiont_receiver_read(r.ptr, chars(bondID), size(bondID), latest, out, &c.err)
	}, r)
}

// Close frees the receiver.
func (r *Receiver) Close() error { return r.close() }
