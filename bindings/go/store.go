//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

// OpenStore opens the store at a path, or at a postgres:// URL in a build with [FeaturePostgres]. Where
// there is none it fails with [ErrAbsent], so that a mistyped path cannot swallow a revocation.
func OpenStore(location string) (*Store, error) { return openStore(location, false) }

// CreateStore is [OpenStore], but makes the store if there is none.
func CreateStore(location string) (*Store, error) { return openStore(location, true) }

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
	revoked, err := s.RevokeKeys(&RevokeKeyOptions{Fingerprint: fingerprint})
	return revoked.Revocation, err
}

// Prune erases the text of expired and closed bonds.
func (s *Store) Prune() (Pruned, error) { return s.PruneWith(nil) }

// PruneFolder removes expired objects and week-old junk from a delivery folder's refused/, and counts them.
func (s *Store) PruneFolder(folder string) (int, error) {
	cleared, err := s.PruneFolderWith(folder, nil)
	return int(cleared.Removed), err
}

// RestoreTo rebuilds the store at location from this one, its backup, undoing none of its closures.
func (s *Store) RestoreTo(location string) (Restored, error) { return s.RestoreWith(location, nil) }
