package polls_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestAPollIsVotedOnByCommandAndBySheet(t *testing.T) {
	m := harness.New(t)
	m.Refuse("poll 'Lunch? | Pizza'", "at least two answers")
	id := harness.Call(m, api.NewPoll, api.PollInput{Text: "Lunch? | Pizza | Sushi"}).ID.String()

	m.Run("vote " + id + " pizza")
	ballot := m.Sheet(api.OpenSheet, id)
	if got := ballot.Title + ": " + harness.Labels(ballot); got != "Vote: Lunch?: ✓ 1. Pizza | 2. Sushi" {
		t.Errorf("the ballot is %s", got)
	}
	m.Choose(ballot, "2. Sushi", "")
	m.Expect("read", "1. Pizza: 0 votes", "2. Sushi: 1 vote")

	m.Refuse("vote "+id+" soup", "it has Pizza, Sushi")
	m.Refuse("vote "+m.Say("hello")+" 1", "that message is not a poll")
}
