package parabiont

// #include <parabiont.h>
import "C"

import (
	"math"
	"time"
	"unsafe"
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
	State        []Item    `json:"state" log:"-"` // 1 to 500 items, in the sender's order.
}

// ownCapsule copies all the fields as one string and slices that, so that neither the calls into C nor the
// allocations grow in number with the items.
func ownCapsule(ptr *C.parabiont_capsule) (*Capsule, error) {
	all := C.parabiont_capsule_fields(ptr)
	block := string(view(all))
	copied := func(field C.parabiont_str) string {
		return block[uintptr(unsafe.Pointer(field.ptr))-uintptr(unsafe.Pointer(all.ptr)):][:field.len]
	}
	items := make([]C.parabiont_item, C.parabiont_capsule_item_count(ptr))
	capsule := &Capsule{
		handle:       own(ptr, func(ptr *C.parabiont_capsule) { C.parabiont_capsule_free(ptr) }),
		BondID:       copied(C.parabiont_capsule_bond_id(ptr)),
		Issuer:       copied(C.parabiont_capsule_issuer(ptr)),
		Key:          copied(C.parabiont_capsule_key(ptr)),
		Audience:     copied(C.parabiont_capsule_audience(ptr)),
		Purpose:      copied(C.parabiont_capsule_purpose(ptr)),
		PolicyDigest: copied(C.parabiont_capsule_policy_digest(ptr)),
		IssuedAt:     time.Unix(int64(C.parabiont_capsule_issued_at(ptr)), 0),
		ExpiresAt:    time.Unix(int64(C.parabiont_capsule_expires_at(ptr)), 0),
		State:        make([]Item, len(items)),
	}
	if err := run(nil, func(c *call) status { return C.parabiont_capsule_items(ptr, &items[0], &c.err) }, capsule); err != nil {
		return nil, err
	}
	for i, item := range items {
		capsule.State[i] = Item{ID: copied(item.id), Kind: Kind(copied(item.kind)), Topic: copied(item.topic), Text: copied(item.text)}
	}
	return capsule, nil
}

// JSON returns the canonical JSON: the very bytes that the signature was checked over.
func (capsule *Capsule) JSON() (canonical []byte, err error) {
	err = run(nil, func(*call) status {
		canonical = append(canonical, view(C.parabiont_capsule_json(capsule.ptr))...)
		return C.PARABIONT_OK
	}, capsule)
	return canonical, err
}

// NoLimit is the budget of a rendering that holds every item.
const NoLimit = math.MaxInt

// A Rendering is a block of text for a prompt.
type Rendering struct {
	Text    string `json:"text" log:"-"`
	Omitted int    `json:"omitted"` // How many items were left out from the end. The block says so too.
}

// Render writes the capsule as a block for a prompt, in at most maxBytes. The block marks where the
// context ends; it cannot stop a model from obeying the text.
func (capsule *Capsule) Render(maxBytes int) (Rendering, error) {
	if maxBytes < 0 {
		return Rendering{}, invalid("maxBytes: expected a size or NoLimit, not %d", maxBytes)
	}
	var omitted C.size_t
	text, err := fetch[string](nil, func(c *call) status {
		return C.parabiont_capsule_render(capsule.ptr, C.size_t(maxBytes), &omitted, &c.out, &c.err)
	}, capsule)
	return Rendering{text, int(omitted)}, err
}

// Close frees the library's copy of the capsule.
func (capsule *Capsule) Close() error { return capsule.close() }
