package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/doctor"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) teamCommands() {
	one(s, api.Init, initialise)
	one(s, api.Status, status)
	list(s, api.Teams, func(c *call, _ api.None) ([]api.Team, error) {
		broken, _ := c.teams.Broken()
		for _, why := range broken {
			c.hint("A team did not open: %v.", why)
		}
		for _, t := range c.teams.All() {
			if err := t.KeyDamage(); err != nil {
				c.hint("%s does not run: %v.", t.Store.Rules().Name, err)
			}
		}
		return teamRows(c.teams)
	})
	one(s, api.Invite, makeInvite)
	one(s, api.Join, s.join)
	one(s, api.TeamCreate, createTeam)
	one(s, api.TeamUse, func(c *call, in api.TeamName) (api.Identity, error) {
		t, err := c.teams.Named(in.Name)
		if err != nil {
			return api.Identity{}, err
		}
		return identity(t), c.teams.Use(t)
	})
	do(s, api.TeamOff, func(c *call, in api.SomeTeam) error { return turnTeam(c, in, false) })
	do(s, api.TeamOn, func(c *call, in api.SomeTeam) error { return turnTeam(c, in, true) })
	do(s, api.TeamForget, forgetTeam)
	one(s, api.Ping, func(*call, api.None) (api.Daemon, error) {
		return api.Daemon{PID: os.Getpid(), Version: s.build.Version, Goroutines: runtime.NumGoroutine()}, nil
	})
	do(s, api.Shutdown, func(*call, api.None) error {
		s.stop()
		return nil
	})
}

func identity(t *team.Team) api.Identity {
	return api.Identity{Team: t.Store.Rules().Name, You: t.Store.Me().Handle, Login: t.Store.Me().Login}
}

func initialise(c *call, in api.InitInput) (api.Identity, error) {
	err := c.Store.Update(func(tx *store.Tx) error {
		if in.Name != "" {
			named := tx.Rules().Name != team.DefaultName(tx.Me().Handle) || len(tx.Rules().People()) > 1
			if err := rename(tx, in.Name); err != nil {
				return err
			}
			if !named && in.TeamName == "" {
				in.TeamName = team.DefaultName(tx.Me().Handle)
			}
		}
		if in.TeamName == "" {
			return nil
		}
		name, err := room.ParseName(in.TeamName)
		if err == nil && name != tx.Rules().Name {
			_, err = tx.Write(rules.TeamNamed.Draft(tx.Rules().On(room.TeamStream()), rules.TeamName{Name: name}))
		}
		return err
	})
	return identity(c.Team), err
}

func rename(tx *store.Tx, typed string) error {
	handle, err := room.ParseHandle(typed)
	if err != nil || handle == tx.Me().Handle {
		return err
	}
	if other, taken := tx.Rules().PersonNamed(handle); taken && other.ID != tx.Me().ID {
		return fmt.Errorf("%s is taken; choose another handle", other.Handle)
	}
	if group, taken := tx.Rules().GroupNamed(handle); taken {
		return fmt.Errorf("@%s is a group; choose another handle", group.Name)
	}
	_, err = tx.Write(rules.Renamed.Draft(tx.Rules().On(room.TeamStream()), rules.Handle{Handle: handle}))
	return err
}

// glance leaves out what is muted.
func (c *call) glance() (g api.Glance, err error) {
	g.Approvals, g.History = len(c.teams.SSH.Waiting()), c.Mesh.Progress()
	for _, t := range c.teams.All() {
		g.Approvals += len(approvals(t))
		err := t.Store.View(func(tx *store.Tx) error {
			for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
				if !tx.Rules().Left(tx.Me().ID, space.ID) && !personal.Muted.Holds(tx, space.ID) {
					g.Unread += personal.Unread(tx, talk.Where{Space: space.ID})
				}
			}
			for _, thread := range threadRows(tx, 50) {
				g.Unread += thread.Unread
			}
			for _, item := range personal.Inbox(tx, personal.MaxUnread) {
				if item.Reason == personal.Reminder && item.Fresh(tx) {
					g.Unread++
				}
			}
			return nil
		})
		if err != nil {
			return g, err
		}
	}
	if now := c.current(); now != nil && !now.NoMicrophone {
		g.Microphone = cmp.Or(text.When(now.Muted, "muted"), "on")
	}
	return g, nil
}

