// Package personal keeps what is yours alone: what you have not read, what was
// aimed at you, your threads, preferences and drafts. Read marks and preferences
// reach your other machines in a stream that nobody else is sent.
package personal

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// MaxUnread is where counting stops.
const MaxUnread = 999

const unreadView = "unread"

// Views returns the views of this package. The keywords are the owner's, as
// they are when a message arrives.
func Views(keywords func() []string) []store.View {
	said := room.Said.Kind()
	return []store.View{
		{Name: prefView, Version: 1, Kinds: []room.Kind{preferred.Kind()}, Apply: notePref},
		{Name: unreadView, Version: 1, Tally: true, Kinds: []room.Kind{said, marked.Kind()}, Apply: tally},
		{Name: threadView, Version: 1, Kinds: []room.Kind{said, preferred.Kind()}, Apply: noteThread},
		{Name: inboxView, Version: 1, Tally: true, Kinds: []room.Kind{said, room.Reacted.Kind(), Reminded.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
			noteInbox(tx, e, keywords())
		}},
	}
}

// lastSaid is the wall time of your newest message in each space.
var lastSaid = store.NewTable[int64]("said")

// unread holds a conversation's unread messages by arrival, so one that sorts
// into the past is not missed. Each has its writer and clock.
func unread(tx *store.Tx, w talk.Where) (store.Index, []byte) {
	if w.Thread.IsZero() {
		return tx.View(unreadView).Sub([]byte("roots"), w.Space[:]), nil
	}
	return tx.View(unreadView).Sub([]byte("replies"), w.Space[:]), w.Thread[:]
}

// unreadEntry is the length of a writer and a clock. A broadcast is unread in its thread and its space alike,
// and each of its two entries goes on with the Thread of the other's conversation.
const unreadEntry = 16

func put(tx *store.Tx, e store.Stored) {
	conversations := talk.ConversationsOf(tx, e.Event)
	for i, w := range conversations {
		entry := slices.Concat(e.Device[:8], store.Seq(e.Clock).Key())
		if len(conversations) > 1 {
			entry = append(entry, conversations[1-i].Thread[:]...)
		}
		index, prefix := unread(tx, w)
		index.Put(slices.Concat(prefix, e.Seq.Key()), entry)
	}
}

// drop removes a message from a conversation's unread ones, and a broadcast from its other conversation's too.
func drop(tx *store.Tx, w talk.Where, seq store.Seq) {
	index, prefix := unread(tx, w)
	key := slices.Concat(prefix, seq.Key())
	if entry := index.Get(key); len(entry) > unreadEntry {
		other, otherPrefix := unread(tx, talk.Where{Space: w.Space, Thread: room.ID(entry[unreadEntry:])})
		other.Delete(slices.Concat(otherPrefix, seq.Key()))
	}
	index.Delete(key)
}

// unreadIn yields the arrival and the stamp of each unread message of a conversation, in order of arrival.
func unreadIn(tx *store.Tx, w talk.Where) iter.Seq2[store.Seq, stamp] {
	return func(yield func(store.Seq, stamp) bool) {
		index, prefix := unread(tx, w)
		for key, value := range index.Under(prefix) {
			message := stamp{By: writer(store.ReadSeq(value)), Clock: room.Clock(store.ReadSeq(value[8:]))}
			if !yield(store.ReadSeq(key[len(prefix):]), message) {
				return
			}
		}
	}
}

// unreadBroadcasts returns, by their threads, the arrivals of the unread broadcasts in a space that match. A thread has none.
func unreadBroadcasts(tx *store.Tx, w talk.Where, matches func(store.Seq) bool) map[talk.Where][]store.Seq {
	if !w.Thread.IsZero() {
		return nil
	}
	byThread := map[talk.Where][]store.Seq{}
	index, _ := unread(tx, w)
	for key, entry := range index.Up(nil, nil) {
		if len(entry) > unreadEntry && matches(store.ReadSeq(key)) {
			thread := talk.Where{Space: w.Space, Thread: room.ID(entry[unreadEntry:])}
			byThread[thread] = append(byThread[thread], store.ReadSeq(key))
		}
	}
	return byThread
}

