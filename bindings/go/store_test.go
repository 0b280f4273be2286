package parabiont_test

import (
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	. "parabiont"
)

func TestAcceptReadRevoke(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	packed := s.pack(mondays, "second")
	decision := must(s.receiver.Accept(packed.Envelope, nil))
	equal(t, decision, Decision{
		ProgressContinuationApproved, VerdictContinue, decision.DecisionRef, ObjectEnvelope, packed.BondID, 2, nil, false,
	})
	equal(t, must(s.receiver.Read(packed.BondID)).State[0].Text, mondays)
	replay := fails(t, errOf(s.receiver.Accept(packed.Envelope, nil)), ReasonReplay)
	equal(t, []string{replay.DecisionRef, replay.BondID}, []string{decision.DecisionRef, packed.BondID})

	operator := must(OpenStore(s.path))
	defer operator.Close()
	equal(t, must(operator.Revoke(packed.BondID)), Revocation{true, ErasureDone})
	equal(t, must(operator.Revoke(someID)).Seen, false)
	equal(t, fails(t, errOf(s.receiver.Read(packed.BondID)), ReasonRevoked).RevokedBy, CloserOperator)
	fails(t, errOf(s.receiver.Read(anotherID)), ReasonBondAbsent)

	other := s.accept(mondays)
	equal(t, must(operator.RevokeKey(s.public.Fingerprint)), Revocation{true, ErasureDone})
	fails(t, errOf(s.receiver.Read(other.BondID)), ReasonIssuerRevoked)
}

func TestBatchAndLists(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	first, second := s.pack(mondays), s.pack(mondays)
	results := must(s.receiver.AcceptBatch([][]byte{first.Envelope, nil, newParty(1).pack("forged").Envelope, second.Envelope}))
	equal(t, []any{results[0].Err, results[3].Decision.BondID}, []any{nil, second.BondID})
	fails(t, results[1].Err, ReasonMalformedJSON)
	equal(t, fails(t, results[2].Err, ReasonBadSignature).Recorded, true)
	equal(t, len(must(s.receiver.AcceptBatch(nil))), 0)

	page := must(s.store.Bonds(&BondQuery{State: BondLive, Purpose: "release-work", Limit: 1}))
	equal(t, page.Items, []Bond{{
		first.BondID, BondLive, s.public.Fingerprint, s.public.Fingerprint, "build-agent", "release-work",
		now, first.ExpiresAt, 1, first.BondID, 0, results[0].Decision.DecisionRef, 0,
	}})
	page = must(s.store.Bonds(&BondQuery{After: page.Next}))
	equal(t, page, Page[Bond]{Items: []Bond{must(s.store.Newest(nil))}})
	fails(t, errOf(s.store.Newest(&BondQuery{Issuer: "nobody"})), ReasonBondAbsent)

	refusals := must(s.store.Refusals(&PageQuery{Limit: 1}))
	equal(t, []any{len(refusals.Items), refusals.Kept, refusals.Next != ""}, []any{1, int64(2), true})
	equal(t, strings.Contains(string(refusals.Items[0]), "malformed-json"), true)

	later := must(s.store.At(now.Add(time.Hour)))
	defer later.Close()
	equal(t, must(later.Prune()), Pruned{2, ErasureDone})
}

func TestHandOverRecordsTheOutcome(t *testing.T) {
	s, timeout := newSite(t, newParty(0), nil), errors.New("the model timed out")
	options := HandOverOptions{BondID: s.accept(mondays).BondID, Consumer: "planner"}
	for name, test := range map[string]struct {
		use      func() error
		outcome  Outcome
		err      error
		panicked any
	}{
		"nil":    {func() error { return nil }, OutcomeExecuted, nil, nil},
		"error":  {func() error { return timeout }, OutcomeFailed, timeout, nil},
		"never":  {func() error { return fmt.Errorf("%w: no quota", ErrNever) }, OutcomeNever, ErrNever, nil},
		"panic":  {func() error { panic("a bug") }, OutcomeFailed, nil, "a bug"},
		"goexit": {func() error { runtime.Goexit(); return nil }, OutcomeFailed, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var ref string
			var err error
			panicked := make(chan any)
			go func() {
				defer func() { panicked <- recover() }()
				err = s.receiver.HandOver(options, func(handover Handover) error {
					ref = handover.DecisionRef
					equal(t, handover.Capsule.State[0].Text, mondays)
					equal(t, must(s.store.Decision(ref)).Outcome, OutcomeUnresolved)
					return test.use()
				})
			}()
			equal(t, <-panicked, test.panicked)
			equal(t, errors.Is(err, test.err), true)
			equal(t, must(s.store.Decision(ref)).Outcome, test.outcome)
		})
	}
}

func TestHandOverOpensOnlyWhatWasAskedFor(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	revoked, newest := s.accept("old").BondID, s.accept("new").BondID
	must(s.store.Revoke(revoked))
	var handed []string
	use := func(handover Handover) error { handed = append(handed, handover.Capsule.BondID); return nil }
	fails(t, s.receiver.HandOver(HandOverOptions{BondID: revoked}, use), ReasonRevoked)
	fails(t, s.receiver.HandOver(HandOverOptions{Latest: true}, use), ReasonArgumentInvalid)
	fails(t, s.receiver.HandOver(HandOverOptions{BondID: newest, Newest: true}, use), ReasonArgumentInvalid)
	fails(t, s.receiver.HandOver(HandOverOptions{Newest: true}, nil), ReasonArgumentInvalid)
	check(s.receiver.HandOver(HandOverOptions{Newest: true}, use))
	equal(t, handed, []string{newest})
}

