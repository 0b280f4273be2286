package parabiont

// #include <parabiont.h>
import "C"

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Capsule is verified context. Its fields are copies, which outlast Close; its methods go by what was
// verified, whatever becomes of the fields.
type Capsule struct {
	*handle[*C.parabiont_capsule]

	BondID       string    `json:"bond_id"`
	Issuer       string    `json:"issuer"` // The name under which the key is trusted, or else its fingerprint.
	Key          string    `json:"key"`    // The fingerprint of the signing key.
	Audience     string    `json:"audience"`
	Purpose      string    `json:"purpose"`
	PolicyDigest string    `json:"policy_digest"`
	IssuedAt     time.Time `json:"issued_at"`
	ExpiresAt    time.Time `json:"expires_at"`
	State        []Item    `json:"state"` // 1 to 500 items, in the sender's order.
}

// newCapsule copies all the fields as one string and slices that, so that neither the calls into C nor the
// allocations grow in number with the items.
func newCapsule(options any, body func(*call, **C.parabiont_capsule) status, from resource) (*Capsule, error) {
	var ptr *C.parabiont_capsule
	if err := run(options, func(c *call) status { return body(c, &ptr) }, from); err != nil {
		return nil, err
	}
	block := fieldBlock(view(C.parabiont_capsule_fields(ptr)))
	capsule := &Capsule{
		BondID:       block.next(),
		Issuer:       block.next(),
		Key:          block.next(),
		Audience:     block.next(),
		Purpose:      block.next(),
		PolicyDigest: block.next(),
		IssuedAt:     block.nextTime(),
		ExpiresAt:    block.nextTime(),
		State:        make([]Item, C.parabiont_capsule_item_count(ptr)),
	}
	for i := range capsule.State {
		capsule.State[i] = Item{ID: block.next(), Kind: Kind(block.next()), Topic: block.next(), Text: block.next()}
	}
	capsule.handle = own(ptr, func(ptr *C.parabiont_capsule) { C.parabiont_capsule_free(ptr) })
	return capsule, nil
}

// A fieldBlock has the bytes 00 FF between its fields. Text can hold a NUL, but UTF-8 never holds FF.
type fieldBlock string

func (b *fieldBlock) next() string {
	rest := string(*b)
	end := strings.IndexByte(rest, 0xff)
	if end < 0 {
		return rest
	}
	*b = (*b)[end+1:]
	return rest[:end-1]
}

func (b *fieldBlock) nextTime() time.Time {
	unix, _ := strconv.ParseInt(b.next(), 10, 64) // The library wrote it from an int64.
	return time.Unix(unix, 0)
}

// JSON returns the canonical JSON: the very bytes that the signature was checked over.
func (capsule *Capsule) JSON() (canonical []byte, err error) {
	err = run(nil, func(*call) status {
		canonical = append(canonical, view(C.parabiont_capsule_json(capsule.ptr))...)
		return C.PARABIONT_OK
	}, capsule)
	return canonical, err
}

// Policy returns the policy that the capsule was verified under.
func (capsule *Capsule) Policy() (*Policy, error) {
	return newPolicy(func(c *call, out **C.parabiont_policy) status {
		return C.parabiont_capsule_policy(capsule.ptr, out, &c.err)
	}, capsule)
}

// NoLimit is the budget of a rendering that holds every item.
const NoLimit = math.MaxInt

// A Rendering is a block of text for a prompt.
type Rendering struct {
	Text    string `json:"text"`
	Omitted int    `json:"omitted"` // How many items were left out from the end. The block says so too.
}

// Render writes the capsule as a block for a prompt, in at most maxBytes. The block marks where the
// context ends; it cannot stop a model from obeying the text.
func (capsule *Capsule) Render(maxBytes int) (Rendering, error) {
	if maxBytes < 0 {
		return Rendering{}, invalid("maxBytes: expected a size or NoLimit, not %d", maxBytes)
	}
	var omitted C.size_t
	text, err := fetch(nil, func(c *call) status {
		return C.parabiont_capsule_render(capsule.ptr, C.size_t(maxBytes), &omitted, &c.out, &c.err)
	}, capsule)
	return Rendering{string(text), int(omitted)}, err
}

// Close frees the library's copy of the capsule.
func (capsule *Capsule) Close() error { return capsule.close() }
