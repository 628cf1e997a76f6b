package goal

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/agents"
	"teamroom/room"
)

// world is what the keeper knows besides the goal's events.
type world struct {
	// able is the agents that are in reach and may be asked, the best first.
	able []room.Mention
	// builders is those of them whose owner would answer a card, or need not.
	builders []room.Mention
	// gone reports whether a machine has been out of reach for long, and
	// unsettled that one is out of reach and not yet that.
	gone      func(room.DeviceID) bool
	unsettled bool
}

// move is the next thing for the keeper to do: to merge a step, or to grant a task
// in place of any that are open for its step.
type move struct {
	step  Progress
	merge bool
	task  agents.Task
}

// assigner gives out a goal's steps, and their reviews, to the agents in its world.
type assigner struct {
	goal  Goal
	world world
}

// next returns the next move among a goal's steps, if there is one.
func (a assigner) next() (move, bool) {
	// What is nearest its end goes first, so that the rest build on it.
	for _, wanted := range []State{Approved, Built, Reviewing, Building, Ready} {
		for _, p := range a.goal.Steps {
			if p.State != wanted {
				continue
			}
			switch {
			case p.State == Approved:
				return move{step: p, merge: true}, true
			case p.State == Built || p.State == Reviewing && a.world.gone(last(p.Reviews).Agent.Device):
				if by, ok := a.reviewer(p); ok {
					return move{step: p, task: a.review(p, by)}, true
				}
			case p.State == Ready || p.State == Building && a.world.gone(p.Attempt().Agent.Device):
				if by, ok := a.builder(p); ok {
					return move{step: p, task: a.attempt(p, by)}, true
				}
			}
		}
	}
	return move{}, false
}

func count(turns []agents.Turn, is func(agents.Turn) bool) (n int) {
	for _, t := range turns {
		if is(t) {
			n++
		}
	}
	return n
}

// failures counts an agent's turns in the goal that failed.
func (g Goal) failures(agent room.Mention) int {
	return count(g.Turns, func(t agents.Turn) bool { return t.Agent == agent && t.Outcome == agents.Failed })
}

func (a assigner) load(device room.DeviceID) int {
	return count(a.goal.Turns, func(t agents.Turn) bool { return t.Agent.Device == device && t.Open() })
}

// compareRecords puts first the agent that has failed less, and then the one whose machine has less to do.
func (a assigner) compareRecords(x, y room.Mention) int {
	return cmp.Or(a.goal.failures(x)-a.goal.failures(y), a.load(x.Device)-a.load(y.Device))
}

// builder picks an agent that holds no step. It waits for one rather than try again one that has just failed at this.
func (a assigner) builder(p Progress) (room.Mention, bool) {
	able := slices.Clone(a.world.builders)
	if failed := p.Attempt(); failed.Outcome == agents.Failed && len(able) > 1 {
		able = slices.DeleteFunc(able, func(m room.Mention) bool { return m == failed.Agent })
	}
	able = slices.DeleteFunc(able, func(m room.Mention) bool {
		return slices.ContainsFunc(a.goal.Steps, func(other Progress) bool { return other.State == Building && other.Attempt().Agent == m })
	})
	if len(able) == 0 {
		return room.Mention{}, false
	}
	return slices.MinFunc(able, a.compareRecords), true
}

// distance is how far a reviewer is from the builder: another machine's agent, another agent, or itself.
func distance(builder, reviewer room.Mention) int {
	switch {
	case builder.Device != reviewer.Device:
		return 2
	case builder != reviewer:
		return 1
	}
	return 0
}

func (a assigner) reviewer(p Progress) (room.Mention, bool) {
	if len(a.world.able) == 0 {
		return room.Mention{}, false
	}
	builder := p.Attempt().Agent
	tried := func(m room.Mention) int { return count(p.Reviews, func(t agents.Turn) bool { return t.Agent == m }) }
	// The last try goes to one that has not failed at it each time, however near that is.
	best := slices.MinFunc(a.world.able, func(x, y room.Mention) int {
		timesOver := tried(x)/(maxReviews-1) - tried(y)/(maxReviews-1)
		return cmp.Or(timesOver, distance(builder, y)-distance(builder, x), tried(x)-tried(y), a.compareRecords(x, y))
	})
	return best, best.Device != builder.Device || !a.world.unsettled
}

func (a assigner) attempt(p Progress, by room.Mention) agents.Task {
	task := agents.Task{
		To: by, Job: stepJob, Title: p.Title, Part: p.Number, Retry: p.retries,
		Base: a.goal.Tip, Bundles: a.goal.Bundles, Why: p.Why, After: p.Feedback,
	}
	if p.From.Branch.Commit != "" {
		// Its base is in the goal's history, so its own bundle is all that is needed besides.
		task.Work, task.Bundles = p.From.Branch.Commit, append(slices.Clone(a.goal.Bundles), p.From.Said)
	}
	return task
}

func (a assigner) review(p Progress, by room.Mention) agents.Task {
	t := p.Attempt()
	task := agents.Task{
		To: by, Job: judgeJob, Title: fmt.Sprint("Review step ", p.Number), Part: p.Number,
		After: t.Ask.ID, Base: t.Task.Base, Work: Work(t), Bundles: a.goal.Bundles,
	}
	if t.Branch.Commit != "" {
		task.Bundles = append(slices.Clone(a.goal.Bundles), t.Said)
	}
	task.Why = []string{
		"No other agent could, so a fresh turn of the same one reviewed this.", "No other machine could, so another agent on the same one reviewed this.", "",
	}[distance(t.Agent, by)]
	return task
}
