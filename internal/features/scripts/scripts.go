// Package scripts makes commands of the scripts that have Raycast's header, in the folders that the owner has added.
//
// One Library finds them for all the machine's teams. A script's header (header.go) gives its title, its mode and its
// arguments (arguments.go). It is named after its title (names.go), and runs as the owner with no shell between (run.go).
package scripts

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/wake"
)

const (
	maxFiles = 1000 // in a folder
	// Scans are scanEvery apart for each filesPerScan files, so that many scripts cost an idle daemon no more than a few.
	scanEvery    = 5 * time.Second
	filesPerScan = 100
)

// notScript matches the name of a hidden file or an icon.
var notScript = lazyregexp.New(`(?i)^\.|\.(png|jpe?g|svg|icns)$`)

// Library is the scripts on this machine.
type Library struct {
	folders *kept.File[[]string]
	changed *wake.Signal

	mu    sync.Mutex
	found []Script
}

// NewLibrary returns a library that keeps the list of its folders in the folder data.
func NewLibrary(data string, changed *wake.Signal) *Library {
	return &Library{folders: kept.Open[[]string](filepath.Join(data, "scripts.json")), changed: changed}
}

// Run scans the folders again and again, until ctx ends.
func (l *Library) Run(ctx context.Context) error {
	for {
		found, problems := l.Scan()
		beats := 1 + (len(found)+len(problems))/filesPerScan
		if !wake.Sleep(ctx, wake.OnBeat(time.Duration(beats)*scanEvery)) {
			return nil
		}
	}
}

func (l *Library) addFolder(folder string) error {
	return l.folders.Edit(func(all *[]string) error {
		if !slices.Contains(*all, folder) {
			*all = append(*all, folder)
		}
		return nil
	})
}

func (l *Library) removeFolder(folder string) error {
	defer l.Scan()
	return l.folders.Edit(func(all *[]string) error {
		at := slices.Index(*all, folder)
		if at < 0 {
			return fmt.Errorf("that is not among the folders of your scripts, which are %q", *all)
		}
		*all = slices.Delete(*all, at, at+1)
		return nil
	})
}

// known returns what the last scan found.
func (l *Library) known() []Script {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.found
}

// Scan reads the scripts in the folders, and says why each other file is no command.
func (l *Library) Scan() (found []Script, problems []error) {
	for _, folder := range l.folders.Get() {
		paths, err := candidatesIn(folder)
		if err != nil {
			problems = append(problems, err)
		}
		for _, path := range paths {
			script, err := read(path)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", path, err))
				continue
			}
			found = append(found, script)
		}
	}
	makeNamesUnique(found)

	l.mu.Lock()
	defer l.mu.Unlock()
	if !reflect.DeepEqual(found, l.found) {
		l.found = found
		l.changed.Fire()
	}
	return found, problems
}

// candidatesIn lists the files of a folder that may be scripts. With an error, it lists those that it could read.
func candidatesIn(folder string) ([]string, error) {
	entries, readErr := os.ReadDir(folder)
	if len(entries) > maxFiles {
		return nil, fmt.Errorf("%s has over %d files", folder, maxFiles)
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !notScript.MatchString(entry.Name()) && (entry.Type().IsRegular() || !isFolder(path)) {
			paths = append(paths, path)
		}
	}
	return paths, readErr
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
