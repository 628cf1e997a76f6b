package sessions_test

import (
	"testing"

	"teamroom/agents/sessions"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
)

func TestNobodySteersWhatTheyCannotSee(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	guest := rin.Admit("gus")
	rin.Cast(guest, rules.Guest)
	state := rin.Rules()
	just := func(member *crew.Member) sessions.Audience {
		return sessions.Audience{People: []room.PersonID{member.Me().ID}}
	}
	everyone := sessions.Audience{Everyone: true}
	expect := func(terms sessions.Terms, see, steer string) {
		t.Helper()
		if terms.See.Describe(state) != see || terms.Steer.Describe(state) != steer {
			t.Errorf("%s see and %s steer, want %s and %s", terms.See.Describe(state), terms.Steer.Describe(state), see, steer)
		}
	}

	bySam := sessions.Terms{}.SteeredBy(just(sam))
	expect(bySam, "sam", "sam")
	expect(bySam.SeenBy(state, just(guest)), "gus", "nobody")
	expect(bySam.SeenBy(state, everyone), "everyone but guests", "sam")
	expect(bySam.SteeredBy(sessions.Audience{}), "sam", "nobody")

	byGuest := sessions.Terms{See: everyone}.SteeredBy(just(guest))
	expect(byGuest, "everyone but guests and gus", "gus")
	expect(byGuest.SeenBy(state, everyone), "everyone but guests", "nobody")
	expect(sessions.Terms{}.SteeredBy(everyone).SeenBy(state, just(sam)), "sam", "nobody")
}
