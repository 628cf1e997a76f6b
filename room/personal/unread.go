// Package personal keeps what is yours alone: what you have not read, what was
// aimed at you, your threads, preferences and drafts. Read marks and preferences
// reach your other machines in a stream that nobody else is sent.
package personal

import (
	"cmp"
	"encoding/binary"
	"maps"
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

// writer is the start of a device's id.
type writer uint64

func writerOf(h room.Header) writer { return writer(binary.BigEndian.Uint64(h.Device[:])) }

// progress is the clock of the newest message read from each writer. One clock
// for all would pass over the words of someone who was offline.
type progress map[writer]room.Clock

// marked tells your other machines how far a conversation was read.
const marked room.KindOf[mark] = "own.read"

type mark struct {
	Where talk.Where `cbor:"1,keyasint"`
	Read  progress   `cbor:"2,keyasint,omitempty"`
	// Back, if set, is the message from which on all is unread again.
	Back room.Clock `cbor:"3,keyasint,omitzero"`
}

// reading is what is known of one conversation.
type reading struct {
	Where           talk.Where
	Here, Elsewhere progress
	// Told and Rewound are the clocks of the newest mark, and of the newest
	// that went back.
	Told, Rewound room.Clock
}

var (
	readings = store.NewTable[reading]("read")
	// lastSaid is the wall time of your newest message in each space.
	lastSaid = store.NewTable[int64]("said")
)

func readingOf(tx *store.Tx, w talk.Where) reading {
	r, _ := readings.Get(tx, w.Key())
	r.Where, r.Here, r.Elsewhere = w, merged(r.Here), merged(r.Elsewhere)
	return r
}

func merged(all ...progress) progress {
	sum := progress{}
	for _, p := range all {
		for w, clock := range p {
			sum[w] = max(sum[w], clock)
		}
	}
	return sum
}

// unread holds a conversation's unread messages by arrival, so one that sorts
// into the past is not missed. Each has its writer and clock.
func unread(tx *store.Tx, w talk.Where) (store.Index, []byte) {
	if w.Thread.IsZero() {
		return tx.View(unreadView).Sub([]byte("roots"), w.Space[:]), nil
	}
	return tx.View(unreadView).Sub([]byte("replies"), w.Space[:]), w.Thread[:]
}

func put(tx *store.Tx, e store.Stored) {
	index, prefix := unread(tx, talk.WhereOf(e.Header))
	index.Put(slices.Concat(prefix, e.Seq.Key()), slices.Concat(e.Device[:8], store.Seq(e.Clock).Key()))
}

// take removes the unread messages that match, and returns how far they went.
func take(tx *store.Tx, w talk.Where, match func(store.Seq, writer, room.Clock) bool) progress {
	index, prefix := unread(tx, w)
	taken := progress{}
	var keys [][]byte
	for key, v := range index.Under(prefix) {
		if by, clock := writer(store.ReadSeq(v)), room.Clock(store.ReadSeq(v[8:])); match(store.ReadSeq(key[len(prefix):]), by, clock) {
			keys, taken[by] = append(keys, slices.Clone(key)), max(taken[by], clock)
		}
	}
	for _, key := range keys {
		index.Delete(key)
	}
	return taken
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
	if r, known := readings.Get(tx, w.Key()); known {
		by := writerOf(e.Header)
		news = news && e.Clock > r.Elsewhere[by] && (e.Clock > r.Here[by] || e.Clock > tx.Restored())
	}
	if index, prefix := unread(tx, w); news {
		put(tx, e)
	} else {
		index.Delete(slices.Concat(prefix, e.Seq.Key()))
	}
}

// follow does here what another of your machines did.
func follow(tx *store.Tx, m mark, at room.Clock) {
	r := readingOf(tx, m.Where)
	switch {
	case at < r.Rewound || m.Back != 0 && at < r.Told:
		return
	case m.Back != 0:
		r.rewind(tx, m.Back, at)
	default:
		r.Elsewhere = merged(r.Elsewhere, m.Read)
		take(tx, m.Where, func(_ store.Seq, by writer, clock room.Clock) bool { return clock <= r.Elsewhere[by] })
	}
	r.Told = max(r.Told, at)
	readings.Put(tx, m.Where.Key(), r)
}

func (r *reading) rewind(tx *store.Tx, from, at room.Clock) {
	for _, p := range []progress{r.Here, r.Elsewhere} {
		for by := range maps.Keys(p) {
			p[by] = min(p[by], from-1)
		}
	}
	r.Rewound = at
	page, _ := talk.Page(tx, r.Where, nil, MaxUnread)
	for _, m := range page {
		if m.Shown() && (m.Clock == from || m.Clock > from && (m.Person != tx.Me().ID || m.Agent != "")) {
			put(tx, m.Stored)
		}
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

// FirstUnread returns the arrival of a conversation's oldest unread message.
func FirstUnread(tx *store.Tx, w talk.Where) (first store.Seq) {
	index, prefix := unread(tx, w)
	oldest, n := rules.Now, 0
	for key, v := range index.Under(prefix) {
		if clock := room.Clock(store.ReadSeq(v[8:])); clock < oldest {
			first, oldest = store.ReadSeq(key[len(prefix):]), clock
		}
		if n++; n == MaxUnread {
			break
		}
	}
	return first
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

// MarkRead marks a conversation read up to an arrival.
func MarkRead(tx *store.Tx, w talk.Where, upTo store.Seq) error {
	taken := take(tx, w, func(seq store.Seq, _ writer, _ room.Clock) bool { return seq <= upTo })
	if len(taken) == 0 {
		return nil
	}
	r := readingOf(tx, w)
	r.Here = merged(r.Here, taken)
	_, err := r.tell(tx, 0)
	readings.Put(tx, w.Key(), r)
	return err
}

// MarkUnread makes a message, and others' after it, unread again.
func MarkUnread(tx *store.Tx, from room.Event) error {
	r := readingOf(tx, talk.WhereOf(from.Header))
	at, err := r.tell(tx, from.Clock)
	r.rewind(tx, from.Clock, at)
	readings.Put(tx, r.Where.Key(), r)
	return err
}

// tell writes a mark, if you have another machine to read it.
func (r *reading) tell(tx *store.Tx, back room.Clock) (room.Clock, error) {
	if !tx.Rules().Active(tx.Device()) || len(tx.Rules().DevicesOf(tx.Me().ID)) < 2 {
		return 0, nil
	}
	m := mark{Where: r.Where, Back: back}
	if back == 0 {
		m.Read = merged(r.Here, r.Elsewhere)
	}
	e, err := tx.Write(marked.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID)}, m))
	r.Told = e.Clock
	return e.Clock, err
}

// Follower tells a machine that you add how far you had read until then.
func Follower(device room.DeviceID) store.Follower {
	return store.Follower{
		Name: "personal",
		Wants: func(c store.Change) bool {
			return c.Op == store.Shown && c.Kind == rules.Paired.Kind() && c.Device == device
		},
		Act: func(tx *store.Tx, _ store.Change) error {
			for _, r := range readings.All(tx) {
				if _, err := r.tell(tx, 0); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// Wait is how long slow mode still holds back your next message in a space.
func Wait(tx *store.Tx, space room.SpaceID) time.Duration {
	last, _ := lastSaid.Get(tx, space[:])
	slow := tx.Rules().Space(space).Slow
	return max(0, min(slow, time.UnixMicro(last).Add(slow).Sub(tx.Now())))
}
