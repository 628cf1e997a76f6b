package agents

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// newLimitedLab returns a thread whose agent fails with a limit while there is one.
func newLimitedLab(t *testing.T, limit **driver.LimitReached) *threadLab {
	return newThreadLab(t, func(_ context.Context, _ driver.Turn, host driver.Host) error {
		if *limit != nil {
			return **limit
		}
		host.Said("done")
		return nil
	})
}

func (l *threadLab) expectPassedOver(why string, want bool) {
	l.t.Helper()
	if got := crew.Look(l.theo, func(tx *store.Tx) bool { return roster.AtLimit(tx, l.agent) }); got != want {
		l.t.Fatalf("%s: passed over is %v", why, got)
	}
}

func TestAnAgentAtItsLimitIsPassedOverUntilTheResetOrASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resets := time.Now().Add(2 * time.Hour)
		limit := &driver.LimitReached{Resets: resets, Details: "ACCOUNT"}
		l := newLimitedLab(t, &limit)
		l.say(l.sam, "@claude go")
		l.expectThread("rin·claude has reached its usage limit, which resets in 2h, on " + resets.UTC().Format("2 Jan at 15:04") + " UTC.")
		expectAbsent(t, "the thread", l.transcript(), "ACCOUNT")
		l.restartDaemon()
		l.expectPassedOver("after a restart", true)
		time.Sleep(2 * time.Hour)
		l.expectPassedOver("after the reset", false)

		limit = &driver.LimitReached{}
		l.say(l.sam, "@claude go")
		l.expectThread("was not told when that resets")
		l.expectPassedOver("with no known reset", true)
		limit = nil
		l.say(l.sam, "@claude go")
		l.expectThread("done")
		l.expectPassedOver("after a success", false)
	})
}

func TestOnlyItsAskerIsOfferedToGoOnAndOnlyUntilTheyHave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := &driver.LimitReached{Resets: time.Now().Add(time.Hour)}
		l := newLimitedLab(t, &limit)
		l.send(l.sam, "@claude go", room.Request{Plan: true})
		first := crew.Look(l.sam, HeldByLimit)[0]
		l.say(l.sam, "@claude try again")
		held := crew.Look(l.sam, HeldByLimit)
		if len(held) != 1 || held[0].Said == first.Said || len(crew.Look(l.rin, HeldByLimit)) != 0 {
			t.Fatalf("the asker has %d offers, and the owner %d", len(held), len(crew.Look(l.rin, HeldByLimit)))
		}
		var out compose.Outgoing
		prepare := func(tx *store.Tx) bool { return PrepareToGoOn(tx, first.Said, &out) }
		if !crew.Look(l.sam, prepare) || !out.Message.Request.Plan || crew.Look(l.theo, prepare) {
			t.Errorf("it would go on with %+v, or for someone else", out.Message.Request)
		}

		limit = nil
		l.say(l.theo, "@claude something else")
		if len(crew.Look(l.sam, HeldByLimit)) != 1 {
			t.Error("another's request ended the offer")
		}
		l.say(l.sam, "@claude go on")
		if len(crew.Look(l.sam, HeldByLimit)) != 0 || crew.Look(l.sam, prepare) {
			t.Error("it would go on a second time")
		}
	})
}

func TestQuotaIsKeptAcrossARestartUntilItsPeriodEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hourly := driver.Limit{Name: "5-hour", Used: 0.5, Resets: time.Now().Add(time.Hour)}
		l := newThreadLab(t, func(_ context.Context, _ driver.Turn, host driver.Host) error {
			host.ContextUsed(100, 1000)
			host.Limits([]driver.Limit{hourly, {Name: "weekly", Used: 0.1}})
			host.ContextUsed(250, 0)
			host.Limits([]driver.Limit{{Name: "weekly", Used: 7}})
			time.Sleep(time.Second)
			host.Said("done")
			return nil
		})
		expect := func(when string, want ...driver.Limit) {
			t.Helper()
			quota := crew.Look(l.rin, func(tx *store.Tx) Quota { return l.agents.Quota(tx, "claude") })
			same := func(a, b driver.Limit) bool { return a.Name == b.Name && a.Used == b.Used && a.Resets.Equal(b.Resets) }
			used := ContextUse{Thread: threadOf(l.root), Tokens: 250, Size: 1000}
			if !slices.EqualFunc(quota.Limits, want, same) || !slices.Equal(quota.Contexts, []ContextUse{used}) {
				t.Errorf("%s it is %+v", when, quota)
			}
		}
		weekly := driver.Limit{Name: "weekly", Used: 1}
		l.say(l.sam, "@claude go")
		expect("while it works", hourly, weekly)
		l.answer()
		l.restartDaemon()
		expect("after a restart", hourly, weekly)
		time.Sleep(time.Hour)
		expect("after a reset", weekly)
	})
}
