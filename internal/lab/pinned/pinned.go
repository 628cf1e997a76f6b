// Package pinned finds the programs that .ci/tools installs for the e2e tests.
package pinned

import (
	"os"
	"path/filepath"
	"testing"
)

// folderVariable names their folder. .ci/e2e sets it.
const folderVariable = "TEAMROOM_E2E_TOOLS"

// Path returns that of a pinned program, or fails the test.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv(folderVariable), name)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		t.Fatalf("no pinned %s in $%s; run .ci/e2e", name, folderVariable)
	}
	return path
}
