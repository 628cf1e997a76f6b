package ledger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"teamroom/agents/ledger"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func announce(m *crew.Member, words string, item ledger.Item, expect int) (e ledger.Entry, err error) {
	item.Sort, item.For = ledger.Decision, m.Me().ID
	err = m.Update(func(tx *store.Tx) (err error) {
		e, err = ledger.Announce(tx, room.Header{Stream: m.General()}, words, item, expect, words)
		return err
	})
	return e, err
}

func holder(m *crew.Member, key string) ledger.Entry {
	return crew.Look(m, func(tx *store.Tx) ledger.Entry { e, _ := ledger.Holder(tx, m.General().Space, key); return e })
}

func before(t *testing.T, m *crew.Member, session, change string, files ...string) string {
	return crew.Must(ledger.Reader{Space: m.General().Space, Person: m.Me().ID, Session: session}.Before(m.Store, ledger.Edit{Files: files, Text: change}))(t)
}

func TestTheFirstWriteToAKeyWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", ledger.View())
		sam := rin.Admit("sam")
		ctx, stop := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer stop()
		go func() { _ = sam.Follow(ctx, ledger.Follower("team")) }()
		synctest.Wait()
		sam.Take(rin)
		crew.Must(announce(rin, "use UTC", ledger.Item{Key: "Dates"}, 0))(t)
		sam.Say("a later clock", room.ID{})
		crew.Must(announce(sam, "use local time", ledger.Item{Key: "dates", Paths: []string{"src/**"}}, 0))(t)
		sam.Take(rin)
		synctest.Wait()
		rin.Take(sam)
		if a, b := holder(rin, "dates"), holder(sam, "dates"); a.Text != "use UTC" || b.Text != a.Text {
			t.Fatalf("the holders are %q and %q", a.Text, b.Text)
		}
		if news := before(t, sam, "s", "", "src/a.go"); !strings.Contains(news, "rin wrote to it first") || !strings.Contains(news, "use UTC") {
			t.Errorf("the loser's session was told %q", news)
		}
		if news := before(t, rin, "s", "", "src/a.go"); strings.Contains(news, "local time") {
			t.Errorf("a lost write is news: %q", news)
		}
		for _, expect := range []int{0, 2} {
			if _, err := announce(sam, "again", ledger.Item{Key: "dates"}, expect); err == nil || !strings.Contains(err.Error(), `rin holds the key "Dates", at version 1`) {
				t.Errorf("expecting %d: %v", expect, err)
			}
		}
		changed := crew.Must(announce(sam, "use TAI", ledger.Item{Key: "dates"}, 1))(t)
		sam.Do(room.Deleted.Draft(crew.On(sam.Stored(changed.Target).Event), struct{}{}))
		if e := crew.Must(announce(sam, "anew", ledger.Item{Key: "dates"}, 0))(t); changed.Version != 2 || e.Version != 3 || e.Standing != ledger.Holds {
			t.Errorf("after a deletion there is %+v", e)
		}
	})
}

func TestMachinesAgreeOnAKeyInAnyOrder(t *testing.T) {
	for seed := range uint64(10) {
		r, first := rand.New(rand.NewPCG(seed, 0)), crew.Found(t, "m0", ledger.View())
		all := []*crew.Member{first, first.Admit("m1"), first.Admit("m2")}
		for step := range 20 {
			if m, other := all[r.IntN(3)], all[r.IntN(3)]; r.IntN(3) == 0 {
				m.Take(other)
			} else {
				crew.Must(announce(m, fmt.Sprint("write ", step), ledger.Item{Key: "k", Paths: []string{"a"}}, holder(m, "k").Version))(t)
			}
		}
		watcher := first.Admit("watcher")
		for _, m := range slices.Concat(all, all, []*crew.Member{watcher}) {
			for _, i := range r.Perm(3) {
				m.Take(all[i])
			}
		}
		want := holder(watcher, "k")
		if news := before(t, watcher, "s", "", "a"); strings.Count(news, "write ") != 1 || !strings.Contains(news, fmt.Sprintf("%q", want.Text)) {
			t.Errorf("seed %d: %q holds, and the news is %s", seed, want.Text, news)
		}
		for _, m := range all {
			if got := holder(m, "k"); got.ID != want.ID || got.Version != want.Version {
				t.Errorf("seed %d: %q against %q", seed, got.Text, want.Text)
			}
		}
	}
}

