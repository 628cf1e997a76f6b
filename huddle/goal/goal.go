// Package goal has the team's agents plan a piece of work and deliver it on one branch.
//
// One machine keeps a goal: the asking one if it has the project, and otherwise
// the lead's. It has the plan made, grants each attempt at a step and each review
// as a task, and merges. Only the newest task of a step counts, so one machine
// holds it and a late result is ignored. How a goal stands is a fold of its events
// (this file), and what to do next a pure function of that (next.go).
package goal

import (
	"cmp"
	"slices"

	"teamroom/agents"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	// Of the keeper's.
	based  room.KindOf[base]  = "goal.base"
	merged room.KindOf[merge] = "goal.merge"
	// finished names the message that says so, which has the diff.
	finished room.KindOf[room.ID] = "goal.ready"
	landed   room.KindOf[landing] = "goal.land"
	// proposed names the message that shows a plan for approval, and approved the reply that let the newest go ahead.
	proposed room.KindOf[proposal] = "goal.propose"
	approved room.KindOf[room.ID]  = "goal.approve"
	// Of agents', each for a task.
	planned room.KindOf[planning] = "goal.plan"
	judged  room.KindOf[verdict]  = "goal.verdict"
	// Of a machine that has bid: whether it would now build steps with no card for its owner.
	cleared room.KindOf[bool] = "goal.cleared"
	// Of a person's.
	retried room.KindOf[int] = "goal.retry"
)

// Sort is the huddles that are goals.
var Sort = huddle.Sort{
	Name:         huddle.Goal,
	NeedsProject: true,
	NoBids:       "No machine whose agent can take this has the project's folder. Its owner names it with `teamroom space add`.",
}

// Kinds lists those that huddles' view must keep.
func Kinds() []room.Kind {
	return []room.Kind{
		based.Kind(), merged.Kind(), finished.Kind(), landed.Kind(), proposed.Kind(), approved.Kind(),
		planned.Kind(), judged.Kind(), retried.Kind(), cleared.Kind(),
	}
}

const (
	planJob, stepJob, judgeJob = "plan", "step", "judge"
	// maxAttempts is how often a step is tried before a person is asked, and
	// maxReviews the same for reviews of one attempt that come to no verdict.
	maxAttempts, maxReviews = 4, 3
)

// base is the commit that a goal begins at. Bundle carries it, if any machine lacks it.
type base struct {
	Commit string  `cbor:"1,keyasint"`
	Bundle room.ID `cbor:"2,keyasint,omitzero"`
}

// merge is what came of merging an attempt: the branch's new commit, or why there is none.
type merge struct {
	Attempt room.ID `cbor:"1,keyasint"`
	Work    string  `cbor:"2,keyasint"`
	Commit  string  `cbor:"3,keyasint,omitempty"`
	Bundle  room.ID `cbor:"4,keyasint,omitzero"`
	Refusal string  `cbor:"5,keyasint,omitempty"`
	// Unusable says that the next attempt cannot go on from this one.
	Unusable bool `cbor:"6,keyasint,omitzero"`
}

// landing is how a goal has landed. It is zero if its keeper has merged its branch.
type landing struct {
	// WithWork says that it landed as part of its thread's work, as after a fix, a hand-back or a pull request.
	WithWork bool `cbor:"1,keyasint,omitzero"`
	// Elsewhere says that that was not in the keeper's checkout.
	Elsewhere bool `cbor:"2,keyasint,omitzero"`
}

type planning struct {
	Task room.ID `cbor:"1,keyasint"`
	Plan Plan    `cbor:"2,keyasint"`
}

type verdict struct {
	Task     room.ID `cbor:"1,keyasint"`
	Approved bool    `cbor:"2,keyasint,omitzero"`
}

// State is how a step stands.
type State string

