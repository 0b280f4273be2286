//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import (
	"encoding/json"
	"time"
)

// A HistoryQuery says which records to list.
type HistoryQuery struct {
	BondID  string `json:"bond_id,omitempty"`
	Lenient bool   `json:"lenient,omitempty"` // For repair work: label damage and go on, instead of failing.
	After   string `json:"after,omitempty"`   // The Next of the page before.
	Limit   int    `json:"limit,omitempty"`   // 100 by default, 10,000 at most.
}

// An Entry is one record of the history.
type Entry struct {
	Seq     int64           `json:"seq"`
	At      time.Time       `json:"at"`
	Summary string          `json:"summary"` // What happened, for people.
	Outcome Outcome         `json:"outcome"` // Of a hand-over.
	Damage  string          `json:"damage"`  // What the lenient reader found wrong here.
	Record  json.RawMessage `json:"record"`  // Nil if the lenient reader had to skip it.
}

// History lists the timeline.
func (s *Store) History(query *HistoryQuery) (Page[Entry], error) {
	return answer[Page[Entry]](query, func(c *call) status {
		return C.parabiont_store_history(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// A CleanHistory has been checked from its first record to its head.
type CleanHistory struct {
	History Reading `json:"history"` // Always [ReadingClean].
	Head    Head    `json:"head"`
}

// VerifyHistory checks the whole history and, unless head is nil, that it passes through that record.
// Damage is [ErrUnknown], with FirstBad set.
func (s *Store) VerifyHistory(head *Head) (CleanHistory, error) {
	return answer[CleanHistory](fields{"head": head}, func(c *call) status {
		return C.parabiont_store_verify_history(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// ExportHistory writes the history to a new file as JSON Lines.
func (s *Store) ExportHistory(to string) (CleanHistory, error) {
	return answer[CleanHistory](fields{"to": to}, func(c *call) status {
		return C.parabiont_store_export_history(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// VerifyExport is [Store.VerifyHistory] of an exported file, without its store.
func VerifyExport(path string, head *Head) (CleanHistory, error) {
	return answer[CleanHistory](fields{"path": path, "head": head}, func(c *call) status {
		return C.parabiont_verify_export(c.options, c.optionsLen, &c.out, &c.err)
	})
}

// Refusals is a page of the refusal log, oldest first.
type Refusals struct {
	Page[json.RawMessage]
	Kept    int64 `json:"kept"`    // How many records the log holds.
	Dropped int64 `json:"dropped"` // How many came after it was full, and were only counted.
}

// Refusals lists the refusals that are outside the history: those of objects that no trusted key signed,
// and repeats.
func (s *Store) Refusals(query *PageQuery) (Refusals, error) {
	return answer[Refusals](query, func(c *call) status {
		return C.parabiont_store_refusals(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}
