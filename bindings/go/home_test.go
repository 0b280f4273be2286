package parabiont_test

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	. "parabiont"
)

var (
	background = context.Background()
	toBuilder  = &ShareOptions{To: []string{"builder"}}
)

// A pair is two homes that trust each other, and a file of notes.
type pair struct {
	planner, builder *Home
	folder, file     string
}

func newPair(t *testing.T) pair {
	folder := t.TempDir()
	home := func(name string) *Home {
		made := must(InitHome(filepath.Join(folder, name), nil))
		t.Cleanup(func() { made.Close() })
		return made
	}
	p := pair{home("planner"), home("builder"), folder, filepath.Join(folder, "HANDOFF.md")}
	must(p.planner.Trust(background, filepath.Join(folder, "builder/card.json"), nil))
	must(p.builder.Trust(background, filepath.Join(folder, "planner/card.json"), nil))
	check(os.WriteFile(p.file, []byte("# Release\n"+mondays+"\n\n# Staging\nSet DB_PASS=hunter2x9.\n"), 0o600))
	return p
}

func everything(draft Draft) (ids []string) {
	for _, item := range draft.Items {
		ids = append(ids, item.ID)
	}
	return ids
}

func (p pair) share() []ShareStatus {
	return must(p.planner.Share(background, p.file, toBuilder, everything))
}

func (p pair) text() string { return must(p.builder.Context(background, nil)).Text }

// takeDown moves a home's inbox away, and returns the function that brings it back.
func (p pair) takeDown(name string) func() {
	inbox := filepath.Join(p.folder, name, "inbox")
	check(os.Rename(inbox, inbox+".away"))
	return func() { check(os.Rename(inbox+".away", inbox)) }
}

// blockWriters takes the writers' lock of a home's store, until the file is closed.
func (p pair) blockWriters(t *testing.T, name string) *os.File {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a lock that holds against its own process")
	}
	const ofdSetLockWait = 38 // F_OFD_SETLKW
	file := must(os.OpenFile(filepath.Join(p.folder, name, "store.db-lock"), os.O_RDWR, 0))
	check(syscall.FcntlFlock(file.Fd(), ofdSetLockWait, &syscall.Flock_t{Type: syscall.F_WRLCK, Len: 1}))
	return file
}

func TestAFileIsSharedUpdatedAndWithdrawn(t *testing.T) {
	p := newPair(t)
	equal(t, p.text(), "")
	equal(t, p.share()[0].State, ShareStateDelivered)
	equal(t, strings.Contains(p.text(), "DB_PASS=[secret]"), true)

	must(p.planner.Share(background, p.file, nil, func(Draft) []string { return []string{"release"} }))
	equal(t, strings.Contains(p.text(), mondays), true)
	equal(t, strings.Contains(p.text(), "DB_PASS"), false)
	equal(t, must(p.builder.Status(background, nil)).Held[0].Sender, "planner")

	fails(t, errOf(p.planner.Withdraw(background, "handof", "")), ReasonShareAbsent)
	equal(t, must(p.planner.Withdraw(background, "handoff", ""))[0].State, ShareStateWithdrawn)
	equal(t, p.text(), "")
	fails(t, errOf(OpenHome(filepath.Join(p.folder, "planer"))), ReasonHomeAbsent)
}

func TestNoIDsApproveNothing(t *testing.T) {
	p := newPair(t)
	fails(t, errOf(p.planner.Share(background, p.file, toBuilder, nil)), ReasonArgumentInvalid)
	for _, ids := range [][]string{nil, {}} {
		draft := must(p.planner.Propose(background, p.file, toBuilder))
		fails(t, errOf(p.planner.Approve(background, draft.ID, ids...)), ReasonNothingToPack)
		equal(t, p.text(), "")

		p.share()
		shares := must(p.planner.Share(background, p.file, nil, func(Draft) []string { return ids }))
		equal(t, shares[0].State, ShareStateWithdrawn)
		equal(t, p.text(), "")
	}
}

func TestAnEmptyListOfSendersSelectsNothing(t *testing.T) {
	p := newPair(t)
	p.share()
	cancellable, cancel := context.WithCancel(background)
	defer cancel()
	for _, ctx := range []context.Context{background, cancellable} {
		from := func(senders []string) string {
			return must(p.builder.Context(ctx, &ContextOptions{Senders: senders})).Text
		}
		equal(t, from([]string{}), "")
		equal(t, strings.Contains(from(nil), mondays), true)
		equal(t, from([]string{"planner"}), must(p.builder.Context(ctx, nil)).Text)
		equal(t, len(must(p.builder.Drafts(ctx))), 0)
	}
}

func TestAWithdrawalIsUnknownUntilItIsDelivered(t *testing.T) {
	p := newPair(t)
	p.share()
	bringBack := p.takeDown("builder")
	failure := fails(t, errOf(p.planner.Withdraw(background, "handoff", "")), ReasonUndelivered)
	equal(t, failure.Class, ErrUnknown)
	equal(t, failure.Shares[0].State, ShareStateWithdrawing)
	bringBack()
	equal(t, must(p.planner.Sync(background)).Delivered, 1)
	equal(t, p.text(), "")
}

