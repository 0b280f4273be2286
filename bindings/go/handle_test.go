package parabiont

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestCloseWaitsForACallInFlightAndFreesOnce(t *testing.T) {
	var freed atomic.Int32
	h := own(1, func(int) { freed.Add(1) })
	if !h.hold() {
		t.Fatal("a new handle is closed")
	}
	closed := make(chan error)
	for i := 0; i < 2; i++ {
		go func() { closed <- h.close() }()
	}
	// New calls are turned away from the moment that a close is waiting.
	for h.hold() {
		h.release()
		runtime.Gosched()
	}
	if freed.Load() != 0 {
		t.Fatal("it was freed during a call")
	}
	h.release()
	if <-closed != nil || <-closed != nil || freed.Load() != 1 || h.hold() {
		t.Fatalf("it was freed %d times, or is still open", freed.Load())
	}
}

func TestAResultThatLacksAKeyIsAnError(t *testing.T) {
	var whole, partial Head
	if decode([]byte(`{"seq": 1, "hash": "x"}`), &whole) != nil || decode([]byte(`{"hash": "x"}`), &partial) == nil {
		t.Fatalf("it read %v and %v", whole, partial)
	}
}
