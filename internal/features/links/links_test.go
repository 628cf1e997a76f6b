package links_test

import (
	"reflect"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestALinkOpensWhatItWasMadeOfFromAnyTeam(t *testing.T) {
	m := harness.New(t)
	sent := harness.Call(m, api.Say, api.SayInput{Text: "the plan"})
	before := m.Overview()
	link := m.Run("link " + sent.ID.String())
	if got := harness.Labels(m.Sheet(api.OpenSheet, m.Say("see "+link))); got != "Go to the plan" {
		t.Errorf("a message with the link offers %s", got)
	}

	m.Run("team create side")
	target := harness.Call(m, api.OpenLink, api.NameInput{Name: link})
	if want := api.Go(api.Place{Space: before.Home}, sent.ID); target.Team != before.Team.ID || !reflect.DeepEqual(target.Do, want) {
		t.Errorf("it leads to %+v", target)
	}
	if harness.Call(m, api.PassLink, api.NameInput{Name: link}) {
		t.Error("it was passed on, with no TUI open")
	}
	m.Refuse("link --sheet folder", "a link opens one of the sheets")
}
