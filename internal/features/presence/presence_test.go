package presence_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestYourStatusAndPresenceAreSetFromYourMenu(t *testing.T) {
	m := harness.New(t)
	for _, step := range []struct{ label, answer, want string }{
		{"Status", ":palm_tree: on holiday for 3d", "here 🌴 on holiday"},
		{"Show as away", "", "away 🌴 on holiday"},
		{"Clear your status", "", "away "},
		{"Pause notifications", "for 1h", "busy "},
		{"Resume notifications", "", "away "},
		{"Show as here", "", "here "},
	} {
		m.Choose(m.Sheet(api.YouSheet, ""), step.label, step.answer)
		me := harness.List(m, api.Members, api.None{})[0]
		if got := string(me.Presence) + " " + me.Status; got != step.want {
			t.Errorf("after %q you are %q, want %q", step.label, got, step.want)
		}
	}
	m.Refuse("status set "+strings.Repeat("x", 101), "a status has 1 to 100 characters")
}
