package talk

import (
	"bytes"
	"reflect"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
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

// window keeps the messages that one client shows of a conversation up to date.
type window struct {
	where talk.Where
	// middle is the position of its middle message, or nil if it has the newest.
	middle []byte
	// first and last are the positions that bound it. Each is nil where the window is open.
	first, last []byte
	// position is how far the change log has been read, and rules is the state that the client's names are of.
	position store.Seq
	rules    *rules.State
	// sent has each message that the client holds. It is nil before the first update.
	sent      map[room.ID]sentMessage
	sentQuiet []api.SpaceChange
}

// sentMessage is what may change of a message without an event in its conversation.
type sentMessage struct {
	arrival                       store.Seq
	writtenHere, delivered, saved bool
	delivery                      api.Delivery
	// isComment marks a review comment, whose state follows from any event of its thread.
	isComment bool
	// broadcastFrom is the thread of a broadcast, whose title it shows.
	broadcastFrom room.ID
}

func (d Deps) watchConversation(req *serve.Request, in api.Window, give func(api.Update)) error {
	middle, err := store.Read(d.Store, func(tx *store.Tx) []byte { return middleOf(tx, in) })
	if err != nil {
		return err
	}
	w := window{where: talk.Where(in.Place), middle: middle}
	var last api.Update
	return req.Watch(func() (bool, error) {
		update, err := store.Read(d.Store, w.nextUpdate)
		if err != nil {
			return false, err
		}
		if update.AltersMessages() || !reflect.DeepEqual(update.Work, last.Work) || !reflect.DeepEqual(update.Backlog, last.Backlog) {
			last = api.Update{Work: update.Work, Backlog: update.Backlog}
			give(update)
		}
		return false, nil
	})
}

// middleOf returns the position of the message that a window is asked to be around, or nil for the newest.
func middleOf(tx *store.Tx, in api.Window) []byte {
	event, found := tx.Event(in.Around)
	if !found {
		firstUnread := personal.FirstUnread(tx, talk.Where(in.Place))
		if !in.Unread || firstUnread == 0 {
			return nil
		}
		event = tx.At(firstUnread)
	}
	position := event.Position()
	return position[:]
}

// nextUpdate merges all changes since the last update. It starts afresh if that is cheaper, as when history pours in,
// or if people's names may have changed.
func (w *window) nextUpdate(tx *store.Tx) api.Update {
	if w.sent == nil {
		w.position = tx.Position() // the first snapshot has all before it
	}
	touched := w.readChanges(tx)
	namesChanged := w.namesChanged(tx.Rules())
	quiet := w.quietLines(tx.Rules())
	w.rules = tx.Rules()

	var update api.Update
	if namesChanged || len(touched) > 2*pageSize || w.position != tx.Position() || len(w.sent) > maxSent {
		update = w.snapshot(tx)
	} else {
		update = w.changes(tx, touched)
	}
	for _, message := range update.Messages {
		sent := sentMessage{
			arrival: store.Seq(message.Arrival), delivered: message.Delivered, delivery: message.Delivery,
			saved: message.Saved, isComment: message.Comment != "",
		}
		sent.writtenHere = tx.At(sent.arrival).Device == tx.Device()
		if message.Broadcast {
			sent.broadcastFrom = message.Thread
		}
		w.sent[message.ID] = sent
	}
	update.Changes = quiet
	update.Newest = uint64(tx.Last())
	update.Work = rows.WorkIn(tx, w.where)
	update.Backlog = w.backlog(tx)
	return update
}

func (w *window) backlog(tx *store.Tx) (backlog api.Backlog) {
	if w.last != nil {
		backlog.Newer = talk.CountAfter(tx, w.where, w.last, api.MaxCounted)
	}
	for arrival, clock := range personal.EachUnread(tx, w.where) {
		switch {
		case w.first != nil && clock < room.Place(w.first).Clock():
			backlog.UnreadOlder++
		case w.last != nil && clock > room.Place(w.last).Clock():
			backlog.UnreadNewer++
		default:
			backlog.Unread = append(backlog.Unread, uint64(arrival))
		}
	}
	return backlog
}

// quietLines returns all the space's quiet lines if they are not those that the client has, and otherwise nil.
func (w *window) quietLines(now *rules.State) []api.SpaceChange {
	if now == w.rules || !w.where.Thread.IsZero() {
		return nil
	}
	all := []api.SpaceChange{}
	for _, change := range rules.ChangesIn(now, w.where.Space) {
		all = append(all, api.SpaceChange{Clock: change.Clock, Time: change.Time(), Text: markup.Plain(change.Text)})
	}
	if w.rules != nil && slices.Equal(all, w.sentQuiet) {
		return nil
	}
	w.sentQuiet = all
	return all
}

// readChanges reads a batch of the change log, and returns the messages that may look different now.
func (w *window) readChanges(tx *store.Tx) []room.ID {
	var touched []room.ID
	preferencesChanged, threadChanged := false, false
	for change := range tx.Changes(w.position) {
		w.position = change.Position
		if change.Stream.Part == room.Personal {
			preferencesChanged = true
		}
		if change.Stream == room.TalkIn(w.where.Space) {
			touched = append(touched, talk.Touched(change)...)
			threadChanged = threadChanged || change.Thread == w.where.Thread
		}
	}
	mayBeMailed := rows.MayBeMailed(tx, w.where.Space)
	for id, sent := range w.sent {
		savedChanged := preferencesChanged && sent.saved != (personal.Saved.Get(tx, id) != 0)
		rootChanged := !sent.broadcastFrom.IsZero() && slices.Contains(touched, sent.broadcastFrom)
		if w.deliveryChanged(tx, sent, mayBeMailed) || savedChanged || rootChanged || threadChanged && sent.isComment {
			touched = append(touched, id)
		}
	}
	return touched
}

// deliveryChanged reports whether a message no longer waits as the client was told.
// One that did not wait can only begin to by being left in the mailbox, or with a new rule, such as one that lets someone in.
func (w *window) deliveryChanged(tx *store.Tx, sent sentMessage, mayBeMailed bool) bool {
	mayChange := sent.delivery.IsPending() || mayBeMailed && sent.writtenHere || !sent.delivered && w.rules != tx.Rules()
	return mayChange && !reflect.DeepEqual(sent.delivery, rows.Delivery(tx, tx.At(sent.arrival)))
}

// namesChanged reports whether a handle has changed since the last update, or the space has been closed.
func (w *window) namesChanged(now *rules.State) bool {
	before := w.rules
	switch {
	case before == nil:
		return true
	case before == now:
		return false
	case before.Space(w.where.Space).Closed != now.Space(w.where.Space).Closed:
		return true
	}
	return slices.ContainsFunc(before.Everyone(), func(person rules.Person) bool { return now.Person(person.ID).Handle != person.Handle })
}

// snapshot returns the whole window.
func (w *window) snapshot(tx *store.Tx) api.Update {
	messages, hasOlder := talk.Page(tx, w.where, w.middle, pageSize)
	update := api.Update{Reset: true, Older: hasOlder}
	if w.middle != nil {
		newer, hasNewer := talk.After(tx, w.where, w.middle, pageSize)
		messages = append(messages, newer...)
		update.Newer = hasNewer
	}

	w.first = nil
	w.last = nil
	w.sent = map[room.ID]sentMessage{}
	w.position = tx.Position()
	if update.Older {
		w.first = positionOf(messages[0])
	} else {
		messages = withRoot(tx, w.where, messages)
	}
	if update.Newer {
		w.last = positionOf(messages[len(messages)-1])
	}
	update.Messages = rows.Messages(tx, messages)
	return update
}

// changes returns those of some messages that are in the window.
func (w *window) changes(tx *store.Tx, touched []room.ID) api.Update {
	var update api.Update
	slices.SortFunc(touched, room.ID.Compare)
	for _, id := range slices.Compact(touched) {
		event, _ := tx.Event(id) // one that is missing is in no conversation
		_, wasSent := w.sent[id] // a deleted broadcast no longer says that it was one
		inConversation := wasSent || id == w.where.Thread || talk.ShowsIn(tx, event.Event, w.where)
		position := event.Position()
		if !inConversation || !w.bounds(position[:]) {
			continue
		}
		message, isShown := talk.Read(tx, event)
		if isShown {
			update.Messages = append(update.Messages, rows.Message(tx, message))
		} else {
			update.Gone = append(update.Gone, id)
			delete(w.sent, id)
		}
	}
	return update
}

func (w *window) bounds(position []byte) bool {
	return bytes.Compare(position, w.first) >= 0 && (w.last == nil || bytes.Compare(position, w.last) <= 0)
}
