package notify_test

import (
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
)

func TestASpaceOrAPersonIsMuted(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Expect("mute", "#general is muted until /unmute.")
	m.Expect("unmute general", "#general is no longer muted.")
	m.Refuse("mute soon", `"soon" is no space or person`)
	m.Refuse("mute @nobody", "nobody in the team is called")

	m.Choose(m.Sheet(api.PersonSheet, "sam"), "Mute", "for 1h")
	sheet := m.Sheet(api.PersonSheet, "sam")
	unmute := slices.IndexFunc(sheet.Rows, func(row api.SheetRow) bool { return row.Label == "Unmute" })
	if unmute < 0 || sheet.Rows[unmute].Value == "muted until undone" {
		t.Errorf("the sheet has %+v", sheet.Rows)
	}
}

func TestALevelAndItsSpaceComeInEitherOrder(t *testing.T) {
	m := harness.New(t)
	m.Expect("notify", "mentions")
	m.Expect("notify general ALL", "#general notifies you of every message.")
	m.Expect("notify off general", "#general notifies you of nothing.")
	m.Expect("notify '#general'", "nothing")
	m.Refuse("notify sometimes", "give all, mentions or nothing")
}

func TestTheInboxHasRepliesToAThreadOnlyWhileItIsFollowed(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	root := sam.Say("a question", room.ID{}).ID
	m.Owner().Take(sam)
	for _, command := range []string{"follow", "unfollow"} {
		m.Run(command + " " + root.String())
		sam.Say("said after "+command, root)
		m.Owner().Take(sam)
	}
	if items := harness.List(m, api.Inbox, api.None{}); len(items) != 1 || items[0].Text != "said after follow" {
		t.Errorf("the inbox has %+v", items)
	}
	before := m.Overview().ForYou
	if got := harness.Labels(m.Sheet(api.ActivitySheet, "")); got != "↳ a question · #general" {
		t.Errorf("the sheet has %s", got)
	}
	m.Run("mark-read --all")
	if after := m.Overview().ForYou; before != 1 || after != 0 {
		t.Errorf("%d were unseen before all was marked read, and %d after", before, after)
	}
}
