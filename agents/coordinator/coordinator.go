// Package coordinator is the agent that sets up specialists, their spaces, endpoints and MCP servers from a sentence of
// its owner's.
//
// Its engine has no tools, so it works on any. It answers with a plan (plan.go), which is checked and then carried out
// here, step by step. The owner is asked before an endpoint or a server is added (engines.go), and before a folder of
// theirs becomes a project (space.go). A step that fails is reported, and the rest go on.
package coordinator

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/agents/workspace"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Coordinator is the coordinator of one team on this machine. All its fields are set before its first use.
type Coordinator struct {
	Store    *store.Store
	Staff    *specialist.Staff
	Roster   *roster.Roster
	Projects *workspace.Projects
	Drivers  *roster.Drivers
	Models   *settings.File[endpoint.Models]
	Servers  *settings.File[endpoint.Servers]
	Crews    Crews
	// UserHome is what "~" stands for.
	UserHome string
	// Workspace returns the setting that names the folder for new repositories.
	Workspace func() string

	newest atomic.Pointer[room.SpaceID]
}

// Crews says which agents work in a space, and who answers there.
type Crews struct {
	// CheckAnswering says why a text names no way of answering, if it names none.
	CheckAnswering func(typed string) error
	// Enlist adds agents to a space's crew, and sets its way of answering if one is given. It describes the way that then holds.
	Enlist func(tx *store.Tx, space room.SpaceID, isNewSpace bool, members []room.Mention, answering string) (string, error)
}

// Newest returns the owner's conversation with the first specialist of the last plan that made any, or zero.
func (c *Coordinator) Newest() room.SpaceID {
	if newest := c.newest.Load(); newest != nil {
		return *newest
	}
	return room.SpaceID{}
}

// Profile returns how the coordinator takes a request now, but for its driver.
func (c *Coordinator) Profile() (agents.Profile, error) {
	existing, err := store.Read(c.Store, c.inventory)
	if err != nil {
		return agents.Profile{}, err
	}
	listed, err := json.Marshal(existing)
	if err != nil {
		return agents.Profile{}, err
	}
	return agents.Profile{
		Briefing: briefing,
		Memory:   "What there is already: " + string(listed) + "\n\n",
		Job:      agents.Job{Kind: driver.AnswersOnly, Own: true, Quiet: true, Conduct: c.conduct},
	}, nil
}

// inventory names what is set up already.
type inventory struct {
	Engines     []string `json:"engines"`
	Servers     []string `json:"servers"`
	Spaces      []string `json:"spaces,omitempty"`
	Specialists []string `json:"specialists,omitempty"`
}

func (c *Coordinator) inventory(tx *store.Tx) inventory {
	existing := inventory{Engines: c.Drivers.Working(), Servers: slices.Sorted(maps.Keys(c.Servers.Get()))}
	for _, model := range c.Models.Get().All() {
		existing.Engines = append(existing.Engines, model.Name)
	}
	for _, one := range roster.Specialists(tx) {
		if one.In == room.TeamStream() {
			existing.Specialists = append(existing.Specialists, roster.NameOf(tx.Rules(), one.Agent))
		}
	}
	// The coordinator may be asked where others read, so it is told of no private space.
	for _, space := range spaces.Mine(tx) {
		if !space.Private && space.Direct == nil {
			existing.Spaces = append(existing.Spaces, space.Name)
		}
	}
	return existing
}

// conduct asks the engine for a plan, carries that out, and returns what came of each step.
func (c *Coordinator) conduct(ctx context.Context, turn *agents.RunningTurn) (string, error) {
	var planned plan
	_, err := turn.Exchange(ctx, "", func(answer string) (err error) {
		planned, err = readPlan(answer, c.Crews.CheckAnswering)
		return err
	})
	if err != nil {
		return "", err
	}

	done := report{ownerOnly: len(c.Store.Rules().Space(turn.Ask.Stream.Space).Direct) == 1}
	for _, one := range planned.Endpoints {
		name := room.Slug(one.Name)
		added := "added. If it needs a key and has no variable, give one with `/endpoint key " + name + "`"
		done.add("The endpoint `"+name+"`", added, c.addEndpoint(ctx, turn, name, one))
	}
	for _, one := range planned.Servers {
		name := room.Slug(one.Name)
		done.add("The MCP server `"+name+"`", "added", c.addServer(ctx, turn, name, one))
	}
	var first room.SpaceID
	for _, soul := range planned.Specialists {
		conversation, err := c.addSpecialist(soul)
		done.add("`@"+strings.ToLower(room.Bare(soul.Name))+"`", "made", err)
		if first.IsZero() {
			first = conversation
		}
	}
	for _, one := range planned.Spaces {
		outcome, err := c.addSpace(ctx, turn, one)
		done.add("#"+room.Bare(one.Name), outcome, err)
	}
	if !first.IsZero() {
		c.newest.Store(&first)
	}
	return strings.TrimSpace(planned.Say + "\n\n" + strings.Join(done.lines, "\n")), context.Cause(ctx)
}

// addSpecialist makes one among the owner's own files, and returns the owner's conversation with it.
func (c *Coordinator) addSpecialist(soul specialist.Soul) (conversation room.SpaceID, err error) {
	if _, err := c.Staff.Create(soul, room.SpaceID{}, roster.Coordinator); err != nil {
		return room.SpaceID{}, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		conversation, err = specialist.Introduce(tx, soul)
		return err
	})
	return conversation, err
}

// report says what came of each step of a plan.
type report struct {
	// ownerOnly says that only the owner reads it. Otherwise it does not say why a step failed, as that may name their paths.
	ownerOnly bool
	lines     []string
}

func (r *report) add(step, outcome string, failure error) {
	switch {
	case failure != nil && r.ownerOnly:
		outcome = "not done: " + text.Line(failure.Error())
	case failure != nil:
		outcome = "not done; ask with /setup to be told why"
	}
	r.lines = append(r.lines, "- "+step+": "+outcome+".")
}