func TestAnEditIsDeniedOnceForEachItem(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	sam := rin.Admit("sam")
	globs := crew.Must(ledger.Globs("/code/weather", "/code/weather/src/**, *.{css,scss}", "./docs/", "app/[id]/*.tsx"))(t)
	crew.Must(announce(rin, "dates are UTC", ledger.Item{Paths: globs, Tokens: []string{"api.Date"}}, 0))(t)
	sam.Take(rin)
	for i, edit := range [][2]string{{"src/a/b.go"}, {"web/x.scss"}, {"docs/a.md"}, {"app/[id]/page.tsx"}, {"main.go", "var d api.Date"}} {
		session := fmt.Sprint(i)
		if before(t, sam, session, "a Date", "srcs/a.go", "docs.md") != "" || before(t, rin, session, edit[1], edit[0]) != "" {
			t.Errorf("%q: it is news for another file, or to its writer", edit)
		}
		if !strings.Contains(before(t, sam, session, edit[1], edit[0]), "dates are UTC") || before(t, sam, session, edit[1], edit[0], "src/c.go") != "" {
			t.Errorf("%q was not denied just once", edit)
		}
	}
	for i := range 30 {
		crew.Must(announce(rin, fmt.Sprint("more ", i), ledger.Item{Paths: []string{"lib"}}, 0))(t)
	}
	sam.Take(rin)
	if news := before(t, sam, "s", "", "lib/a.go"); !strings.Contains(news, "10 older") || before(t, sam, "s", "", "lib/a.go") != "" {
		t.Errorf("after much news the retry does not pass: %s", news)
	}
	for _, bad := range []string{"/etc/passwd", "../x", "a/[", `src\left\**`, "!src/x", "{a,b}{a,b}{a,b}"} {
		if _, err := ledger.Globs("/code/weather", bad); err == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}

func TestWorkIsSplitAndTheNarrowerContractWins(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	sam, here := rin.Admit("sam"), room.Header{Stream: rin.General()}
	var work ledger.Work
	if err := rin.Update(func(tx *store.Tx) (err error) {
		_ = ledger.Start(tx, here.Stream.Space, "the site", "")
		work, err = ledger.Find(tx, here.Stream.Space, "SITE")
		work.Slices = []ledger.Slice{{Person: rin.Me().ID, Units: []string{"home"}, Files: []string{"left/**", "both"}}, {Person: sam.Me().ID, Files: []string{"both"}}}
		_ = work.Replan(tx, "")
		ratify := func(level ledger.Level, contract string) {
			findWork := func() (ledger.Work, error) { return work, nil }
			crew.Must(ledger.Ratification{Level: level, Space: here.Stream.Space, Contract: contract, FindWork: findWork}.Write(tx, ""))(t)
		}
		ratify(ledger.ForTeam, "indent: tabs\n- **ids**: uuid\nNote: Be kind.")
		ratify(ledger.ForSpace, "Indent: spaces\nids = numbers")
		ratify(ledger.ForWork, "`ids`: slugs\nNote: in lower case")
		return err
	}); err != nil {
		t.Fatal(err)
	}
	sam.Take(rin)
	brief := func(m *crew.Member) string {
		return crew.Look(m, func(tx *store.Tx) string { text, _ := ledger.Brief(tx, here.Stream.Space); return text })
	}
	for words, there := range map[string]bool{"slugs": true, "spaces": true, "Be kind": true, "home": true, "uuid": false, "numbers": false, "tabs": false} {
		if strings.Contains(brief(sam), words) != there || brief(sam) != brief(rin) {
			t.Errorf("as to %q:\n%s", words, brief(sam))
		}
	}
	if !strings.Contains(before(t, sam, "s", "", "left/a"), "rin's slice") || before(t, sam, "s", "", "left/b")+before(t, sam, "t", "", "both")+before(t, rin, "s", "", "left/a") != "" {
		t.Error("another's slice is not told of just once")
	}
	if _ = sam.Update(func(tx *store.Tx) error { return work.Finish(tx, "") }); before(t, sam, "u", "", "left/a") != "" || !strings.Contains(brief(sam), "numbers") {
		t.Errorf("finished work still counts:\n%s", brief(sam))
	}
}

func TestPlansMadeApartBothCount(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	sam, space := rin.Admit("sam"), rin.General().Space
	plan := func(m *crew.Member, units ...string) {
		t.Helper()
		if err := m.Update(func(tx *store.Tx) error {
			_ = ledger.Start(tx, space, "the site", "") // the first time
			w := ledger.Works(tx, space)[0]
			w.Slices = append(slices.DeleteFunc(w.Slices, func(s ledger.Slice) bool { return s.Person == m.Me().ID }), ledger.Slice{Person: m.Me().ID, Units: units})
			return w.Replan(tx, "")
		}); err != nil {
			t.Fatal(err)
		}
	}
	units := func() (all []string) {
		rin.Take(sam)
		sam.Take(rin)
		for _, s := range crew.Look(sam, func(tx *store.Tx) ledger.Work { return ledger.Works(tx, space)[0] }).Slices {
			all = append(all, strings.Join(s.Units, "+"))
		}
		return all
	}
	plan(rin, "home")
	sam.Take(rin)
	plan(rin, "docs")
	plan(sam, "blog")
	if got := units(); !slices.Equal(got, []string{"docs", "blog"}) {
		t.Errorf("the units are %q", got)
	}
	if plan(rin); !slices.Equal(units(), []string{"blog"}) {
		t.Errorf("with one taken away they are %q", units())
	}
}

func TestAChangedKeyIsNewsWhereTheOldWordsWere(t *testing.T) {
	rin := crew.Found(t, "rin", ledger.View())
	sam := rin.Admit("sam")
	for version, item := range []ledger.Item{{Key: "dates", Paths: []string{"src/**"}}, {Key: "dates"}} {
		words := fmt.Sprint("format ", version)
		crew.Must(announce(rin, words, item, version))(t)
		if sam.Take(rin); !strings.Contains(before(t, sam, "s", "", "src/a.go"), words) {
			t.Errorf("%q is no news", words)
		}
	}
}
