package handlers

import (
	"cmp"
	"errors"
	"strings"

	"teamroom/agents/roster"
	"teamroom/huddle"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// crewCommands set a space's agents and its goal, and put them to it.
func (s *Server) crewCommands() {
	stream(s, api.SpaceAgents, func(c *call, in api.CrewInput, give func(api.Setting)) error {
		return c.crew(in.Space, in.Agents, "all", give, func(c *huddle.Crew, all []room.Mention) { c.Agents = all }, crewOf)
	})
	stream(s, api.SpaceLead, func(c *call, in api.LeadInput, give func(api.Setting)) error {
		if len(words(in.Agent)) > 1 {
			return api.UsageError("give one agent")
		}
		return c.crew(in.Space, in.Agent, "none", give, func(c *huddle.Crew, all []room.Mention) { c.Lead = append(all, room.Mention{})[0] }, leadOf)
	})
	do(s, api.KeepGoing, func(c *call, in api.GoingInput) error {
		if in.Value != "on" && in.Value != "off" {
			return api.UsageError("give on or off")
		}
		return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
			return "Keep going is " + in.Value + " in %s.", huddle.SetCrew(tx, space.ID, func(c *huddle.Crew) { c.KeepGoing = in.Value == "on" })
		})
	})
	one(s, api.SpacePlan, func(c *call, in api.InSpace) (api.Sent, error) {
		return c.putTo(in, func(tx *store.Tx, space rules.Space) (room.Event, error) {
			return c.Goals.AskRound(tx, space.ID, huddle.Terms{Round: 1}, c.Key)
		})
	})
	one(s, api.SpaceAsk, func(c *call, in api.InSpace) (api.Sent, error) {
		return c.putTo(in, func(tx *store.Tx, space rules.Space) (room.Event, error) {
			words, err := goal.Words(space)
			if err != nil {
				return room.Event{}, err
			}
			return c.Say(tx, talk.Where{Space: space.ID}, room.Message{Text: "@agents how does this goal stand, and what is next? Change nothing.\n" + words}, c.Key)
		})
	})
	do(s, api.SpaceMet, func(c *call, in api.InSpace) error {
		return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
			return "The goal of %s is met.", goal.MarkMet(tx, space.ID, c.Key)
		})
	})
	one(s, api.SpaceShare, func(c *call, in api.InSpace) (code api.Text, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			space, err := c.space(tx, in.Space)
			if code.Text = goal.Code(space.Goal); err == nil && space.Goal.Text == "" {
				return errors.New("the space has no goal; set one with `teamroom goal TEXT`")
			}
			return err
		})
		return code, err
	})
	do(s, api.SpaceAdopt, func(c *call, in api.AdoptInput) error {
		adopted, err := goal.Decode(in.Code)
		if err != nil {
			return err
		}
		return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
			err := rule(c, tx, room.RulesOf(space.ID), rules.GoalSet, adopted)
			if err == nil && space.Goal.Text != "" && !space.Goal.Met && space.Goal != adopted {
				err = c.confirm("That takes the place of the goal %.80q. Go ahead?", space.Goal.Text)
			}
			return "The goal of %s is now: " + goalText(adopted), err
		})
	})
}

func (c *call) putTo(in api.InSpace, say func(*store.Tx, rules.Space) (room.Event, error)) (api.Sent, error) {
	var e room.Event
	err := c.amend(in.Space, func(tx *store.Tx, space rules.Space) (told string, err error) {
		e, err = say(tx, space)
		return "Asked the agents of %s.", err
	})
	return c.sent(e), err
}

// crew shows or sets some of a space's agents. A word stands for none of them.
func (c *call) crew(space, typed, none string, give func(api.Setting), set func(*huddle.Crew, []room.Mention), show func(*rules.State, huddle.Crew) string) error {
	var named []room.Mention
	for _, name := range words(typed) {
		if typed != none {
			agent, err := c.agentNamed(name)
			if named = append(named, agent); err != nil {
				return err
			}
		}
	}
	return c.Store.Update(func(tx *store.Tx) error {
		space, err := c.space(tx, space)
		if err == nil && typed != "" {
			err = huddle.SetCrew(tx, space.ID, func(c *huddle.Crew) { set(c, named) })
		}
		if err == nil {
			give(api.Setting{Value: show(tx.Rules(), huddle.CrewOf(tx, space.ID))})
		}
		return err
	})
}

