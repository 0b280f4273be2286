package parabiont

// NewCandidate writes items as a candidate document. It refuses invalid UTF-8; the other rules are checked
// by the calls that take the document.
func NewCandidate(items ...CandidateItem) ([]byte, error) {
	return encode(fields{"version": "parabiont-candidate/v0.1", "items": items})
}
