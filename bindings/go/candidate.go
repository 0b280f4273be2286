package parabiont

// #include <parabiont.h>
import "C"

// An Item is one piece of context.
type Item struct {
	ID    string `json:"id"` // Unique within the capsule.
	Kind  Kind   `json:"kind"`
	Topic string `json:"topic"`
	Text  string `json:"text"`
}

// A CandidateItem is an item that is put up for review. Its labels stay with the sender.
type CandidateItem struct {
	ID     string   `json:"id"`
	Kind   Kind     `json:"kind"`
	Topic  string   `json:"topic"`
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
}

// NewCandidate writes items as a candidate document. It refuses invalid UTF-8; the other rules are checked
// by the calls that take the document.
func NewCandidate(items ...CandidateItem) ([]byte, error) {
	return encode(fields{"version": "parabiont-candidate/v0.1", "items": items})
}

// Approve returns the review that approves these items of a candidate as they now stand.
func Approve(candidate []byte, ids ...string) ([]byte, error) {
	return fetch(fields{"ids": ids}, func(c *call) status {
		return C.parabiont_review_approve(chars(candidate), size(candidate), c.options, c.optionsLen, &c.out, &c.err)
	})
}
