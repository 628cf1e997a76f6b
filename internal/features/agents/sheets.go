package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var errAgentGone = errors.New("there is no such agent now")

func (d Deps) registerSheets(r *serve.Registry) {
	r.AddSheet(api.AgentSheet, serve.OnChange, func(sheet *serve.Sheet) error { return sheet.AddMenu(api.AgentSheet) })
	menu := r.Menu(api.AgentSheet)
	menu.AddAt(20, "what it does", d.withAgents(addActivity))
	menu.AddAt(30, "who may ask it", ofAgent(addAskers))
	menu.AddAt(40, "its limits", ofAgent(addLimitSetters))
	menu.AddAt(50, "its folder and log", ofOwnAgent(addFolderAndLog))
	menu.AddAt(60, "trust", ofOwnAgent(addTrusted))
	menu.AddAt(70, "standing approvals", ofOwnAgent(addStandings))

	r.Menu(api.SpaceSheet).AddAt(110, "agents", d.withAgents(addAgentsOfSpace))
	r.Menu(api.PersonSheet).AddAt(40, "agents", d.withAgents(addAgentsOfPerson))
	r.Menu(api.PeopleSheet).AddAt(20, "agents", d.withAgents(addAllAgents))
}

// withAgents returns a part that is given the team's agents, and is made within one read of the store.
func (d Deps) withAgents(add func(*serve.Sheet, *store.Tx, []api.Agent) error) serve.SheetPart {
	return func(sheet *serve.Sheet) error {
		all, err := rows.Agents(d.Store, d.Agents)
		if err != nil {
			return err
		}
		return d.Store.View(func(tx *store.Tx) error { return add(sheet, tx, all) })
	}
}

// ofAgent returns a part of an agent's sheet. It is made within one read of the store.
func ofAgent(add func(*serve.Sheet, *store.Tx, room.Mention)) serve.SheetPart {
	return serve.InTx(func(sheet *serve.Sheet, tx *store.Tx) error {
		for _, agent := range roster.List(tx) {
			if roster.NameOf(tx.Rules(), agent) == sheet.Of {
				add(sheet, tx, agent)
				return nil
			}
		}
		return errAgentGone
	})
}

// ofOwnAgent is ofAgent for rows that only the agent's owner gets.
func ofOwnAgent(add func(*serve.Sheet, *store.Tx, room.Mention)) serve.SheetPart {
	return ofAgent(func(sheet *serve.Sheet, tx *store.Tx, agent room.Mention) {
		if agent.Person == tx.Me().ID {
			add(sheet, tx, agent)
		}
	})
}

// addActivity gives an agent's sheet its title, the ways to ask the agent, and its turns.
func addActivity(sheet *serve.Sheet, tx *store.Tx, all []api.Agent) error {
	index := slices.IndexFunc(all, func(agent api.Agent) bool { return agent.Name == sheet.Of })
	if index < 0 {
		return errAgentGone
	}
	agent := all[index]
	sheet.Title = agent.Name
	sheet.Note = text.Capital(activityOf(agent)) + ". It runs on " + agent.Owner + "'s machine, at their cost."
	sheet.Row("Ask it here", "", api.TypeText("@"+agent.Name+" "))
	reader := text.When(agent.Owner != tx.Me().Handle, agent.Owner+" can read it")
	sheet.Row("Message it directly", reader, api.Direct.Action(api.DirectInput{People: agent.Name}))
	for _, turn := range agent.Turns {
		open := api.Go(turn.Place, room.ID{})
		sheet.Row(turn.Doing(tx.Now()), spaces.Label(tx, turn.Space), open)
		for _, item := range turn.ToDo.Items {
			sheet.Row("  "+item.String(), "", open)
		}
	}
	sheet.Row("Search its answers", "today: "+agent.Today(), api.Show(api.SearchSheet, "from:"+agent.Name+" "))
	sheet.Row("Owner", agent.Owner, api.Show(api.PersonSheet, agent.Owner))
	addQuota(sheet, tx, agent.Quota)
	return nil
}

// addQuota shows an agent's owner what it has left of each usage limit, and of the context of its newest conversations.
func addQuota(sheet *serve.Sheet, tx *store.Tx, quota *api.Quota) {
	const shownContexts = 3
	if quota == nil {
		return
	}
	sheet.Heading("Usage (only you see this)")
	for _, limit := range quota.Limits {
		sheet.Row(text.Capital(limit.Name)+" limit", limit.Left(tx.Now()), room.Action{})
	}
	for _, context := range quota.Contexts[:min(len(quota.Contexts), shownContexts)] {
		root, found := talk.RootOf(tx, talk.Where(context.Place))
		if found && context.Tokens > 0 {
			sheet.Row(rows.Title(root), context.String(), api.Go(context.Place, room.ID{}))
		}
	}
}

func activityOf(agent api.Agent) string { return cmp.Or(agent.Doing(time.Now()), string(agent.State)) }

