package render_test

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

func TestADiffHasItsFilesLineNumbers(t *testing.T) {
	const diff = "a.go\n@@ -9,2 +19,3 @@\n one\n-two\n+a line too long to fit\n+three\n-b.go\n@@ -0,0 +1 @@\n+new"
	const want = "a.go\n@@ -9,2 +19,3 @@\n19  one\n10 -two\n20 +a line too lon\n   g to fit\n21 +three\n-b.go\n@@ -0,0 +1 @@\n 1 +new"
	if got := ansi.Strip(strings.Join(render.NumberedDiff(theme.Named("mono"), diff, 18), "\n")); got != want {
		t.Errorf("got\n%s", got)
	}
}
