package blob

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"teamroom/internal/base/atomicfile"
	"teamroom/room/talk"
)

// Keep stores a file that came by mail, and that the caller has checked. It keeps nothing of a message that has been deleted.
func (fs *Files) Keep(ctx context.Context, m talk.Message, index int, data []byte) error {
	path := fs.Path(m.Device, m.Files[index])
	release, err := fs.claim(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	if err := os.MkdirAll(fs.dir, 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Create(fs.dir, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(data); err != nil {
		return err
	}
	err = fs.unlessErased(m.ID, func() error {
		fs.Remove(m.Device, m.Files[index]) // what had come of it by another way
		return file.Commit(path)
	})
	if errors.Is(err, errErased) {
		return nil
	}
	fs.noteArrival()
	return err
}

// IsFull reports whether the last round of a Prefetcher found the budget overspent, or none, or the disk nearly full.
// Files then stay in the mailbox until they are opened.
func (fs *Files) IsFull() bool { return fs.isFull.Load() }

// noteRoom sets what IsFull reports.
func (r *round) noteRoom() {
	isFull := r.budget == 0 || r.used > r.budget || checkFreeDisk(filepath.Dir(r.Files.dir)) != nil
	if r.Files.isFull.Swap(isFull) != isFull {
		r.Store.Changed().Fire()
	}
}
