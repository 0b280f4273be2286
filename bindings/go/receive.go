//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import (
	"context"
	"time"
)

// ReceiveOptions are the options of [Receiver.Receive].
type ReceiveOptions struct {
	Retry        bool          `json:"retry,omitempty"`        // Read refused/, as after a new key or policy.
	Wait         time.Duration `json:"wait_ms,omitempty"`      // How long to wait if nothing can be decided.
	Notification *Notification `json:"notification,omitempty"` // Take only the object that this announces.
	After        string        `json:"after,omitempty"`        // The Next of the page before.
	Limit        int           `json:"limit,omitempty"`        // 4,096 files by default, 10,000 at most.
}

// Handled is one file of a delivery folder, with either its decision or its error.
type Handled struct {
	Name     string   `json:"name"` // With invisible characters made visible.
	Fate     Fate     `json:"fate"`
	Decision Decision `json:"decision"`
	Err      error    `json:"error"`
}

// Receive decides the files of a delivery folder. Nothing that could still be accepted is destroyed.
func (r *Receiver) Receive(folder string, options *ReceiveOptions) (Page[Handled], error) {
	return answer[Page[Handled]](options, func(c *call) status {
		return C.parabiont_receiver_receive(r.ptr, chars(folder), size(folder), c.options, c.optionsLen, &c.out, &c.err)
	}, r)
}

// An arrival ends the wait at once, so this only bounds how long an idle Watch takes to stop.
const watchWait = 100 * time.Millisecond

// Watch receives from a folder, starting with the files already there, and calls handle for each. A file
// that stays is reported again only when its reason changes.
//
// It returns the error of ctx, of the folder or of handle. Files are decided in batches before handle
// sees them: the end of ctx lets it see the rest of a batch, and an error of its own does not.
func (r *Receiver) Watch(ctx context.Context, folder string, handle func(Handled) error) error {
	if handle == nil {
		return invalid("the function that handles the files is nil")
	}
	type leftFile struct {
		name   string
		reason Reason
	}
	known, met := map[leftFile]bool{}, map[leftFile]bool{}
	options := ReceiveOptions{Wait: watchWait}
	for ctx.Err() == nil {
		page, err := r.Receive(folder, &options)
		if err != nil {
			return err
		}
		for _, item := range page.Items {
			if item.Fate == FateLeft {
				file := leftFile{item.Name, ReasonOf(item.Err)}
				met[file] = true
				if known[file] {
					continue
				}
			}
			if err := handle(item); err != nil {
				return err
			}
		}
		if options.After = page.Next; page.Next == "" {
			known, met = met, map[leftFile]bool{}
		}
	}
	return ctx.Err()
}

// PruneFolder removes expired objects and week-old junk from a delivery folder's refused/, and counts them.
func (s *Store) PruneFolder(folder string) (int, error) { return s.PruneFolderWith(folder, nil) }

// PruneFolderWith is [Store.PruneFolder], with options.
func (s *Store) PruneFolderWith(folder string, options *PruneOptions) (int, error) {
	result, err := answer[struct {
		Removed int `json:"removed"`
	}](fields{"folder": folder, "dry_run": options != nil && options.DryRun}, func(c *call) status {
		return C.parabiont_store_prune_folder(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
	return result.Removed, err
}
