package endpoint

import (
	"slices"
	"strings"
	"testing"
)

func TestAKeyIsOnePrintableWord(t *testing.T) {
	if key, err := ParseKey(" made-up\n"); key != "made-up" || err != nil {
		t.Errorf("got %q, %v", key, err)
	}
	for _, pasted := range []string{"", "two words", "clé", strings.Repeat("k", maxKeyLength+1)} {
		if _, err := ParseKey(pasted); err == nil {
			t.Errorf("%.20q was taken for a key", pasted)
		}
	}
}

func TestTheFirstModelReplacesADefaultThatHasGone(t *testing.T) {
	models := Models{Default: "b", Endpoints: map[string]Endpoint{"local": {Models: map[string]Notes{"a": {}, "b": {}}}}}
	for _, step := range []struct{ disabled, want string }{{"b", "local/a"}, {"a", ""}} {
		if err := models.Disable(step.disabled); err != nil {
			t.Fatal(err)
		}
		models.SettleDefault()
		if models.Default != step.want {
			t.Errorf("without %s the default is %q, want %q", step.disabled, models.Default, step.want)
		}
	}
}

func TestAnImportCopiesNoSettingsAndReplacesNoServer(t *testing.T) {
	all := Servers{"mine": {Command: "own"}}
	added, skipped := all.Import("codex", Servers{"mine": {Command: "other"}, "notes": {Command: "notes-mcp", Enabled: new(false)}})
	notes := all["notes"]
	if len(added) != 1 || !slices.Equal(skipped, []string{"mine"}) || all["mine"].Command != "own" {
		t.Errorf("added %v and skipped %v, leaving %v", added, skipped, all)
	}
	if notes.From != "codex" || !notes.Off || notes.Command != "" {
		t.Errorf("the imported server is %#v", notes)
	}
}
