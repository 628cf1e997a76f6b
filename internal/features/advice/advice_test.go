package advice_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/rules"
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
	got := titles(m)
	if !strings.HasPrefix(got, "Use this repository for #shop?") || !strings.HasSuffix(got, "Invite a teammate, or join a team") {
		t.Fatalf("the cards are %s", got)
	}
	m.Act(m.Card("Use this repository").Actions[0], "")
	m.Expect("space list", m.Client.Dir)

	actions := m.Card("Invite a teammate").Actions
	m.Act(actions[len(actions)-1], "")
	if got := titles(m); strings.Contains(got, "repository") || strings.Contains(got, "Invite a teammate") {
		t.Errorf("the cards are %s", got)
	}
}

func TestOnlyTheInviterIsToldOfANewcomerAndOnlyUntilSomeoneSpeaks(t *testing.T) {
	m := harness.New(t)
	rin := m.Owner()
	sam := rin.Admit("sam")
	rin.Cast(sam, rules.Admin)
	sam.Take(rin)
	sam.Admit("theo")
	rin.Take(sam)
	if got := titles(m); got != "sam joined acme" {
		t.Fatalf("the cards are %q", got)
	}
	if effect, _ := api.EffectOf(m.Card("sam joined").Actions[0]); effect != (api.TypeEffect{Text: "@sam "}) {
		t.Errorf("its action is %+v", effect)
	}
	rin.Say("welcome", room.ID{})
	if got := titles(m); got != "" {
		t.Errorf("the cards are %q", got)
	}
}
