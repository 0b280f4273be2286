package parabiont

// #include <parabiont.h>
import "C"

import "time"

// An Issuer filters and signs context under one policy.
type Issuer struct {
	*handle[*C.parabiont_issuer]
}

// NewIssuer makes an issuer that signs with key.
func NewIssuer(policy *Policy, key *PrivateKey) (*Issuer, error) {
	return newIssuer(nil, func(c *call, out **C.parabiont_issuer) status {
		return C.parabiont_issuer_new(policy.ptr, key.ptr, out, &c.err)
	}, policy, key)
}

func newIssuer(options any, body func(*call, **C.parabiont_issuer) status, from ...resource) (*Issuer, error) {
	var ptr *C.parabiont_issuer
	if err := run(options, func(c *call) status { return body(c, &ptr) }, from...); err != nil {
		return nil, err
	}
	return &Issuer{own(ptr, func(ptr *C.parabiont_issuer) { C.parabiont_issuer_free(ptr) })}, nil
}

// PackOptions are the options of [Issuer.Pack].
type PackOptions struct {
	BondID string    `json:"bond_id,omitempty"` // A UUID; random by default.
	Now    time.Time `json:"now,omitempty"`     // The time of issue; the system's by default.
	Strict bool      `json:"strict,omitempty"`  // Fail if an item that the review approves is withheld.

	Updates  []byte `json:"updates,omitempty"`  // Any envelope or parcel of the line whose text this one replaces.
	Rotation bool   `json:"rotation,omitempty"` // This issuer's earlier key signed Updates.
}

// Packed is a signed envelope, and what was left out of it.
type Packed struct {
	Envelope  []byte     `json:"envelope"`
	BondID    string     `json:"bond_id"` // The id under which a receiver records it.
	ExpiresAt time.Time  `json:"expires_at"`
	Withheld  []Withheld `json:"withheld"`
}

// Pack signs the items of a candidate that both the review and the policy let through. After a failure,
// the [*Error] lists what was withheld.
func (i *Issuer) Pack(candidate, review []byte, options *PackOptions) (Packed, error) {
	var ptr *C.parabiont_packed
	err := run(options, func(c *call) status {
		return C.parabiont_issuer_pack(i.ptr, chars(candidate), size(candidate), chars(review), size(review),
			c.options, c.optionsLen, &ptr, &c.err)
	}, i)
	if err != nil {
		return Packed{}, err
	}
	defer C.parabiont_packed_free(ptr)

	packed := Packed{
		Envelope:  append([]byte(nil), view(C.parabiont_packed_envelope(ptr))...),
		BondID:    string(view(C.parabiont_packed_bond_id(ptr))),
		ExpiresAt: time.Unix(int64(C.parabiont_packed_expires_at(ptr)), 0),
		Withheld:  make([]Withheld, C.parabiont_packed_withheld_count(ptr)),
	}
	for index := range packed.Withheld {
		var item C.parabiont_withheld
		err := run(nil, func(c *call) status { return C.parabiont_packed_withheld(ptr, C.size_t(index), &item, &c.err) })
		if err != nil {
			return Packed{}, err
		}
		packed.Withheld[index] = Withheld{string(view(item.id)), WithholdReason(view(item.reason))}
	}
	return packed, nil
}

// ParcelOptions are the options of [Issuer.Parcel].
type ParcelOptions struct {
	Priority string `json:"priority,omitempty"` // By default that of Renews, or else "normal".
	Renews   []byte `json:"renews,omitempty"`   // The envelope or parcel that this one was packed to update.
	ForkOf   []byte `json:"fork_of,omitempty"`  // That of a closed bond, which this new line goes on from.
}

// Sealed is a parcel: an envelope with a signed manifest.
type Sealed struct {
	Parcel     []byte    `json:"parcel"`
	BondID     string    `json:"bond_id"`
	Line       string    `json:"line"`       // An id of its line, usually the first.
	Generation int64     `json:"generation"` // How many renewals and updates have followed that id.
	ExpiresAt  time.Time `json:"expires_at"`
}

// Parcel seals a manifest around an envelope that this issuer packed.
func (i *Issuer) Parcel(envelope []byte, options *ParcelOptions) (Sealed, error) {
	return answer[Sealed](options, func(c *call) status {
		return C.parabiont_issuer_parcel(i.ptr, chars(envelope), size(envelope), c.options, c.optionsLen, &c.out, &c.err)
	}, i)
}

// RenewOptions are the options of [Issuer.Renew].
type RenewOptions struct {
	Now time.Time `json:"now,omitempty"` // The time of issue; the system's by default.
}

// Renew puts the items of an envelope or parcel on a new lease. This never undoes an update.
func (i *Issuer) Renew(previous []byte, options *RenewOptions) (Sealed, error) {
	return answer[Sealed](options, func(c *call) status {
		return C.parabiont_issuer_renew(i.ptr, chars(previous), size(previous), c.options, c.optionsLen, &c.out, &c.err)
	}, i)
}

// NoticeOptions are the options of [Issuer.Notice].
type NoticeOptions struct {
	Now      time.Time `json:"now,omitempty"`      // The time of issue; the system's by default.
	Rotation bool      `json:"rotation,omitempty"` // This issuer's earlier key signed the object.
}

// Notice returns the signed notice that closes the whole line of an envelope or parcel.
func (i *Issuer) Notice(object []byte, options *NoticeOptions) ([]byte, error) {
	return fetch(options, func(c *call) status {
		return C.parabiont_issuer_notice(i.ptr, chars(object), size(object), c.options, c.optionsLen, &c.out, &c.err)
	}, i)
}

// Close frees the issuer.
func (i *Issuer) Close() error { return i.close() }
