package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxRequest is how many columns of the request an approval shows.
	maxRequest = 300
	// lateAfter is the age from which a request needs its owner's yes.
	lateAfter = 24 * time.Hour
	// releaseTime is how long an isolated turn waits for its owner to release its held files.
	releaseTime = 5 * time.Minute
)

// permits decides on each step of a turn: it refuses what no agent may do, and has the owner allow the rest.
type permits struct {
	request   *request
	store     *store.Store
	machine   *Machine
	workspace *workspace.Workspace
	placement *placement
	approvals *approval.Turn
	dialogue  *dialogue
	log       *turnLog
	// inGoal, if set, reports whether the turn is a step of a team goal.
	inGoal func(*store.Tx, Turn) bool
	// beforeEdit returns why an edit is denied this once, or nothing.
	beforeEdit func(paths []string, change string) string
}

// wait returns what the turn's approvals hold it up for.
func (p *permits) wait() approval.Wait { return p.approvals.Wait() }

func (p *permits) close() { p.approvals.Close() }

// permit returns nil if the turn may take a step, and otherwise the reason for its agent. It may wait for the owner.
func (p *permits) permit(ctx context.Context, step driver.Permission) error {
	if slices.ContainsFunc(step.Writes, touchesGit) {
		return errors.New("teamroom refuses edits to .git")
	}
	if err := p.machine.CheckEdit(step.Writes); err != nil {
		return err
	}
	if len(step.Writes) > 0 && p.dialogue.isPlanning() {
		return errPlanning
	}
	if len(step.Writes) > 0 {
		news := p.beforeEdit(step.Writes, driver.ChangedLines(step.Detail))
		if news != "" {
			return errors.New(news)
		}
	}
	asked, err := p.describe(step)
	if err != nil {
		return err
	}
	forTeammates, err := p.describeForTeammates(asked)
	if err != nil {
		return err
	}
	for _, needed := range append([]approval.Approval{asked}, forTeammates...) {
		if !p.approvals.Covered(needed) {
			p.log.printf("Waiting to be allowed: %s\n%s", step.Title, step.Detail)
			return p.approvals.Ask(ctx, needed)
		}
	}
	p.log.printf("Allowed unasked: %s", step.Title)
	return nil
}

// describeForTeammates returns a step once for each teammate who has steered the turn, with their reply as the request.
// What the owner has allowed to the asker does not cover another person's words.
func (p *permits) describeForTeammates(asked approval.Approval) ([]approval.Approval, error) {
	replies := p.dialogue.steeredBy()
	if len(replies) == 0 {
		return nil, nil
	}
	return store.Read(p.store, func(tx *store.Tx) (all []approval.Approval) {
		for _, reply := range replies {
			message, _ := talk.Get(tx, reply.ID)
			asked.Asker = reply.Person
			asked.Scope = p.scopeOfReply(tx, reply)
			asked.Request = text.Clip(message.Text, maxRequest)
			all = append(all, asked)
		}
		return all
	})
}

func (p *permits) scopeOfReply(tx *store.Tx, reply room.Event) approval.Scope {
	return approval.TurnScope(tx, reply, p.request.agent(), reply.Person)
}

// describe returns a step of the turn as its owner is shown it.
func (p *permits) describe(step driver.Permission) (approval.Approval, error) {
	record, err := p.workspace.Load()
	if err != nil {
		return approval.Approval{}, err
	}
	place := p.placement.get()
	outsideTree := func(path string) bool { return !driver.Inside(place.tree, path) }
	asked := approval.Approval{
		Permission: step,
		Agent:      p.request.agent(),
		Asker:      p.request.asker,
		Where:      p.request.thread(),
		InTree:     len(step.Writes) > 0 && !slices.ContainsFunc(step.Writes, outsideTree),
		Unlanded:   place.unlanded,
		Lent:       !p.request.askedByOwner || record.Kind == driver.Lent,
	}
	if !asked.Lent && step.Title == driver.RunCommand {
		asked.Prefixes = approval.CommandPrefixes(step.Detail)
	}
	err = p.store.View(func(tx *store.Tx) error {
		asked.Scope = p.scope(tx)
		asked.Request = text.Clip(p.requestWords(tx), maxRequest)
		asked.TellsOfAccount = asked.Scope.ForOthers(tx) && !p.paidByLentKey()
		return nil
	})
	return asked, err
}

func (p *permits) paidByLentKey() bool {
	key, err := lentKey(p.machine.Lender, p.request)
	return err == nil && key != ""
}

// requestWords returns what a person wrote to ask for the turn. For a hand-off it is what the other agent wrote.
func (p *permits) requestWords(tx *store.Tx) string {
	origin, _ := talk.Get(tx, p.request.Origin())
	handedOver, found := talk.Get(tx, origin.Target)
	if found && handedOver.Shown() && handedOver.Agent != "" && handedOver.Stream == origin.Stream {
		return "Handed over by " + handedOver.Author(tx.Rules()) + ": " + handedOver.Text
	}
	if p.request.Task.Title != "" {
		return text.Clip(origin.Text, maxRequest/2) + " · This step: " + p.request.Task.Title
	}
	return origin.Text
}

// scope returns what a yes or a no to the turn's task covers.
func (p *permits) scope(tx *store.Tx) approval.Scope {
	origin, _ := tx.Event(p.request.Origin())
	if p.inGoal != nil && p.inGoal(tx, p.request.Turn) {
		return approval.GoalScope(tx, origin.Event, p.request.Ask.Person)
	}
	return approval.TurnScope(tx, p.request.Ask.Event, p.request.agent(), origin.Person)
}

// checkDeclined fails with an endReason if the owner has said no to the turn's task or goal.
func (p *permits) checkDeclined() error {
	return p.store.View(func(tx *store.Tx) error {
		scope := p.scope(tx)
		isDeclined := func(reply room.Event) bool { return p.scopeOfReply(tx, reply).Declined(tx) }
		switch {
		case slices.ContainsFunc(p.dialogue.steeredBy(), isDeclined):
			return errTaskDeclined
		case !scope.Declined(tx):
			return nil
		case scope.Goal:
			return errGoalDeclined
		}
		return errTaskDeclined
	})
}

// confirmLate has the owner say yes to a request that has waited for over a day.
func (p *permits) confirmLate(ctx context.Context) error {
	asked := p.request.Ask.Said()
	if p.store.Now().Sub(asked) < lateAfter {
		return nil
	}
	words, err := store.Read(p.store, p.request.Words)
	if err != nil {
		return err
	}
	step := driver.Permission{Tool: "an old request", Title: "Take a request of " + asked.Format("2 Jan"), Detail: words}
	if p.permit(ctx, step) != nil {
		return errTooOld
	}
	return nil
}

// askToRelease reports whether the owner releases files that are held in a tree for their secrets.
func (p *permits) askToRelease(ctx context.Context, dir string, held []string) bool {
	ctx, cancel := context.WithTimeout(ctx, releaseTime)
	defer cancel()
	if ctx.Err() != nil {
		return false
	}
	detail := fmt.Sprintf("%s\n\nThey are in %s. Once released, they go to everyone in the space.", strings.Join(held, "\n"), dir)
	return p.permit(ctx, driver.Permission{Tool: "held files", Title: "Release files that may have secrets", Detail: detail}) == nil
}
