//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import (
	"errors"
	"fmt"
)

// ErrNever is what the function given to [Receiver.HandOver] returns, or wraps, to say that no model saw
// the capsule.
var ErrNever = errors.New("the capsule was never given to a model")

// HandOverOptions say which bond to hand to a model.
type HandOverOptions struct {
	BondID   string `json:"bond_id,omitempty"`  // It must be given, unless Newest is set.
	Newest   bool   `json:"newest,omitempty"`   // Take the newest live bond whose key and policy this receiver holds.
	Latest   bool   `json:"latest,omitempty"`   // Follow renewals and updates to the latest of its line.
	Consumer string `json:"consumer,omitempty"` // Who gets it, for the history.
}

// A Handover is a capsule, and the recorded decision to hand it to a model.
type Handover struct {
	DecisionRef string
	Capsule     *Capsule // Closed when the hand-over ends; its fields outlast that.
}

// HandOver reads a bond, records the decision to hand it to a model, calls use, and records the outcome:
// executed if use returns nil, never if it returns [ErrNever], and failed after any other error or a
// panic. A process that dies in between leaves the decision unresolved.
//
// It returns the error of use. If use succeeded and the outcome could not be recorded, it returns that
// [*Error], with the DecisionRef to give to [Store.RecordOutcome]. Closing the receiver does not wait for
// use, and the outcome is recorded all the same.
func (r *Receiver) HandOver(options HandOverOptions, use func(Handover) error) (err error) {
	if use == nil {
		return invalid("the function that uses the capsule is nil")
	}
	var handover Handover
	var store *Store
	handover.Capsule, err = newCapsule(options, func(c *call, out **C.parabiont_capsule) status {
		code := C.parabiont_receiver_hand_over(r.ptr, c.options, c.optionsLen, &c.out, out, &c.err)
		if code == C.PARABIONT_OK {
			handover.DecisionRef, store = string(take(c.out)), shareStore(r.store.ptr, r.store.owners)
		}
		return code
	}, r)
	if err != nil {
		return err
	}
	defer store.Close()
	defer handover.Capsule.Close()

	outcome := OutcomeFailed
	defer func() {
		var unrecorded *Error
		if _, failure := store.RecordOutcome(handover.DecisionRef, outcome); errors.As(failure, &unrecorded) {
			unrecorded.DecisionRef = handover.DecisionRef
			if err == nil {
				err = unrecorded
			} else {
				err = fmt.Errorf("%w; its outcome was not recorded: %v", err, unrecorded)
			}
		}
	}()
	if err = use(handover); err == nil {
		outcome = OutcomeExecuted
	} else if errors.Is(err, ErrNever) {
		outcome = OutcomeNever
	}
	return err
}
