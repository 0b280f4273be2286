package parabiont

import (
	"errors"
	"fmt"
)

func (c Class) Error() string { return string(c) }

func (r Reason) Error() string { return string(r) }

// An Error says why a call failed. The fields after Message are set only where they apply.
type Error struct {
	Class     Class    `json:"verification_state"`
	Reason    Reason   `json:"reason"`
	StoppedAt Progress `json:"stopped_at,omitempty"` // The state that verification did not reach.
	Message   string   `json:"message"`              // The cause and the fix; never item text or a secret.

	Withheld        []Withheld        `json:"withheld,omitempty"`         // What packing left out.
	Shares          []ShareStatus     `json:"shares,omitempty"`           // After "undelivered", each peer's state.
	Problems        []string          `json:"problems,omitempty"`         // All that is wrong with a model's items.
	Recorded        bool              `json:"recorded,omitempty"`         // The store has this refusal on record.
	DecisionRef     string            `json:"decision_ref,omitempty"`     // For a replay, the first decision.
	BondID          string            `json:"bond_id,omitempty"`          // For a replay, the bond.
	Receipt         []byte            `json:"receipt,omitempty"`          // The decision's signed receipt.
	Successor       string            `json:"successor,omitempty"`        // The bond or store that took over.
	RevokedBy       Closer            `json:"revoked_by,omitempty"`       // Who closed the line.
	SignatureHalves map[string]string `json:"signature_halves,omitempty"` // Verdicts on "account" and "runtime".
	Segment         string            `json:"segment,omitempty"`          // The bad part of a surface name.
	FirstBad        int64             `json:"first_bad,omitempty"`        // The first damaged history record.
}

func (e *Error) Error() string { return fmt.Sprintf("%s (%s): %s", e.Class, e.Reason, e.Message) }

// Is matches the error's [Class] and its [Reason].
func (e *Error) Is(target error) bool { return target == e.Class || target == e.Reason }

// ReasonOf returns the reason of the [*Error] in err's chain, or "" if there is none.
func ReasonOf(err error) Reason {
	var failure *Error
	if errors.As(err, &failure) {
		return failure.Reason
	}
	return ""
}

func invalid(format string, args ...any) error {
	return &Error{Class: ErrInvalid, Reason: ReasonArgumentInvalid, Message: fmt.Sprintf(format, args...)}
}
