package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	quotedUsually, maxQuoted = 30, 200
	// An agent waits so many seconds for an answer, unless it says otherwise.
	usualWait, maxWait = 120, 3000
)

// toolCommands are an agent's way into the room.
func (s *Server) toolCommands() {
	list(s, api.ToolRead, func(c *call, in api.ToolReadInput) (rows []api.Quote, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			w, err := c.seen(tx, api.Where{Space: in.Space, Thread: in.Thread})
			if err == nil {
				page, _ := talk.Page(tx, w, nil, max(1, min(*cmp.Or(in.Last, new(quotedUsually)), maxQuoted)))
				rows = quotes(tx, append(rootOf(tx, w), page...)...)
			}
			return err
		})
		return rows, err
	})
	list(s, api.ToolSearch, func(c *call, in api.ToolSearchInput) (rows []api.Quote, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			if len(c.visible(tx)) == 0 {
				return errNoSpace
			}
			found, err := c.searchIn(tx, c.visible(tx), in.Query, quotedUsually)
			rows = quotes(tx, found...)
			return err
		})
		return rows, err
	})
	list(s, api.ToolPost, toolPost)
	one(s, api.ToolAsk, toolAsk)
	one(s, api.ToolTask, func(c *call, in api.ToolTaskInput) (api.Task, error) { return c.awaitAnswer(in.ID, in.Patience) })
	list(s, api.ToolList, available)
}

// searchIn is search within some spaces. Its errors tell of no other.
func (c *call) searchIn(tx *store.Tx, spaces []rules.Space, typed string, limit int) (found []talk.Message, err error) {
	q, err := search.Parse(tx, typed)
	named := q.In
	q.In = nil
	for _, s := range spaces {
		if named == nil || slices.Contains(named, s.ID) {
			q.In = append(q.In, s.ID)
		}
	}
	if err != nil && c.agent() != "" || named != nil && q.In == nil {
		return nil, errors.New("that query names a space that you do not see, or has a filter that cannot be read")
	} else if err != nil || q.In == nil {
		return nil, err
	}
	for _, hit := range c.Search.Find(tx, q, limit) {
		found = append(found, hit.Message)
	}
	return found, nil
}

var errNoAgent = errors.New("that is for agents; `teamroom say` and `teamroom ask` are yours")

func toolPost(c *call, in api.ToolPostInput) (rows []api.Quote, err error) {
	var w talk.Where
	var elsewhere string
	if err := c.Store.View(func(tx *store.Tx) (err error) {
		where := api.Where{Space: in.Space, Thread: in.Thread}
		if w, err = c.seen(tx, where); errors.Is(err, errUnseen) && !c.lent() {
			if other, unknown := c.where(tx, where); unknown == nil && tx.Rules().Space(other.Space).Direct == nil {
				w, err = other, nil
			}
		}
		if err == nil && w.Space != c.ownSpace(tx) {
			elsewhere = label(tx, w.Space)
		} else if c.turn != nil && where == (api.Where{}) {
			w.Thread = c.turn.Ask.Root()
		}
		return cmp.Or(err, room.CheckText(in.Text), map[bool]error{true: errNoAgent}[c.agent() == ""])
	}); err != nil {
		return nil, err
	}
	if elsewhere != "" {
		if err := c.permit(driver.Permission{Tool: "a post", Title: "Post in " + elsewhere, Detail: in.Text}); err != nil {
			return nil, err
		}
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		e, err := c.Agents.Post(tx, c.agent(), w, in.Text, c.Key)
		m, _ := talk.Get(tx, e.ID)
		rows = quotes(tx, m)
		return err
	})
	return rows, err
}

func toolAsk(c *call, in api.ToolAskInput) (api.Task, error) {
	var question room.Event
	err := c.Store.Update(func(tx *store.Tx) error {
		w, err := c.seen(tx, api.Where{})
		names := talk.Names("@" + room.Bare(in.Whom))
		if err = cmp.Or(err, room.CheckText(in.Text), map[bool]error{true: errNoAgent}[c.agent() == ""]); err != nil || len(names) != 1 {
			return cmp.Or(err, errors.New("name one person or agent; the tool list has them"))
		}
		whom, err := c.Agents.Roster.Resolve(tx, names[0])
		name := tx.Rules().Handle(whom.Person)
		switch {
		case errors.Is(err, roster.ErrNoName):
			return errors.New("no person or agent has that name; the tool list has them")
		case err != nil:
			return err
		case !tx.Rules().MayRead(whom.Person, room.TalkIn(w.Space)):
			return fmt.Errorf("%s is not in %s", name, label(tx, w.Space))
		case c.turn != nil && whom == c.turn.Agent:
			return errors.New("that is you")
		case c.turn != nil:
			w.Thread = c.turn.Ask.Root()
		}
		if _, again := tx.Written(c.Key); again {
			question, _ = tx.Written(c.Key)
			return nil
		}
		if question, err = c.Agents.Post(tx, c.agent(), w, "@"+room.Speaker(name, whom.Agent)+" "+in.Text, c.Key); err != nil || whom.Agent == "" {
			return err
		}
		return agents.Relay(tx, c.turn, question, whom)
	})
	if err != nil {
		return api.Task{}, err
	}
	return c.awaitAnswer(question.ID.String(), in.Patience)
}

