//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import (
	"sync/atomic"
	"time"
)

// A Store is a receiver's memory: bonds, closures and a hash-linked history. Processes can share one.
// Whatever a call has returned as done is on disk.
type Store struct {
	*handle[*C.parabiont_store]

	// A receiver records outcomes through the same pointer, even after the caller has closed the Store.
	owners *atomic.Int64
}

// OpenStore opens the store at a path, or at a postgres:// URL in a build with [FeaturePostgres]. Where
// there is none it fails with [ErrAbsent], so that a mistyped path cannot swallow a revocation.
func OpenStore(location string) (*Store, error) { return openStore(location, false) }

// CreateStore is [OpenStore], but makes the store if there is none.
func CreateStore(location string) (*Store, error) { return openStore(location, true) }

// OnDemandStore returns a store that is opened at its first use, and made only by a node's start or by the
// arrival of a valid capsule that starts a line.
func OnDemandStore(location string) (*Store, error) {
	return newStore(func(c *call, out **C.parabiont_store) status {
		return C.parabiont_store_on_demand(chars(location), size(location), out, &c.err)
	})
}

func openStore(location string, create C.bool) (*Store, error) {
	return newStore(func(c *call, out **C.parabiont_store) status {
		return C.parabiont_store_open(chars(location), size(location), create, out, &c.err)
	})
}

// At returns another handle of the store, whose clock is fixed. A receiver goes by its verifier's instead.
func (s *Store) At(now time.Time) (*Store, error) {
	return newStore(func(c *call, out **C.parabiont_store) status {
		return C.parabiont_store_at(s.ptr, C.int64_t(now.Unix()), out, &c.err)
	}, s)
}

func newStore(body func(*call, **C.parabiont_store) status, from ...resource) (*Store, error) {
	var ptr *C.parabiont_store
	if err := run(nil, func(c *call) status { return body(c, &ptr) }, from...); err != nil {
		return nil, err
	}
	return shareStore(ptr, new(atomic.Int64)), nil
}

// shareStore adds an owner to a pointer that is new or held. The last owner to close frees it.
func shareStore(ptr *C.parabiont_store, owners *atomic.Int64) *Store {
	owners.Add(1)
	return &Store{own(ptr, func(ptr *C.parabiont_store) {
		if owners.Add(-1) == 0 {
			C.parabiont_store_free(ptr)
		}
	}), owners}
}

// Close frees the handle.
func (s *Store) Close() error { return s.close() }

// A Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"` // What to give as After to go on; empty at the end of the list.
}

// A PageQuery says which page of a list to return.
type PageQuery struct {
	After string `json:"after,omitempty"` // The Next of the page before.
	Limit int    `json:"limit,omitempty"` // 100 by default, 10,000 at most.
}

// A Bond is what a store knows of an accepted capsule, less its text.
type Bond struct {
	BondID      string    `json:"bond_id"`
	State       BondState `json:"state"`
	Issuer      string    `json:"issuer"` // The issuer's name, or else its key's fingerprint.
	Key         string    `json:"key"`    // The fingerprint of the signing key.
	Audience    string    `json:"audience"`
	Purpose     string    `json:"purpose"`
	IssuedAt    time.Time `json:"issued_at"`
	ExpiresAt   time.Time `json:"expires_at"`
	Items       int       `json:"items"`
	Line        string    `json:"line"` // The earliest id that the store knows of its line.
	Generation  int64     `json:"generation"`
	DecisionRef string    `json:"decision_ref"` // The decision that accepted it.
	Revision    int64     `json:"revision"`     // 0 for the first text of its line, and higher after each update.
}

// A BondQuery says which bonds to list.
type BondQuery struct {
	State   BondState `json:"state,omitempty"`
	Issuer  string    `json:"issuer,omitempty"` // A name or a key's fingerprint.
	Purpose string    `json:"purpose,omitempty"`
	After   string    `json:"after,omitempty"` // The Next of the page before.
	Limit   int       `json:"limit,omitempty"` // 100 by default, 10,000 at most.
}

// Bonds lists bonds in the order of their acceptance.
func (s *Store) Bonds(query *BondQuery) (Page[Bond], error) {
	return answer[Page[Bond]](query, func(c *call) status {
		return C.parabiont_store_bonds(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Newest returns the live bond that was accepted last, of the query's Issuer and Purpose.
func (s *Store) Newest(query *BondQuery) (Bond, error) {
	return answer[Bond](query, func(c *call) status {
		return C.parabiont_store_newest(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// A Revocation has been synced to disk.
type Revocation struct {
	Seen    bool    `json:"seen"` // The store knew the id or key. If not it is blocked too, but check for a typo.
	Erasure Erasure `json:"erasure"`
}

// Revoke closes a bond and its whole line for good, and erases the text. Doing it again is harmless.
func (s *Store) Revoke(bondID string) (Revocation, error) {
	var out C.parabiont_revocation
	err := run(nil, func(c *call) status {
		return C.parabiont_store_revoke(s.ptr, chars(bondID), size(bondID), &out, &c.err)
	}, s)
	if err != nil {
		return Revocation{}, err
	}
	if out.erasure_pending {
		return Revocation{bool(out.seen), ErasurePending}, nil
	}
	return Revocation{bool(out.seen), ErasureDone}, nil
}

// RevokeKey closes every bond that a key has signed or ever will, and erases their text.
func (s *Store) RevokeKey(fingerprint string) (Revocation, error) {
	revoked, err := s.RevokeKeys(RevokeKeyOptions{Fingerprint: fingerprint})
	return revoked.Revocation, err
}

// RevokeKeyOptions say which keys to revoke. Give either Fingerprint or Issuer.
type RevokeKeyOptions struct {
	Fingerprint string `json:"fingerprint,omitempty"` // One key.
	Issuer      string `json:"issuer,omitempty"`      // Every key that the store knows under this name.
	DryRun      bool   `json:"dry_run,omitempty"`     // Say what would be revoked, and change nothing.
}

// A KeyRevocation is what revoking keys did or, on a dry run, would do.
type KeyRevocation struct {
	Revocation
	Keys   []string `json:"keys"`   // Their fingerprints.
	Issuer string   `json:"issuer"` // The name of their issuer, if it has one.
	Erased int64    `json:"erased"` // How many texts they had signed.
}

// RevokeKeys is [Store.RevokeKey] of an issuer's keys, or its dry run.
func (s *Store) RevokeKeys(options RevokeKeyOptions) (KeyRevocation, error) {
	return answer[KeyRevocation](options, func(c *call) status {
		return C.parabiont_store_revoke_key(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}