func crewOf(state *rules.State, crew huddle.Crew) string {
	var names []string
	for _, agent := range crew.Agents {
		names = append(names, roster.NameOf(state, agent))
	}
	return cmp.Or(strings.Join(names, ", "), "all")
}

func leadOf(state *rules.State, crew huddle.Crew) string {
	return cmp.Or(text.When(crew.Lead.Agent != "", roster.NameOf(state, crew.Lead)), "none")
}

func goalText(g rules.Goal) string {
	return g.Text + text.When(g.DoneWhen != "", "\nDone when: "+g.DoneWhen) + text.When(g.Met, "\nIt is met.")
}

// spaceGoal keeps the text when only its test is given, and the test when the text is.
func spaceGoal(c *call, in api.GoalInput, give func(api.Setting)) error {
	switch {
	case in.Clear && in.Text+in.DoneWhen != "":
		return api.UsageError("give either a text or --clear")
	case !in.Clear && in.Text+in.DoneWhen == "":
		return c.show(in.Space, give, func(s rules.Space) string { return goalText(s.Goal) })
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		next := rules.Goal{Text: cmp.Or(in.Text, space.Goal.Text), DoneWhen: cmp.Or(in.DoneWhen, text.When(!space.Goal.Met, space.Goal.DoneWhen))}
		switch at := room.RulesOf(space.ID); {
		case in.Clear:
			return "Cleared the goal of %s.", rule(c, tx, at, rules.GoalSet, rules.Goal{})
		case next.Text == "":
			return "", errors.New("the space has no goal; give its text too")
		default:
			return "Set the goal of %s." + text.When(in.DoneWhen == "" && next.DoneWhen != "", " It is still done when: "+next.DoneWhen), rule(c, tx, at, rules.GoalSet, next)
		}
	})
}

func (s *sheet) crewRows(space room.SpaceID) {
	crew, in := huddle.CrewOf(s.tx, space), "--space="+space.String()
	s.row("Ask all", "", api.Do(api.TypeCommand, "@agents "))
	s.setter("Those of @agents", crewOf(s.tx.Rules(), crew), asking(api.Do(api.SpaceAgents.Name, in), "Which agents? Part them with commas, or all", "", api.OfAgent))
	s.setter("Who answers plain text", cmp.Or(string(crew.Answering), "mentions"), asking(api.Do(api.SpaceAnswering.Name, in), "Only those named, the specialist that fits, or each that likes?", "", "mentions|route|open-floor"))
	s.setter("Their lead", leadOf(s.tx.Rules(), crew), asking(api.Do(api.SpaceLead.Name, in), "Which agent leads? Or none", "", api.OfAgent))
}

func (s *sheet) aboutGoal() error {
	space, err := spaceNamed(s.tx.Rules(), s.Of)
	if err != nil {
		return err
	}
	g, in, going := space.Goal, "--space="+s.Of, huddle.CrewOf(s.tx, space.ID).KeepGoing
	s.Title, s.Note = "The goal of "+label(s.tx, space.ID), cmp.Or(text.When(g.Met, "It is met."), "Every agent that is asked here is told it.")
	s.setter("Goal", g.Text, asking(api.Do(api.Goal.Name, in), "What is the space to achieve?", g.Text, ""))
	if g.Text != "" {
		s.setter("Done when", g.DoneWhen, asking(api.Do(api.Goal.Name, in, "--done-when", api.Asked), "How can one tell that it is met?", g.DoneWhen, ""))
		s.row("Share", "a code for another team", api.Do(api.SpaceShare.Name, in))
	}
	if g.Text != "" && !g.Met {
		s.row("Plan it", "", api.Do(api.SpacePlan.Name, in))
		s.row("Ask the agents", "", api.Do(api.SpaceAsk.Name, in))
		s.setter("Keep going", cmp.Or(text.When(going, "on"), "off"), api.Do(api.KeepGoing.Name, in, cmp.Or(text.When(going, "off"), "on")))
		s.setter("Mark met", "", api.Do(api.SpaceMet.Name, in))
	}
	s.setter("Adopt another team's", "", asking(api.Do(api.SpaceAdopt.Name, in), "Its code", "", ""))
	return nil
}
