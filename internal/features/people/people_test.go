package people_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/rules"
)

func TestAnAdminChangesSomeonesPlaceFromTheirSheet(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Run("space create ops")
	for _, step := range []struct{ label, answer, want string }{
		{"Time out", "1h", "member · offline · timed out"},
		{"Lift the time-out", "", "member · offline\n"},
		{"Make a guest", "ops", "guest"},
		{"Make a member", "", "member"},
		{"Make an admin", "", "admin"},
		{"Remove from the team", "", "no longer in the team"},
	} {
		m.Choose(m.Sheet(api.PersonSheet, "sam"), step.label, step.answer)
		if note := m.Sheet(api.PersonSheet, "sam").Note; !strings.HasPrefix(note, step.want) {
			t.Errorf("after %q sam is %q", step.label, note)
		}
	}
	m.Refuse("admin sam", "is no longer in the team")
	m.Refuse("kick rin", "to remove yourself")
	m.Expect("audit", "sam")
}

func TestGroupsAndSwitches(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Run("group devs sam, rin")
	m.Expect("groups", "devs", "sam")
	m.Refuse("group sam rin", "means someone else already")
	m.Expect("group devs --delete", "Deleted @devs.")
	m.Refuse("group devs", "there is no group @devs")

	first := harness.List(m, api.Switches, api.None{})[0]
	m.Expect("switch members "+first.Name+" off", "Members may not "+first.Allows+".")
	if harness.List(m, api.Switches, api.None{})[0].Members {
		t.Errorf("%s is still on", first.Name)
	}
	m.Refuse("switch admins "+first.Name+" off", "give members or guests")
}

func TestAMachineIsRevoked(t *testing.T) {
	m := harness.New(t)
	rin := m.Owner()
	rin.Do(crew.Rule(rin, room.TeamStream(), rules.LoggedIn, rules.Login{Login: "rin@example.com"}))
	other := rin.Pair().Device().String()
	m.Refuse("machine revoke "+other, "can no longer connect")
	m.Expect("machine revoke "+other+" --yes", "Revoked")
	if machines := harness.List(m, api.Machines, api.None{}); len(machines) != 1 || !machines[0].This {
		t.Errorf("the machines are %+v", machines)
	}
}

func TestSomeoneWhoWasRemovedIsSaidToBeGoneAndCanBeInvitedBack(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("mia")
	m.Run("say --to mia hello")
	if labels := harness.Labels(m.Sheet(api.PersonSheet, "mia")); strings.Contains(labels, "Invite back") {
		t.Errorf("a member's sheet has %s", labels)
	}
	m.Run("kick mia --yes")

	card := m.Card("mia is no longer in the team")
	if card.Space != m.Overview().Directs[0].ID || card.Advice {
		t.Errorf("the card is not in their conversation: %+v", card)
	}
	members := m.Sheet(api.MembersSheet, "").Rows
	for _, action := range []room.Action{card.Actions[0], members[len(members)-1].Do, m.Sheet(api.PersonSheet, "mia").Rows[1].Do} {
		if action.Label != "Invite back" || action.Command != api.Invite.Name || !slices.Contains(action.Args, "mia") {
			t.Errorf("it offers %+v", action)
		}
	}
}
