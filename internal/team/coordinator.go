package team

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/agents/workspace"
	"teamroom/huddle"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// coordinator sets things up from a sentence of its owner's. Its engine has no tools: it
// answers with a plan, which is checked and carried out here.
type coordinator struct {
	*Team
	machine Shared
}

const coordinating = ` You are the coordinator: you set up specialists, spaces for them, model endpoints and MCP servers. Answer with just this JSON, and leave out what is not asked for:
{"say":"a question if you cannot go on without an answer, or else a short word",
"endpoints":[{"name":"","url":"of an OpenAI-compatible API, mostly ending in /v1","key_variable":"if they named one","models":[{"id":"","good_at":"","reasoning":["low"],"price":[0.5,2]}]}],
"servers":[{"name":"","command":"","args":[""],"url":"in place of a command"}],
"specialists":[{"name":"one short word","duties":"","boundaries":"what it must not do","owns":["docs/**"],"engine":"if they named one"}],
"spaces":[{"name":"","purpose":"","specialists":["name"],"answering":"mentions, route or open-floor","private":false,"folder":"only if they named their checkout"}]}
Never ask for a key, and never write one: they give it with /endpoint key NAME. A price is dollars for a million tokens, read and written; give none that you were not told.`

type plan struct {
	Say       string
	Endpoints []plannedEndpoint
	Servers   []struct {
		Name, Command, URL string
		Args               []string
	}
	Specialists []specialist.Soul
	Spaces      []plannedSpace
}

type plannedEndpoint struct {
	Name, URL string
	Variable  string `json:"key_variable"`
	Models    []struct {
		ID string
		endpoint.Notes
	}
}

type plannedSpace struct {
	Name, Purpose, Answering, Folder string
	Specialists                      []string
	Private                          bool
}

const maxPlanned = 12

func (p plan) Validate() (err error) {
	if n := len(p.Endpoints) + len(p.Servers) + len(p.Specialists) + len(p.Spaces); n == 0 && p.Say == "" || n > maxPlanned {
		return fmt.Errorf("it must say something, and set up at most %d things", maxPlanned)
	}
	for _, s := range p.Specialists {
		err = cmp.Or(err, s.Validate())
	}
	for _, s := range p.Spaces {
		_, noName := room.ParseName(s.Name)
		_, noWay := huddle.AnsweringNamed(s.Answering)
		err = cmp.Or(err, noName, noWay)
	}
	return err
}

func (c coordinator) part() (agents.Profile, error) {
	have := map[string][]string{"engines": c.machine.Machine.Drivers.Working(), "servers": slices.Sorted(maps.Keys(c.machine.Servers.Get()))}
	for _, m := range c.machine.Models.Get().All() {
		have["engines"] = append(have["engines"], m.Name)
	}
	err := c.Store.View(func(tx *store.Tx) error {
		for _, s := range roster.Specialists(tx) {
			if s.In == room.TeamStream() {
				have["specialists"] = append(have["specialists"], roster.NameOf(tx.Rules(), s.Agent))
			}
		}
		// It may be asked where others read, so it is told of no private space.
		for _, s := range slices.DeleteFunc(tx.Rules().SpacesOf(tx.Me().ID), func(s rules.Space) bool { return s.Private || s.Direct != nil }) {
			have["spaces"] = append(have["spaces"], s.Name)
		}
		return nil
	})
	if err != nil {
		return agents.Profile{}, err
	}
	list, _ := json.Marshal(have) // it has only texts
	return agents.Profile{
		Briefing: coordinating, Memory: "What there is already: " + string(list) + "\n\n",
		Job: agents.Job{Kind: driver.AnswersOnly, Own: true, Quiet: true, Conduct: c.conduct},
	}, nil
}

func (c coordinator) conduct(ctx context.Context, in *agents.RunningTurn) (string, error) {
	var p plan
	if _, err := in.Exchange(ctx, "", func(answer string) (err error) {
		if p, err = text.ReadForm[plan](answer); !strings.Contains(answer, "{") {
			p, err = plan{Say: answer}, nil
		}
		return err
	}); err != nil {
		return "", err
	}
	var lines []string
	// Only the owner's own conversation is told why something failed, as that may name their paths.
	did := func(what, how string, err error) {
		if err != nil && len(c.Store.Rules().Space(in.Ask.Stream.Space).Direct) == 1 {
			how = "not done: " + text.Line(err.Error())
		} else if err != nil {
			how = "not done; ask with /setup to be told why"
		}
		lines = append(lines, "- "+what+": "+how+".")
	}
	for _, e := range p.Endpoints {
		did("The endpoint `"+room.Slug(e.Name)+"`", "added. If it needs a key and has no variable, give one with `/endpoint key "+room.Slug(e.Name)+"`", c.addEndpoint(ctx, in, e))
	}
	for _, s := range p.Servers {
		did("The MCP server `"+room.Slug(s.Name)+"`", "added", c.addServer(ctx, in, room.Slug(s.Name), endpoint.Server{Command: s.Command, Args: s.Args, URL: s.URL}))
	}
	var first room.SpaceID
	for _, soul := range p.Specialists {
		_, err := c.Staff.Create(soul, room.SpaceID{}, roster.Coordinator)
		if err == nil {
			err = c.Store.Update(func(tx *store.Tx) error { id, err := c.Introduce(tx, soul); first = cmp.Or(first, id); return err })
		}
		did("`@"+strings.ToLower(room.Bare(soul.Name))+"`", "made", err)
	}
	for _, s := range p.Spaces {
		how, err := c.addSpace(ctx, in, s)
		did("#"+room.Bare(s.Name), how, err)
	}
	if !first.IsZero() {
		c.Newest.Store(&first)
	}
	return strings.TrimSpace(p.Say + "\n\n" + strings.Join(lines, "\n")), context.Cause(ctx)
}

