// Package golden keeps generated docs in step with the code that they describe.
package golden

import (
	"os"
	"strings"
	"testing"
)

// Marker parts a page's written head from its generated tail.
const Marker = "<!-- Generated from here on: UPDATE_DOCS=1 go test ./keymap ./internal/cli -->\n"

// Tail fails unless what follows the marker in a file is want. With UPDATE_DOCS
// set, it makes it so.
func Tail(t *testing.T, path, want string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, tail, _ := strings.Cut(string(page), Marker)
	if os.Getenv("UPDATE_DOCS") != "" {
		err = os.WriteFile(path, []byte(head+Marker+want), 0o644)
	} else if tail != want {
		t.Errorf("%s is out of date; run this test with UPDATE_DOCS=1", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}
