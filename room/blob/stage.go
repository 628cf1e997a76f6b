package blob

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"teamroom/room"
)

// A file that is attached to a draft is copied at once, as a screenshot's
// temporary file may be gone by the time that it is sent.

// unclaimedLife is how long a copy that no draft has is kept, for a field that still may.
const unclaimedLife = 24 * time.Hour

func (fs *Files) stage() string { return filepath.Join(filepath.Dir(fs.dir), "drafted") }

// Stage makes such a copy, and returns its path and size.
func (fs *Files) Stage(name string, r io.Reader) (path string, size int64, err error) {
	path = filepath.Join(fs.stage(), rand.Text(), SafeName(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", 0, err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", 0, err
	}
	size, err = io.Copy(file, io.LimitReader(r, room.MaxFileSize+1))
	if err = errors.Join(err, file.Close()); err != nil {
		fs.Unstage(path)
	}
	return path, size, err
}

// Staged reports whether a path is that of such a copy.
func (fs *Files) Staged(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && filepath.Dir(filepath.Dir(filepath.Clean(path))) == fs.stage()
}

// Unstage deletes those of some paths that are such copies.
func (fs *Files) Unstage(paths ...string) {
	for _, path := range paths {
		if fs.Staged(path) {
			_ = os.RemoveAll(filepath.Dir(path))
		}
	}
}

// Sweep deletes the old copies that are not among some.
func (fs *Files) Sweep(keep []string) {
	all, _ := filepath.Glob(filepath.Join(fs.stage(), "*", "*"))
	for _, path := range all {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > unclaimedLife && !slices.Contains(keep, path) {
			fs.Unstage(path)
		}
	}
}