// The states.
const (
	Waiting   State = "waiting" // for the steps that it needs, or for the plan's approval
	Ready     State = "ready"   // for a machine
	Building  State = "building"
	Built     State = "built" // and waits for a reviewer
	Reviewing State = "reviewing"
	Approved  State = "approved"
	Merged    State = "merged"
	Stuck     State = "stuck" // until a person retries it
)

// Progress is a step and how it stands.
type Progress struct {
	Step
	Number int
	State  State
	// Why says why it was sent back or is stuck, and Feedback is the message that has more.
	Why      string
	Feedback room.ID
	// Attempts is all of them, and Tries counts those since it was last retried, less conflicts.
	Attempts []agents.Turn
	Tries    int
	// Reviews is those of the last attempt's commit.
	Reviews []agents.Turn
	// From is the attempt for the next to go on from, if there is one.
	From    agents.Turn
	retries int
}

// Attempt returns the one that counts.
func (p Progress) Attempt() agents.Turn { return last(p.Attempts) }

func last(turns []agents.Turn) agents.Turn {
	if len(turns) == 0 {
		return agents.Turn{}
	}
	return turns[len(turns)-1]
}

// Work is the commit of an attempt. One that changed nothing has its base.
func Work(attempt agents.Turn) string { return cmp.Or(attempt.Branch.Commit, attempt.Task.Base) }

// Goal is a huddle that is one, and how it stands.
type Goal struct {
	huddle.Huddle
	Plan  Plan
	Steps []Progress
	// Base and Tip are its branch's first commit and its newest, and Bundles the messages that carry them.
	Base, Tip     string
	Bundles       []room.ID
	Ready, Landed bool
	// Result is the message that says that it is ready.
	Result  room.ID
	landing landing
}

// In returns the newest goal of a message's thread.
func In(tx *store.Tx, message room.Event) (Goal, bool) {
	all := Sort.In(tx, message)
	if len(all) == 0 {
		return Goal{}, false
	}
	return Fold(all[0]), true
}

// maxListed is how many goals Newest returns.
const maxListed = 50

// Newest returns the newest goals that the owner may read, the newest first.
func Newest(tx *store.Tx) []Goal {
	var goals []Goal
	for h := range Sort.Newest(tx) {
		goals = append(goals, Fold(h))
		if len(goals) == maxListed {
			break
		}
	}
	return goals
}

// Fold returns a huddle's goal.
func Fold(h huddle.Huddle) Goal { return huddle.Derive(h, fold) }

func fold(h huddle.Huddle) Goal {
	g, planner := Goal{Huddle: h}, last(h.Tasks(planJob))
	var first, newest room.ID
	for _, e := range h.Events {
		if p, ok := planned.Read(e); ok && by(e, planner, p.Task) && g.Plan.Validate() != nil && p.Plan.Validate() == nil {
			g.Plan = p.Plan
		} else if e.Device != h.Keeper {
			continue
		}
		if b, ok := based.Read(e); ok && g.Base == "" {
			g.Base, g.Tip, first = b.Commit, b.Commit, b.Bundle
		} else if m, ok := merged.Read(e); ok && m.Commit != "" {
			g.Tip, newest = m.Commit, cmp.Or(m.Bundle, newest)
		}
		if said, ok := finished.Read(e); ok {
			g.Ready, g.Result = true, said
		}
		if e.Kind == landed.Kind() {
			g.Landed = true
			g.landing, _ = landed.Read(e)
		}
	}
	g.Bundles = slices.DeleteFunc([]room.ID{first, newest}, room.ID.IsZero)
	for i, s := range g.Plan.Steps {
		g.Steps = append(g.Steps, g.progress(s, i+1))
	}
	g.markWaiting()
	return g
}

// markWaiting marks the steps that cannot begin yet, for want of other steps or of the plan's approval.
func (g Goal) markWaiting() {
	isUnmerged := func(number int) bool { return g.Steps[number-1].State != Merged }
	for i, p := range g.Steps {
		if p.State == Ready && (g.NeedsApproval() || slices.ContainsFunc(p.Needs, isUnmerged)) {
			g.Steps[i].State = Waiting
		}
	}
}

