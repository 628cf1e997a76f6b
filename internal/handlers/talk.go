package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) talkCommands() {
	one(s, api.Say, say)
	stream(s, api.Read, read)
	do(s, api.Edit, edit)
	do(s, api.Delete, remove)
	do(s, api.React, react)
	one(s, api.Forward, forward)
	one(s, api.NewPoll, poll)
	do(s, api.Vote, vote)
	list(s, api.Search, func(c *call, in api.SearchInput) (hits []api.Hit, err error) {
		if in.Last != nil && *in.Last < 1 {
			return nil, api.UsageError("give -n a number above 0")
		}
		err = c.Store.View(func(tx *store.Tx) error {
			hits, err = c.search(tx, in.Query, *cmp.Or(in.Last, new(20)))
			return err
		})
		return hits, err
	})
	do(s, api.MarkRead, markRead)
	do(s, api.MarkUnread, func(c *call, in api.MessageInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			m, err := talk.Find(tx, in.ID)
			if err != nil {
				return err
			}
			return personal.MarkUnread(tx, m.Event)
		})
	})
	do(s, api.Pin, func(c *call, in api.MarkInput) error {
		return c.onMessage(in.ID, func(_ *store.Tx, _ talk.Message, h room.Header) (room.Draft, error) {
			return room.Pinned.Draft(h, room.Pin{Off: in.Remove}), nil
		})
	})
	list(s, api.Pins, func(c *call, in api.Where) (rows []api.Message, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			w, err := c.where(tx, in)
			rows = messageRows(tx, talk.Pins(tx, w.Space))
			return err
		})
		return rows, err
	})
	do(s, api.Save, func(c *call, in api.MarkInput) error {
		return c.Store.Update(func(tx *store.Tx) error {
			m, err := talk.Find(tx, in.ID)
			if err != nil || in.Remove {
				return cmp.Or(err, personal.Saved.Set(tx, m.ID, 0))
			}
			return personal.Saved.Set(tx, m.ID, tx.Now().Unix())
		})
	})
	list(s, api.Saved, func(c *call, _ api.None) ([]api.Message, error) { return store.Read(c.Store, savedRows) })
}

func savedRows(tx *store.Tx) (rows []api.Message) {
	for _, id := range personal.SavedMessages(tx) {
		if m, ok := talk.Get(tx, id); ok && !m.Erased() {
			rows = append(rows, messageRow(tx, m))
		}
	}
	return rows
}

func (c *call) search(tx *store.Tx, typed string, limit int) (hits []api.Hit, err error) {
	q, err := search.Parse(tx, typed)
	if err != nil {
		return nil, err
	}
	for _, h := range c.Search.Find(tx, q, limit) {
		hits = append(hits, api.Hit{Message: messageRow(tx, h.Message), Marks: append([][2]int{}, h.Marks...)})
	}
	if name := q.Stranger(); name != "" && len(hits) == 0 {
		return nil, fmt.Errorf("nothing was found, and from:%s names nobody in the team", name)
	}
	return hits, nil
}

func markRead(c *call, in api.MarkReadInput) error {
	return c.Store.Update(func(tx *store.Tx) (err error) {
		if in.All {
			for _, space := range tx.Rules().Spaces() {
				err = cmp.Or(err, personal.MarkAllRead(tx, space.ID))
			}
			return cmp.Or(err, personal.SeeInbox(tx))
		}
		w, err := c.where(tx, in.Where)
		if err != nil {
			return err
		}
		return personal.MarkRead(tx, w, tx.Last())
	})
}

// onMessage writes an event about a message, as drafted by f.
func (c *call) onMessage(id string, f func(*store.Tx, talk.Message, room.Header) (room.Draft, error)) error {
	return c.Store.Update(func(tx *store.Tx) error {
		if _, again := tx.Written(c.Key); again {
			return nil
		}
		m, err := talk.Find(tx, id)
		if err != nil {
			return err
		}
		if m.Erased() {
			return errors.New("that message was deleted")
		}
		draft, err := f(tx, m, room.Header{Stream: m.Stream, Target: m.ID})
		if err == nil {
			_, err = tx.Write(draft.Keyed(c.Key))
		}
		return err
	})
}

func edit(c *call, in api.EditInput) error {
	return c.onMessage(in.ID, func(tx *store.Tx, m talk.Message, h room.Header) (room.Draft, error) {
		if m.Person != tx.Me().ID || m.Agent != "" || m.Imported() {
			return room.Draft{}, fmt.Errorf("that message is %s's; you can edit only what you wrote here yourself", m.Author(tx.Rules()))
		} else if m.Notice {
			return room.Draft{}, errors.New("a notice records what was done, and cannot be edited; delete it, or change a decision with `teamroom announce --key KEY --expect VERSION`")
		}
		return room.Edited.Draft(h, room.Edit{Text: in.Text}), room.CheckText(in.Text)
	})
}

func remove(c *call, in api.MessageInput) error {
	return c.onMessage(in.ID, func(tx *store.Tx, m talk.Message, h room.Header) (room.Draft, error) {
		if m.Person != tx.Me().ID {
			return room.Draft{}, fmt.Errorf("that message is %s's; you can delete only your own and your agents'", tx.Rules().Speaker(m.Header))
		}
		return room.Deleted.Draft(h, struct{}{}), nil
	})
}

func react(c *call, in api.ReactInput) error {
	emoji, err := text.Emoji(in.Emoji)
	if err != nil {
		return err
	}
	return c.onMessage(in.ID, func(tx *store.Tx, m talk.Message, h room.Header) (room.Draft, error) {
		had := slices.ContainsFunc(m.Reactions, func(r talk.Reaction) bool { return r.Emoji == emoji && slices.Contains(r.People, tx.Me().ID) })
		if had && !in.Remove {
			c.hint("You had reacted with %s already; --remove takes it back.", emoji)
		}
		return room.Reacted.Draft(h, room.Reaction{Emoji: emoji, Off: in.Remove}), nil
	})
}
