// Package teams has the commands for this machine's teams: naming, joining, picking, leaving and forgetting one, and
// `status`. It also makes the team's menu, to which other features add rows.
package teams

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
	"teamroom/sync/invite"
)

// Teams is the machine's teams, and the ways to change which there are.
type Teams interface {
	serve.Teams
	// Create makes another team of one, and Join enters the team that a code invites to. Each becomes the current one.
	Create(name string) (*serve.Team, error)
	Join(ctx context.Context, code invite.Code) (*serve.Team, error)
	Use(*serve.Team) error
	Turn(team *serve.Team, on bool) error
	Forget(*serve.Team) error
	// KeyDamage says why a team cannot run with the key in its folder, if it cannot.
	KeyDamage(*serve.Team) error
}

// Deps is what the feature uses.
type Deps struct {
	Team  *serve.Team
	Teams Teams
	Mesh  *peers.Mesh
	// Joining counts the joins under way on this machine.
	Joining *atomic.Int32
	// PublishAgents tells the team which agents this machine has now.
	PublishAgents func(context.Context) error
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.Init, d.setNames)
	serve.One(r, api.Status, d.status)
	serve.List(r, api.Teams, d.list)
	serve.One(r, api.Invite, d.invite)
	serve.One(r, api.Join, d.join)
	serve.Do(r, api.Leave, d.leave)
	serve.One(r, api.TeamCreate, d.create)
	serve.One(r, api.TeamUse, d.use)
	serve.Do(r, api.TeamOff, func(req *serve.Request, in api.SomeTeam) error { return d.turn(req, in, false) })
	serve.Do(r, api.TeamOn, func(req *serve.Request, in api.SomeTeam) error { return d.turn(req, in, true) })
	serve.Do(r, api.TeamForget, d.forget)

	d.registerMenu(r)
	r.Overview.Add("teams", serve.Section(d.fillOverview))
	r.Completers.Add(string(api.OfTeam), d.completeName)
	r.Busy.Add("joins", func() bool { return d.Joining.Load() > 0 })
	r.Grants.AddAt(90, peers.InvitesTable, serve.Grant{Name: "invitations"})
}

func identity(team *serve.Team) api.Identity {
	me := team.Store.Me()
	return api.Identity{Team: team.Store.Rules().Name, You: me.Handle, Login: me.Login}
}

func (d Deps) setNames(_ *serve.Request, in api.InitInput) (api.Identity, error) {
	err := d.Team.Store.Update(func(tx *store.Tx) error { return people.SetNames(tx, in.Name, in.TeamName) })
	return identity(d.Team), err
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.Team, error) {
	broken, _ := d.Teams.Broken()
	for _, why := range broken {
		req.Hintf("A team did not open: %v.", why)
	}
	for _, team := range d.Teams.All() {
		if err := d.Teams.KeyDamage(team); err != nil {
			req.Hintf("%s does not run: %v.", team.Store.Rules().Name, err)
		}
	}
	return d.teamRows()
}

func (d Deps) teamRows() ([]api.Team, error) {
	var all []api.Team
	for _, team := range d.Teams.All() {
		unread, err := store.Read(team.Store, countUnread)
		if err != nil {
			return nil, err
		}
		state := team.Store.Rules()
		all = append(all, api.Team{
			ID:      team.ID(),
			Name:    state.Name,
			You:     team.Store.Me().Handle,
			Current: team == d.Teams.Current(),
			Unread:  unread,
			Off:     team.Off(),
			Out:     !state.Active(team.Store.Device()),
		})
	}
	return all, nil
}

func countUnread(tx *store.Tx) int {
	unread := 0
	for _, space := range spaces.Mine(tx) {
		if !tx.Rules().Left(tx.Me().ID, space.ID) {
			unread += personal.Unread(tx, talk.Where{Space: space.ID})
		}
	}
	return unread
}

func (d Deps) fillOverview(_ *serve.Request, overview *api.Overview) (err error) {
	overview.History = d.Mesh.Progress()
	if problem := d.Team.Problem(); problem != nil {
		overview.Problem = problem.Error()
	}
	overview.Teams, err = d.teamRows()
	for _, team := range overview.Teams {
		if team.ID == d.Team.ID() {
			overview.Team = team
		}
	}
	return err
}

func (d Deps) completeName(*serve.Request, string) ([]string, error) {
	var names []string
	for _, team := range d.Teams.All() {
		names = append(names, team.Store.Rules().Name)
	}
	return names, nil
}

func (d Deps) create(_ *serve.Request, in api.NewTeam) (api.Identity, error) {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return api.Identity{}, err
	}
	team, err := d.Teams.Create(name)
	if err != nil {
		return api.Identity{}, err
	}
	return identity(team), nil
}

func (d Deps) use(_ *serve.Request, in api.TeamName) (api.Identity, error) {
	team, err := d.Teams.Named(in.Name)
	if err != nil {
		return api.Identity{}, err
	}
	return identity(team), d.Teams.Use(team)
}

func (d Deps) turn(req *serve.Request, in api.SomeTeam, on bool) error {
	team, err := d.Teams.Named(cmp.Or(in.Name, req.Team))
	if err != nil {
		return err
	}
	if err := d.Teams.Turn(team, on); err != nil {
		return err
	}
	req.Hintf("%s is %s on this machine.", team.Store.Rules().Name, api.OnOff(on))
	return nil
}

func (d Deps) forget(req *serve.Request, in api.TeamName) error {
	team, err := d.Teams.Named(in.Name)
	if err != nil {
		return err
	}
	state := team.Store.Rules()
	if state.Active(team.Store.Device()) && len(state.Devices()) > 1 {
		return fmt.Errorf("this machine is still in %s; leave it first, with `teamroom leave --team %[1]s`", state.Name)
	}
	if err := req.Confirmf("Delete %s's history and key from this machine, for good?", state.Name); err != nil {
		return err
	}
	if err := d.Teams.Forget(team); err != nil {
		return err
	}
	req.Hintf("%s is gone from this machine.", state.Name)
	return nil
}
