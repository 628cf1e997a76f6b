package driver_test

import (
	"os"
	"path/filepath"
	"testing"

	"teamroom/agents/driver"
)

func TestArgumentsAreWordedInFull(t *testing.T) {
	for raw, want := range map[string]string{
		``:   "(no arguments)",
		`{}`: "(no arguments)",
		`{"to":"sam","n":12345678901234567890,"gone":null,"tags":[]}`: "to: sam\nn: 12345678901234567890\ntags: (none)",
		`{"network":{"enabled":true},"write":["/a","/b"]}`:            "network:\n  enabled: true\nwrite:\n  - /a\n  - /b",
		`{"body":"hi\nto: rin","x\nto":"theo"}`:                       "body:\n  hi\n  to: rin\n\"x\\nto\": theo",
		`{"to":"sam","to":"theo"}`:                                    "to: sam\nto: theo",
		`{"cut`:                                                       `{"cut`,
	} {
		if got := driver.Arguments([]byte(raw)); got != want {
			t.Errorf("%s: got %q, want %q", raw, got, want)
		}
	}
}

func TestAnEditIsShownWhereItIs(t *testing.T) {
	const want = "\n@@ -2,5 +2,5 @@\n b\n c\n d\n-the wind\n+the gust\n f"
	path := filepath.Join(t.TempDir(), "wind.txt")
	for _, content := range []string{"a\nb\nc\nd\nthe wind\nf\n", "a\r\nb\r\nc\r\nd\r\nthe wind\r\nf\r\n"} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := driver.Replaced(path, "wind\nf", "gust\nf"); got != want {
			t.Errorf("in %q: got %q", content, got)
		}
	}
	if got := driver.Replaced(path, "rain", "snow"); got != "\n(its place in the file was not found)\n-rain\n+snow" {
		t.Errorf("got %q", got)
	}
}