func addAskers(sheet *serve.Sheet, tx *store.Tx, agent room.Mention) {
	state := tx.Rules()
	askers := state.Person(agent.Person).Handle + ", admins" +
		text.When(state.Switches(rules.Member).Has(rules.Ask), ", members") +
		text.When(state.Switches(rules.Guest).Has(rules.Ask), ", guests")
	sheet.Heading("Who may ask it, and how")
	sheet.Row("Team permissions", askers, api.Show(api.SwitchesSheet, ""))
	sheet.Row("Limits", rows.AgentTerms(state, agent), room.Action{})
}

func addLimitSetters(sheet *serve.Sheet, tx *store.Tx, agent room.Mention) {
	if agent.Person != tx.Me().ID && !people.May(tx, rules.Restrict) {
		return
	}
	named := api.AgentInput{Agent: sheet.Of}
	restraint := tx.Rules().Restraint(agent.Person, agent.Agent)
	if restraint.Paused() {
		sheet.Setter("Resume it", "", api.AgentResume.Action(named))
	} else {
		sheet.Setter("Pause it", "", api.AgentPause.Action(named))
	}
	askWho := api.Prompt{Question: "Who may ask: owner, anyone, or names and groups", Of: api.OfPerson}
	sheet.Setter("Choose who may ask", "", askWho.For(api.AgentOnly.Action(api.OnlyInput{AgentInput: named, People: api.Asked})))
	if restraint.AnswersOnly() {
		sheet.Setter("Let it edit files and run commands", "", api.AgentWork.Action(named))
	} else {
		sheet.Setter("Limit it to answering", "", api.AgentAnswerOnly.Action(named))
	}
	askRate := api.Prompt{Question: "How many messages a minute?"}
	setRate := api.AgentRate.Action(api.RateInput{Value: api.Asked, AgentInput: named})
	sheet.Setter("Rate limit", fmt.Sprint(restraint.Rate(), " a minute"), askRate.For(setRate))
}

func addFolderAndLog(sheet *serve.Sheet, tx *store.Tx, agent room.Mention) {
	named := api.AgentInput{Agent: sheet.Of}
	conversation, _ := rules.DirectWith(agent.Person, agent)
	folder := workspace.Folder(tx, conversation)
	askFolder := api.Prompt{Question: "Folder that it works from, or none", Given: folder, Of: api.OfFolder}
	setFolder := api.AgentFolder.Action(api.FolderInput{AgentInput: named, Folder: api.Asked})
	sheet.Setter("Folder for direct messages", cmp.Or(folder, "none"), askFolder.For(setFolder))
	sheet.Row("Debug its last turn", "", api.Debug.Action(named))
}

func addTrusted(sheet *serve.Sheet, tx *store.Tx, _ room.Mention) {
	sheet.Heading("Trusted in the sandbox")
	for _, trust := range approval.Trusts(tx) {
		row := trustedRow(tx, trust)
		untrust := api.Untrust.Action(api.UntrustInput{InSpace: api.InSpace{Space: trust.Space.String()}, Person: row.Person})
		sheet.Setter("Untrust "+row.Person+" in "+api.Label(row.Space), row.Term(), untrust)
	}
	here := sheet.Request.Here.Space
	if here.IsZero() {
		return
	}
	askWhom := api.Prompt{Question: "Whose requests can run in the sandbox without your approval?", Of: api.OfPerson}
	sheet.Setter("Trust someone in "+spaces.Label(tx, here)+"…", "", askWhom.For(api.Trust.Action(api.TrustInput{Person: api.Asked})))
}

func addStandings(sheet *serve.Sheet, tx *store.Tx, _ room.Mention) {
	standings := standingRows(tx)
	if len(standings) > 0 {
		sheet.Heading("Always allowed; choose one to revoke it")
	}
	for _, row := range standings {
		sheet.Setter(row.What(), row.Asker+" in "+api.Label(row.Space), api.Unalways.Action(api.StandingInput{ID: row.ID.String()}))
	}
}

func addAgentsOfSpace(sheet *serve.Sheet, tx *store.Tx, all []api.Agent) error {
	state := tx.Rules()
	space, err := spaces.Find(state, sheet.Of)
	if err != nil {
		return err
	}
	handles := state.Handles(state.PeopleIn(space.ID))
	sheet.Heading("Agents")
	for _, agent := range all {
		if slices.Contains(handles, agent.Owner) {
			addAgent(sheet, agent)
		}
	}
	return nil
}

func addAgentsOfPerson(sheet *serve.Sheet, tx *store.Tx, all []api.Agent) error {
	person, err := people.FindAny(tx.Rules(), sheet.Of)
	if err != nil {
		return err
	}
	for _, agent := range all {
		if agent.Owner == person.Handle {
			addAgent(sheet, agent)
		}
	}
	return nil
}

func addAllAgents(sheet *serve.Sheet, _ *store.Tx, all []api.Agent) error {
	if len(all) > 0 {
		sheet.Heading("Agents")
	}
	for _, agent := range all {
		addAgent(sheet, agent)
	}
	return nil
}

func addAgent(sheet *serve.Sheet, agent api.Agent) {
	sheet.Row(agent.Name, activityOf(agent), api.Show(api.AgentSheet, agent.Name))
}