// by reports whether an event is from the agent of a task, and for that task.
func by(e room.Event, t agents.Turn, task room.ID) bool {
	return !task.IsZero() && task == t.Ask.ID && t.Agent == room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}
}

// MayRetry reports whether a person asked for the goal or keeps it.
func (g Goal) MayRetry(p room.PersonID) bool {
	return p == g.Ask.Person || len(g.Turns) > 0 && p == g.Turns[0].Ask.Person
}

func (g Goal) progress(s Step, n int) Progress {
	p := Progress{Step: s, Number: n, State: Ready}
	retries := 0
	for _, e := range g.Events {
		if step, ok := retried.Read(e); ok && step == n && g.MayRetry(e.Person) {
			retries++
		}
	}
	for _, t := range g.Tasks(stepJob) {
		if t.Task.Part != n {
			continue
		}
		m := g.mergeOf(t)
		// A conflict is no fault of the step's, and each takes another step's merge, so they end.
		if p.Attempts = append(p.Attempts, t); t.Task.Retry >= retries && (m.Refusal == "" || m.Unusable) {
			p.Tries++
		}
		if m.Commit != "" {
			p.State, p.Reviews = Merged, g.reviewsOf(t, m.Work)
			return p
		} else if t.Outcome == agents.Answered && t.Branch.Commit != "" && !m.Unusable {
			p.From = t
		}
	}
	if p.retries = retries; len(p.Attempts) > 0 && p.Attempt().Task.Retry >= retries {
		p.State, p.Why, p.Feedback = g.judge(&p)
	}
	if p.State == Ready && p.Tries >= maxAttempts {
		p.State = Stuck
	}
	return p
}

func (g Goal) mergeOf(attempt agents.Turn) (m merge) {
	for _, e := range g.Events {
		if next, ok := merged.Read(e); ok && e.Device == g.Keeper && next.Attempt == attempt.Ask.ID && m.Commit == "" {
			m = next
		}
	}
	return m
}

// reviewsOf returns those of an attempt at one commit. A new commit voids the rest.
func (g Goal) reviewsOf(attempt agents.Turn, commit string) []agents.Turn {
	return slices.DeleteFunc(g.Tasks(judgeJob), func(t agents.Turn) bool { return t.Task.After != attempt.Ask.ID || t.Task.Work != commit })
}

// judge says what has come of a step's last attempt.
func (g Goal) judge(p *Progress) (state State, why string, feedback room.ID) {
	t := p.Attempt()
	p.Reviews = g.reviewsOf(t, Work(t))
	review := last(p.Reviews)
	refused := g.mergeOf(t)
	switch {
	case t.Open():
		return Building, "", room.ID{}
	case t.Outcome == agents.Failed:
		return Ready, "its turn failed", t.Said
	case t.Outcome != agents.Answered:
		return Stuck, "its turn was stopped", t.Said
	case t.Check != nil && t.Check.Exit != 0:
		return Ready, "its check failed", t.Said
	case refused.Refusal != "":
		return Ready, refused.Refusal, room.ID{}
	case len(p.Reviews) == 0:
		return Built, "", room.ID{}
	}
	for _, e := range g.Events {
		if v, ok := judged.Read(e); ok && by(e, review, v.Task) && review.Outcome == agents.Answered && v.Approved {
			return Approved, "", room.ID{}
		} else if ok && by(e, review, v.Task) && review.Outcome == agents.Answered {
			return Ready, "its review sent it back", review.Said
		}
	}
	switch {
	case review.Open() || review.Outcome == agents.Answered: // its verdict is on the way
		return Reviewing, "", room.ID{}
	case len(p.Reviews) >= maxReviews:
		return Stuck, "no review came to a verdict", review.Said
	}
	return Built, "", room.ID{}
}
