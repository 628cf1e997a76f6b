package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (b bench) restrict(by *crew.Member, aspect rules.Aspect, l rules.Limits) {
	by.Take(b.rin)
	by.Do(crew.Rule(by, room.TeamStream(), rules.Restricted, rules.Restriction{Owner: b.agent.Person, Agent: "claude", Aspect: aspect, Limits: l}))
	b.rin.Take(by)
	synctest.Wait()
	time.Sleep(time.Second)
}

func TestAnAdminCanRestrictButNotOpen(t *testing.T) {
	onBench(t, func(b bench) {
		theo := b.rin.Admit("theo")
		if _, err := b.sam.Write(crew.Rule(b.sam, room.TeamStream(), rules.Restricted, rules.Restriction{Owner: b.agent.Person, Agent: "claude", Aspect: rules.Pausing})); err == nil {
			t.Error("a member set a rule on another's agent")
		}
		b.rin.Cast(theo, rules.Admin)
		b.restrict(b.rin, rules.Askers, rules.Limits{Only: true})
		b.restrict(theo, rules.Askers, rules.Limits{})
		b.expectReply(b.ask("go", room.ID{}), "takes requests from only rin")

		b.rin.Do(crew.Rule(b.rin, room.TeamStream(), rules.Grouped, rules.Group{Name: "crew", People: []room.PersonID{b.sam.Me().ID}}))
		b.restrict(b.rin, rules.Askers, rules.Limits{Only: true, Groups: []string{"crew"}})
		b.expectReply(b.ask("go", room.ID{}), "answer")

		b.restrict(b.rin, rules.Rated, rules.Limits{Rate: 9})
		b.restrict(theo, rules.Rated, rules.Limits{Rate: 1})
		first, second := b.ask("go", room.ID{}), b.ask("go", room.ID{})
		b.expectTurns("within the minute", 1)
		time.Sleep(time.Minute)
		b.expectTurns("one a minute", 2)
		time.Sleep(time.Minute)
		b.expectReply(first, "answer")
		b.expectReply(second, "answer")
	})
}

func TestAPauseHoldsBackTheRunningTurnsWords(t *testing.T) {
	onBench(t, func(b bench) {
		ask := b.ask("ask", room.ID{})
		b.restrict(b.rin, rules.Pausing, rules.Limits{Paused: true})
		b.ask("go", room.ID{})
		crew.Must(b.Approvals.Answer(approval.Verdict{ID: b.Approvals.Waiting()[0].ID, Reach: approval.ThisOnce}))(t)
		synctest.Wait()
		b.sam.Take(b.rin)
		turn := crew.Look(b.sam, func(tx *store.Tx) Turn { return Turns(tx, ask)[0] })
		if b.expectTurns("paused", 1); turn.Outcome != Answered || b.sam.Stored(turn.Said).Held != "the agent was paused" {
			t.Errorf("got %+v", turn.Ending)
		}
		if shown := crew.Look(b.sam, func(tx *store.Tx) []talk.Message {
			return talk.Onward(tx, talk.Where{Space: ask.Stream.Space, Thread: ask.ID}, nil, 9)
		}); len(shown) != 1 || !strings.Contains(shown[0].Text, "is paused") {
			t.Errorf("the asker sees %+v", shown)
		}
	})
}

func TestAlwaysIsForOneAskerUntilRevoked(t *testing.T) {
	onBench(t, func(b bench) {
		waiting := func(why string, want int) {
			t.Helper()
			if synctest.Wait(); len(b.Approvals.Waiting()) != want {
				t.Fatalf("%s: %d approvals wait", why, len(b.Approvals.Waiting()))
			}
		}
		b.ask("ask", room.ID{})
		if _, err := b.Approvals.Answer(approval.Verdict{ID: b.Approvals.Waiting()[0].ID, Reach: approval.AllEdits}); err == nil {
			t.Error("a command passed for an edit")
		}
		crew.Must(b.Approvals.Answer(approval.Verdict{ID: b.Approvals.Waiting()[0].ID, Reach: approval.ThisCommand}))(t)
		b.expectReply(b.ask("ask", room.ID{}), "answer")
		b.rin.Say("ask", room.ID{}, b.agent)
		waiting("another asker", 1)
		elsewhere := b.rin.Create("ship")
		b.sam.Take(b.rin)
		b.deliver(b.sam.Do(room.Said.Draft(room.Header{Stream: room.TalkIn(elsewhere)}, room.Message{Text: "ask", Mentions: []room.Mention{b.agent}})))
		waiting("another space", 2)
		if err := b.rin.Update(func(tx *store.Tx) error {
			_, err := approval.Revoke(tx, approval.Standings(tx)[0].ID().Short())
			return err
		}); err != nil {
			t.Fatal(err)
		}
		b.ask("ask", room.ID{})
		waiting("revoked", 3)
	})
}

func TestARequestOverADayOldNeedsAYes(t *testing.T) {
	onBench(t, func(b bench) {
		old := b.sam.Say("go", room.ID{}, b.agent)
		time.Sleep(25 * time.Hour)
		b.deliver(old)
		b.expectTurns("on waking", 0)
		crew.Must(b.Approvals.Answer(approval.Verdict{ID: b.Approvals.Waiting()[0].ID, Reach: approval.ThisOnce}))(t)
		synctest.Wait()
		b.expectReply(old, "answer")
	})
}

func TestAnEditIsInsideItsTreeWhereverLinksLead(t *testing.T) {
	tree := t.TempDir()
	for name, target := range map[string]string{"out": t.TempDir(), "dangling": filepath.Join(t.TempDir(), "new")} {
		if err := os.Symlink(target, filepath.Join(tree, name)); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"ok.go", "ok/new/a.go", "../a.go", "out/a.go", "dangling"} {
		if got := driver.Inside(tree, filepath.Join(tree, name)); got != strings.HasPrefix(name, "ok") {
			t.Errorf("%s: %v", name, got)
		}
	}
}
