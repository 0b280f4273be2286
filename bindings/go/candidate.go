package parabiont

// A CandidateItem is an item that is put up for review. Its labels stay with the sender.
type CandidateItem struct {
	ID     string   `json:"id"`
	Kind   Kind     `json:"kind"`
	Topic  string   `json:"topic"`
	Text   string   `json:"text" log:"-"`
	Labels []string `json:"labels"`
}

// NewCandidate writes items as a candidate document. It refuses invalid UTF-8; the other rules are checked
// by the calls that take the document.
func NewCandidate(items ...CandidateItem) ([]byte, error) {
	return encode(fields{"version": "parabiont-candidate/v0.1", "items": items})
}
