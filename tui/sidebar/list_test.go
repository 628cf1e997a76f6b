package sidebar

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/theme"
)

func space(name string, recency int) api.Space {
	id := room.SpaceID(room.Hash("space", []byte(name)))
	return api.Space{ID: id, Name: name, Joined: true, People: []string{"rin", "sam"}, ListState: api.ListState{Recency: recency}}
}

// team has three spaces, three people of whom one has a conversation with you, and an idle agent.
func team() api.Overview {
	return api.Overview{
		Team:    api.Team{ID: room.ID{1}, Name: "acme", You: "rin"},
		Spaces:  []api.Space{space("general", 4), space("weather", 1), space("build", 3)},
		Directs: []api.Space{space("@sam", 2)},
		People:  []api.Member{{Name: "rin", Presence: api.Here}, {Name: "sam", Presence: api.Here}, {Name: "theo"}},
		Agents:  []api.Agent{{Name: "rin·claude", State: api.AgentIdle}},
	}
}

// withOldSpaces puts sixteen quiet spaces before the others, as an import does.
func withOldSpaces(o api.Overview) api.Overview {
	var old []api.Space
	for i := range 16 {
		quiet := space(fmt.Sprint("old", i+1), 10+i)
		quiet.Quiet = true
		old = append(old, quiet)
	}
	o.Spaces = slices.Concat(old, o.Spaces)
	return o
}

func named(o *api.Overview, name string) *api.Space {
	return &o.Spaces[slices.IndexFunc(o.Spaces, func(s api.Space) bool { return s.Name == name })]
}

func listOf(o api.Overview, open string) *list {
	l := &list{}
	l.Set(theme.Named("mono"), o, api.Place{Space: space(open, 0).ID})
	return l
}

func (l *list) update(o api.Overview) { l.Set(l.theme, o, l.open) }

