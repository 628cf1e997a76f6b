package rules_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
)

func TestWhoMayAdmit(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	key := crew.NewKey()
	body, _ := rules.Admitted.Read(rin.Forge(rin.Admission("theo", key)))
	altered := func(change func(*rules.Admission)) room.Event {
		a := body
		change(&a)
		return rin.Forge(rules.Admitted.Draft(rin.Rules().On(room.TeamStream()), a))
	}
	orphan := rin.Admission("theo", key)
	orphan.Parents = []room.ID{{7}}
	asRin := sam.Admission("theo", key)
	asRin.Person = rin.Me().ID

	for name, c := range map[string]struct {
		event  room.Event
		admits bool
	}{
		"an admin":                      {altered(func(*rules.Admission) {}), true},
		"a member":                      {sam.Forge(sam.Admission("theo", key)), false},
		"a member in an admin's name":   {sam.Forge(asRin), false},
		"without the joiner's word":     {altered(func(a *rules.Admission) { a.Consent.Countersign = nil }), false},
		"under a login never agreed to": {altered(func(a *rules.Admission) { a.Consent.Login = "sam@example.com" }), false},
		"before its parent arrives":     {rin.Forge(orphan), false},
	} {
		if in := rin.Rules().With(c.event).Active(room.DeviceOf(key)); in != c.admits {
			t.Errorf("%s: admitted is %v", name, in)
		}
	}
}

func TestAnInviteAdmitsOnePerson(t *testing.T) {
	rin := crew.Found(t, "rin")
	for i, handle := range []string{"sam", "theo"} {
		key, invite := crew.NewKey(), rules.InviteID{1}
		_, err := rin.Write(rules.Admitted.Draft(rin.Rules().On(room.TeamStream()), rules.Admission{
			Handle: handle, Consent: rules.Countersign(key, rin.Rules().Team, rin.Device(), invite, handle),
		}))
		if (err == nil) != (i == 0) {
			t.Errorf("admitting %s: %v", handle, err)
		}
	}
}

func TestALoginIsFixedOnceOthersRelyOnIt(t *testing.T) {
	rin := crew.Found(t, "rin")
	move := func(login string) error {
		_, err := rin.Write(rules.LoggedIn.Draft(rin.Rules().On(room.TeamStream()), rules.Login{Login: login}))
		return err
	}
	if err := move("rin@work.example"); err != nil {
		t.Fatalf("alone: %v", err)
	}
	rin.Admit("sam")
	if move("thief@example.com") == nil || rin.Me().Login != "rin@work.example" {
		t.Fatalf("the login moved to %s", rin.Me().Login)
	}
}

func TestTheSameRulesInAnyOrderGiveTheSameTeam(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam, theo := rin.Admit("sam"), rin.Admit("theo")
	var events []room.Event
	// Apart, each takes the same handle and makes the same space.
	for _, m := range []*crew.Member{rin, sam, theo} {
		m.Do(rules.Renamed.Draft(m.Rules().On(room.TeamStream()), rules.Handle{Handle: "ace"}))
		m.Do(m.Rules().CreateSpace(m.Me().ID, rules.NewSpace{Name: "ship"}))
		for _, e := range m.All() {
			events = append(events, e.Event)
		}
	}
	want := rules.New(rin.Rules().Team).With(events...)
	var names []string
	for _, p := range want.People() {
		names = append(names, p.Handle)
	}
	for _, s := range want.Spaces() {
		names = append(names, s.Name)
	}
	if !slices.Equal(names, []string{"ace", "ace-2", "ace-3", "general", "ship", "ship-2", "ship-3"}) {
		t.Fatalf("names: %v", names)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		got := rules.New(want.Team)
		for _, e := range events {
			got = got.With(e)
		}
		if !reflect.DeepEqual(got.People(), want.People()) || !reflect.DeepEqual(got.Spaces(), want.Spaces()) {
			t.Fatalf("got %v, want %v", got.People(), want.People())
		}
	}
}

func TestARuleOfALaterVersionCanBeAParent(t *testing.T) {
	rin := crew.Found(t, "rin")
	later := rin.Forge(room.KindOf[int]("team.future").Draft(rin.Rules().On(room.TeamStream()), 1))
	rin.Get(rin, later)
	if named := rin.Do(rules.TeamNamed.Draft(rin.Rules().On(room.TeamStream()), rules.TeamName{Name: "new"})); !slices.Contains(named.Parents, later.ID) {
		t.Fatalf("parents: %v", named.Parents)
	}
}

func TestAFloorAboveThisVersionStopsWriting(t *testing.T) {
	rin := crew.Found(t, "rin")
	rin.Do(rules.Floored.Draft(rin.Rules().On(room.TeamStream()), rules.Floor{Level: rules.Level + 1}))
	if _, err := rin.Write(room.Said.Draft(room.Header{Stream: rin.General()}, room.Message{Text: "hi"})); err == nil {
		t.Fatal("an outdated version wrote")
	}
}
