package workspace

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"teamroom/internal/base/diff"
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

func TestAMaskedDiffCanStillBeRead(t *testing.T) {
	const line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	key := []string{"-----BEGIN " + "PRIVATE KEY-----", line, "+" + line[1:], line, "-----END " + "PRIVATE KEY-----"}
	for _, op := range []string{"-", " "} {
		hunk := map[string]string{"-": "@@ -1,5 +1 @@\n", " ": "@@ -1,5 +1,6 @@\n"}[op]
		masked := maskDiff(text.Secrets{}, "diff --git a/k b/k\n--- a/k\n+++ b/k\n"+hunk+op+strings.Join(key, "\n"+op)+"\n+new\n")
		files, err := diff.Parse(masked)
		if err != nil || strings.Contains(masked, line[1:]) || files[0].Count(diff.Added) != 1 {
			t.Errorf("got %v for\n%s", err, masked)
		}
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
