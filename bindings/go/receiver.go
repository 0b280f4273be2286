//go:build !parabiont_nostore

package parabiont

// #include <stdlib.h>
// #include <parabiont.h>
import "C"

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
	return newReceiver(verifier, store, options.Identity, &receiverOptions{options.RequireReceipts})
}

func copyDecision(ptr *C.parabiont_decision) (decision Decision, err error) {
	defer C.parabiont_decision_free(ptr)
	err = decode(view(C.parabiont_decision_json(ptr)), &decision)
	return decision, err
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
