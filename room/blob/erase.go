package blob

import (
	"errors"
	"os"

	"teamroom/room"
	"teamroom/room/store"
)

// partSuffix ends the name of a copy that is on its way.
const partSuffix = ".part"

var errErased = errors.New("its message has been deleted")

// Follower deletes the files of deleted messages.
func (fs *Files) Follower() store.Follower {
	return store.Follower{
		Name:  viewName,
		Wants: func(c store.Change) bool { return c.Op == store.Erased && c.Kind == room.Said.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			fs.mu.Lock()
			defer fs.mu.Unlock()
			// Before the commit, as doing it twice is harmless and never is a leak.
			for key := range tx.View(viewName).Under(c.Seq.Key()) {
				fs.erased[c.ID] = true
				fs.remove(string(key[8:]))
			}
			return nil
		},
	}
}

func (fs *Files) isErased(message room.ID) bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	return fs.erased[message]
}

// unlessErased runs create, which gives a name in the folder to something of a message's.
// The follower runs wholly before or after it, so a deletion leaves nothing behind.
func (fs *Files) unlessErased(message room.ID, create func() error) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if fs.erased[message] {
		return errErased
	}
	return create()
}

// openPart opens or begins the part of the copy at a path.
func (fs *Files) openPart(message room.ID, path string) (part *os.File, err error) {
	if err := os.MkdirAll(fs.dir, 0o700); err != nil {
		return nil, err
	}
	err = fs.unlessErased(message, func() (err error) {
		part, err = os.OpenFile(path+partSuffix, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
		return err
	})
	return part, err
}

// commitPart makes a part that has been checked the copy at a path.
func (fs *Files) commitPart(message room.ID, part *os.File, path string) error {
	if err := part.Sync(); err != nil {
		return err
	}
	return fs.unlessErased(message, func() error { return os.Rename(part.Name(), path) })
}
