package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// lendingCommands set the terms on which an agent works.
func (s *Server) lendingCommands() {
	do(s, api.AgentPause, func(c *call, in api.AgentInput) error {
		return c.restrict(in, rules.Pausing, rules.Limits{Paused: true})
	})
	do(s, api.AgentResume, func(c *call, in api.AgentInput) error { return c.restrict(in, rules.Pausing, rules.Limits{}) })
	do(s, api.AgentOnly, only)
	do(s, api.AgentOwnerOnly, func(c *call, in api.AgentInput) error { return c.restrict(in, rules.Askers, rules.Limits{Only: true}) })
	do(s, api.AgentAnswerOnly, func(c *call, in api.AgentInput) error {
		return c.restrict(in, rules.Answering, rules.Limits{AnswersOnly: true})
	})
	do(s, api.AgentWork, func(c *call, in api.AgentInput) error {
		agent, err := c.agentNamed(in.Agent)
		if err != nil {
			return err
		}
		// It lifts one limit at a time, so that it never opens more than was meant.
		r := c.Store.Rules().Restraint(agent.Person, agent.Agent)
		ownerOnly := func(l rules.Limits) bool { return l.Only && len(l.People)+len(l.Groups) == 0 }
		if !r.AnswersOnly() && (ownerOnly(r.Own) && agent.Person == c.Store.Me().ID || ownerOnly(r.Imposed) && agent.Person != c.Store.Me().ID) {
			return c.restrict(in, rules.Askers, rules.Limits{})
		}
		return c.restrict(in, rules.Answering, rules.Limits{})
	})
	do(s, api.AgentFolder, agentFolder)
	do(s, api.AgentRate, func(c *call, in api.RateInput) error {
		n, _ := strconv.Atoi(in.Value)
		if n < 1 && in.Value != "off" {
			return api.UsageError("give a number of messages from 1 up, or off")
		}
		return c.restrict(in.AgentInput, rules.Rated, rules.Limits{Rate: n})
	})
	list(s, api.Always, func(c *call, _ api.None) ([]api.Standing, error) { return store.Read(c.Store, standings) })
	do(s, api.Unalways, func(c *call, in api.StandingInput) error {
		return c.change(func(tx *store.Tx) (string, error) {
			revoked, err := approval.Revoke(tx, in.ID)
			return "Revoked: " + text.Clip(cmp.Or(revoked.Host, revoked.Prefix, revoked.Command), 70), err
		})
	})
	list(s, api.SpaceSetup, setUpSpace)
	list(s, api.SpaceLend, lendToSpace)
}

func agentFolder(c *call, in api.FolderInput) error {
	agent, err := c.agentNamed(in.Agent)
	if err == nil && agent.Device != c.Store.Device() {
		err = errors.New("only its owner can name an agent's folder, on the machine that answers for it")
	}
	with, unknown := person(c.Store.Rules(), cmp.Or(in.With, c.Store.Me().Handle))
	var repo git.Repo
	if err = cmp.Or(err, unknown); err == nil && in.Folder != "none" {
		repo, err = c.teams.Git.Discover(c.ctx, c.path(in.Folder))
	}
	if err != nil {
		return err
	}
	return c.change(func(tx *store.Tx) (string, error) {
		id, _ := rules.DirectWith(with.ID, agent)
		workspace.SetFolder(tx, id, repo.Dir)
		return fmt.Sprintf("In its conversation with %s, %s %s.", with.Handle, roster.NameOf(tx.Rules(), agent), cmp.Or(text.When(repo.Dir != "", "works on "+repo.Dir), "only answers")), nil
	})
}

func standings(tx *store.Tx) (rows []api.Standing) {
	for _, s := range approval.Standings(tx) {
		row := api.Standing{ID: s.ID(), Space: spaceName(tx.Rules(), s.Space, tx.Me().ID), Asker: "anyone", Command: s.Command, Prefix: s.Prefix, Host: s.Host}
		if s.Host == "" {
			row.Asker = tx.Rules().Handle(s.Asker)
		}
		rows = append(rows, row)
	}
	return rows
}

func only(c *call, in api.OnlyInput) error {
	state, limits := c.Store.Rules(), rules.Limits{Only: in.People != "anyone"}
	for _, name := range words(in.People) {
		p, err := person(state, name)
		group, isGroup := state.GroupNamed(name)
		switch {
		case in.People == "anyone" || in.People == "owner":
		case err == nil:
			limits.People = append(limits.People, p.ID)
		case isGroup:
			limits.Groups = append(limits.Groups, group.Name)
		default:
			return err
		}
	}
	return c.restrict(in.AgentInput, rules.Askers, limits)
}

