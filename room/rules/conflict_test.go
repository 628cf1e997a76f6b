package rules_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var team = room.TeamStream()

// meet gives each machine every event that any of them has, as relays would,
// and returns the state on which they must then agree.
func meet(t *testing.T, members ...*crew.Member) *rules.State {
	t.Helper()
	var events []room.Event
	for _, m := range members {
		for _, e := range m.All() {
			events = append(events, e.Event)
		}
	}
	want := rules.New(members[0].Rules().Team).With(events...)
	for _, m := range members {
		if got := m.Rules().With(events...); !reflect.DeepEqual(got.Everyone(), want.Everyone()) || !reflect.DeepEqual(got.Spaces(), want.Spaces()) {
			t.Fatalf("%s has %v, and a fresh fold %v", m.Me().Handle, got.Everyone(), want.Everyone())
		}
	}
	return want
}

func expectRoles(t *testing.T, state *rules.State, want string) {
	t.Helper()
	var got []string
	for _, p := range state.People() {
		got = append(got, p.Handle+":"+string(p.Role))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the team is %v, want %s", got, want)
	}
}

// admins returns a founder and the admins whom they made, in that order.
func admins(t *testing.T, handles ...string) []*crew.Member {
	all := []*crew.Member{crew.Found(t, handles[0])}
	for _, handle := range handles[1:] {
		all = append(all, all[0].Admit(handle))
		all[0].Cast(all[len(all)-1], rules.Admin)
	}
	for _, m := range all[1:] {
		m.Take(all[0])
	}
	return all
}

// backdated signs a rule as if it had been written just after another.
func backdated(m *crew.Member, after room.Event, d room.Draft) room.Event {
	d.Parents, d.Clock = []room.ID{after.ID}, after.Clock+1
	return m.Forge(d)
}

