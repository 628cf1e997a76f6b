package paths_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/base/paths"
)

// A link stands in for the other names that macOS has for a folder.
func TestAPlaceIsKnownByAnyOfItsNames(t *testing.T) {
	home := t.TempDir()
	place := filepath.Join(home, "self")
	if err := errors.Join(os.Mkdir(place, 0o700), os.Symlink(home, filepath.Join(home, "Data"))); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{
		"self": true, "self/new/RULES.md": true, "Data/self/new/RULES.md": true, "selfish": false, "Data/other": false, ".": false,
	} {
		path = filepath.Join(home, path)
		if paths.Within(place, path) != want || paths.MayBeWithin(place, path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
	if name, _ := paths.Relative(place, filepath.Join(home, "Data/self/new/RULES.md")); name != "new/RULES.md" {
		t.Errorf("its name there is %q", name)
	}
}

func TestAGuardIgnoresLetterCase(t *testing.T) {
	for _, path := range []string{"/No/Such/.SSH/id", "/no/such/.ſsh"} {
		if !paths.MayBeWithin("/no/such/.ssh", path) || paths.Within("/no/such/.ssh", path) {
			t.Errorf("%s is misjudged", path)
		}
	}
}

func TestOnlyARefusalOfMacOSsGetsAdvice(t *testing.T) {
	for _, test := range []struct {
		platform string
		cause    syscall.Errno
		advised  bool
	}{{"darwin", syscall.EPERM, true}, {"darwin", syscall.EACCES, false}, {"linux", syscall.EPERM, false}} {
		err := paths.Explain(&fs.PathError{Op: "open", Path: "/Users/rin/Downloads", Err: test.cause}, test.platform)
		if !errors.Is(err, fs.ErrPermission) || strings.Contains(err.Error(), "Files & Folders") != test.advised {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}
