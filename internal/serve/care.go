package serve

import (
	"errors"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/doctor"
	"teamroom/internal/text"
	"teamroom/room/store"
)

func (s *Server) careCommands() {
	stream(s, api.Doctor, s.doctor)
	list(s, api.Verify, verify)
	do(s, api.Vacuum, func(c *call, _ api.None) error {
		err := c.Store.Vacuum()
		if err == nil {
			c.hint("Compacted. No deleted text is left in the store.")
		}
		return err
	})
	do(s, api.Backup, func(c *call, in api.FileInput) error {
		err := c.teams.Backup(c.path(in.File))
		if err == nil {
			c.hint("Backed up %s to %s. It holds this machine's keys, so keep it private.", text.Count(len(c.teams.All()), "team", "teams"), c.path(in.File))
		}
		return err
	})
	stream(s, api.Restore, func(c *call, in api.FileInput, give func(api.Restored)) error {
		restored, err := c.teams.Restore(c.path(in.File))
		for _, r := range restored {
			give(api.Restored{Team: r.Name, Added: r.Added})
		}
		return err
	})
}

func verify(c *call, in api.VerifyInput) ([]api.Verified, error) {
	events, err := c.Store.Verify()
	switch {
	case !errors.Is(err, store.ErrDamaged):
		return []api.Verified{{Team: c.Store.Rules().Name, Events: events}}, err
	case !in.Repair:
		return nil, fmt.Errorf("%w; `teamroom verify --repair` sets it aside, keeps what is sound, and gets the rest from teammates", err)
	}
	c.hint("%s", sentence(err.Error()))
	if err = c.teams.Repair(c.Team); err == nil {
		c.hint("It was set aside. What was sound is kept, and the rest comes from teammates.")
	}
	return nil, err
}

func (s *Server) doctor(c *call, _ api.None, give func(api.Finding)) error {
	faults := 0
	doctor.Examine(c.ctx, c.Team, c.teams.Shared, s.build.Version, func(f doctor.Finding) {
		if give(api.Finding{Level: string(f.Level), Check: f.Check, Text: f.Text}); f.Level == doctor.Fault {
			faults++
		}
		_ = c.out.Flush()
	})
	if faults > 0 {
		return fmt.Errorf("%s failed", text.Count(faults, "check", "checks"))
	}
	return nil
}
