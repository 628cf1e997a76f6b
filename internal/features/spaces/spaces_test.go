package spaces_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestASpaceIsSetUpFromItsSheet(t *testing.T) {
	m := harness.New(t)
	m.Choose(m.Sheet(api.TeamSheet, ""), "Create a space", "ops")
	m.Refuse("space create ops", "#ops exists already")
	id := m.Overview().Spaces[1].ID.String()
	for label, answer := range map[string]string{
		"Purpose": "--keep it up", "Topic": "disks", "Slow mode": "30s", "Who may post": "admins",
		"Name": "site", "Your folder": m.Repository("site"),
	} {
		m.Choose(m.Sheet(api.SpaceSheet, id), label, answer)
	}
	space := m.Overview().Spaces[1]
	got := []string{space.Name, space.Purpose, space.Topic, space.Slow, space.Posting, filepath.Base(space.Folder)}
	if want := []string{"site", "--keep it up", "disks", "30s", "admins", "site"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	m.Expect("topic --space site --clear", "Cleared the topic of #site.")
	m.Expect("space browse", "site")

	m.Choose(m.Sheet(api.SpaceSheet, id), "Archive", "")
	m.Refuse("say --space site hello", "archived")
	m.Choose(m.Sheet(api.SpaceSheet, id), "Unarchive", "")
	m.Refuse("space close site", "Nobody will be able to read it again")
	m.Choose(m.Sheet(api.SpaceSheet, id), "Close the space", "")
	m.Refuse("read --space site", "there is no space")
	m.Refuse("space close general --yes", "cannot be closed")
}

func TestPeopleComeAndGo(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Run("space create secret --private")
	m.Refuse("space invite --space secret sam", "they will get its whole history")
	m.Expect("space invite --space secret sam --yes", "Added sam to #secret.")
	m.Expect("space add secret --with sam", "They are in #secret already.")
	m.Refuse("space remove --space secret rin", "to remove yourself")
	m.Expect("space remove --space secret sam", "Took sam out of #secret.")
	m.Refuse("space leave secret", "nobody can add you again")

	m.Expect("space leave general", "brings you back")
	m.Expect("space leave general", "You had left #general already.")
	m.Run("space join general")
	if !m.Overview().Spaces[0].Joined {
		t.Error("general is not joined")
	}
}

func TestAClosedConversationComesBackWhenItIsOpened(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	var listed []int
	for _, line := range []string{"dm sam hello", "dms close sam", "dm sam"} {
		m.Run(line)
		listed = append(listed, len(harness.List(m, api.Directs, api.None{})))
	}
	if !slices.Equal(listed, []int{1, 0, 1}) {
		t.Fatalf("the list has %v conversations", listed)
	}
	sheet := m.Sheet(api.SpaceSheet, m.Overview().Directs[0].ID.String())
	const firstRows = "Search here | Pins | Files | Links | Star | Sum up what I missed | Message"
	if sheet.Title != "sam" || !strings.HasPrefix(harness.Labels(sheet), firstRows) {
		t.Errorf("its sheet is %s: %s", sheet.Title, harness.Labels(sheet))
	}
}
