package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"teamroom/agents/driver"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

// planner is an agent that tries an edit and gives a plan in plan mode, which it enters by itself if the request ends in "think".
type planner struct {
	modes   []string
	prompts []string
	edits   []error
}

func (a *planner) run(ctx context.Context, turn driver.Turn, host driver.Host) error {
	a.prompts = append(a.prompts, turn.Prompt)
	entersPlanMode := strings.HasSuffix(turn.Prompt, "think")
	if entersPlanMode {
		host.Planning()
	}
	if !turn.Plan && !entersPlanMode {
		a.modes = append(a.modes, "work")
		host.Said("Done.")
		return nil
	}
	a.modes = append(a.modes, "plan")
	a.edits = append(a.edits, host.Permit(ctx, driver.Permission{Writes: []string{"card.go"}}))
	host.Planned(fmt.Sprint("Plan ", len(a.modes)))
	return nil
}

func (l *threadLab) approve(from *crew.Member) (event room.Event, err error) {
	err = from.Update(func(tx *store.Tx) error {
		plan, err := OpenPlan(tx, l.root)
		if err != nil {
			return err
		}
		approval := plan.Approval(tx)
		approval.Mentions = []room.Mention{l.agent}
		event, err = tx.Write(room.Said.Draft(room.Header{Stream: l.root.Stream, Thread: l.root.ID}, approval))
		return err
	})
	return event, err
}

func TestAPlanIsRevisedAndApproved(t *testing.T) {
	for name, first := range map[string]room.Message{
		"asked for":          {Text: "@claude show gusts", Request: room.Request{Plan: true}},
		"by the agent's own": {Text: "@claude show gusts, but think"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				agent := &planner{}
				l := newThreadLab(t, agent.run)
				l.send(l.sam, first.Text, first.Request)
				l.say(l.theo, "looks too big")
				l.say(l.sam, "approve")
				l.restartDaemon()
				if _, err := l.approve(l.theo); err == nil || err.Error() != "only rin or sam may approve that plan" {
					t.Fatalf("a bystander's approval got %v", err)
				}
				crew.Must(l.approve(l.sam))(t)
				l.sync()
				l.say(l.sam, "one more thing")

				if !slices.Equal(agent.modes, []string{"plan", "plan", "work", "work"}) || len(l.openFor(l.sam)) > 0 {
					t.Fatalf("the turns were %v, in:\n%s", agent.modes, l.transcript())
				}
				if !errors.Is(agent.edits[0], errPlanning) || !errors.Is(agent.edits[1], errPlanning) {
					t.Errorf("the edits got %v", agent.edits)
				}
				expectParts(t, "the revision's prompt", agent.prompts[1], "looks too big", planBriefing)
				expectParts(t, "the work's prompt", agent.prompts[2], approvedBriefing)
			})
		})
	}
}

func TestOnlyTheNewestPlanIsApprovedAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &planner{}
		l := newThreadLab(t, agent.run)
		l.send(l.sam, "@claude show gusts", room.Request{Plan: true})
		stale := crew.Must(l.approve(l.sam))(t)
		crew.Must(l.write(l.rin, "leave the API alone", asSay))(t)
		synctest.Wait()
		l.sync()
		l.expectState(stale, ReplyDropped)
		l.expectThread("a revision of the plan was asked for first")

		crew.Must(l.approve(l.sam))(t)
		crew.Must(l.approve(l.rin))(t)
		synctest.Wait()
		l.sync()
		l.expectThread("rin had already approved that plan.")
		if !slices.Equal(agent.modes, []string{"plan", "plan", "work"}) {
			t.Fatalf("the turns were %v", agent.modes)
		}
	})
}

func TestAForgedApprovalStartsNoWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &planner{}
		l := newThreadLab(t, agent.run)
		l.send(l.rin, "@claude show gusts", room.Request{Plan: true})
		l.send(l.sam, "@claude go", room.Request{Approves: true, Answers: l.openFor(l.rin)[0].Event.ID})
		l.expectThread("That approval does not count")
		if len(agent.modes) != 1 || len(l.openFor(l.rin)) != 1 {
			t.Fatalf("the turns were %v, and rin is asked %+v", agent.modes, l.openFor(l.rin))
		}
	})
}
