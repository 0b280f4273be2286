//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

// Pruned says how many texts were erased, and whether they have left the store's files.
type Pruned struct {
	Erased  int64   `json:"erased"`
	Erasure Erasure `json:"erasure"`
}

// Prune erases the text of expired and closed bonds.
func (s *Store) Prune() (Pruned, error) { return s.PruneWith(nil) }

// PruneOptions are the options of [Store.PruneWith].
type PruneOptions struct {
	DryRun bool `json:"dry_run,omitempty"` // Only count. Then the store's clock may be ahead of the system's.
}

// PruneWith is [Store.Prune], with options.
func (s *Store) PruneWith(options *PruneOptions) (Pruned, error) {
	return answer[Pruned](options, func(c *call) status {
		return C.parabiont_store_prune(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Backup writes a checked copy to a new SQLite file while the store is in use.
func (s *Store) Backup(to string) (CleanHistory, error) {
	return answer[CleanHistory](fields{"to": to}, func(c *call) status {
		return C.parabiont_store_backup(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Restored says what a restore did.
type Restored struct {
	Backup       Head    `json:"backup"`         // Where the backup's history ends.
	Carried      int64   `json:"carried"`        // How many later records of the live store were carried over.
	Unreadable   int64   `json:"unreadable"`     // How many of its rows could not be read.
	HadLiveStore bool    `json:"had_live_store"` // Without one, closures since the backup are not known.
	Erasure      Erasure `json:"erasure"`
}

// RestoreTo rebuilds the store at location from this one, a backup, undoing none of its closures.
func (s *Store) RestoreTo(location string) (Restored, error) { return s.RestoreWith(location, nil) }

// RestoreOptions are the options of [Store.RestoreWith].
type RestoreOptions struct {
	Merge bool // This may be the backup of another store, and the two become one.
}

// RestoreWith is [Store.RestoreTo], with options.
func (s *Store) RestoreWith(location string, options *RestoreOptions) (Restored, error) {
	return answer[Restored](fields{"location": location, "merge": options != nil && options.Merge}, func(c *call) status {
		return C.parabiont_store_restore_to(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// MoveTo retires this store and moves it, history intact, to a location that has none, such as a
// postgres:// URL. Calling it again finishes a move that was broken off.
func (s *Store) MoveTo(location string) (CleanHistory, error) {
	return answer[CleanHistory](fields{"location": location}, func(c *call) status {
		return C.parabiont_store_move_to(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// UndoMove puts the store back into service after a move that was broken off.
func (s *Store) UndoMove() (CleanHistory, error) {
	return answer[CleanHistory](nil, func(c *call) status {
		return C.parabiont_store_undo_move(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Capabilities says what a build records, keeps apart and leaves out.
type Capabilities struct {
	Version     string       `json:"version"`
	Engines     []string     `json:"engines"`
	Records     []RecordKind `json:"records"`
	NeverMerged []StateSet   `json:"never_merged"`
	LeftOut     []string     `json:"left_out"`
}

// A RecordKind is a kind of history record, with the calls that read it.
type RecordKind struct {
	Kind     string `json:"kind"`
	Consumer string `json:"consumer"`
}

// A StateSet holds states that are never reported as one another.
type StateSet struct {
	Of     string   `json:"of"`
	States []string `json:"states"`
}

// ReadCapabilities returns the capabilities of the library that is loaded.
func ReadCapabilities() (Capabilities, error) {
	return answer[Capabilities](nil, func(c *call) status { return C.parabiont_capabilities(&c.out, &c.err) })
}
