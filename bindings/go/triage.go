//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import "time"

// A Question is an authentic object that is held until someone answers for it.
type Question struct {
	DecisionRef   string         `json:"decision_ref"`
	State         QuestionState  `json:"state"`
	BondID        string         `json:"bond_id"` // Not reserved.
	Issuer        string         `json:"issuer"`
	Disagreements []Disagreement `json:"disagreements"` // What a yes would waive.
	ClaimedName   string         `json:"claimed_name"`
	ClaimedSchema string         `json:"claimed_schema"`
	AskedAt       time.Time      `json:"asked_at"`
	ExpiresAt     time.Time      `json:"expires_at"` // The question outlasts the lease; a yes does not.
}

// A QuestionQuery says which questions to list.
type QuestionQuery struct {
	All   bool   `json:"all,omitempty"`   // Also those that no longer wait for an answer.
	After string `json:"after,omitempty"` // The Next of the page before.
	Limit int    `json:"limit,omitempty"` // 100 by default, 10,000 at most.
}

// Questions lists the questions that wait for an answer.
func (s *Store) Questions(query *QuestionQuery) (Page[Question], error) {
	return answer[Page[Question]](query, func(c *call) status {
		return C.parabiont_store_questions(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// ReportProbe records whether the channel to whoever should answer a question responded. Silence
// escalates the question.
func (s *Store) ReportProbe(decisionRef, channel string, answered bool) (Question, error) {
	options := fields{"decision_ref": decisionRef, "channel": channel, "answered": answered}
	return answer[Question](options, func(c *call) status {
		return C.parabiont_store_report_probe(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Answer answers an open question. A yes runs all of [Receiver.Accept] again; a no gives a nil decision.
func (r *Receiver) Answer(decisionRef string, yes bool) (*Decision, error) {
	return answer[*Decision](fields{"decision_ref": decisionRef, "yes": yes}, func(c *call) status {
		return C.parabiont_receiver_answer(r.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, r)
}
