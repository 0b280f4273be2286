//go:build !parabiont_nostore

package parabiont

import (
	"context"
	"io"
	"log"
	"time"
)

const syncEvery = time.Second

// Share proposes a file of notes, and sends the items whose ids approve returns. Sharing under a name
// again is an update, and one with no item approved is a withdrawal.
//
// If ctx has ended by the time approve returns, nothing is sent and the draft waits.
func (home *Home) Share(ctx context.Context, file string, options *ShareOptions, approve func(Draft) []string) ([]ShareStatus, error) {
	if approve == nil {
		return nil, invalid("the function that approves the items is nil")
	}
	draft, err := home.Propose(ctx, file, options)
	if err != nil {
		return nil, err
	}
	return home.Approve(ctx, draft.ID, approve(draft)...)
}

// Run keeps the shares fresh: it calls [Home.Sync] at once and then every second. A failure does not stop
// it. It is shown by [Home.Status], and written to the standard logger when it differs from the last.
//
// Run returns the error of ctx, once a sync that has begun is over, or [ErrInvalid] if the home is closed.
// It withdraws nothing.
func (home *Home) Run(ctx context.Context) error {
	described, err := home.Describe()
	if err != nil {
		return err
	}
	ticker := time.NewTicker(syncEvery)
	defer ticker.Stop()
	for problem := ""; ctx.Err() == nil; {
		_, err := home.Sync(ctx)
		if !home.hold() {
			return invalid("the Home is closed")
		}
		home.release()
		switch {
		case err == nil && problem != "":
			problem = ""
			log.Printf("parabiont: the home %s syncs again", described.Name)
		case err != nil && err != ctx.Err() && err.Error() != problem:
			problem = err.Error()
			log.Printf("parabiont: the home %s could not sync: %s", described.Name, problem)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	return ctx.Err()
}

type result[T any] struct {
	value T
	err   error
}

// await makes a read, and stops waiting for it when ctx ends. The library cannot be interrupted, so the read
// then finishes on its own goroutine. It holds its handle open as any call does, and its result is dropped.
func await[T any](ctx context.Context, options any, read func(options any) (T, error)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if ctx.Done() == nil {
		return read(options)
	}
	// The caller may change its options as soon as this returns.
	var copied encodedOptions
	if options != nil {
		if copied, err = encode(options); err != nil {
			return none, err
		}
	}

	done := make(chan result[T])
	go func() {
		value, err := read(copied)
		select {
		case done <- result[T]{value, err}:
		case <-ctx.Done():
			if unwanted, ok := any(value).(io.Closer); ok && err == nil {
				unwanted.Close()
			}
		}
	}()
	select {
	case got := <-done:
		return got.value, got.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
