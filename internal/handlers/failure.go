package handlers

import (
	"errors"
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
	err = s.runAfterRepair(h, c)
	// A repair may close the store under a request that has just begun.
	if errors.Is(err, store.ErrClosed) && h.Repeatable && !c.gaveRow {
		return s.runAfterRepair(h, c)
	}
	return err
}

func (s *Server) runAfterRepair(h handler, c *call) error {
	if err := s.teams.AwaitRepair(c.ctx); err != nil {
		return err
	}
	return s.run(h, c)
}
