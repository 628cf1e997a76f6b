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

// next returns the next move among a goal's steps, if there is one.
func (g Goal) next(w world) (move, bool) {
	// What is nearest its end goes first, so that the rest build on it.
	for _, wanted := range []State{Approved, Built, Reviewing, Building, Ready} {
		for _, p := range g.Steps {
			if p.State != wanted {
				continue
			}
			switch {
			case p.State == Approved:
				return move{step: p, merge: true}, true
			case p.State == Built || p.State == Reviewing && w.gone(last(p.Reviews).Agent.Device):
				if by, ok := g.reviewer(p, w); ok {
					return move{step: p, task: g.review(p, by)}, true
				}
			case p.State == Ready || p.State == Building && w.gone(p.Attempt().Agent.Device):
				if by, ok := g.builder(p, w); ok {
					return move{step: p, task: g.attempt(p, by)}, true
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

func (g Goal) load(device room.DeviceID) int {
	return count(g.Turns, func(t agents.Turn) bool { return t.Agent.Device == device && t.Open() })
}

// builder picks an agent that holds no step. It waits for one rather than try again one that has just failed at this.
func (g Goal) builder(p Progress, w world) (room.Mention, bool) {
	able := slices.Clone(w.builders)
	if failed := p.Attempt(); failed.Outcome == agents.Failed && len(able) > 1 {
		able = slices.DeleteFunc(able, func(m room.Mention) bool { return m == failed.Agent })
	}
	able = slices.DeleteFunc(able, func(m room.Mention) bool {
		return slices.ContainsFunc(g.Steps, func(other Progress) bool { return other.State == Building && other.Attempt().Agent == m })
	})
	if len(able) == 0 {
		return room.Mention{}, false
	}
	return slices.MinFunc(able, func(a, b room.Mention) int {
		return cmp.Or(g.failures(a)-g.failures(b), g.load(a.Device)-g.load(b.Device))
	}), true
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

func (g Goal) reviewer(p Progress, w world) (room.Mention, bool) {
	if len(w.able) == 0 {
		return room.Mention{}, false
	}
	builder := p.Attempt().Agent
	tried := func(m room.Mention) int { return count(p.Reviews, func(t agents.Turn) bool { return t.Agent == m }) }
	// The last try goes to one that has not failed at it each time, however near that is.
	best := slices.MinFunc(w.able, func(a, b room.Mention) int {
		return cmp.Or(tried(a)/(maxReviews-1)-tried(b)/(maxReviews-1), distance(builder, b)-distance(builder, a), tried(a)-tried(b), g.failures(a)-g.failures(b), g.load(a.Device)-g.load(b.Device))
	})
	return best, best.Device != builder.Device || !w.unsettled
}

func (g Goal) attempt(p Progress, by room.Mention) agents.Task {
	task := agents.Task{To: by, Job: stepJob, Title: p.Title, Part: p.Number, Retry: p.retries, Base: g.Tip, Bundles: g.Bundles, Why: p.Why, After: p.Feedback}
	if p.From.Branch.Commit != "" {
		// Its base is in the goal's history, so its own bundle is all that is needed besides.
		task.Work, task.Bundles = p.From.Branch.Commit, append(slices.Clone(g.Bundles), p.From.Said)
	}
	return task
}

func (g Goal) review(p Progress, by room.Mention) agents.Task {
	t := p.Attempt()
	task := agents.Task{To: by, Job: judgeJob, Title: fmt.Sprint("Review step ", p.Number), Part: p.Number, After: t.Ask.ID, Base: t.Task.Base, Work: Work(t), Bundles: g.Bundles}
	if t.Branch.Commit != "" {
		task.Bundles = append(slices.Clone(g.Bundles), t.Said)
	}
	task.Why = []string{
		"No other agent could, so a fresh turn of the same one reviewed this.", "No other machine could, so another agent on the same one reviewed this.", "",
	}[distance(t.Agent, by)]
	return task
}
