package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func say(c *call, in api.SayInput) (api.Sent, error) {
	if len(in.Files) > room.MaxFiles {
		return api.Sent{}, fmt.Errorf("a message may have at most %d files", room.MaxFiles)
	}
	// A request that is sent again may find its copies gone.
	again, err := store.Read(c.Store, func(tx *store.Tx) bool { _, written := tx.Written(c.Key); return written })
	if err != nil {
		return api.Sent{}, err
	}
	if again {
		return c.post(in.Where, room.Message{Text: cmp.Or(in.Text, ".")}, nil)
	}
	m := room.Message{Text: in.Text}
	if in.Long != "" {
		f, err := c.Files.Add(c.Store.Device(), "message.txt", strings.NewReader(in.Long))
		if m.Files = []room.File{f}; err != nil {
			return api.Sent{}, err
		}
	}
	for _, path := range in.Files {
		f, err := c.attach(path)
		if err != nil {
			c.Files.Remove(c.Store.Device(), m.Files...)
			return api.Sent{}, err
		}
		m.Files = append(m.Files, f)
	}
	sent, err := c.post(in.Where, m, nil)
	if err == nil {
		c.Files.Unstage(in.Files...)
	}
	return sent, err
}

// post sends a message, and tells the caller what came of it.
func (c *call) post(to api.Where, m room.Message, check func(*store.Tx, talk.Where) error) (api.Sent, error) {
	e, err := c.send(to, m, check)
	message, _ := room.Said.Read(e)
	if err != nil || !slices.Equal(message.Files, m.Files) { // it was refused, or had been sent before
		c.Files.Remove(c.Store.Device(), m.Files...)
	}
	if err != nil {
		return api.Sent{}, err
	}
	state, sent := c.Store.Rules(), c.sent(e)
	place := api.Label(sent.Space)
	if len(c.teams.All()) > 1 {
		place += " of " + state.Name
	}
	switch {
	case talk.WhereOf(e.Header) == talk.Where(c.Here):
	case e.Thread.IsZero():
		c.hint("Said in %s.", place)
	default:
		c.hint("Said in %s, in thread %s.", place, e.Thread.Short())
	}
	if c.Off() {
		c.hint("%s", sentence(c.Problem().Error()))
	}
	for _, m := range message.Mentions {
		if m.Agent != "" {
			sent.Asked = append(sent.Asked, roster.NameOf(state, m))
			if !agents.Together(e) {
				c.warnIfAway(e, m)
			}
		} else if !state.MayRead(m.Person, e.Stream) {
			c.hint("%s is not in %s, and will not see this.", state.Handle(m.Person), api.Label(sent.Space))
		}
	}
	return sent, nil
}

func (c *call) sent(message room.Event) api.Sent {
	return api.Sent{ID: message.ID, Space: spaceName(c.Store.Rules(), message.Stream.Space, message.Person), Thread: message.Thread}
}

// destination is where for someone who is about to write there.
func (c *call) destination(tx *store.Tx, to api.Where) (talk.Where, error) {
	w, err := c.where(tx, to)
	if err == nil && to.To != "" {
		_, err = openDirect(tx, to.To)
	}
	return w, cmp.Or(err, unmistakable(tx, to.Space))
}

// send writes a message. A check, if given, has the last word.
func (c *call) send(to api.Where, m room.Message, check func(*store.Tx, talk.Where) error) (e room.Event, err error) {
	if err := room.CheckText(m.Text); err != nil && (strings.TrimSpace(m.Text) != "" || len(m.Files) == 0) {
		return e, err
	}
	if err := c.Agents.CheckFor(c.ctx, talk.Names("@"+room.Bare(to.To)+" "+m.Text)); err != nil {
		return e, err
	}
	defer c.Presence.Type(talk.Where{})
	err = c.Store.Update(func(tx *store.Tx) error {
		var again bool
		if e, again = tx.Written(c.Key); again {
			return nil
		}
		w, err := c.destination(tx, to)
		if err == nil {
			e, err = c.Say(tx, w, m, c.Key)
		}
		if err == nil && check != nil {
			err = check(tx, w)
		}
		return err
	})
	return e, err
}

// message finds one that is not deleted.
func (c *call) message(id string) (m talk.Message, err error) {
	err = c.Store.View(func(tx *store.Tx) (err error) {
		if m, err = talk.Find(tx, id); err == nil && m.Erased() {
			return errors.New("that message was deleted")
		}
		return err
	})
	return m, err
}

func forward(c *call, in api.ForwardInput) (api.Sent, error) {
	original, err := c.message(in.ID)
	if err != nil {
		return api.Sent{}, err
	}
	state := c.Store.Rules()
	from, to := state.Space(original.Stream.Space), api.Where{Space: in.To}
	if _, err := spaceNamed(state, in.To); strings.HasPrefix(in.To, "@") || err != nil && !strings.HasPrefix(in.To, "#") {
		to = api.Where{To: in.To}
	}
	// The name of a private space stays in it, like the rest of it.
	source := "**" + original.Author(state) + "**"
	if !from.Private {
		source += " in #" + from.Name
	}
	quote := source + ", " + original.Said().Format("2 Jan 2006") + ":\n" + strings.TrimRight(original.Text, "\n")
	for _, option := range cmp.Or(original.Poll, &room.Poll{}).Options {
		quote += "\n- " + option
	}
	m := room.Message{Text: strings.TrimSpace(in.Text + "\n> " + strings.ReplaceAll(quote, "\n", "\n> "))}
	for i := range original.Files {
		f, err := c.copyOf(original, i)
		if err != nil {
			c.Files.Remove(c.Store.Device(), m.Files...)
			return api.Sent{}, err
		}
		m.Files = append(m.Files, f)
	}
	return c.post(to, m, func(tx *store.Tx, w talk.Where) error {
		if !from.Private || w.Space == from.ID {
			return nil
		}
		return c.confirm("Forward this to %s? It was said in private, in %s.", label(tx, w.Space), label(tx, from.ID))
	})
}
