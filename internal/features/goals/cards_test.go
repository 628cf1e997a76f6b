package goals

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/internal/api"
	"teamroom/internal/lab/band"
)

// A tie needs two machines, each of which ranks the other's proposal first.
func TestOnlyTheAskerIsOfferedATie(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var machines []*huddle.Huddles
		team := band.New(t, 1, 2, decide.Kinds(), func(huddles *huddle.Huddles) {
			decide.Add(huddles)
			huddles.AddCard(huddle.Decision, tieCard)
			machines = append(machines, huddles)
		})
		toRank := regexp.MustCompile(`Proposal (\d):`)
		team.Answer = func(_ context.Context, _ int, prompt string) (string, error) {
			if other := toRank.FindStringSubmatch(prompt); other != nil {
				return `{"ranking":[{"proposal":` + other[1] + `,"why":"it is the only one"}]}`, nil
			}
			return "Use knots.", nil
		}
		team.Say(0, "@team decide which units?")
		team.Settle(nil)

		cards := machines[0].Cards()
		if len(cards) != 1 || len(cards[0].Actions) != 2 || !strings.Contains(cards[0].Body, "m1·claude: Use knots.\n") {
			t.Fatalf("the asker has %+v", cards)
		}
		if command := cards[0].Actions[0].Command; command != api.Pick.Name {
			t.Errorf("the card runs %s", command)
		}
		if others := machines[1].Cards(); len(others) != 0 {
			t.Errorf("the other machine has %+v", others)
		}
	})
}
