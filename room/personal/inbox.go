package personal

import (
	"cmp"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/room/words"
)

const (
	inboxView = "inbox"
	// inboxLife is how long what was aimed at you is listed.
	inboxLife = 14 * 24 * time.Hour
)

// Reminded is a reminder whose time has come. Its target is the message that it
// is about, if any.
const Reminded room.KindOf[string] = "own.reminder"

// Reason is why something is for you.
type Reason string

// The reasons.
const (
	Direct   Reason = "direct"
	Mention  Reason = "mention"
	Keyword  Reason = "keyword"
	Reply    Reason = "reply"
	Reaction Reason = "reaction"
	Reminder Reason = "reminder"
)

// Item is something that was aimed at you.
type Item struct {
	_      struct{} `cbor:",toarray"`
	Seq    store.Seq
	Clock  room.Clock
	Wall   int64
	Reason Reason
	Where  talk.Where
}

// reasonFor says why an event is for you, or nothing.
func reasonFor(tx *store.Tx, e store.Stored, keywords []string) Reason {
	state, me := tx.Rules(), tx.Me()
	switch {
	case !e.Shown() || e.Imported() || e.Clock <= me.Since:
		return ""
	case e.Kind == Reminded.Kind() && e.Stream == room.OwnStream(me.ID):
		return Reminder
	case e.Stream.Part != room.Talk || e.Person == me.ID && e.Agent == "":
		return ""
	}
	if r, ok := room.Reacted.Read(e.Event); ok {
		if to, _ := tx.Event(e.Target); !r.Off && to.Person == me.ID && to.Agent == "" && to.Stream == e.Stream && !to.Imported() {
			return Reaction
		}
	}
	m, said := room.Said.Read(e.Event)
	switch {
	case !said:
		return ""
	case slices.Contains(m.Mentions, room.Mention{Person: me.ID}) && e.Agent != "":
		return Reply // an agent names whom it answers
	case slices.Contains(m.Mentions, room.Mention{Person: me.ID}):
		return Mention
	case e.Agent != "" || state.Left(me.ID, e.Stream.Space):
		return ""
	case state.Space(e.Stream.Space).Agent.Person == me.ID:
		return "" // it is said to your agent
	case state.Space(e.Stream.Space).Direct != nil:
		return Direct
	case m.Calls != "" && state.Allows(e.Header, rules.Here) == rules.Counts:
		return Mention
	case len(keywords) > 0 && words.HasAny(m.Text, keywords):
		return Keyword
	case !e.Thread.IsZero() && Follows(tx, talk.WhereOf(e.Header)):
		return Reply
	}
	return ""
}

func noteInbox(tx *store.Tx, e store.Stored, keywords []string) {
	index := tx.View(inboxView)
	item := Item{Seq: e.Seq, Clock: e.Clock, Wall: min(e.Wall, tx.Now().UnixMicro()), Where: talk.WhereOf(e.Header)}
	// A message from a slow clock is news all the same if nothing is after it.
	if e.Clock == tx.Clock() && item.stale(tx) && e.Clock > room.Clock(tx.Now().Add(-inboxLife).UnixMicro()) {
		item.Wall = tx.Now().UnixMicro()
	}
	if !item.stale(tx) {
		item.Reason = reasonFor(tx, e, keywords)
	}
	if item.Reason == "" {
		index.Delete(e.Seq.Key())
		return
	}
	raw, _ := cbor.Marshal(item) // numbers and bytes cannot fail
	index.Put(e.Seq.Key(), raw)
	for key, oldest := range index.Up(nil, nil) {
		if itemOf(oldest).stale(tx) {
			index.Delete(key)
		}
		break
	}
}

func itemOf(raw []byte) (item Item) {
	_ = cbor.Unmarshal(raw, &item) // an unreadable one is stale
	return item
}

func (i Item) stale(tx *store.Tx) bool { return tx.Now().Sub(time.UnixMicro(i.Wall)) > inboxLife }

func (i Item) isListed(tx *store.Tx) bool {
	return !i.stale(tx) && !tx.Rules().Space(i.Where.Space).Closed
}

// Fresh reports whether you have yet to see the item.
func (i Item) Fresh(tx *store.Tx) bool {
	if i.Reason == Reaction || i.Reason == Reminder {
		return int64(i.Clock) > InboxSeen.Get(tx, room.ID{}) && !i.IsDone(tx)
	}
	return IsUnread(tx, i.Where, i.Seq)
}

// name is the same for the item on all your machines, unlike its arrival.
func (i Item) name() [32]byte {
	return [32]byte(slices.Concat(store.Seq(i.Clock).Key(), i.Where.Space[:]))
}

// IsDone reports whether you have marked the item done.
func (i Item) IsDone(tx *store.Tx) bool { return Done.Get(tx, i.name()) != 0 }

// MarkDone marks the item done, and its message read.
func (i Item) MarkDone(tx *store.Tx) error {
	if err := Done.Set(tx, i.name(), 1); err != nil {
		return err
	}
	return MarkEachRead(tx, i.Where, []store.Seq{i.Seq})
}

// MarkNotDone lists the item again.
func (i Item) MarkNotDone(tx *store.Tx) error { return Done.Set(tx, i.name(), 0) }

// ItemAt returns the item with an arrival.
func ItemAt(tx *store.Tx, seq store.Seq) (Item, bool) {
	item := itemOf(tx.View(inboxView).Get(seq.Key()))
	return item, item.Reason != ""
}

// Inbox returns up to limit of the items of the past 14 days, newest first.
func Inbox(tx *store.Tx, limit int) (items []Item) {
	for _, raw := range tx.View(inboxView).Down(nil, nil) {
		if item := itemOf(raw); item.isListed(tx) {
			if items = append(items, item); len(items) == limit {
				break
			}
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return cmp.Compare(b.Clock, a.Clock) })
	return items
}

// ReasonFor says why an event that has arrived is for you, or nothing.
func ReasonFor(tx *store.Tx, seq store.Seq) Reason {
	return itemOf(tx.View(inboxView).Get(seq.Key())).Reason
}

// SeeInbox marks the reactions and reminders so far as seen.
func SeeInbox(tx *store.Tx) error {
	for _, item := range Inbox(tx, MaxUnread) {
		if (item.Reason == Reaction || item.Reason == Reminder) && item.Fresh(tx) {
			return InboxSeen.Set(tx, room.ID{}, int64(item.Clock))
		}
	}
	return nil
}
