package spaces_test

import (
	"fmt"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
)

func TestAConversationIsStarredFromItsDetails(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	general := m.Overview().Spaces[0].ID.String()
	m.Choose(m.Sheet(api.SpaceSheet, general), "Star", "")
	if !harness.List(m, api.SpaceList, api.None{})[0].Starred {
		t.Error("#general has no star")
	}
	m.Choose(m.Sheet(api.SpaceSheet, general), "Unstar", "")
	if m.Overview().Spaces[0].Starred {
		t.Error("#general has kept its star")
	}

	harness.Call(m, api.Star, api.StarInput{To: "sam"})
	if directs := m.Overview().Directs; len(directs) != 1 || !directs[0].Starred {
		t.Fatalf("after starring someone the conversations are %v", directs)
	}
	m.Run("dms close sam")
	m.Run("dm sam")
	if m.Overview().Directs[0].Starred {
		t.Error("a conversation that was closed has kept its star")
	}
	harness.Refused(m, api.Star, api.StarInput{Space: "nowhere"}, "there is no space")
}

func TestImportedSpacesAreQuietUntilSomeoneWrites(t *testing.T) {
	m := harness.New(t)
	m.Write("export/channels.json", `[{"name":"older"},{"name":"old"},{"name":"live"}]`)
	for name, age := range map[string]time.Duration{"older": 900 * time.Hour, "old": time.Hour, "live": 1000 * time.Hour} {
		m.Write("export/"+name+"/day.json", fmt.Sprintf(`[{"ts":"%d.0","user":"u","text":"hello"}]`, time.Now().Add(-age).Unix()))
	}
	m.Run("import slack export")
	m.Run("say --space live hello")
	want := map[string]api.ListState{
		"live": {Recency: 1}, "general": {Recency: 2}, "old": {Recency: 3, Quiet: true}, "older": {Recency: 4, Quiet: true},
	}
	for _, space := range m.Overview().Spaces {
		if space.ListState != want[space.Name] {
			t.Errorf("#%s is %+v, want %+v", space.Name, space.ListState, want[space.Name])
		}
	}
}

func TestMentionsAndDraftsAreMarked(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	sam.Say("@rin look", room.ID{}, room.Mention{Person: m.Owner().Me().ID})
	root := sam.Say("a thread that rin is not in", room.ID{})
	m.Owner().Take(sam)
	thread := api.Place{Space: root.Stream.Space, Thread: root.ID}
	harness.Call(m, api.KeepDraft, api.Draft{Place: thread, Text: "half a reply"})

	overview := m.Overview()
	if general := overview.Spaces[0]; general.Unread != 2 || general.Mentions != 1 || general.HasDraft {
		t.Errorf("#general has %d unread, and is %+v", general.Unread, general.ListState)
	}
	if threads := overview.Threads; len(threads) != 1 || threads[0].Place != thread || !threads[0].HasDraft {
		t.Errorf("the threads are %+v", threads)
	}
}
