package parabiont_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "parabiont"
)

func TestLinesRenewCloseAndFork(t *testing.T) {
	s := newSite(t, newParty(0), nil)
	first := must(s.issuer.Parcel(s.pack(mondays).Envelope, &ParcelOptions{Priority: "high"}))
	equal(t, strings.Contains(must(Inspect(first.Parcel)).Name, ".high."), true)
	second := must(s.issuer.Renew(first.Parcel, &RenewOptions{Now: now}))
	equal(t, second, Sealed{second.Parcel, second.BondID, first.BondID, 1, now.Add(10 * time.Minute)})
	candidate, review := reviewed("changed")
	update := must(s.issuer.Pack(candidate, review, &PackOptions{Now: now, Updates: second.Parcel}))
	third := must(s.issuer.Parcel(update.Envelope, &ParcelOptions{Renews: second.Parcel}))
	for _, sealed := range []Sealed{first, second, third} {
		equal(t, must(s.receiver.Accept(sealed.Parcel, nil)).ObjectType, ObjectParcel)
	}
	equal(t, fails(t, errOf(s.receiver.Read(second.BondID)), ReasonSuperseded).Successor, third.BondID)
	equal(t, must(s.receiver.ReadLatest(first.BondID)).State[0].Text, "changed")

	must(s.receiver.Accept(must(s.issuer.Notice(first.Parcel, &NoticeOptions{Now: now})), nil))
	equal(t, fails(t, errOf(s.receiver.ReadLatest(first.BondID)), ReasonRevoked).RevokedBy, CloserIssuer)
	fork := must(s.issuer.Parcel(s.pack("anew").Envelope, &ParcelOptions{ForkOf: third.Parcel}))
	equal(t, must(s.receiver.Accept(fork.Parcel, nil)).Decision, VerdictFork)
}

func TestPublishAndReceive(t *testing.T) {
	s, folder := newSite(t, newParty(0), nil), t.TempDir()
	packed, stranger := s.pack(mondays), publish(newParty(1).pack(mondays).Envelope, folder)
	sent := must(Publish(packed.Envelope, folder, &PublishOptions{Priority: "low", FromAgent: "planner", Now: now}))
	equal(t, []any{sent.FromAgent, sent.ToAgent, sent.Metadata.VerificationState}, []any{"planner", "build-agent", ProgressReferenced})

	wire, arrived := must(json.Marshal(sent)), new(Notification)
	fails(t, errOf(s.receiver.Accept(wire, nil)), ReasonNotDelivered)
	check(json.Unmarshal(wire, arrived))
	files := must(s.receiver.Receive(folder, &ReceiveOptions{Notification: arrived})).Items
	equal(t, []any{len(files), files[0].Name, files[0].Fate, files[0].Decision.BondID, files[0].Err},
		[]any{1, sent.Metadata.EnvelopeName, FateRemoved, packed.BondID, nil})

	for _, options := range []*ReceiveOptions{nil, {Retry: true}} {
		file := must(s.receiver.Receive(folder, options)).Items[0]
		equal(t, file.Name, stranger.Metadata.EnvelopeName)
		fails(t, file.Err, ReasonBadSignature)
	}
	later := must(s.store.At(now.Add(time.Hour)))
	defer later.Close()
	equal(t, []int{must(s.store.PruneFolder(folder)), must(later.PruneFolder(folder))}, []int{0, 1})

	started := time.Now()
	equal(t, len(must(s.receiver.Receive(folder, &ReceiveOptions{Wait: 30 * time.Millisecond})).Items), 0)
	equal(t, time.Since(started) >= 30*time.Millisecond, true)
	fails(t, errOf(s.receiver.Receive(folder, &ReceiveOptions{Wait: -1})), ReasonArgumentInvalid)
}

func TestWatchReportsEachFileOnce(t *testing.T) {
	s, folder := newSite(t, newParty(0), nil), t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "notes.txt"), []byte("no signed object"), 0o600))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var fates []Fate
	err := s.receiver.Watch(ctx, folder, func(file Handled) error {
		if fates = append(fates, file.Fate); len(fates) < 3 {
			publish(s.pack(mondays).Envelope, folder)
		} else {
			cancel()
		}
		return nil
	})
	equal(t, err, context.Canceled)
	equal(t, fates, []Fate{FateLeft, FateRemoved, FateRemoved})
}

func TestWatchStops(t *testing.T) {
	s, folder, full := newSite(t, newParty(0), nil), t.TempDir(), errors.New("the queue is full")
	refuse := func(Handled) error { return full }
	idle, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
	defer cancel()
	equal(t, s.receiver.Watch(idle, folder, refuse), context.DeadlineExceeded)

	ctx := context.Background()
	publish(s.pack(mondays).Envelope, folder)
	equal(t, s.receiver.Watch(ctx, folder, refuse), full)
	equal(t, ReasonOf(s.receiver.Watch(ctx, folder+"/typo", refuse)) != "", true)
	fails(t, s.receiver.Watch(ctx, folder, nil), ReasonArgumentInvalid)
	time.AfterFunc(10*time.Millisecond, func() { s.receiver.Close() })
	fails(t, s.receiver.Watch(ctx, folder, refuse), ReasonArgumentInvalid)
}

func TestTriage(t *testing.T) {
	s, name := newSite(t, newParty(0), nil), "2026-05-14.other-work.build-agent.normal"
	ask := func(packed Packed) string {
		return fails(t, errOf(s.receiver.Accept(packed.Envelope, &AcceptOptions{Name: name})), ReasonTriage).DecisionRef
	}
	packed := s.pack(mondays)
	approved := ask(packed)
	equal(t, must(s.store.Questions(nil)).Items, []Question{{
		approved, QuestionOpen, packed.BondID, s.public.Fingerprint, []Disagreement{DisagreementName},
		name, "", now, packed.ExpiresAt,
	}})
	equal(t, must(s.store.ReportProbe(approved, "pager", true)).State, QuestionOpen)
	equal(t, must(s.store.ReportProbe(approved, "pager", false)).State, QuestionEscalated)
	equal(t, must(s.receiver.Answer(approved, true)).BondID, packed.BondID)
	equal(t, must(s.receiver.Answer(ask(s.pack(mondays)), false)), nil)
	equal(t, len(must(s.store.Questions(nil)).Items), 0)
	equal(t, len(must(s.store.Questions(&QuestionQuery{All: true})).Items), 2)
}

func TestHandOff(t *testing.T) {
	s, first, second := newSite(t, newParty(0), nil), t.TempDir(), t.TempDir()
	envelope := s.pack(mondays).Envelope
	name := publish(envelope, first).Metadata.EnvelopeName
	options := HandoffOptions{Folder: first, Name: name, Window: time.Minute, To: second, Preserved: []string{"content"}}
	equal(t, must(s.store.HandOff(options)), Handoff{HandoffWaiting, now.Add(time.Minute), nil})

	later := must(s.store.At(now.Add(2 * time.Minute)))
	defer later.Close()
	moved := must(later.HandOff(options))
	equal(t, []any{moved.State, exists(first, name), exists(second, moved.Notification.Metadata.EnvelopeName)},
		[]any{HandoffMoved, false, true})
	renewal := must(s.issuer.Renew(envelope, &RenewOptions{Now: now})).Parcel
	equal(t, exists(second, must(later.Publish(renewal, first, nil))[0].Metadata.EnvelopeName), true)
}
