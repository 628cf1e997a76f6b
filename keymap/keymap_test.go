package keymap_test

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/lab/golden"
	"teamroom/keymap"
)

func TestNoKeyMeansTwoThingsInOneScope(t *testing.T) {
	taken := map[string]keymap.Action{}
	for _, b := range keymap.Default() {
		for _, key := range b.Keys {
			if other, clash := taken[string(b.Scope)+key]; clash || key == "ctrl+b" || key == "ctrl+z" {
				t.Errorf("%s: %s for %s is tmux's, the shell's or %q's", b.Scope, key, b.Action, other)
			}
			taken[string(b.Scope)+key] = b.Action
		}
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	keys := keymap.Default()
	for _, scope := range keys.Scopes() {
		fmt.Fprintf(&page, "\n## %s\n\n| Keys | Action | In `keys.yaml` |\n|---|---|---|\n", scope)
		for _, b := range keys.In(scope) {
			fmt.Fprintf(&page, "| %s | %s | `%s` |\n", strings.Join(b.Labels(true), ", "), b.Help, b.Action)
		}
	}
	golden.Tail(t, "../docs/keys.md", page.String())
}