// restrict writes a rule, and tells how the agent then stands, as the other
// party's limits may still hold.
func (c *call) restrict(in api.AgentInput, aspect rules.Aspect, limits rules.Limits) error {
	agent, err := c.agentOrBotNamed(in.Agent)
	if err != nil {
		return err
	}
	return c.change(func(tx *store.Tx) (string, error) {
		err := rule(c, tx, room.TeamStream(), rules.Restricted, rules.Restriction{Owner: agent.Person, Agent: agent.Agent, Aspect: aspect, Limits: limits})
		return roster.NameOf(tx.Rules(), agent) + ": " + terms(tx.Rules(), agent) + ".", err
	})
}

// botNamed finds a webhook or an app: one of yours, or anyone's that has posted.
func (c *call) botNamed(typed string) (bot room.Mention, found bool, err error) {
	err = c.Store.View(func(tx *store.Tx) error {
		for _, name := range talk.Names("@" + strings.ToLower(room.Bare(typed))) {
			owner, _ := tx.Rules().PersonNamed(cmp.Or(text.When(name.Second != "", name.First), tx.Me().Handle))
			bot = room.Mention{Person: owner.ID, Agent: cmp.Or(name.Second, name.First)}
			_, isBot := c.Registry().FindBot(tx, bot.Agent)
			found = bot.Agent != agents.Speaker && agents.Spoke(tx, owner.ID, bot.Agent) || owner.ID == tx.Me().ID && isBot
		}
		return nil
	})
	return bot, found, err
}

func (c *call) agentOrBotNamed(typed string) (room.Mention, error) {
	agent, noAgent := c.agentNamed(typed)
	if noAgent == nil {
		return agent, nil
	}
	bot, found, err := c.botNamed(typed)
	if err != nil || found {
		return bot, err
	}
	return agent, noAgent
}

func (s *sheet) aboutAgent() error {
	i := slices.IndexFunc(s.agents, func(a api.Agent) bool { return a.Name == s.Of })
	listed := roster.List(s.tx)
	if i < 0 || len(listed) != len(s.agents) {
		return errors.New("there is no such agent now")
	}
	a, state := s.agents[i], s.tx.Rules()
	mine, r := listed[i].Person == s.tx.Me().ID, state.Restraint(listed[i].Person, listed[i].Agent)
	s.Title, s.Note = a.Name, text.Capital(cmp.Or(a.Step, string(a.State)))+". It runs on "+a.Owner+"'s machine, at their cost."
	s.row("Ask it here", "", api.Do(api.TypeCommand, "@"+a.Name+" "))
	s.row("Talk in its own conversation", text.When(!mine, a.Owner+" can read it"), api.Do(api.Direct.Name, a.Name))
	for _, turn := range a.Turns {
		s.row(turn.Step, label(s.tx, turn.Space), api.Go(turn.Place, room.ID{}))
	}
	s.row("Search its answers", "today: "+a.Today(), api.Show(api.SearchSheet, "from:"+a.Name+" "))
	s.row("Its owner", a.Owner, api.Show(api.PersonSheet, a.Owner))
	s.heading("Who may ask it, and how")
	who := a.Owner + ", admins" + text.When(state.Switches(rules.Member).Has(rules.Ask), ", members") + text.When(state.Switches(rules.Guest).Has(rules.Ask), ", guests")
	s.row("By the team's switches", who, api.Show(api.SwitchesSheet, ""))
	s.row("Its rules", a.Terms, room.Action{})
	if mine || s.may(rules.Restrict) {
		if r.Paused() {
			s.setter("Resume it", "", api.Do(api.AgentResume.Name, a.Name))
		} else {
			s.setter("Pause it", "", api.Do(api.AgentPause.Name, a.Name))
		}
		s.setter("Choose who may ask", "", asking(api.Do(api.AgentOnly.Name, a.Name), "Who? owner, anyone, or people and groups", "", api.OfPerson))
		if r.AnswersOnly() {
			s.setter("Give it its tools back", "", api.Do(api.AgentWork.Name, a.Name))
		} else {
			s.setter("Hold it to answers", "", api.Do(api.AgentAnswerOnly.Name, a.Name))
		}
		s.setter("Rate", fmt.Sprint(r.Rate(), " a minute"), asking(api.Do(api.AgentRate.Name, api.Asked, a.Name), "How many messages a minute?", "", ""))
	}
	if mine {
		own, _ := rules.DirectWith(listed[i].Person, listed[i])
		folder := workspace.Folder(s.tx, own)
		s.setter("Its folder in your conversation", cmp.Or(folder, "none"), asking(api.Do(api.AgentFolder.Name, a.Name), "Your checkout, or none", folder, api.OfFolder))
		s.row("Its last turn's log", "", api.Do(api.Debug.Name, a.Name))
		s.trustRows()
	}
	if always := standings(s.tx); mine && len(always) > 0 {
		s.heading("Always allowed; choose one to revoke it")
		for _, row := range always {
			s.setter(row.What(), row.Asker+" in "+api.Label(row.Space), api.Do(api.Unalways.Name, row.ID.String()))
		}
	}
	return nil
}