// seen returns the lines of a view without colour or padding.
func seen(l *list, height int) []string {
	var lines []string
	for _, drawn := range l.View(24, height) {
		if words := strings.Fields(ansi.Strip(drawn)); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// expect compares what is under the three top rows.
func expect(t *testing.T, l *list, height int, want string) {
	t.Helper()
	if got := strings.Join(seen(l, height)[3:], " | "); got != want {
		t.Errorf("the list is\n%s\nwant\n%s", got, want)
	}
}

func TestSectionsAndMarksDifferWithoutColour(t *testing.T) {
	o := team()
	weather := named(&o, "weather")
	weather.Starred, weather.Unread, weather.Mentions = true, 9, 2
	named(&o, "build").HasDraft = true
	named(&o, "build").Unread = 3
	named(&o, "general").HasDraft = true
	o.Directs[0].Unread = 1
	gone := space("gone", 9)
	gone.Archived = true
	o.Spaces = append(o.Spaces, gone)
	l := listOf(o, "general")
	expect(t, l, 30, "▾ Starred | 1 # weather @2 | ▾ Direct | 2 ● sam 1 | ▾ Spaces | ▌3 # general | 4 # build ✎ 3 | "+
		"▾ People | 5 ● rin (you) | 6 ○ theo | ▸ Agents 1 idle | ▸ Archived")
	if row, _ := l.Numbered("6"); row.do.Command != api.Direct.Name {
		t.Errorf("the number of a person does %v", row.do)
	}
}

func TestEachOrder(t *testing.T) {
	o := team()
	o.Directs, o.People, o.Agents = nil, nil, nil
	named(&o, "general").Quiet = true
	named(&o, "weather").Recency = 3
	named(&o, "build").Recency = 1
	for order, want := range map[api.Order]string{
		api.ActiveFirst: "▾ Spaces | 1 # weather | 2 # build | 3 # general",
		api.ByRecency:   "▾ Spaces | 1 # build | 2 # weather | 3 # general",
		api.ByName:      "▾ Spaces | 1 # build | 2 # general | 3 # weather",
	} {
		o.Arrangement.Order = order
		expect(t, listOf(o, ""), 30, want)
	}
}

func TestWhatIsFoldedAwayLeavesWhatNeedsYou(t *testing.T) {
	o := withOldSpaces(team())
	named(&o, "old3").Unread = 1
	muted := named(&o, "old4")
	muted.Unread, muted.Muted = 5, true
	naming := named(&o, "old5")
	naming.Unread, naming.Muted, naming.Mentions = 5, true, 1
	named(&o, "old6").HasDraft = true
	o.Agents = append(o.Agents, api.Agent{Name: "sam·codex", State: api.AgentWaiting})
	needed := "▌1 # general | 2 # old3 1 | 3 # old5 @1 | 4 # old6 ✎"

	o.Arrangement.Folded = map[string]bool{"Direct": true, "Spaces": true, "People": true}
	expect(t, listOf(o, "general"), 30, "▸ Direct | ▸ Spaces | "+needed+" | ▸ People | ▸ Agents 1 busy | 5 ◆ sam·codex")
	o.Arrangement = api.Arrangement{UnreadOnly: true}
	expect(t, listOf(o, "general"), 30, "✕ Unread only | ▾ Spaces | "+needed+" | ▸ Agents 1 busy | 5 ◆ sam·codex")
}

func TestOnlyRecentAndUnreadDirectsAreNearTheTop(t *testing.T) {
	o := api.Overview{Team: team().Team}
	for i, name := range []string{"a", "b", "c", "d", "e", "f", "g"} {
		o.People = append(o.People, api.Member{Name: name})
		o.Directs = append(o.Directs, space("@"+name, i+1))
	}
	o.Directs[6].Unread = 2
	o.Directs = append(o.Directs, space("@a,b", 8))
	expect(t, listOf(o, ""), 30, "▾ Direct | 1 ○ a | 2 ○ b | 3 ○ c | 4 ○ d | 5 ○ e | 6 ○ g 2 | ▾ People | 7 ○ f | 8 + a, b")
}

func TestTheTopStaysAndHiddenUnreadRowsAreCounted(t *testing.T) {
	o := withOldSpaces(team())
	o.Directs[0].Unread = 1
	named(&o, "old9").Unread = 4
	last := named(&o, "old16")
	last.Unread, last.Mentions = 2, 1
	l := listOf(o, "general")
	expect(t, l, 11, "▾ Direct | 1 ● sam 1 | ▾ Spaces | ▌2 # general | 3 # weather | 4 # build | 5 # old1 | ↓ 2 more unread @1")
	if row, _ := l.Click(10); row.name != "# old9" {
		t.Errorf("a click on the marker opens %q", row.name)
	}

	o.Agents[0].State = api.AgentWorking
	l.Set(l.theme, o, api.Place{Space: named(&o, "old9").ID})
	expect(t, l, 11, "↑ 1 more unread | 9 # old5 | # old6 | # old7 | # old8 | ▌ # old9 4 | ↓ 1 more unread @1 | ▸ Agents 1 busy")
	if top := seen(l, 11)[:3]; !slices.Equal(top, []string{"acme ▾", "◆ For you", "⚒ Work"}) {
		t.Errorf("the top is %q", top)
	}
}

func TestTheCursorIsAlwaysInSight(t *testing.T) {
	o := withOldSpaces(team())
	o.Agents[0].State, o.Agents[0].Step = api.AgentWorking, "Thinking"
	for i := range o.Spaces {
		o.Spaces[i].Unread = 1
	}
	for _, unreadOnly := range []bool{false, true} {
		for height := 8; height < 32; height++ {
			o.Arrangement.UnreadOnly = unreadOnly
			l := listOf(o, "general")
			l.SetFocus(true)
			for step := range 2 * len(l.shown) {
				l.Move(1 - 2*(step/len(l.shown)))
				if lines := seen(l, height); !slices.ContainsFunc(lines, func(s string) bool { return strings.HasPrefix(s, "›") }) {
					t.Fatalf("at a height of %d the cursor on %q is not in %q", height, l.cursor, lines)
				}
			}
		}
	}
}

func TestNoRowMovesUnderTheCursor(t *testing.T) {
	o := team()
	o.Arrangement = api.Arrangement{Order: api.ByRecency, Folded: map[string]bool{"Spaces": true}}
	named(&o, "weather").Unread = 1
	named(&o, "build").Unread = 1
	l := listOf(o, "general")
	l.SetFocus(true)
	l.Point()
	l.Move(-1)
	expect(t, l, 30, "▾ Direct | 1 ● sam | ▸ Spaces | 2 # weather 1 | ›3 # build 1 | ▌4 # general | "+
		"▾ People | 5 ● rin (you) | 6 ○ theo | ▸ Agents 1 idle")

	// Another machine reads #weather and writes in #general, and theo writes to you.
	o = team()
	named(&o, "build").Unread = 1
	named(&o, "general").Recency = 0
	theo := space("@theo", 1)
	theo.Unread = 1
	o.Directs = append(o.Directs, theo)
	l.update(o)
	expect(t, l, 30, "▾ Direct | 1 ● sam | ▸ Spaces | 2 # weather | ›3 # build 1 | ▌4 # general | "+
		"▾ People | 5 ● rin (you) | 6 ○ theo 1 | ▸ Agents 1 idle")

	l.SetFocus(false)
	expect(t, l, 30, "▾ Direct | 1 ○ theo 1 | 2 ● sam | ▸ Spaces | ▌3 # general | 4 # build 1 | ▾ People | 5 ● rin (you) | ▸ Agents 1 idle")
}

func TestARowThatComesAboveTheCursorLeavesItOnItsLine(t *testing.T) {
	o := withOldSpaces(team())
	l := listOf(o, "old8")
	l.SetFocus(true)
	l.Point()
	l.Move(-2)
	before := seen(l, 14)
	o.Directs = append(o.Directs, space("@sam,theo", 1))
	l.update(o)
	hasCursor := func(s string) bool { return strings.HasPrefix(s, "›") }
	if after := seen(l, 14); slices.IndexFunc(after, hasCursor) != slices.IndexFunc(before, hasCursor) || l.Chosen().name != "# old6" {
		t.Errorf("the list went from %q to %q", before, after)
	}
}

func TestABroadcastCountsOnceInTheTotal(t *testing.T) {
	space := api.Space{ID: room.SpaceID{1}, Name: "general", Joined: true, Unread: 1}
	thread := api.Thread{Place: api.Place{Space: space.ID, Thread: room.ID{2}}, Unread: 3, Broadcasts: 1}
	var l list
	l.Set(theme.Theme{}, api.Overview{Spaces: []api.Space{space}, Threads: []api.Thread{thread}}, api.Place{})
	if got := l.Unread(); got != 3 {
		t.Errorf("%d are unread", got)
	}
}