// take removes the unread messages that match. It returns those, and the clock of each writer's oldest that is left.
func take(tx *store.Tx, w talk.Where, matches func(store.Seq, stamp) bool) (taken []stamp, oldestLeft map[writer]room.Clock) {
	oldestLeft = map[writer]room.Clock{}
	var arrivals []store.Seq
	for arrival, message := range unreadIn(tx, w) {
		oldest, hasOne := oldestLeft[message.By]
		switch {
		case matches(arrival, message):
			arrivals = append(arrivals, arrival)
			taken = append(taken, message)
		case !hasOne || message.Clock < oldest:
			oldestLeft[message.By] = message.Clock
		}
	}
	for _, arrival := range arrivals {
		drop(tx, w, arrival)
	}
	return taken, oldestLeft
}

func tally(tx *store.Tx, e store.Stored) {
	me := tx.Me()
	if m, ok := marked.Read(e.Event); ok && e.Shown() && e.Stream == room.OwnStream(me.ID) && e.Device != tx.Device() {
		follow(tx, m, e.Clock)
	}
	if e.Kind != room.Said.Kind() || e.Stream.Part != room.Talk || e.Imported() {
		return
	}
	w := talk.WhereOf(e.Header)
	if e.Person == me.ID && e.Agent == "" {
		if last, _ := lastSaid.Get(tx, w.Space[:]); last < e.Wall && e.Wall <= tx.Now().UnixMicro() && tx.Rules().Space(w.Space).Slow > 0 {
			lastSaid.Put(tx, w.Space[:], e.Wall)
		}
		return
	}
	// What was said before you joined is history, not news.
	_, readable := room.Said.Read(e.Event)
	news := readable && e.Shown() && e.Clock > me.Since
	for _, shownIn := range talk.ConversationsOf(tx, e.Event) {
		if r, known := readings.Get(tx, shownIn.Key()); known {
			news = news && !r.covers(tx, stampOf(e.Header))
		}
	}
	if news {
		put(tx, e)
	} else {
		drop(tx, w, e.Seq)
	}
}

// Unread counts a conversation's unread messages.
func Unread(tx *store.Tx, w talk.Where) (n int) {
	index, prefix := unread(tx, w)
	for range index.Under(prefix) {
		if n++; n == MaxUnread {
			break
		}
	}
	return n
}

// UnreadOnlyIn counts a thread's unread replies without its broadcasts, for a sum that has those of its space.
func UnreadOnlyIn(tx *store.Tx, thread talk.Where) (n int) {
	index, prefix := unread(tx, thread)
	for _, entry := range index.Under(prefix) {
		if len(entry) == unreadEntry {
			n++
		}
		if n == MaxUnread {
			break
		}
	}
	return n
}

// FirstUnread returns the arrival of a conversation's oldest unread message.
func FirstUnread(tx *store.Tx, w talk.Where) (first store.Seq) {
	oldest := rules.Now
	for arrival, message := range unreadIn(tx, w) {
		if message.Clock < oldest {
			first, oldest = arrival, message.Clock
		}
	}
	return first
}

// EachUnread yields the arrival and the clock of each of a conversation's unread messages, in order of arrival.
func EachUnread(tx *store.Tx, w talk.Where) iter.Seq2[store.Seq, room.Clock] {
	return func(yield func(store.Seq, room.Clock) bool) {
		for arrival, message := range unreadIn(tx, w) {
			if !yield(arrival, message.Clock) {
				return
			}
		}
	}
}

// MarkAllRead marks every conversation of a space read.
func MarkAllRead(tx *store.Tx, space room.SpaceID) (err error) {
	index, _ := unread(tx, talk.Where{Space: space, Thread: room.ID{1}})
	threads := []room.ID{{}}
	for key := range index.Up(nil, nil) {
		threads = append(threads, room.ID(key))
	}
	for _, thread := range slices.Compact(threads) {
		err = cmp.Or(err, MarkRead(tx, talk.Where{Space: space, Thread: thread}, tx.Last()))
	}
	return err
}

// IsUnread reports whether a message is unread.
func IsUnread(tx *store.Tx, w talk.Where, seq store.Seq) bool {
	index, prefix := unread(tx, w)
	return index.Get(slices.Concat(prefix, seq.Key())) != nil
}

// Wait is how long slow mode still holds back your next message in a space.
func Wait(tx *store.Tx, space room.SpaceID) time.Duration {
	last, _ := lastSaid.Get(tx, space[:])
	slow := tx.Rules().Space(space).Slow
	return max(0, min(slow, time.UnixMicro(last).Add(slow).Sub(tx.Now())))
}

// HasUnread reports whether any message of a conversation is unread.
func HasUnread(tx *store.Tx, w talk.Where) bool {
	for range unreadIn(tx, w) {
		return true
	}
	return false
}
