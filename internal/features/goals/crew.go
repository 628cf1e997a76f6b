package goals

import (
	"strings"

	"teamroom/agents/roster"
	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// The words for a crew that has chosen no agents, and no lead.
const (
	allAgents = "all"
	noLead    = "none"
)

func (d Deps) registerCrew(r *serve.Registry) {
	serve.Stream(r, api.SpaceAgents, d.crewAgents)
	serve.Stream(r, api.SpaceLead, d.crewLead)
	r.Menu(api.SpaceSheet).AddAt(120, "crew", rows.OfSpace(addCrewRows))
	r.Overview.AddAt(10, "crews", serve.Section(d.countCrews))
}

// crewSetting is a part of a crew that names agents.
type crewSetting struct {
	// unset is the word that names no agent.
	unset string
	set   func(*huddle.Crew, []room.Mention)
	show  func(*rules.State, huddle.Crew) string
}

func (d Deps) crewAgents(req *serve.Request, in api.CrewInput, give func(api.Setting)) error {
	set := func(crew *huddle.Crew, named []room.Mention) { crew.Agents = named }
	return d.showOrSet(req, in.Space, in.Agents, crewSetting{unset: allAgents, set: set, show: agentNames}, give)
}

func (d Deps) crewLead(req *serve.Request, in api.LeadInput, give func(api.Setting)) error {
	if len(people.SplitList(in.Agent)) > 1 {
		return api.UsageError("give one agent")
	}
	set := func(crew *huddle.Crew, named []room.Mention) {
		crew.Lead = room.Mention{}
		if len(named) > 0 {
			crew.Lead = named[0]
		}
	}
	return d.showOrSet(req, in.Space, in.Agent, crewSetting{unset: noLead, set: set, show: leadName}, give)
}

// showOrSet changes a setting of a space's crew if any agents were typed, and then gives it.
func (d Deps) showOrSet(req *serve.Request, spaceName, typed string, setting crewSetting, give func(api.Setting)) error {
	var named []room.Mention
	if typed != setting.unset {
		for _, name := range people.SplitList(typed) {
			agent, err := caller.FindAgent(req, d.Store, d.Agents, name)
			if err != nil {
				return err
			}
			named = append(named, agent)
		}
	}
	return d.Store.Update(func(tx *store.Tx) error {
		space, err := d.Places.Space(req, tx, spaceName)
		if err != nil {
			return err
		}
		if typed != "" {
			if err := huddle.SetCrew(tx, space.ID, func(crew *huddle.Crew) { setting.set(crew, named) }); err != nil {
				return err
			}
		}
		give(api.Setting{Value: setting.show(tx.Rules(), huddle.CrewOf(tx, space.ID))})
		return nil
	})
}

func agentNames(state *rules.State, crew huddle.Crew) string {
	if len(crew.Agents) == 0 {
		return allAgents
	}
	var names []string
	for _, agent := range crew.Agents {
		names = append(names, roster.NameOf(state, agent))
	}
	return strings.Join(names, ", ")
}

func leadName(state *rules.State, crew huddle.Crew) string {
	if crew.Lead.Agent == "" {
		return noLead
	}
	return roster.NameOf(state, crew.Lead)
}

func addCrewRows(sheet *serve.Sheet, tx *store.Tx, space rules.Space) {
	crew := huddle.CrewOf(tx, space.ID)
	here := api.InSpace{Space: space.ID.String()}
	sheet.Row("Ask all agents", "", api.TypeText("@agents "))

	askAgents := api.Prompt{Question: "Agents (separate names with commas), or all", Of: api.OfAgent}
	setAgents := api.SpaceAgents.Action(api.CrewInput{InSpace: here, Agents: api.Asked})
	sheet.Setter("Agents in this space", agentNames(tx.Rules(), crew), askAgents.For(setAgents))

	askAnswering := api.Prompt{
		Question: "Who replies: nobody (mentions), the best specialist (route), or any (open-floor)?",
		Of:       "mentions|route|open-floor",
	}
	setAnswering := api.SpaceAnswering.Action(api.AnsweringInput{InSpace: here, Value: api.Asked})
	sheet.Setter("Reply without a mention", crew.Answering.Name(), askAnswering.For(setAnswering))

	askLead := api.Prompt{Question: "Lead agent, or none", Of: api.OfAgent}
	setLead := api.SpaceLead.Action(api.LeadInput{InSpace: here, Agent: api.Asked})
	sheet.Setter("Lead agent", leadName(tx.Rules(), crew), askLead.For(setLead))
}

// countCrews says how many agents and specialists each conversation of an overview has, and who answers in it.
func (d Deps) countCrews(_ *serve.Request, overview *api.Overview) error {
	return d.Store.View(func(tx *store.Tx) error {
		pool := huddle.PoolOf(tx)
		for _, list := range [][]api.Space{overview.Spaces, overview.Directs} {
			for i := range list {
				space := &list[i]
				space.Crew = len(pool.Members(tx, space.ID))
				space.Specialists = len(pool.Specialists(tx, space.ID))
				if space.Specialists > 0 {
					space.Answering = string(huddle.CrewOf(tx, space.ID).Answering)
				}
			}
		}
		return nil
	})
}
