// Package stopwatch has the screen drawn each second while an agent works, for its time so far. Otherwise it sets no timer.
package stopwatch

import (
	"time"

	"teamroom/internal/api"
	"teamroom/tui/loop"
	"teamroom/tui/route"
	"teamroom/tui/state"
)

// Deps is what the stopwatch uses.
type Deps struct {
	State  *state.State
	Loop   *loop.Loop
	Router *route.Router
	// Redraw has all that shows a turn's time drawn again.
	Redraw func()
}

type stopwatch struct {
	Deps
	// ticking says that a tick is due.
	ticking bool
}

// Register starts the stopwatch whenever an overview has a turn at work.
func Register(deps Deps) {
	s := &stopwatch{Deps: deps}
	s.Router.OnOverview(func(api.Overview) { s.schedule() })
}

// schedule sets a timer for the next whole second of a turn at work, if there is one.
func (s *stopwatch) schedule() {
	since, works := firstAtWork(s.State.Overview.Agents)
	if s.ticking || !works {
		return
	}
	s.ticking = true
	s.Loop.After(time.Second-time.Since(since)%time.Second, func() {
		s.ticking = false
		s.Redraw()
		// The overview of a daemon that has gone says nothing of what still works.
		if s.State.Offline == nil {
			s.schedule()
		}
	})
}

func firstAtWork(agents []api.Agent) (since time.Time, found bool) {
	for _, agent := range agents {
		for _, turn := range agent.Turns {
			if turn.Ticks() {
				return turn.Since, true
			}
		}
	}
	return time.Time{}, false
}