func (c coordinator) addEndpoint(ctx context.Context, in *agents.RunningTurn, planned plannedEndpoint) error {
	name, e := room.Slug(planned.Name), endpoint.Endpoint{URL: planned.URL, Models: map[string]endpoint.Notes{}}
	detail := name + " at " + e.URL
	if planned.Variable != "" {
		e.Key = "$" + strings.TrimPrefix(planned.Variable, "$")
		detail += "\nIt is sent the value of " + e.Key
	}
	for _, m := range planned.Models {
		e.Models[m.ID], detail = m.Notes, detail+"\nThe model "+m.ID
	}
	if was, there := c.machine.Models.Get().Endpoints[name]; there {
		detail += "\nIn place of that at " + was.URL
	}
	if err := (endpoint.Models{Endpoints: map[string]endpoint.Endpoint{name: e}}).Validate(); err != nil {
		return err
	} else if err := in.Permit(ctx, driver.Permission{Tool: "an endpoint", Title: "Add an endpoint, to which your specialists' work is sent", Detail: detail}); err != nil {
		return err
	}
	return c.machine.Models.Edit(func(m *endpoint.Models) error { m.Put(name, e); return nil })
}

func (c coordinator) addServer(ctx context.Context, in *agents.RunningTurn, name string, s endpoint.Server) error {
	if err := (endpoint.Servers{name: s}).Validate(); err != nil {
		return err
	} else if err := in.Permit(ctx, driver.Permission{Tool: "an MCP server", Title: "Add an MCP server, which runs as you in your own turns", Detail: name + ": " + s.String()}); err != nil {
		return err
	}
	return c.machine.Servers.Edit(func(all *endpoint.Servers) error { all.Put(name, s); return nil })
}

// addSpace makes a space if it is new, and gives it its specialists and a project.
func (c coordinator) addSpace(ctx context.Context, in *agents.RunningTurn, p plannedSpace) (how string, err error) {
	name, _ := room.ParseName(p.Name)
	answering, _ := huddle.AnsweringNamed(p.Answering)
	var space rules.Space
	var folder string
	if err := c.Store.Update(func(tx *store.Tx) error {
		var exists bool
		if space, exists = tx.Rules().SpaceNamed(name); !exists {
			first, err := tx.Write(tx.Rules().CreateSpace(tx.Me().ID, rules.NewSpace{Name: name, Private: p.Private}))
			if space = tx.Rules().Space(first.Stream.Space); err == nil && p.Purpose != "" {
				_, err = tx.Write(rules.Purposed.Draft(tx.Rules().On(room.RulesOf(space.ID)), rules.Purpose{Text: text.Clip(p.Purpose, 200)}))
			}
			if err != nil {
				return err
			}
		} else if p.Private && !space.Private {
			return errors.New("it is open to the team, and that never changes")
		}
		var members []room.Mention
		for _, typed := range talk.Names("@" + strings.Join(p.Specialists, " @")) {
			m, err := c.Agents.Roster.Resolve(tx, typed)
			if members = append(members, m); err != nil || m.Agent == "" {
				return fmt.Errorf("there is no specialist %.40s", cmp.Or(typed.Second, typed.First))
			}
		}
		folder = workspace.Folder(tx, space.ID)
		return huddle.SetCrew(tx, space.ID, func(crew *huddle.Crew) {
			// A space that has all agents, and is not new, has these already.
			for _, m := range members {
				if (!exists || len(crew.Agents) > 0) && !slices.Contains(crew.Agents, m) {
					crew.Agents = append(crew.Agents, m)
				}
			}
			if p.Answering != "" {
				crew.Answering = answering
			}
			how = "ready, and " + crew.Answering.Words()
		})
	}); err != nil || folder != "" || len(space.Project.Roots) > 0 && p.Folder == "" {
		return how, err
	}
	if folder = git.Real(c.machine.Path(p.Folder)); p.Folder != "" {
		err = in.Permit(ctx, driver.Permission{Tool: "a folder", Title: "Let the team's agents work on a project in #" + space.Name, Detail: folder})
	} else {
		folder, err = c.freshRepository(ctx, space.Name)
		how += ". It has a fresh repository in your workspace folder"
	}
	if err == nil {
		err = c.Agents.Projects.Link(ctx, space.ID, folder)
	}
	if err != nil {
		return "", fmt.Errorf("it is there, but has no project: %w", err)
	}
	return how, c.Store.Update(func(tx *store.Tx) error { workspace.SetFolder(tx, space.ID, folder); return nil })
}

// freshRepository makes one in a folder that was not there, so that nothing of the owner's becomes a project unasked.
func (c coordinator) freshRepository(ctx context.Context, name string) (string, error) {
	workspace := c.machine.Path(c.machine.Settings.Config().Workspace)
	if !filepath.IsAbs(workspace) {
		return "", errors.New("the setting workspace must begin with / or ~")
	}
	dir := filepath.Join(git.Real(workspace), name)
	err := cmp.Or(os.MkdirAll(workspace, 0o755), os.Mkdir(dir, 0o755))
	for n := 2; errors.Is(err, fs.ErrExist); n++ {
		dir = filepath.Join(git.Real(workspace), fmt.Sprint(name, "-", n))
		err = os.Mkdir(dir, 0o755)
	}
	if err != nil {
		return "", err
	}
	g := c.Agents.Projects.Git()
	repo, err := g.Init(ctx, dir)
	if err == nil {
		// Its message keeps the first commits of two such repositories apart.
		_, err = g.Run(ctx, repo, "commit", "--quiet", "--allow-empty", "--message", "Begin "+name)
	}
	return dir, err
}