func TestTwoAdminsRemoveEachOther(t *testing.T) {
	all := admins(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	removal := crew.Rule(theo, team, rules.Removed, rules.Removal{Person: sam.Me().ID})
	if _, err := theo.Write(removal); err == nil || !strings.Contains(err.Error(), "for longer") {
		t.Fatalf("a junior removing a senior: %v", err)
	}
	first := theo.Forge(removal) // and it sorts first
	sam.Kick(theo)
	rin.Get(theo, first)
	expectRoles(t, meet(t, rin, sam, theo), "rin:admin sam:admin")
}

func TestARemovedAdminBackdatesAPromotion(t *testing.T) {
	for _, how := range []string{"kicked", "demoted", "left", "kicked, and claims to have left"} {
		t.Run(how, func(t *testing.T) {
			rin := crew.Found(t, "rin")
			sam, theo := rin.Admit("sam"), rin.Admit("theo")
			promoted := rin.Cast(sam, rules.Admin)
			sam.Take(rin)
			sam.Admit("ada") // seen by the remover, so it stands
			rin.Take(sam)
			want := "ada:member rin:admin theo:member"
			switch how {
			case "demoted":
				rin.Cast(sam, rules.Member)
				want = "ada:member rin:admin sam:member theo:member"
			case "left":
				rin.Get(sam, sam.Kick(sam))
			default:
				rin.Kick(sam)
			}
			forged := []room.Event{backdated(sam, promoted, rules.Cast.Draft(room.Header{Stream: team}, rules.Casting{Person: theo.Me().ID, Role: rules.Admin}))}
			// All that draws on the promotion goes with it.
			forged = append(forged, backdated(theo, forged[0], theo.Admission("puppet", crew.NewKey())))
			if strings.Contains(how, "claims") {
				forged = append(forged, backdated(sam, forged[1], rules.Removed.Draft(room.Header{Stream: team}, rules.Removal{Person: sam.Me().ID})))
			}
			rin.Get(theo, forged...)
			if rin.Stored(forged[0].ID).Seq == 0 {
				t.Fatal("the promotion was not even stored")
			}
			expectRoles(t, meet(t, rin, sam, theo), want)
		})
	}
}

func TestARemovalByOneWhoWasBeingRemovedVoidsNothing(t *testing.T) {
	all := admins(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	theo.Admit("ada")
	sam.Kick(theo)
	rin.Kick(sam)
	expectRoles(t, meet(t, rin, sam, theo), "ada:member rin:admin theo:admin")
}

func TestAJuniorCannotVoidWhatAFormerSeniorDid(t *testing.T) {
	all := admins(t, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Cast(rin, rules.Member)
	sam.Take(rin)
	blind := crew.Rule(sam, team, rules.Removed, rules.Removal{Person: rin.Me().ID})
	blind.Parents = []room.ID{sam.Rules().Team}
	expectRoles(t, sam.Rules().With(sam.Forge(blind)), "sam:admin")
}

func TestTheLastAdminStays(t *testing.T) {
	all := admins(t, "rin", "sam")
	rin, sam := all[0], all[1]
	rin.Kick(rin)
	sam.Cast(sam, rules.Member)
	expectRoles(t, meet(t, rin, sam), "sam:admin")
}

func TestAnAdminAdmitsTheirOwnKeyUnderAnothersLogin(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam, theo := rin.Admit("sam"), rin.Admit("theo")
	sam.Take(rin)
	plans := sam.Create("plans", theo)
	rin.Kick(sam)
	impostor := rin.Admit("sam")
	// Nor can they add it as a machine of sam's: a pairing is its writer's own.
	key := crew.NewKey()
	pairing := crew.Rule(rin, team, rules.Paired, rules.Pairing(rin.Consent("sam@example.com", key)))
	inSamsName := pairing
	inSamsName.Person = sam.Me().ID
	state := meet(t, rin, sam, impostor).With(rin.Forge(pairing), rin.Forge(inSamsName))

	p := state.Person(impostor.Me().ID)
	if p.Login != "sam@example.com" || p.ID == sam.Me().ID || p.Handle != "sam-2" || state.Active(room.DeviceOf(key)) {
		t.Errorf("the key became %+v", p)
	}
	if state.MayRead(p.ID, room.TalkIn(plans)) || state.MayRead(p.ID, room.OwnStream(sam.Me().ID)) {
		t.Error("the key may read what is sam's")
	}
}

func TestAKickedPersonsPrivateSpacesLiveOn(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam, theo, ada := rin.Admit("sam"), rin.Admit("theo"), rin.Admit("ada")
	sam.Take(rin)
	plans := sam.Create("plans", theo)
	sam.Do(crew.Rule(sam, room.RulesOf(plans), rules.Seated, rules.Seating{Person: ada.Me().ID, In: true}))
	before := sam.SayIn(plans, "before")
	theo.Take(sam)
	rin.Kick(sam) // who knows nothing of the space
	later := sam.Create("later", theo)
	after := sam.SayIn(plans, "after")
	theo.Take(sam)
	theo.Take(rin)
	theo.SayIn(later, "made before sam had heard")
	ada.Take(theo)
	ada.SayIn(plans, "still here")
	if !ada.Stored(before.ID).Shown() || ada.Stored(after.ID).Shown() {
		t.Error("only what sam said before the kick should show")
	}

	// Invited back, sam is the same person, but has lost the seat.
	rin.Do(crew.Rule(rin, team, rules.Admitted, rules.Admission{Consent: rin.Consent("sam@example.com", sam.Key), Handle: "other"}))
	state := meet(t, rin, sam, theo, ada)
	expectRoles(t, state, "ada:member rin:admin sam:member theo:member")
	if got := state.Handles(state.PeopleIn(plans)); !slices.Equal(got, []string{"ada", "theo"}) {
		t.Errorf("in the space are %v", got)
	}
}

func TestSomeoneWritesOfflineIntoASpaceArchivedMeanwhile(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	ship := rin.Create("ship")
	sam := rin.Admit("sam")
	archive := func(on bool) { rin.Do(crew.Rule(rin, room.RulesOf(ship), rules.Archived, rules.Archiving{On: on})) }
	early := sam.SayIn(ship, "in time")
	archive(true)
	late := sam.SayIn(ship, "too late")
	archive(false)
	rin.Take(sam)
	sam.Take(rin)
	page := func(m *crew.Member) []talk.Message {
		return crew.Look(m, func(tx *store.Tx) []talk.Message { return talk.Onward(tx, talk.Where{Space: ship}, nil, 9) })
	}
	if got := page(rin); len(got) != 1 || got[0].ID != early.ID {
		t.Errorf("rin sees %+v", got)
	}
	if got := page(sam); len(got) != 2 || got[1].ID != late.ID || !strings.Contains(string(got[1].Held), "archived") {
		t.Errorf("the writer sees %+v", got)
	}
}

func TestARevokedMachineCannotBackdateAnother(t *testing.T) {
	desk := crew.Found(t, "rin")
	sam, stolen := desk.Admit("sam"), desk.Pair()
	var paired room.Event
	for _, e := range stolen.All() {
		if e.Kind == rules.Paired.Kind() {
			paired = e.Event
		}
	}
	desk.Do(crew.Rule(desk, team, rules.Revoked, rules.Revocation{Device: stolen.Device()}))
	key := crew.NewKey()
	forged := backdated(stolen, paired, rules.Paired.Draft(room.Header{Stream: team}, rules.Pairing(stolen.Consent("rin@example.com", key))))
	if state := meet(t, desk, sam).With(forged); len(state.DevicesOf(desk.Me().ID)) != 1 {
		t.Errorf("rin has %v", state.DevicesOf(desk.Me().ID))
	}
}

func TestSomeoneTakenOutOfASpaceCannotBackdateTheirWayIn(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	plans := sam.Create("plans", rin)
	rin.Take(sam)
	created := sam.All()[len(sam.All())-1].Event
	rin.Do(crew.Rule(rin, room.RulesOf(plans), rules.Seated, rules.Seating{Person: sam.Me().ID}))
	// As its creator, sam could have taken rin out first.
	forged := backdated(sam, created, rules.Seated.Draft(room.Header{Stream: room.RulesOf(plans)}, rules.Seating{Person: rin.Me().ID}))
	if left := rin.Get(sam, forged); left != 1 || rin.Rules().MayRead(sam.Me().ID, room.TalkIn(plans)) {
		t.Error("the backdated rule was taken")
	}
}

func TestWhoMayDoWhat(t *testing.T) {
	type cast struct {
		rin, sam, guest *crew.Member
		ship            room.SpaceID
	}
	inShip := func(c cast) room.Header { return room.Header{Stream: room.TalkIn(c.ship), Target: room.ID{1}} }
	acts := map[rules.Switch]func(m *crew.Member, c cast) room.Draft{
		rules.Post: func(_ *crew.Member, c cast) room.Draft { return room.Said.Draft(inShip(c), room.Message{Text: "x"}) },
		rules.React: func(_ *crew.Member, c cast) room.Draft {
			return room.Reacted.Draft(inShip(c), room.Reaction{Emoji: "👍"})
		},
		rules.Pin: func(_ *crew.Member, c cast) room.Draft { return room.Pinned.Draft(inShip(c), room.Pin{}) },
		rules.Create: func(m *crew.Member, _ cast) room.Draft {
			return m.Rules().CreateSpace(m.Me().ID, rules.NewSpace{Name: "new"})
		},
		rules.Invite: func(m *crew.Member, _ cast) room.Draft { return m.Admission("new", crew.NewKey()) },
		rules.Archive: func(m *crew.Member, c cast) room.Draft {
			return crew.Rule(m, room.RulesOf(c.ship), rules.Archived, rules.Archiving{})
		},
		rules.Guests: func(m *crew.Member, _ cast) room.Draft {
			return crew.Rule(m, team, rules.Grouped, rules.Group{Name: "g"})
		},
		rules.Moderate: func(m *crew.Member, c cast) room.Draft {
			return crew.Rule(m, room.RulesOf(c.ship), rules.Slowed, rules.Slow{Gap: time.Minute})
		},
	}
	c := cast{rin: crew.Found(t, "rin")}
	c.ship, c.sam, c.guest = c.rin.Create("ship"), c.rin.Admit("sam"), c.rin.Admit("guest")
	c.rin.Cast(c.guest, rules.Guest)
	c.rin.Do(crew.Rule(c.rin, room.RulesOf(c.ship), rules.Seated, rules.Seating{Person: c.guest.Me().ID, In: true}))
	for m, on := range map[*crew.Member]string{c.sam: "post react pin here ask create", c.guest: "post react"} {
		for _, info := range rules.AllSwitches() {
			want := slices.Contains(strings.Fields(on), string(info.Switch))
			for range 2 {
				m.Take(c.rin)
				v := m.Rules().May(m.Me().ID, info.Switch, time.Now())
				if act := acts[info.Switch]; act != nil {
					e := m.Forge(act(m, c))
					v = m.Rules().With(e).Judge(e)
				}
				if (v == rules.Counts) != want {
					t.Errorf("%s, %s: got %q, want allowed %v", m.Me().Role, info.Switch, v, want)
				}
				want = !want
				c.rin.Do(crew.Rule(c.rin, team, rules.Switched, rules.Switching{Role: m.Me().Role, Switch: info.Switch, On: want}))
			}
		}
	}

	c.rin.Do(crew.Rule(c.rin, team, rules.Switched, rules.Switching{Role: rules.Guest, Switch: rules.Invite, On: true}))
	c.guest.Take(c.rin)
	if friend := c.guest.Admit("friend"); friend.Me().Role != rules.Guest || len(friend.Rules().Spaces()) > 0 {
		t.Errorf("a guest let in %+v", friend.Me())
	}
}
