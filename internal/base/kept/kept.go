// Package kept keeps what is this machine's own, and of no team, in small files under data/.
package kept

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"
)

// File is a value on disk. One that is damaged has the zero value, and is not written over.
type File[T any] struct {
	path  string
	mu    sync.Mutex
	value T
}

// Open reads the file at a path, which need not be there.
func Open[T any](path string) *File[T] {
	f := &File[T]{path: path}
	f.value, _ = f.read() // Edit tells
	return f
}

func (f *File[T]) read() (value T, err error) {
	raw, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	} else if err = cmp.Or(err, json.Unmarshal(raw, &value)); err != nil {
		return *new(T), fmt.Errorf("%s is damaged (%w); move it aside", f.path, err)
	}
	return value, nil
}

// Get returns the value, which is not to be changed.
func (f *File[T]) Get() T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value
}

// Edit changes a copy, which takes the value's place once it is on disk.
func (f *File[T]) Edit(change func(*T) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	value, err := f.read()
	if err == nil {
		err = change(&value)
	}
	if err != nil {
		return err
	}
	raw, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(f.path, raw, 0o600); err != nil {
		return err
	}
	f.value = value
	return nil
}