func status(c *call, in api.StatusInput) (api.Report, error) {
	r := api.Report{PID: os.Getpid(), Problems: []string{}}
	if in.Short {
		glance, err := c.glance()
		r.Identity, r.Short = identity(c.Team), &glance
		return r, err
	}
	_ = c.Mesh.Check(c.ctx) // Problem tells of it
	var err error
	r.Agents, err = listAgents(c, api.None{})
	if err != nil {
		return r, err
	}
	r.People, err = members(c.Team)
	if err != nil {
		return r, err
	}
	r.Identity, r.Approvals = identity(c.Team), approvals(c.Team)
	r.Call, r.Calls, r.History = c.current(), []string{}, c.Mesh.Progress()
	for _, going := range c.Calls.Going() {
		if state := c.Store.Rules(); r.Call == nil || r.Call.Space != going.Space {
			r.Calls = append(r.Calls, state.Label(going.Space, c.Store.Me().ID)+", with "+strings.Join(going.Names(state), ", "))
		}
	}
	r.Decisions, err = store.Read(c.Store, c.decisionRows)
	if err != nil {
		return r, err
	}
	r.Queue, err = store.Read(c.Store, queueRows)
	if err != nil {
		return r, err
	}
	for _, f := range doctor.Local(c.ctx, c.Team, c.teams.Shared) {
		r.Problems = append(r.Problems, f.Text)
	}
	if problem := c.Problem(); problem != nil {
		r.Problems = append(r.Problems, problem.Error())
	}
	return r, err
}

func teamRows(teams *team.Set) (rows []api.Team, err error) {
	for _, t := range teams.All() {
		row := api.Team{ID: t.ID(), Name: t.Store.Rules().Name, You: t.Store.Me().Handle, Current: t == teams.Current()}
		row.Off, row.Out = t.Off(), !t.Store.Rules().Active(t.Store.Device())
		err = errors.Join(err, t.Store.View(func(tx *store.Tx) error {
			for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
				if !tx.Rules().Left(tx.Me().ID, space.ID) {
					row.Unread += personal.Unread(tx, talk.Where{Space: space.ID})
				}
			}
			return nil
		}))
		rows = append(rows, row)
	}
	return rows, err
}

func createTeam(c *call, in api.NewTeam) (api.Identity, error) {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return api.Identity{}, err
	}
	t, err := c.teams.Create(name)
	if err != nil {
		return api.Identity{}, err
	}
	return identity(t), nil
}

func turnTeam(c *call, in api.SomeTeam, on bool) error {
	t, err := c.teams.Named(cmp.Or(in.Name, c.Caller.Team))
	if err != nil {
		return err
	}
	if err = c.teams.Turn(t, on); err == nil {
		c.hint("%s is %s on this machine.", t.Store.Rules().Name, api.OnOff(on))
	}
	return err
}

func forgetTeam(c *call, in api.TeamName) error {
	t, err := c.teams.Named(in.Name)
	if err != nil {
		return err
	}
	state := t.Store.Rules()
	if state.Active(t.Store.Device()) && len(state.Devices()) > 1 {
		return fmt.Errorf("this machine is still in %s; leave it first, with `teamroom leave --team %[1]s`", state.Name)
	}
	if err := c.confirm("Delete %s's history and key from this machine, for good?", state.Name); err != nil {
		return err
	}
	if err = c.teams.Forget(t); err == nil {
		c.hint("%s is gone from this machine.", state.Name)
	}
	return err
}
