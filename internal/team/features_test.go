package team_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
)

// constantsOf returns the values of package api's constants of a type.
func constantsOf(t *testing.T, typeName string) []string {
	declaration := regexp.MustCompile(`(?m)^\t\w+ +` + typeName + ` = "(.+)"$`)
	var values []string
	for _, file := range crew.Must(filepath.Glob("../api/*.go"))(t) {
		for _, match := range declaration.FindAllStringSubmatch(string(crew.Must(os.ReadFile(file))(t)), -1) {
			values = append(values, match[1])
		}
	}
	if len(values) == 0 {
		t.Fatalf("package api has no constant of the type %s", typeName)
	}
	return values
}

func TestAllThatTheAPINamesIsRegistered(t *testing.T) {
	registry := harness.New(t).Teams.Current().Registry()
	for _, command := range api.All() {
		if name := command.Describe().Name; !registry.Handles(name) {
			t.Errorf("the command %s has no handler", name)
		}
	}
	for _, name := range constantsOf(t, "SheetName") {
		if !registry.HasSheet(api.SheetName(name)) {
			t.Errorf("no feature makes the sheet %s", name)
		}
	}
	for _, subject := range constantsOf(t, "Subject") {
		// A TUI offers the messages that it shows.
		if _, found := registry.Completers.Get(subject); !found && subject != string(api.OfMessage) {
			t.Errorf("no feature completes a %s", subject)
		}
	}
}

func TestAWrongActionIsFound(t *testing.T) {
	m := harness.New(t)
	for _, wrong := range []room.Action{
		{Command: "spaec list"},
		{Command: api.Kick.Name},
		{Command: api.Kick.Name, Args: []string{"--now", "sam"}},
		{Command: api.Kick.Name, Args: []string{"sam"}, Ask: "Why?"},
		api.Show("spaec", ""),
	} {
		if m.CheckAction(wrong) == nil {
			t.Errorf("%+v passes", wrong)
		}
	}
}

func TestEveryActionOfTheSheetsAndCardsIsValid(t *testing.T) {
	m := harness.New(t)
	m.Client.Dir = m.Repository("shop")
	if cards := m.Overview().Cards; len(cards) < 2 {
		t.Errorf("a newcomer in a repository has only the cards %+v", cards)
	}

	m.Owner().Admit("sam")
	m.Owner().Admit("theo")
	m.AddEndpoint()
	for _, line := range []string{
		"space add shop .", "space create old", "archive old", "space leave old", "meeting planning sam", "dm sam hello", "dm sam,theo hello",
		"timeout theo 1h", "mute @sam", "pause", "remind 1h stretch", "status set busy", "snippet hi hello", "app new notes",
		"specialist add tester --duties tests --boundaries none", "agents",
	} {
		m.Run(line)
	}
	withLinkAndFile := api.SayInput{Text: "see https://example.com", Files: []string{m.Write("notes.txt", "words")}}
	message := harness.Call(m, api.Say, withLinkAndFile).ID.String()
	poll := harness.Call(m, api.NewPoll, api.PollInput{Text: "Lunch? | Pizza | Sushi"}).ID.String()
	m.Run("save " + message)
	m.Run("say --thread " + message + " a reply")

	starts := []api.SheetEffect{
		{Name: api.OpenSheet, Of: message}, {Name: api.OpenSheet, Of: poll},
		{Name: api.ForwardSheet, Of: message}, {Name: api.FolderSheet, Of: "~"}, {Name: api.TitlesSheet},
	}
	for _, name := range []api.SheetName{
		api.TeamSheet, api.YouSheet, api.LaterSheet, api.DirectsSheet, api.UnreadsSheet, api.ThreadsSheet, api.ActivitySheet, api.SnippetsSheet,
	} {
		starts = append(starts, api.SheetEffect{Name: name})
	}
	overview := m.Overview()
	for _, space := range append(overview.Spaces, overview.Directs...) {
		starts = append(starts, api.SheetEffect{Name: api.SpaceSheet, Of: space.ID.String()})
	}
	walked := map[api.SheetName]bool{}
	for _, start := range starts {
		for name := range m.WalkSheets(start.Name, start.Of) {
			walked[name] = true
		}
	}

	// These need a call, a turn, a session or an app's list, which their features' own tests set up, or else the web or a sound device.
	elsewhere := map[api.SheetName]bool{
		api.CallSheet: true, api.DevicesSheet: true, api.NotesSheet: true, api.TraceSheet: true, api.TouchedSheet: true,
		api.TouchedFileSheet: true, api.SessionSheet: true, api.AppListSheet: true, api.GIFSheet: true,
	}
	for _, name := range constantsOf(t, "SheetName") {
		if !walked[api.SheetName(name)] && !elsewhere[api.SheetName(name)] {
			t.Errorf("the sheet %s was not reached, so its actions are not checked", name)
		}
	}
}

// Several features add to each of these menus, each at an order of its own.
func TestTheMenusAreInOrder(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	for sheet, want := range map[api.SheetEffect]string{
		{Name: api.TeamSheet}: "Invite someone | Create a space | Create a private space | New meeting | Set up specialists | " +
			"Browse spaces | People and agents | Members | Mark everything read | Audit log | Copy the team's link | " +
			"Keyboard shortcuts | Join another team | Turn this team off | Leave the team",
		{Name: api.YouSheet}: "Status | Show as away | Display name | Pause notifications | Quiet hours | Profile | Settings | " +
			"Coding sessions | Your own files | Apps | Scripts | Quit | Leave the team",
		{Name: api.PersonSheet, Of: "sam"}: "Message | Call | Search their messages | Mute | In the team | Make an admin | Make a guest | " +
			"Time out | Remove from the team",
		{Name: api.SpaceSheet, Of: "general"}: "Add people | Search here | Sum up what I missed | Star | Notifications | Mute | " +
			"Call | Members | Pins | Files | Links | About | Topic | Purpose | Goal | Brief | Copy link | " +
			"Agents | Ask all agents | Agents in this space | Reply without a mention | Lead agent | Your folder | " +
			"Settings | Name | Slow mode | Who may post | Archive | Leave the space | Close the space",
	} {
		if got := harness.Labels(m.Sheet(sheet.Name, sheet.Of)); got != want {
			t.Errorf("the sheet %s has\n%s\nwant\n%s", sheet.Name, got, want)
		}
	}
}
