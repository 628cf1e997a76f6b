package palette_test

import (
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/overlay"
	"teamroom/tui/palette"
	"teamroom/tui/route"
	"teamroom/tui/slash"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// newPalette returns that of rin, who is a member of a team with sam and an agent.
func newPalette() *palette.Palette {
	shared := state.New()
	shared.Overview = api.Overview{
		Team:   api.Team{You: "rin"},
		People: []api.Member{{Name: "rin", Role: "member"}, {Name: "sam", Role: "admin"}},
		Agents: []api.Agent{{Name: "sam·claude"}},
	}
	return palette.New(palette.Deps{
		State: shared, Router: route.New(shared, &status.Notice{}), Overlays: overlay.New(shared), Catalog: slash.NewCatalog(shared),
	})
}

func labels(p *palette.Palette, query string) []string {
	var all []string
	for _, row := range p.Rows(query, nil) {
		all = append(all, row.Label)
	}
	return all
}

func TestRecentAndThenFittingCommandsComeFirst(t *testing.T) {
	p := newPalette()
	p.State.Place.Thread = room.ID{1}
	for _, name := range []string{"poll", "topic", "poll"} {
		p.Catalog.NoteUse(name)
	}
	if got := labels(p, "")[:5]; !slices.Equal(got, []string{"Search", "/poll", "/topic", "/review", "/land"}) {
		t.Errorf("it begins with %q", got)
	}
}

func TestWhatCannotApplyIsFoundOnlyByItsName(t *testing.T) {
	p := newPalette()
	for _, name := range []string{"land", "kick", "call mute", "unarchive", "team use"} {
		if slices.Contains(labels(p, ""), "/"+name) {
			t.Errorf("/%s is offered", name)
		}
		if got := labels(p, name)[0]; got != "/"+name {
			t.Errorf("%q finds %s", name, got)
		}
	}
	if got := labels(p, "la"); slices.Contains(got, "/land") || got[0] != "/later" {
		t.Errorf("it offers %q", got)
	}
	p.State.Overview.Call = &api.Call{}
	if got := labels(p, "")[1]; got != "/call mute" {
		t.Errorf("in a call it begins with %s", got)
	}
}
