package meetings_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"teamroom/calls/meetings"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func TestAnInvitedAgentBringsItsOwner(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	findAgent := func(name string) (room.Mention, error) {
		if name != "sam/claude" {
			return room.Mention{}, errors.New("no such agent")
		}
		return room.Mention{Person: sam.Me().ID, Agent: "claude"}, nil
	}
	invited := crew.Must(meetings.FindInvited(rin.Rules(), rin.Me(), "sam/claude", findAgent))(t)
	if len(invited.Agents) != 1 || len(invited.People) != 2 || !slices.Contains(invited.People, sam.Me().ID) {
		t.Errorf("invited are %+v", invited)
	}
	_, err := meetings.FindInvited(rin.Rules(), rin.Me(), "nobody", findAgent)
	if err == nil || strings.Contains(err.Error(), "such agent") {
		t.Errorf("an unknown name gives %v, and should be refused as a person's", err)
	}
}

func TestAnOrdinarySpaceIsNoMeeting(t *testing.T) {
	rin := crew.Found(t, "rin")
	err := rin.Update(func(tx *store.Tx) error {
		return meetings.Each(tx, []string{"general"}, func(space rules.Space) error { return meetings.End(tx, "", space) })
	})
	if err == nil || !strings.Contains(err.Error(), "nothing was changed") {
		t.Errorf("ending #general gives %v", err)
	}
}