func TestHandOverOutlivesItsHandles(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	s.accept(mondays)
	check(s.store.Close())
	var ref string
	check(s.receiver.HandOver(HandOverOptions{Newest: true}, func(handover Handover) error {
		ref = handover.DecisionRef
		return s.receiver.Close()
	}))
	store := must(OpenStore(s.path))
	defer store.Close()
	equal(t, must(store.Decision(ref)).Outcome, OutcomeExecuted)
}

func TestHandOverReportsAnOutcomeThatWasNotRecorded(t *testing.T) {
	s, timeout := newSite(t, newParty(0), nil), errors.New("the model timed out")
	s.accept(mondays)
	var ref string
	settleThen := func(result error) error {
		return s.receiver.HandOver(HandOverOptions{Newest: true}, func(handover Handover) error {
			ref = handover.DecisionRef
			must(s.store.RecordOutcome(ref, OutcomeNever))
			return result
		})
	}
	failure := fails(t, settleThen(nil), ReasonAlreadySettled)
	equal(t, failure.DecisionRef, ref)
	err := settleThen(timeout)
	equal(t, errors.Is(err, timeout) && strings.Contains(err.Error(), "already-settled"), true)
}

func TestReceipts(t *testing.T) {
	account := newParty(1)
	signing := newSite(t, newParty(0), &ReceiverOptions{Identity: account.private})
	decision := signing.accept(mondays)
	receipt := must(account.public.VerifyReceipt(decision.Receipt))
	equal(t, []any{receipt.DecisionRef, receipt.BondID, receipt.Decision, receipt.IssuedAt},
		[]any{decision.DecisionRef, decision.BondID, VerdictContinue, now})
	must(signing.store.VerifyHistory(&receipt.Head))
	fails(t, errOf(signing.public.VerifyReceipt(decision.Receipt)), ReasonBadSignature)

	s := newSite(t, newParty(0), &ReceiverOptions{RequireReceipts: true})
	for owner, recorded := range map[string]string{"": "unattributed", "vault": "vault"} {
		attempt := must(s.store.RefuseReceipt(s.accept(mondays).DecisionRef, "quota", owner)).ReceiptAttempt
		equal(t, []string{attempt.Owner, attempt.Reason}, []string{recorded, "quota"})
	}
	decision = s.accept(mondays)
	fails(t, errOf(s.receiver.Read(decision.BondID)), ReasonReceiptMissing)
	signature := ed25519.Sign(rawKey(1), must(s.store.Decision(decision.DecisionRef)).Statement)
	status := must(s.store.AttachReceipt(decision.DecisionRef, account.public, signature))
	equal(t, status.ReceiptState, ReceiptPresent)
	equal(t, must(account.public.VerifyReceipt(status.Receipt)).Head, status.Head)
	must(s.receiver.Read(decision.BondID))
}

func TestHistory(t *testing.T) {
	s, export := newSite(t, newParty(0), nil), t.TempDir()+"/history.jsonl"
	other := s.accept("other").BondID
	id := s.accept(mondays).BondID
	must(s.store.Revoke(id))
	entries := must(s.store.History(&HistoryQuery{BondID: id, Lenient: true})).Items
	clean := must(s.store.VerifyHistory(nil))
	last := entries[len(entries)-1]
	equal(t, []any{last.At, last.Seq, clean.History}, []any{now, clean.Head.Seq, ReadingClean})
	equal(t, strings.Contains(last.Summary, id) && strings.Contains(string(last.Record), id), true)
	equal(t, strings.Contains(string(must(json.Marshal(entries))), other), false)

	equal(t, must(s.store.ExportHistory(export)), clean)
	equal(t, must(VerifyExport(export, nil)), clean)
	wrong := Head{1, clean.Head.Hash}
	equal(t, fails(t, errOf(VerifyExport(export, &wrong)), ReasonHeadMismatch).FirstBad, 1)
}

func TestBackupRestoreAndMove(t *testing.T) {
	s, folder := newSite(t, newParty(0), nil), t.TempDir()
	id := s.accept(mondays).BondID
	copied := must(s.store.Backup(folder + "/backup.db"))
	must(s.store.Revoke(id))
	check(s.receiver.Close())
	check(s.store.Close())

	backup := must(OpenStore(folder + "/backup.db"))
	defer backup.Close()
	equal(t, must(backup.RestoreTo(s.path)), Restored{copied.Head, 1, 0, true, ErasureDone})

	restored := must(OpenStore(s.path))
	defer restored.Close()
	other := newSite(t, newParty(0), nil)
	fails(t, errOf(backup.RestoreTo(other.path)), ReasonOtherStore)
	must(backup.RestoreWith(other.path, &RestoreOptions{Merge: true}))
	later := must(other.store.At(now.AddDate(100, 0, 0)))
	fails(t, errOf(later.Prune()), ReasonArgumentInvalid)
	equal(t, must(later.PruneWith(&PruneOptions{DryRun: true})).Erased, 1)
	equal(t, must(later.PruneFolderWith(folder, &PruneOptions{DryRun: true})).Removed, 0)

	must(restored.UndoMove())
	arrived := must(restored.MoveTo(folder + "/moved.db"))
	equal(t, strings.HasSuffix(fails(t, errOf(restored.Revoke(someID)), ReasonStoreRetired).Successor, "moved.db"), true)
	moved := must(OpenStore(folder + "/moved.db"))
	defer moved.Close()
	must(moved.VerifyHistory(&arrived.Head))
	equal(t, must(moved.Bonds(nil)).Items[0].State, BondRevoked)
}
