// Package agents lets the owner list the team's agents, ask and stop them, answer what they wait to be allowed, and set
// the terms on which they work. It also turns the names in a message into mentions.
//
// The rules are in the packages agents, agents/roster, agents/approval and agents/workspace.
// Other features add rows to an agent's sheet by its menu, where Of is the agent's name.
package agents

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store   *store.Store
	Agents  *agents.Agents
	Machine *agents.Machine
	Places  caller.Places
	Asker   post.Asker
	Git     git.Runner
	// RefreshSpecialists reads the owner's specialists from their files again.
	RefreshSpecialists func()
	// StopHuddles stops the huddles of a message's thread, and counts them.
	StopHuddles func(*store.Tx, room.Event) (int, error)
	// IsOwnBot reports whether a name is that of a webhook or an app of the owner's.
	IsOwnBot func(tx *store.Tx, name string) bool
	// HasModels reports whether the owner has an endpoint with a model.
	HasModels func() bool
	// DefaultModel returns the engine that runs on the owner's endpoints.
	DefaultModel func() (driver.Driver, error)
	Log          *slog.Logger
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Agents, d.list)
	serve.Stream(r, api.Ask, d.Asker.Ask)
	serve.Do(r, api.Stop, d.stop)
	serve.Do(r, api.AgentMove, d.move)
	serve.One(r, api.Debug, d.debug)
	r.Completers.Add(string(api.OfAgent), d.completeAgent)
	r.Busy.Add("turns", d.Machine.Busy)
	r.Overview.Add("agents", serve.Section(func(_ *serve.Request, overview *api.Overview) (err error) {
		overview.Agents, err = rows.Agents(d.Store, d.Agents)
		return err
	}))
	r.Streamed.Add("agents", d.streamed)
	r.Status.AddAt(10, "agents", func(req *serve.Request, report *api.Report) (err error) {
		report.Agents, err = d.freshRows(req.Context)
		report.Approvals = d.waitingRows()
		return err
	})

	d.registerApprovals(r)
	d.registerQuestions(r)
	d.registerTrust(r)
	d.registerLimits(r)
	d.registerFolders(r)
	d.registerSendHooks(r)
	d.registerSheets(r)
	d.registerChecks(r)
	d.registerTrials(r)

	r.Grants.AddAt(20, approval.TrustsTable(), serve.Grant{Name: "trust in teammates", Review: api.Trust.Name})
	r.Grants.AddAt(30, approval.StandingsTable(), serve.Grant{Name: "standing approvals", Review: api.Always.Name})
	r.Grants.AddAt(40, approval.AllowedScopesTable(), serve.Grant{Name: "allowed tasks"})
	r.Grants.AddAt(50, agents.HandOffAllowancesTable(), serve.Grant{Name: "accepted hand-offs"})
	r.Grants.AddAt(60, workspace.FoldersTable(), serve.Grant{Name: "spaces' folders", Review: api.SpaceList.Name})
	r.Grants.AddAt(70, workspace.SetupsTable(), serve.Grant{Name: "what lent turns may use", Review: api.SpaceLend.Name})
}

// streamed returns what each unfinished turn is saying and printing.
func (d Deps) streamed() []api.Streamed {
	state := d.Store.Rules()
	var all []api.Streamed
	for id, activities := range d.Agents.ActivitiesByDevice() {
		device, _ := state.Device(id)
		turns := map[string]int{}
		for _, activity := range activities {
			all = append(all, api.Streamed{
				Agent:  roster.NameOf(state, room.Mention{Person: device.Person, Agent: activity.Agent}),
				Turn:   turns[activity.Agent],
				Place:  api.Place{Space: activity.Space, Thread: activity.Thread},
				Draft:  activity.Draft,
				Output: activity.Output,
			})
			turns[activity.Agent]++
		}
	}
	return all
}

func (d Deps) find(req *serve.Request, typed string) (room.Mention, error) {
	return caller.FindAgent(req, d.Store, d.Agents, typed)
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.Agent, error) {
	d.RefreshSpecialists()
	all, err := d.freshRows(req.Context)
	for _, problem := range d.Machine.Drivers.Problems() {
		req.Hintf("Note: %v.", problem)
	}
	if len(all) == 0 {
		req.Hint("The team has no agents. Each member's signed-in Claude Code and Codex are found on their daemon's PATH.")
	}
	return all, err
}

// freshRows returns the team's agents, once this machine's own have been checked and published.
func (d Deps) freshRows(ctx context.Context) ([]api.Agent, error) {
	if err := d.Agents.Roster.Check(ctx); err != nil {
		return nil, err
	}
	return rows.Agents(d.Store, d.Agents)
}

func (d Deps) completeAgent(*serve.Request, string) ([]string, error) {
	all, err := rows.Agents(d.Store, d.Agents)
	var names []string
	for _, agent := range all {
		names = append(names, "@"+strings.Replace(agent.Name, room.AgentMark, ".", 1))
	}
	return names, err
}

func (d Deps) stop(req *serve.Request, in api.ThreadInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		huddles, err := d.StopHuddles(tx, message.Event)
		if err != nil {
			return err
		}
		unfinished := agents.Unfinished(tx, message.Event)
		if len(unfinished) == 0 {
			dismissed, err := dismissQuestions(req, tx, message.Event)
			if err == nil && dismissed+huddles == 0 {
				return errors.New("no agent is at work in that thread that you may stop; `teamroom agents` shows who is")
			}
			return err
		}
		stopped, err := agents.Cancel(tx, unfinished...)
		var names []string
		for _, turn := range stopped {
			name := roster.NameOf(tx.Rules(), turn.Agent)
			if !slices.Contains(names, name) {
				names = append(names, name)
				tx.After(func() { req.Hintf("Stopping %s.", name) })
			}
		}
		return err
	})
}

func (d Deps) move(req *serve.Request, in api.MoveInput) error {
	agent, err := d.find(req, in.Agent)
	if err != nil {
		return err
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		name := roster.NameOf(tx.Rules(), agent)
		if agent.Person != tx.Me().ID {
			return "", fmt.Errorf("only its owner can move %s", name)
		}
		machine, err := people.FindMachine(tx, in.Machine)
		if err != nil {
			return "", err
		}
		draft, err := roster.Move(tx, agent.Agent, machine)
		if err != nil {
			return "", err
		}
		_, err = tx.Write(draft.Keyed(req.Key))
		return fmt.Sprintf("%s now answers for %s, with its own folders.", people.MachineName(machine), name), err
	})
}

func (d Deps) debug(req *serve.Request, in api.AgentInput) (api.Text, error) {
	agent, err := d.find(req, in.Agent)
	if err != nil {
		return api.Text{}, err
	}
	if agent.Device != d.Store.Device() {
		return api.Text{}, errors.New("an agent's log is on its own machine alone")
	}
	log := d.Agents.Log(agent.Agent)
	if log == "" {
		return api.Text{}, errors.New("it has had no turn since the daemon started")
	}
	return api.Text{Text: log}, nil
}
