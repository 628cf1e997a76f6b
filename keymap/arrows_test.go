package keymap_test

import (
	"testing"

	"teamroom/keymap"
)

func TestTheKeysForPlainArrowsYieldToAPersonsOwn(t *testing.T) {
	for _, test := range []struct {
		own  []keymap.Rule
		key  string
		want keymap.Action
	}{
		{nil, "up", ""},
		{nil, "ctrl+x up", keymap.Previous},
		{nil, "alt+up", keymap.Previous},
		{nil, "ctrl+x z", keymap.EditLast},
		{[]keymap.Rule{{What: "edit_last", Keys: []string{"up"}}}, "up", keymap.EditLast},
		{[]keymap.Rule{{What: "jump", Keys: []string{"ctrl+x up"}}}, "ctrl+x up", keymap.Jump},
	} {
		keys, err := keymap.Default().With(keymap.ForPlainArrows(test.own))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := keys.Find(test.key, keymap.InEmptyField...); got != test.want {
			t.Errorf("with %v, %s does %q, want %q", test.own, test.key, got, test.want)
		}
	}
}
