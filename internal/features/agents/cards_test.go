package agents

import (
	"slices"
	"strings"
	"testing"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/rows"
	"teamroom/room"
	"teamroom/room/talk"
)

func TestTheCardOfALentTurn(t *testing.T) {
	owner := crew.Found(t, "rin")
	asker := owner.Admit("sam").Me().ID
	waiting := approval.Approval{
		Permission:     driver.Permission{Title: driver.RunCommand, Detail: "go test ./...", Sandbox: driver.Tight},
		ID:             "7c01",
		Agent:          "claude",
		Where:          talk.Where{Space: owner.General().Space},
		Asker:          asker,
		Scope:          approval.Scope{ID: room.ID{1}, Askers: []room.PersonID{asker}},
		Request:        "@rin.claude play",
		Lent:           true,
		TellsOfAccount: true,
	}

	card := approvalCard(owner.Rules(), owner.Me(), waiting)
	var labels []string
	for _, action := range card.Actions {
		labels = append(labels, action.Label)
	}
	want := []string{"Allow this task", "Allow only this step", "Trust sam in #general", "Deny", "Deny, and say why"}
	if !slices.Equal(labels, want) || !strings.Contains(card.Intro, "“play”") || !strings.Contains(card.Intro, "lent_keys") {
		t.Errorf("the card is %+v", card)
	}

	waiting.Scope.Goal = true
	choices := []api.Choice{
		{Label: "Allow this goal", Command: "teamroom allow 7c01 --turn"},
		{Label: "Allow only this step", Command: "teamroom allow 7c01"},
		{Label: "Trust sam in #general", Command: "teamroom allow 7c01 --trust"},
		{Label: "Deny", Command: "teamroom deny 7c01"},
		{Label: "Deny this goal", Command: "teamroom deny 7c01 --turn"},
	}
	if got := rows.Approval(owner.Rules(), owner.Me(), waiting).Choices; !slices.Equal(got, choices) {
		t.Errorf("a goal's step has the choices %v", got)
	}
}
