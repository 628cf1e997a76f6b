package advice_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/harness"
)

func titles(m *harness.Machine) string {
	var all []string
	for _, card := range m.Overview().Cards {
		all = append(all, card.Title)
	}
	return strings.Join(all, " | ")
}

func TestAdviceGoesOnceItIsTakenOrHidden(t *testing.T) {
	m := harness.New(t)
	m.Client.Dir = m.Repository("shop")
	if got := titles(m); !strings.HasPrefix(got, "Use this repository for #shop?") || !strings.HasSuffix(got, "You are a team of one") {
		t.Fatalf("the cards are %s", got)
	}
	m.Act(m.Card("Use this repository").Actions[0], "")
	m.Expect("space list", m.Client.Dir)

	actions := m.Card("a team of one").Actions
	m.Act(actions[len(actions)-1], "")
	if got := titles(m); strings.Contains(got, "repository") || strings.Contains(got, "team of one") {
		t.Errorf("the cards are %s", got)
	}
}
