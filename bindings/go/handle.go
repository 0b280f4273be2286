package parabiont

import (
	"runtime"
	"sync"
)

// A handle owns one pointer of the library's. Calls share its lock, and closing takes it alone.
type handle[P comparable] struct {
	mu       sync.RWMutex
	ptr      P
	backstop *backstop
}

// A backstop frees the pointer of a handle that became garbage while it was open. Setting a finalizer
// takes a lock that all goroutines share, so a closed handle passes its backstop on to a later one.
type backstop struct{ free func() }

var backstops = sync.Pool{New: func() any {
	b := new(backstop)
	runtime.SetFinalizer(b, func(b *backstop) {
		if b.free != nil {
			b.free()
		}
	})
	return b
}}

// A resource is a pointer to a struct that embeds a handle.
type resource interface {
	hold() bool
	release()
}

func own[P comparable](ptr P, free func(P)) *handle[P] {
	b := backstops.Get().(*backstop)
	b.free = func() { free(ptr) }
	return &handle[P]{ptr: ptr, backstop: b}
}

// hold keeps ptr valid until release, or reports that the handle is closed. It does not queue behind a
// close, so calls that hold several handles cannot deadlock.
func (h *handle[P]) hold() bool {
	if h == nil || !h.mu.TryRLock() {
		return false
	}
	var closed P
	if h.ptr == closed {
		h.mu.RUnlock()
		return false
	}
	return true
}

// release also keeps the handle reachable, and so its backstop from firing, until the call is over.
func (h *handle[P]) release() { h.mu.RUnlock() }

func (h *handle[P]) close() error { return h.closeAfter(func(P) error { return nil }) }

// closeAfter waits for the calls in flight, makes one last call, and frees the pointer if that succeeds.
func (h *handle[P]) closeAfter(last func(P) error) error {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var closed P
	if h.ptr == closed {
		return nil
	}
	if err := last(h.ptr); err != nil {
		return err
	}
	b := h.backstop
	b.free()
	h.ptr, h.backstop, b.free = closed, nil, nil
	backstops.Put(b)
	return nil
}
