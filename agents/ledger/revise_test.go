package ledger_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"teamroom/agents/ledger"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// startWork opens a piece of work in a space, and returns it.
func startWork(t *testing.T, m *crew.Member, space room.SpaceID, name string) ledger.Work {
	t.Helper()
	if err := m.Update(func(tx *store.Tx) error { return ledger.Start(tx, space, name, "") }); err != nil {
		t.Fatal(err)
	}
	return openWorks(m, space)[0]
}

func openWorks(m *crew.Member, space room.SpaceID) []ledger.Work {
	return crew.Look(m, func(tx *store.Tx) []ledger.Work { return ledger.Works(tx, space) })
}

// revise changes the plan of a space's newest work.
func revise(m *crew.Member, space room.SpaceID, revision ledger.Revision) error {
	revision.ReadGlobs = func(typed ...string) ([]string, error) { return ledger.Globs("", typed...) }
	return m.Update(func(tx *store.Tx) error { return ledger.Works(tx, space)[0].Revise(tx, revision, "") })
}

func TestAPersonsFirstPairReplacesAndTheirNextAdds(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	rin.Admit("sam")
	space := rin.General().Space
	startWork(t, rin, space, "the site")
	for _, step := range []struct {
		revision ledger.Revision
		want     string
	}{
		{ledger.Revision{Units: []string{"sam=home, about", "rin=api"}, Files: []string{"sam='src/**'"}}, "sam[home about][src/**] rin[api][] "},
		{ledger.Revision{Units: []string{"sam=shop", "sam=cart"}}, "sam[shop cart][src/**] rin[api][] "},
		{ledger.Revision{Units: []string{"rin=none"}, Files: []string{"sam=none"}}, "sam[shop cart][] "},
	} {
		if err := revise(rin, space, step.revision); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, slice := range openWorks(rin, space)[0].Slices {
			got += fmt.Sprintf("%s%v%v ", rin.Rules().Handle(slice.Person), slice.Units, slice.Files)
		}
		if got != step.want {
			t.Errorf("after %+v the plan is %q, want %q", step.revision, got, step.want)
		}
	}
	if err := revise(rin, space, ledger.Revision{Units: []string{"sam"}}); !errors.Is(err, ledger.PairError("sam")) {
		t.Errorf("a name alone ends with %v", err)
	}
}

func TestAnAnnouncementBelongsToTheNewestWorkThatItConcerns(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	space := rin.General().Space
	threads := map[string]room.ID{}
	for _, unit := range []string{"home", "cart"} {
		threads[unit] = startWork(t, rin, space, "the "+unit).Thread
		if err := revise(rin, space, ledger.Revision{Units: []string{"rin=" + unit}}); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		item ledger.Item
		want room.ID
	}{
		{ledger.Item{Sort: ledger.Done, Unit: "Home", For: rin.Me().ID}, threads["home"]},
		{ledger.Item{Sort: ledger.Intent, For: rin.Me().ID}, threads["cart"]},
		{ledger.Item{Sort: ledger.Intent}, room.ID{}},
		{ledger.Item{Sort: ledger.Decision, For: rin.Me().ID}, room.ID{}},
	} {
		if got := crew.Look(rin, func(tx *store.Tx) room.ID { return ledger.WorkOf(tx, space, c.item) }); got != c.want {
			t.Errorf("%+v belongs to %s, want %s", c.item, got, c.want)
		}
	}
}

func TestAGuestCannotRatifyForTheTeam(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	guest := rin.Admit("gus")
	rin.Cast(guest, rules.Guest)
	guest.Take(rin)
	err := guest.Update(func(tx *store.Tx) error {
		_, err := ledger.Ratification{Level: ledger.ForTeam, Space: rin.General().Space, Contract: "ids: uuid"}.Write(tx, "")
		return err
	})
	if err == nil || err.Error() != "a guest cannot ratify for the team" {
		t.Errorf("it ends with %v", err)
	}
}

func TestWorkStaysOpenBehindManyThatAreFinished(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	space := rin.General().Space
	startWork(t, rin, space, "the long one")
	err := rin.Update(func(tx *store.Tx) error {
		for range 201 {
			if err := ledger.Start(tx, space, "a short one", ""); err != nil {
				return err
			}
			if err := ledger.Works(tx, space)[0].Finish(tx, ""); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if open := openWorks(rin, space); len(open) != 1 || open[0].Name != "the long one" {
		t.Errorf("open are %+v", open)
	}
}

func TestWorkIsFinishedInWhicheverOrderItsEventsArrive(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	sam := rin.Admit("sam")
	theo := rin.Admit("theo")
	theo.Take(rin)
	space := rin.General().Space
	work := startWork(t, rin, space, "the site")
	sam.Take(rin)
	if err := sam.Update(func(tx *store.Tx) error { return work.Finish(tx, "") }); err != nil {
		t.Fatal(err)
	}
	all := sam.All()
	finish := all[slices.IndexFunc(all, func(e store.Stored) bool { return e.Kind == "work.finish" })]
	theo.Get(sam, finish.Event)
	if theo.Stored(finish.ID).Seq == 0 || theo.Stored(work.Thread).Seq != 0 {
		t.Fatal("the finish did not arrive first")
	}
	theo.Take(sam)
	if open := openWorks(theo, space); len(open) > 0 {
		t.Errorf("open are %+v", open)
	}
}
