package roster_test

import (
	"testing"

	"teamroom/agents/roster"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func TestEachPartyLiftsOnlyItsOwnOwnerOnly(t *testing.T) {
	admin := crew.Found(t, "rin")
	owner := admin.Admit("sam")
	agent := room.Mention{Person: owner.Me().ID, Agent: "claude"}
	restrict := func(aspect rules.Aspect, limits rules.Limits) {
		t.Helper()
		if err := admin.Update(func(tx *store.Tx) error { return roster.Restrict(tx, "", agent, aspect, limits) }); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(by *crew.Member, want rules.Aspect) {
		t.Helper()
		if got := roster.NextToLift(admin.Rules(), by.Me().ID, agent); got != want {
			t.Errorf("%s would lift %v, want %v", by.Me().Handle, got, want)
		}
	}

	restrict(rules.Askers, crew.Must(roster.ParseAskers(admin.Rules(), "owner"))(t))
	expect(admin, rules.Askers)
	expect(owner, rules.Answering)

	restrict(rules.Askers, crew.Must(roster.ParseAskers(admin.Rules(), "rin"))(t))
	expect(admin, rules.Answering)

	restrict(rules.Askers, rules.Limits{Only: true})
	restrict(rules.Answering, rules.Limits{AnswersOnly: true})
	expect(admin, rules.Answering)
}
