package workspace

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"teamroom/internal/base/text"
	"teamroom/internal/lab/crew"
)

// These are in parts so that no scanner takes this file for a leak.
const (
	madeUpKey      = "ghp_" + "q8Zt3Lw0" + "Xv7Rk2Mb9Hs4Yd6Nc1Pf5Gj"
	madeUpPassword = "blue7" + "Heron42"
)

func TestADiffHasNoneOfTheProjectsSecrets(t *testing.T) {
	const diff = "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1 +1,2 @@\n DSN=%s\n+RUN=$(date)\n" +
		"diff --git a/a.go b/a.go\n@@ -1 +1 @@\n-key = \"%s\"\n+key = getKey()\n"
	if got := maskDiff(text.Secrets{}, fmt.Sprintf(diff, "words", madeUpKey)); got != fmt.Sprintf(diff, text.Masked, text.Masked) {
		t.Errorf("got\n%s", got)
	}
}

func BenchmarkMaskDiff(b *testing.B) {
	code := string(crew.Must(os.ReadFile("finish.go"))(b))
	file := "diff --git a/a.go b/a.go\n+" + strings.ReplaceAll(code, "\n", "\n+") + "\n"
	diff := strings.Repeat(file, MaxAttachedSize/len(file))
	b.SetBytes(int64(len(diff)))
	for b.Loop() {
		maskDiff(text.Secrets{}.With(madeUpKey, madeUpPassword), diff)
	}
}