// awaitAnswer returns how a question stands once it is settled, or the time is up.
func (c *call) awaitAnswer(id string, patience api.Patience) (task api.Task, err error) {
	waiting, cancel := context.WithTimeout(c.ctx, time.Duration(min(*cmp.Or(patience.Wait, new(usualWait)), maxWait))*time.Second)
	defer cancel()
	err = c.teams.Changed.Until(waiting, func() (done bool, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			if _, err := c.seen(tx, api.Where{Thread: id}); err != nil {
				return err
			}
			question, err := talk.Find(tx, id)
			task = c.taskOf(tx, question)
			return err
		})
		return task.State == "answered" || task.State == "failed", err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return task, err
}

func (c *call) taskOf(tx *store.Tx, question talk.Message) api.Task {
	place := question.Position()
	replies, _ := talk.After(tx, talk.Where{Space: question.Stream.Space, Thread: question.Root()}, place[:], maxQuoted)
	replies = slices.DeleteFunc(replies, func(m talk.Message) bool { return m.ID == question.ID || !m.Target.IsZero() && m.Agent == "" })
	task := api.Task{ID: question.ID.Short(), State: "waiting", Note: "Nobody has answered yet. The tool task waits further.", Replies: quotes(tx, replies...)}
	var whom room.Mention
	if names := talk.Names(question.Text); len(names) > 0 {
		whom, _ = c.Agents.Roster.Resolve(tx, names[0])
	}
	if whom.Agent == "" && slices.ContainsFunc(replies, func(m talk.Message) bool { return m.Person == whom.Person && m.Agent == "" }) {
		task.State, task.Note = "answered", ""
	} else if whom.Agent != "" {
		task.Note = "It starts once a person has agreed. The tool task waits further."
	}
	if agents.HandOffDeclined(tx, question.ID) {
		task.State, task.Note = "failed", tx.Me().Handle+" did not agree to it."
	}
	for _, turn := range agents.Turns(tx, question.Event) {
		switch {
		case turn.Ask.Target != question.ID:
		case turn.Outcome == "" || !tx.Has(turn.Said):
			task.State, task.Note = "working", "The tool task waits further."
		case turn.Outcome == agents.Answered:
			task.State, task.Note = "answered", ""
		default:
			task.State, task.Note = "failed", ""
		}
	}
	return task
}

func available(c *call, _ api.None) (rows []api.Available, err error) {
	crew, err := agentRows(c.Team)
	if err != nil {
		return nil, err
	}
	people, err := members(c.Team)
	if err != nil {
		return nil, err
	}
	var own room.SpaceID
	err = cmp.Or(err, c.Store.View(func(tx *store.Tx) error {
		own = c.ownSpace(tx)
		for _, s := range c.visible(tx) {
			rows = append(rows, api.Available{Kind: "space", Name: spaceName(tx.Rules(), s.ID, tx.Me().ID), About: text.When(s.ID == own, "Yours. ") + s.Purpose})
		}
		return map[bool]error{true: errNoSpace}[rows == nil]
	}))
	there := c.Store.Rules().Handles(c.Store.Rules().PeopleIn(own))
	for _, p := range people {
		if slices.Contains(there, p.Name) {
			rows = append(rows, api.Available{Kind: "person", Name: p.Name, About: string(p.Presence)})
		}
	}
	for _, a := range crew {
		if slices.Contains(there, a.Owner) {
			rows = append(rows, api.Available{Kind: "agent", Name: a.Name, About: a.Terms + text.When(a.State == api.AgentOffline, ", offline")})
		}
	}
	for _, b := range c.Ledger.Beats(own) {
		rows = append(rows, api.Available{Kind: "session", Name: room.Speaker(c.Store.Rules().Handle(b.Person), b.Agent), About: b.Doing})
	}
	return rows, err
}
