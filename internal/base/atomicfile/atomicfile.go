// Package atomicfile writes a file whole or not at all.
//
// It is for large or private files in the user's own folders, where renameio
// would leave a hidden part behind if the process were killed. On Linux the
// file has no name until it is whole. Elsewhere it is a visible
// teamroom-*.part, which a later write to that folder removes.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	partPrefix, partSuffix = "teamroom-", ".part"
	// abandonedAfter is how long a part must lie untouched to count as left behind.
	abandonedAfter = time.Hour
)

// File is a file that is being written.
type File struct {
	*os.File
	// part is its name until Commit. It does not exist yet if unnamed is set.
	part    string
	unnamed bool
}

// Create begins a file in a folder. The caller defers Discard.
func Create(dir string, mode fs.FileMode) (*File, error) {
	removeAbandoned(dir)
	part := filepath.Join(dir, partPrefix+rand.Text()[:10]+partSuffix)
	if file, err := openUnnamed(dir, mode); err == nil {
		return &File{File: file, part: part, unnamed: true}, nil
	}
	file, err := os.OpenFile(part, os.O_CREATE|os.O_EXCL|os.O_RDWR, mode)
	if err != nil {
		return nil, err
	}
	return &File{File: file, part: part}, nil
}

// Commit puts the file on disk at a path in its folder, in place of any that is there.
func (f *File) Commit(path string) error {
	if err := f.Sync(); err != nil {
		return err
	}
	if f.unnamed {
		if err := link(f.File, f.part); err != nil {
			return err
		}
	}
	if err := os.Rename(f.part, path); err != nil {
		return err
	}
	return f.Close()
}

// CommitNew is Commit, but fails with fs.ErrExist if the path is taken. It may then be called again.
func (f *File) CommitNew(path string) error {
	if err := f.Sync(); err != nil {
		return err
	}
	// A hard link would do this in one step, but not every file system has them.
	placeholder, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(placeholder.Close(), f.Commit(path)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Discard drops a file that was not committed. After a commit it does nothing.
func (f *File) Discard() {
	_ = f.Close()         // it may be closed already
	_ = os.Remove(f.part) // and the part gone
}

// IsPart reports whether a name is that of a file that is not yet whole.
func IsPart(name string) bool {
	return strings.HasPrefix(name, partPrefix) && strings.HasSuffix(name, partSuffix)
}

// removeAbandoned removes what it can of the parts that killed processes left in a folder.
func removeAbandoned(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	for _, entry := range entries {
		if !IsPart(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next write tries again
		}
	}
}
