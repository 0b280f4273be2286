//go:build !parabiont_nostore

package parabiont

import (
	"context"
	"time"
)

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
	watcher, err := r.watch(folder)
	if err != nil {
		return err
	}
	defer watcher.Close()
	for ctx.Err() == nil {
		if !r.hold() {
			return invalid("the Receiver is closed")
		}
		files, err := watcher.Poll(watchWait)
		r.release()
		for i := 0; i < len(files) && err == nil; i++ {
			err = handle(files[i])
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
