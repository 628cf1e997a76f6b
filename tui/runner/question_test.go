package runner

import "testing"

func TestTheSentenceThatAsksIsTheTitle(t *testing.T) {
	for whole, want := range map[string][2]string{
		"Remove mia from acme? They keep their history.": {"Remove mia from acme?", "They keep their history."},
		"It runs as you. Its hash is 7c. Approve it?":    {"Approve it?", "It runs as you. Its hash is 7c."},
		"Mind its hooks. Land it? That is for good.":     {"Land it?", "Mind its hooks. That is for good."},
		"Land card.go on main?":                          {"Land card.go on main?", ""},
		"These files are new: a.go.":                     {"", "These files are new: a.go."},
		"Discard “Look. Why not”? It can be restored.":   {"", "Discard “Look. Why not”? It can be restored."},
	} {
		if asked, remarks := splitQuestion(whole); [2]string{asked, remarks} != want {
			t.Errorf("%q is split into %q and %q", whole, asked, remarks)
		}
	}
}
