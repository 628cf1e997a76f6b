package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/huddle/rituals"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) specialistCommands() {
	stream(s, api.Setup, func(c *call, in api.TextInput, give func(api.Answer)) error {
		return c.Asker.Ask(c.Request, api.AskInput{Where: api.Where{To: roster.Coordinator}, Agent: roster.Coordinator, Text: in.Text}, give)
	})
	list(s, api.Specialists, func(c *call, _ api.None) (rows []api.Specialist, err error) {
		c.Staff.Look(false)
		err = c.Store.View(func(tx *store.Tx) error {
			for _, problem := range c.Staff.Problems(tx) {
				c.hint("Note: %v.", problem)
			}
			if rows = c.specialists(tx); rows == nil {
				c.hint("There are none. `teamroom setup` (/setup) makes some from a sentence.")
			}
			return nil
		})
		return rows, err
	})
	one(s, api.SpecialistAdd, addSpecialist)
	stream(s, api.SpaceAnswering, answering)
	one(s, api.Standup, func(c *call, in api.InSpace) (api.Sent, error) {
		return c.gather(in, room.Message{Text: "Standup, everyone.", Wakes: huddle.Standup})
	})
	one(s, api.Brainstorm, func(c *call, in api.TopicInput) (api.Sent, error) {
		if err := cmp.Or(room.CheckText("Brainstorm: "+in.Topic), room.CheckText(in.Topic)); err != nil {
			return api.Sent{}, err
		}
		return c.gather(in.InSpace, room.Message{Text: "Brainstorm: " + in.Topic, Wakes: huddle.Brainstorm})
	})
	do(s, api.Points, func(c *call, in api.PointsInput) error {
		ballot, err := rituals.ParseBallot(in.Points)
		return c.inStorm(in.Thread, "Your points are in.", func(tx *store.Tx, b rituals.Storm) error { return cmp.Or(err, b.Score(tx, ballot, c.Key)) })
	})
	do(s, api.Tally, func(c *call, in api.ThreadInput) error {
		return c.inStorm(in.ID, "Counted.", func(tx *store.Tx, b rituals.Storm) error { return b.Count(tx) })
	})
	one(s, api.Retro, func(c *call, in api.WhomInput) (api.Sent, error) {
		return c.improve(in, "A retro for ", specialist.Retro)
	})
	list(s, api.Compact, compact)
	list(s, api.Changes, func(c *call, _ api.None) (rows []api.SoulChange, err error) {
		waiting, err := store.Read(c.Store, specialist.Proposals)
		for _, p := range waiting {
			rows = append(rows, api.SoulChange{ID: p.ID, Specialist: p.Name, Thread: p.Thread, Why: p.Change.Why, Diff: p.Diff()})
		}
		return rows, err
	})
	do(s, api.Accept, func(c *call, in api.ApprovalInput) error { return c.settle(in.ID, true, "'s soul is changed.") })
	do(s, api.Reject, func(c *call, in api.ApprovalInput) error { return c.settle(in.ID, false, "'s soul stays as it is.") })
	one(s, api.Correct, func(c *call, in api.CorrectInput) (api.Sent, error) {
		var e room.Event
		err := c.change(func(tx *store.Tx) (string, error) {
			m, err := c.inThreadOf(tx, in.Thread)
			if err = cmp.Or(err, room.CheckText(in.Text)); err == nil {
				e, err = c.Correct(tx, talk.Where{Space: m.Stream.Space, Thread: m.Root()}, in.Text, c.Key)
			}
			return "", err
		})
		return c.sent(e), err
	})
}

func (c *call) specialists(tx *store.Tx) (rows []api.Specialist) {
	own, _ := c.Staff.All(tx)
	for _, s := range roster.Specialists(tx) {
		row := api.Specialist{Name: roster.NameOf(tx.Rules(), s.Agent), Badge: api.BadgeOf(s.Name), Duties: s.Duties, Owns: append([]string{}, s.Owns...)}
		if s.In.Part == room.Talk {
			row.Space = spaceName(tx.Rules(), s.In.Space, tx.Me().ID)
		}
		if i := slices.IndexFunc(own, func(p specialist.Placed) bool { return p.Name == s.Name && p.Home == s.In.Space }); i >= 0 && s.Agent.Device == tx.Device() {
			row.Engine, row.Folder = own[i].Engine, own[i].Folder.Path()
		}
		if s.In.Part != room.Personal {
			rows = append(rows, row)
		}
	}
	return rows
}

func addSpecialist(c *call, in api.SpecialistInput) (row api.Space, err error) {
	if strings.TrimSpace(in.Duties) == "" || strings.TrimSpace(in.Boundaries) == "" {
		return row, api.UsageError("give --duties and --boundaries")
	}
	soul := specialist.Soul{Name: in.Name, Duties: in.Duties, Boundaries: in.Boundaries, Owns: specialist.Patterns(in.Owns), Engine: in.Engine}
	var project rules.Space
	if in.Project != "" {
		if project, err = spaceNamed(c.Store.Rules(), in.Project); err != nil {
			return row, err
		}
	}
	folder, err := c.Staff.Create(soul, project.ID, "you")
	if err != nil {
		return row, err
	}
	c.hint("Made in %s.", folder.Path())
	err = c.Store.Update(func(tx *store.Tx) error {
		id, err := c.Introduce(tx, soul)
		row = spaceRow(tx, tx.Rules().Space(id))
		return err
	})
	return row, err
}

