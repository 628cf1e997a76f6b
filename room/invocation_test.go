package room_test

import (
	"testing"

	"teamroom/room"
)

func TestWhatHasTheFormOfAnAgentsCommand(t *testing.T) {
	for text, want := range map[string]room.Invocation{
		"/compact":                     {Name: "compact"},
		"@claude /review the parser ":  {Agent: "claude", Name: "review", Arguments: "the parser"},
		"@rin·codex\n/ci:fix-2 a\n/b":  {Agent: "rin·codex", Name: "ci:fix-2", Arguments: "a\n/b"},
		" /compact":                    {},
		" @claude /review":             {},
		"> /review":                    {},
		"@claude `/review`":            {},
		"@claude please /review":       {},
		"@claude /etc/hosts is absent": {},
		"@claude /main.go":             {},
		"/":                            {},
	} {
		if got, ok := room.ReadInvocation(text); got != want || ok != (want.Name != "") {
			t.Errorf("%q is read as %+v, %v", text, got, ok)
		}
	}
}
