package serve

import (
	"errors"
	"fmt"
	"os"

	"teamroom/internal/api"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/invite"
	"teamroom/sync/tailnet"
)

func (s *Server) teamCommands() {
	one(s, api.Init, initialise)
	one(s, api.Status, status)
	list(s, api.Teams, func(c *call, _ api.None) ([]api.Team, error) { return teamRows(c.teams) })
	one(s, api.Invite, makeInvite)
	one(s, api.Join, s.join)
	list(s, api.Members, func(c *call, _ api.None) ([]api.Member, error) { return members(c.Team), nil })
	one(s, api.Ping, func(*call, api.None) (api.Daemon, error) {
		return api.Daemon{PID: os.Getpid(), Version: s.build.Version}, nil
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
		return fmt.Errorf("%s is in the team already; choose another handle", other.Handle)
	}
	_, err = tx.Write(rules.Renamed.Draft(tx.Rules().On(room.TeamStream()), rules.Handle{Handle: handle}))
	return err
}

func status(c *call, _ api.None) (api.Report, error) {
	r := api.Report{PID: os.Getpid(), Problems: []string{}}
	unreachable := c.Mesh.Check(c.ctx)
	var err error
	r.Agents, err = listAgents(c, api.None{})
	r.Identity, r.People, r.Approvals = identity(c.Team), members(c.Team), approvals(c.Team)
	for _, problem := range append(c.teams.Machine.Problems(), unreachable) {
		if problem != nil {
			r.Problems = append(r.Problems, problem.Error())
		}
	}
	return r, err
}

func members(t *team.Team) []api.Member {
	state := t.Store.Rules()
	here := map[room.PersonID]bool{}
	for device := range t.Mesh.Online() {
		d, _ := state.Device(device)
		here[d.Person] = true
	}
	var rows []api.Member
	for _, p := range state.People() {
		row := api.Member{Name: p.Handle, Login: p.Login, Role: string(p.Role), Presence: api.Offline}
		if here[p.ID] {
			row.Presence = api.Here
		}
		rows = append(rows, row)
	}
	return rows
}

func teamRows(teams *team.Set) (rows []api.Team, err error) {
	for _, t := range teams.All() {
		row := api.Team{ID: t.ID(), Name: t.Store.Rules().Name, You: t.Store.Me().Handle, Current: t == teams.Current()}
		err = errors.Join(err, t.Store.View(func(tx *store.Tx) error {
			for _, space := range tx.Rules().Spaces() {
				row.Unread += personal.Unread(tx, talk.Where{Space: space.ID})
			}
			return nil
		}))
		rows = append(rows, row)
	}
	return rows, err
}

func makeInvite(c *call, in api.InviteInput) (api.Invitation, error) {
	handle, err := room.ParseHandle(in.Handle)
	if err != nil {
		return api.Invitation{}, err
	}
	code, err := c.Mesh.Invite(c.ctx, handle)
	if err != nil {
		return api.Invitation{}, err
	}
	c.hint(`This code admits one person, as %[1]s, within 24 hours.
1. %[1]s installs Tailscale and teamroom.
2. If %[1]s is not in your tailnet, share this machine with them at
   login.tailscale.com/admin/machines (the machine's menu, Share).
3. If your tailnet's policy limits traffic, allow the ports
   TCP %[2]d and UDP %[3]d between the team's machines.
4. Send the code privately, and keep this machine awake while %[1]s runs:
   teamroom join CODE`, handle, tailnet.Port, tailnet.Port+1)
	// The newcomer should find this machine's agents there at once.
	return api.Invitation{Code: code.String()}, c.Agents.Check(c.ctx)
}

func (s *Server) join(c *call, in api.JoinInput) (api.Identity, error) {
	code, err := invite.Parse(in.Code)
	if err != nil {
		return api.Identity{}, err
	}
	s.joins.Add(1)
	defer s.joins.Add(-1)
	t, err := c.teams.Join(c.ctx, code)
	if err != nil {
		return api.Identity{}, err
	}
	if len(c.teams.All()) > 1 {
		c.hint("Your other teams are kept; `teamroom teams` lists them, and --team picks one.")
	}
	return identity(t), nil
}
