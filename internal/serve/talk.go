package serve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) talkCommands() {
	one(s, api.Say, say)
	stream(s, api.Read, read)
	do(s, api.Edit, edit)
	do(s, api.Delete, remove)
	do(s, api.React, react)
	do(s, api.MarkRead, func(c *call, in api.Where) error {
		return c.Store.Update(func(tx *store.Tx) error {
			w, err := c.where(tx, in)
			if err != nil {
				return err
			}
			return personal.MarkRead(tx, w, tx.Last())
		})
	})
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
		return c.onMessage(in.ID, func(tx *store.Tx, m talk.Message, _ room.Header) (room.Draft, error) {
			return personal.Save(tx, m.ID, in.Remove), nil
		})
	})
	list(s, api.Saved, func(c *call, _ api.None) ([]api.Message, error) { return store.Read(c.Store, savedRows) })
}

func savedRows(tx *store.Tx) (rows []api.Message) {
	for _, id := range personal.Saved(tx) {
		if m, ok := talk.Get(tx, id); ok && !m.Erased() {
			rows = append(rows, messageRow(tx, m))
		}
	}
	return rows
}

func say(c *call, in api.SayInput) (api.Sent, error) {
	e, err := c.send(in.Where, in.Text)
	if err != nil {
		return api.Sent{}, err
	}
	sent := c.sent(e)
	switch {
	case !c.Here.Space.IsZero():
	case e.Thread.IsZero():
		c.hint("Said in %s.", api.Label(sent.Space))
	default:
		c.hint("Said in %s, in thread %s.", api.Label(sent.Space), e.Thread.Short())
	}
	if c.Off() {
		c.hint("%s", sentence(c.Problem().Error()))
	}
	message, _ := room.Said.Read(e)
	for _, m := range message.Mentions {
		if m.Agent != "" {
			sent.Asked = append(sent.Asked, agents.NameOf(c.Store.Rules(), m))
			c.warnIfAway(m)
		} else if state := c.Store.Rules(); !state.MayRead(m.Person, e.Stream) {
			c.hint("%s is not in %s, and will not see this.", state.Handle(m.Person), api.Label(sent.Space))
		}
	}
	return sent, nil
}

func (c *call) sent(message room.Event) api.Sent {
	return api.Sent{ID: message.ID, Space: spaceName(c.Store.Rules(), message.Stream.Space, message.Person), Thread: message.Thread}
}

// send writes a message, with its mentions resolved.
func (c *call) send(to api.Where, words string) (e room.Event, err error) {
	if err := room.CheckText(words); err != nil {
		return e, err
	}
	if err := c.Agents.CheckFor(c.ctx, talk.Names(words)); err != nil {
		return e, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		var again bool
		if e, again = tx.Written(c.Key); again {
			return nil
		}
		w, err := c.where(tx, to)
		if err != nil {
			return err
		}
		if to.To != "" {
			_, err = openDirect(tx, to.To)
		}
		if err = cmp.Or(tx.Rules().Departure(tx.Device()), err, c.rejoin(tx, w.Space)); err != nil {
			return err
		}
		if wait := personal.Wait(tx, w.Space); wait > 0 {
			return fmt.Errorf("%s is in slow mode; you can send again in %s", label(tx, w.Space), room.Duration(wait))
		}
		message, err := c.Agents.Address(tx, w, words)
		if err != nil {
			return err
		}
		e, err = tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread}, message).Keyed(c.Key))
		return err
	})
	return e, err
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
		if m.Person != tx.Me().ID || m.Agent != "" {
			return room.Draft{}, fmt.Errorf("that message is %s's; you can edit only your own", tx.Rules().Speaker(m.Header))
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
