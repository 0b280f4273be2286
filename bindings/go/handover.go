//go:build !parabiont_nostore

package parabiont

import (
	"errors"
	"fmt"
)

// ErrNever is what the function given to [Receiver.HandOver] returns, or wraps, to say that no model saw
// the capsule.
var ErrNever = errors.New("the capsule was never given to a model")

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
	begun, err := r.beginHandOver(&options)
	if err != nil {
		return err
	}
	defer begun.Close()
	var handover Handover
	if handover.DecisionRef, err = begun.DecisionRef(); err != nil {
		return err
	}
	if handover.Capsule, err = begun.Capsule(); err != nil {
		return err
	}
	defer handover.Capsule.Close()

	outcome := OutcomeFailed
	defer func() {
		if unrecorded := begun.Conclude(outcome); err == nil {
			err = unrecorded
		} else if unrecorded != nil {
			err = fmt.Errorf("%w; its outcome was not recorded: %v", err, unrecorded)
		}
	}()
	if err = use(handover); err == nil {
		outcome = OutcomeExecuted
	} else if errors.Is(err, ErrNever) {
		outcome = OutcomeNever
	}
	return err
}
