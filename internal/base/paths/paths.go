// Package paths compares paths as the file system does, and explains why one could not be reached.
//
// One folder can have many names that no link explains. APFS ignores letter case and Unicode's normal form by default,
// and macOS has each user's folders under /System/Volumes/Data too. So a guard must not compare the text of paths alone.
package paths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Within reports whether an absolute path, which need not exist, is a place or lies in it, by any name for that place.
func Within(place, path string) bool {
	_, within := Relative(place, path)
	return within
}

// Relative returns the name that a path has within a place, or "." for the place itself, if Within holds.
func Relative(place, path string) (name string, within bool) {
	if name, err := filepath.Rel(place, path); err == nil && filepath.IsLocal(name) {
		return name, true
	}
	wanted, err := os.Stat(place)
	if err != nil || !filepath.IsAbs(path) {
		return "", false
	}
	for folder := filepath.Clean(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && os.SameFile(wanted, info) {
			name, err := filepath.Rel(folder, path)
			return name, err == nil
		}
	}
	return "", false
}

// MayBeWithin is Within for a guard that refuses. It also ignores letter case, which covers a place that does not exist yet.
func MayBeWithin(place, path string) bool {
	outer := strings.Split(strings.TrimSuffix(place, "/"), "/")
	inner := strings.Split(path, "/")
	beginsAlike := len(inner) >= len(outer) && slices.EqualFunc(outer, inner[:len(outer)], strings.EqualFold)
	return beginsAlike || Within(place, path)
}

// Explain adds what to do to an error that macOS's privacy settings may have caused, as in Downloads or Documents.
// Those give EPERM, where a file's own permissions give EACCES. platform is a value of runtime.GOOS.
func Explain(err error, platform string) error {
	if platform != "darwin" || !errors.Is(err, syscall.EPERM) {
		return err
	}
	return fmt.Errorf("%w; allow teamroom and your terminal that folder in System Settings → Privacy & Security → Files & Folders", err)
}

// Refusal returns the explained error if this process may not reach a path, or list it where it is a folder.
// It returns nil otherwise, even if there is no such path.
func Refusal(path string) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return Explain(err, runtime.GOOS)
	}
	if err == nil {
		_ = file.Close() // nothing was read or written
	}
	return nil
}