func TestAContextThatHasEndedDoesNothing(t *testing.T) {
	p := newPair(t)
	ctx, cancel := context.WithCancel(background)
	cancelAndApprove := func(draft Draft) []string {
		cancel()
		return everything(draft)
	}
	equal(t, errOf(p.planner.Share(ctx, p.file, toBuilder, cancelAndApprove)), context.Canceled)
	equal(t, p.text(), "")

	must(p.planner.ApproveAll(background, must(p.planner.Drafts(background))[0].ID))
	equal(t, errOf(p.planner.Withdraw(ctx, "handoff", "")), context.Canceled)
	equal(t, errOf(p.builder.Context(ctx, nil)), context.Canceled)
	equal(t, p.planner.Run(ctx), context.Canceled)
	equal(t, must(p.planner.Status(background, nil)).SyncedAt.IsZero(), true)
	equal(t, strings.Contains(p.text(), mondays), true)
}

func TestACancelledReadReturnsAndCloseWaitsForItsWork(t *testing.T) {
	p := newPair(t)
	p.share()
	lock := p.blockWriters(t, "builder")
	ctx, cancel := context.WithTimeout(background, 500*time.Millisecond)
	defer cancel()
	options := &ContextOptions{Senders: []string{"planner"}}
	equal(t, errOf(p.builder.Context(ctx, options)), context.DeadlineExceeded)
	options.Senders[0] = "reused" // The race detector would report a read that still used this.

	closed := make(chan error)
	go func() { closed <- p.builder.Close() }()
	select {
	case <-closed:
		t.Fatal("the home was freed under a call")
	case <-time.After(100 * time.Millisecond):
	}
	lock.Close()
	check(<-closed)
	fails(t, errOf(p.builder.Context(background, nil)), ReasonArgumentInvalid)

	p.builder = must(OpenHome(filepath.Join(p.folder, "builder")))
	defer p.builder.Close()
	equal(t, strings.Contains(p.text(), mondays), true)
}

func TestAWriteThatHasBegunReportsItsOwnResult(t *testing.T) {
	p := newPair(t)
	p.share()
	lock := p.blockWriters(t, "planner")
	ctx, cancel := context.WithCancel(background)
	time.AfterFunc(500*time.Millisecond, func() {
		cancel()
		lock.Close()
	})
	equal(t, must(p.planner.Withdraw(ctx, "handoff", ""))[0].State, ShareStateWithdrawn)
	equal(t, ctx.Err(), context.Canceled)
	equal(t, p.text(), "")
}

// logLines gives each line of a log to whoever receives from it.
type logLines chan string

func (lines logLines) Write(line []byte) (int, error) {
	lines <- string(line)
	return len(line), nil
}

func (lines logLines) expect(t *testing.T, part string) {
	t.Helper()
	select {
	case line := <-lines:
		if !strings.Contains(line, part) {
			t.Fatalf("logged %q, want %q", line, part)
		}
	case <-time.After(30 * time.Second):
		t.Fatalf("%q was never logged", part)
	}
}

func TestRunLogsAFailureOnceAndGoesOnToRenew(t *testing.T) {
	p, lines := newPair(t), make(logLines, 100)
	log.SetOutput(lines)
	defer log.SetOutput(os.Stderr)
	p.share()
	first, later := p.text(), time.Now().Add(2*time.Hour)
	p.planner, p.builder = must(p.planner.At(later)), must(p.builder.At(later))
	defer p.planner.Close()
	defer p.builder.Close()
	equal(t, p.text(), "")

	bringBack := p.takeDown("builder")
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	ended := make(chan error)
	go func() { ended <- p.planner.Run(ctx) }()
	lines.expect(t, "planner could not sync")
	equal(t, len(must(p.planner.Status(ctx, nil)).Problems), 1)
	time.Sleep(1500 * time.Millisecond)
	bringBack()
	lines.expect(t, "planner syncs again")
	equal(t, p.text(), first)
	cancel()
	equal(t, <-ended, context.Canceled)
}

func TestRunEndsWhenItsHomeIsClosed(t *testing.T) {
	p := newPair(t)
	ctx, cancel := context.WithTimeout(background, 30*time.Second)
	defer cancel()
	time.AfterFunc(100*time.Millisecond, func() { p.planner.Close() })
	equal(t, errors.Is(p.planner.Run(ctx), ErrInvalid), true)
}

func TestAReceiverOfTheReferenceIsAPeerWithNoKey(t *testing.T) {
	p := newPair(t)
	policy := must(ParsePolicy([]byte(must(StarterPolicy("old", "release-work")))))
	options := &TrustOptions{Name: "old", Address: "http://127.0.0.1:8787/"}
	peer := must(p.planner.TrustReference(background, policy, nil, options))
	must(p.planner.Share(background, p.file, &ShareOptions{To: []string{"old"}}, everything))
	if waiting := must(p.planner.Outgoing(background)); peer.Fingerprint != "" || len(waiting) != 1 {
		t.Fatal(peer, waiting)
	}
}
