package serve

import (
	"fmt"
	"runtime/debug"

	"teamroom/room/store"
)

// runGuarded is run, but a panic ends only the one request, and not every turn and call with it.
func (s *Server) runGuarded(h handler, c *call) (err error) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		s.teams.Log.Error("a command panicked", "command", h.Name, "panic", value, "stack", string(debug.Stack()))
		err = fmt.Errorf("%w (%v); please report it, with the stack from daemon.log", store.ErrBug, value)
	}()
	if err := s.teams.AwaitRepair(c.ctx); err != nil {
		return err
	}
	return s.run(h, c)
}
