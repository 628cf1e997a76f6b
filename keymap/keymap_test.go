package keymap_test

import (
	"cmp"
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

func TestACapitalIsLabelledWithShift(t *testing.T) {
	if got := strings.Join(keymap.Binding{Keys: []string{"g", "G", "]"}}.Labels(true), " "); got != "G Shift+G ]" {
		t.Errorf("the labels are %q", got)
	}
}

func TestTheReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	keys := keymap.Default()
	for _, scope := range keys.Scopes() {
		fmt.Fprintf(&page, "\n## %s\n\n| Keys | Action | In `keys.yaml` |\n|---|---|---|\n", scope)
		for _, b := range keys.In(scope) {
			fmt.Fprintf(&page, "| %s | %s | `%s` |\n", cmp.Or(strings.Join(b.Labels(true), ", "), "None; in the palette"), b.Help, b.Action)
		}
	}
	golden.Tail(t, "../docs/keys.md", page.String())
}

func TestANewKeyYieldsToOneThatWasAlreadyChosen(t *testing.T) {
	keys, err := keymap.Default().With([]keymap.Rule{{What: "jump", Keys: []string{"ctrl+s"}}})
	if err != nil {
		t.Fatal(err)
	}
	if action, _ := keys.Find("ctrl+s", keymap.InField...); action != keymap.Jump {
		t.Errorf("Ctrl+S does %q", action)
	}
	if action, _ := keys.Find("ctrl+x enter", keymap.InField...); action != keymap.Interrupt {
		t.Errorf("the other key of interrupt does %q", action)
	}
	both := []keymap.Rule{{What: "jump", Keys: []string{"ctrl+s"}}, {What: "interrupt", Keys: []string{"ctrl+s"}}}
	if _, err := keymap.Default().With(both); err == nil {
		t.Error("one key was given to two actions")
	}
}