func answering(c *call, in api.AnsweringInput, give func(api.Setting)) error {
	way, err := huddle.AnsweringNamed(in.Value)
	if err != nil {
		return api.UsageError(err.Error())
	}
	return c.amend(in.Space, func(tx *store.Tx, space rules.Space) (string, error) {
		if in.Value == "" {
			give(api.Setting{Value: cmp.Or(string(huddle.CrewOf(tx, space.ID).Answering), "mentions")})
			return "", nil
		}
		return "In %s, " + way.Words() + "." + text.When(way != "" && len(huddle.PoolOf(tx).Specialists(tx, space.ID)) == 0, " It has no specialist yet."),
			huddle.SetCrew(tx, space.ID, func(crew *huddle.Crew) { crew.Answering = way })
	})
}

// gather begins a ritual of a space's specialists.
func (c *call) gather(in api.InSpace, m room.Message) (api.Sent, error) {
	c.Staff.Look(false)
	return c.putTo(in, func(tx *store.Tx, space rules.Space) (room.Event, error) {
		return c.Say(tx, talk.Where{Space: space.ID}, m, c.Key)
	})
}

func (c *call) inStorm(thread, told string, do func(*store.Tx, rituals.Storm) error) error {
	return c.change(func(tx *store.Tx) (string, error) {
		m, err := c.inThreadOf(tx, thread)
		if thread == "" && c.Here.Thread.IsZero() {
			return "", api.UsageError("open the brainstorm's thread, or name a message of it")
		} else if err != nil {
			return "", err
		}
		b, err := rituals.StormIn(tx, m.Event)
		if err != nil {
			return "", err
		}
		return told, do(tx, b)
	})
}

// ownSpecialists returns the one of a name, or for everyone those of a space that are yours.
func ownSpecialists(tx *store.Tx, space room.SpaceID, name string) (own []room.Mention, err error) {
	all := slices.DeleteFunc(roster.Specialists(tx), func(s roster.Specialist) bool {
		return s.In.Part == room.Personal || !room.SameName(name, s.Name) && !room.SameName(strings.Replace(name, ".", room.AgentMark, 1), roster.NameOf(tx.Rules(), s.Agent))
	})
	if room.SameName(name, "everyone") {
		all = huddle.PoolOf(tx).Specialists(tx, space)
	}
	for _, m := range roster.List(tx) {
		if m.Person == tx.Me().ID && slices.ContainsFunc(all, func(s roster.Specialist) bool { return s.Is(m) && roster.Reaches(tx.Rules(), s.In, space) }) {
			own, err = append(own, m), errors.Join(err, roster.MayAsk(tx, space, m))
		}
	}
	if own == nil {
		err = fmt.Errorf("no specialist of yours in %s answers to %.40s; `teamroom specialists` lists them", label(tx, space), name)
	}
	return own, err
}

// improve gives a task to some of your specialists, in a new thread.
func (c *call) improve(in api.WhomInput, words string, task func(room.Mention) agents.Task) (api.Sent, error) {
	c.Staff.Look(false)
	return c.putTo(in.InSpace, func(tx *store.Tx, space rules.Space) (room.Event, error) {
		own, err := ownSpecialists(tx, space.ID, in.Name)
		if err != nil {
			return room.Event{}, err
		}
		var names []string
		for _, m := range own {
			names = append(names, m.Agent)
		}
		e, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(space.ID)}, room.Message{Text: words + strings.Join(names, ", ") + "."}).Keyed(c.Key))
		for _, m := range own {
			if err == nil {
				_, err = agents.Assign(tx, e, task(m), c.Key+m.Agent)
			}
		}
		return e, err
	})
}

func compact(c *call, in api.CompactInput) ([]api.Sent, error) {
	if in.Restore == "" {
		sent, err := c.improve(in.WhomInput, "Compact the logs of ", specialist.Compaction)
		return []api.Sent{sent}, err
	}
	var space rules.Space
	var own []room.Mention
	err := c.Store.View(func(tx *store.Tx) (err error) {
		if space, err = c.space(tx, in.Space); err == nil {
			own, err = ownSpecialists(tx, space.ID, in.Name)
		}
		return err
	})
	for _, m := range own {
		n, failed := c.Staff.Restore(space.ID, m.Agent, in.Restore)
		if err = cmp.Or(err, failed); n > 0 {
			c.hint("%s has %s back.", m.Agent, text.Count(n, "file", "files"))
		}
	}
	return nil, err
}

func (c *call) settle(id string, accepted bool, told string) error {
	return c.change(func(tx *store.Tx) (string, error) {
		p, err := c.Staff.Settle(tx, id, accepted)
		return p.Name + told, err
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
