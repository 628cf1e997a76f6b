package handlers

import (
	"bytes"
	"slices"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// pageSize is how many messages a window has on each side of its middle.
	pageSize = 100
	// maxSent is how many messages a client is sent before its window is cut back.
	maxSent = 1000
)

// watcher keeps one client's window on a conversation up to date.
type watcher struct {
	where talk.Where
	// around is the position of its middle, or nil if it has the newest.
	around []byte
	// first and last bound it. They are nil where it is open.
	first, last []byte
	position    store.Seq
	rules       *rules.State
	// sent has each message that the client holds, with what of it may change
	// without an event of its conversation.
	sent map[room.ID]flags
}

type flags struct {
	seq            store.Seq
	waiting, saved bool
}

func watchConversation(c *call, in api.Window, give func(api.Update)) error {
	w := watcher{where: talk.Where(in.Place)}
	if err := c.Store.View(func(tx *store.Tx) error {
		e, found := tx.Event(in.Around)
		if first := personal.FirstUnread(tx, w.where); !found && in.Unread && first != 0 {
			e, found = tx.At(first), true
		}
		if position := e.Position(); found {
			w.around = position[:]
		}
		return nil
	}); err != nil {
		return err
	}
	return c.watch(func() (bool, error) {
		u, err := store.Read(c.Store, w.next)
		if err == nil && (u.Reset || len(u.Messages)+len(u.Gone) > 0) {
			give(u)
		}
		return false, err
	})
}

func (w *watcher) snapshot(tx *store.Tx) api.Update {
	u := api.Update{Reset: true}
	messages, older := talk.Page(tx, w.where, w.around, pageSize)
	if w.around != nil {
		var after []talk.Message
		after, u.Newer = talk.After(tx, w.where, w.around, pageSize)
		messages = append(messages, after...)
	}
	w.first, w.last, w.sent, w.position, u.Older = nil, nil, map[room.ID]flags{}, tx.Position(), older
	if older {
		w.first = new(messages[0].Position())[:]
	} else {
		messages = append(rootOf(tx, w.where), messages...)
	}
	if u.Newer {
		w.last = new(messages[len(messages)-1].Position())[:]
	}
	u.Messages = messageRows(tx, messages)
	return u
}

// next merges all changes since the last update. It starts afresh if that is
// cheaper, as when history pours in, or if people's names may have changed.
func (w *watcher) next(tx *store.Tx) (u api.Update) {
	var touched []room.ID
	own := false
	if w.sent == nil {
		w.position = tx.Position() // the first snapshot has all before it
	}
	for change := range tx.Changes(w.position) {
		if w.position, own = change.Position, own || change.Stream.Part == room.Personal; change.Stream == room.TalkIn(w.where.Space) {
			touched = append(touched, talk.Touched(change)...)
		}
	}
	for id, f := range w.sent {
		if f.waiting && !tx.Undelivered(tx.At(f.seq)) || own && f.saved != (personal.Saved.Get(tx, id) != 0) {
			touched = append(touched, id)
		}
	}
	if w.renamed(tx.Rules()) || len(touched) > 2*pageSize || w.position != tx.Position() || len(w.sent) > maxSent {
		u = w.snapshot(tx)
	} else {
		u = w.changes(tx, touched)
	}
	for _, m := range u.Messages {
		w.sent[m.ID] = flags{store.Seq(m.Arrival), m.Waiting, m.Saved}
	}
	u.Newest = uint64(tx.Last())
	return u
}

func (w *watcher) renamed(now *rules.State) bool {
	was := w.rules
	w.rules = now
	return was == nil || was != now && (was.Space(w.where.Space).Closed != now.Space(w.where.Space).Closed ||
		slices.ContainsFunc(was.Everyone(), func(p rules.Person) bool { return now.Person(p.ID).Handle != p.Handle }))
}

func (w *watcher) changes(tx *store.Tx, touched []room.ID) (u api.Update) {
	slices.SortFunc(touched, room.ID.Compare)
	for _, id := range slices.Compact(touched) {
		e, _ := tx.Event(id)
		position := e.Position()
		if talk.WhereOf(e.Header) != w.where && id != w.where.Thread || bytes.Compare(position[:], w.first) < 0 || w.last != nil && bytes.Compare(position[:], w.last) > 0 {
			continue
		}
		if m, ok := talk.Read(tx, e); ok {
			u.Messages = append(u.Messages, messageRow(tx, m))
		} else {
			u.Gone = append(u.Gone, id)
			delete(w.sent, id)
		}
	}
	return u
}
