package personal

import (
	"encoding/binary"
	"maps"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file marks messages read and unread, and keeps your machines in step about that.

const (
	// maxSingly is how many messages of a conversation are remembered as read out of order.
	// Any more are read on this machine, and may be unread on another.
	maxSingly = 1000
	// maxRewound is how many of a conversation's newest messages can be made unread at once.
	maxRewound = 20_000
	// maxOnly is how many messages one mark that goes back can name, within the size of an event.
	maxOnly = 4000
)

// writer is the start of a device's id.
type writer uint64

// stamp names a message on any of your machines, even one that it has yet to reach.
type stamp struct {
	_     struct{} `cbor:",toarray"`
	By    writer
	Clock room.Clock
}

func stampOf(h room.Header) stamp {
	return stamp{By: writer(binary.BigEndian.Uint64(h.Device[:])), Clock: h.Clock}
}

// progress is, for each writer, the clock up to which their messages were read. One clock
// for all would pass over the words of someone who was offline.
type progress map[writer]room.Clock

func merged(all ...progress) progress {
	sum := progress{}
	for _, p := range all {
		for by, clock := range p {
			sum[by] = max(sum[by], clock)
		}
	}
	return sum
}

// marked tells your other machines how far a conversation was read.
const marked room.KindOf[mark] = "own.read"

type mark struct {
	Where talk.Where `cbor:"1,keyasint"`
	Read  progress   `cbor:"2,keyasint,omitempty"`
	// Back, if set, is the message from which on all is unread again.
	Back room.Clock `cbor:"3,keyasint,omitzero"`
	// Singly is messages that were read while an earlier one of their writer's was not.
	Singly []stamp `cbor:"4,keyasint,omitempty"`
	// Only, with Back, is the messages that are unread again, if those are not all.
	Only []stamp `cbor:"5,keyasint,omitempty"`
}

// reading is what is known of one conversation.
type reading struct {
	Where           talk.Where
	Here, Elsewhere progress
	// Singly is the messages past those that were read, on any of your machines.
	Singly []stamp
	// Told and Rewound are the clocks of the newest mark, and of the newest that went back.
	Told, Rewound room.Clock
}

var readings = store.NewTable[reading]("read")

func readingOf(tx *store.Tx, w talk.Where) reading {
	r, _ := readings.Get(tx, w.Key()) // a conversation that was never read has none
	r.Where = w
	r.Here = merged(r.Here)
	r.Elsewhere = merged(r.Elsewhere)
	return r
}

func (r *reading) save(tx *store.Tx) {
	r.Singly = slices.DeleteFunc(r.Singly, func(s stamp) bool { return s.Clock <= max(r.Here[s.By], r.Elsewhere[s.By]) })
	r.Singly = newestOf(r.Singly)
	readings.Put(tx, r.Where.Key(), *r)
}

func newestOf(stamps []stamp) []stamp { return stamps[max(0, len(stamps)-maxSingly):] }

// covers reports whether a message that arrives was read before: on another machine, or on this one before it was restored.
func (r *reading) covers(tx *store.Tx, message stamp) bool {
	readHere := message.Clock <= r.Here[message.By] && message.Clock <= tx.Restored()
	return readHere || message.Clock <= r.Elsewhere[message.By] || slices.Contains(r.Singly, message)
}

// MarkRead marks a conversation read up to an arrival.
func MarkRead(tx *store.Tx, w talk.Where, upTo store.Seq) error {
	return markRead(tx, w, func(arrival store.Seq) bool { return arrival <= upTo })
}

// MarkEachRead marks some messages of a conversation read, and no others.
func MarkEachRead(tx *store.Tx, w talk.Where, arrivals []store.Seq) error {
	isMeant := setOf(arrivals)
	return markRead(tx, w, func(arrival store.Seq) bool { return isMeant[arrival] })
}

func setOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

func markRead(tx *store.Tx, w talk.Where, matches func(store.Seq) bool) error {
	// A broadcast is marked in its thread, as that is the only place where a machine of v0.1.0 has it.
	for thread, arrivals := range unreadBroadcasts(tx, w, matches) {
		if err := MarkEachRead(tx, thread, arrivals); err != nil {
			return err
		}
	}
	taken, oldestLeft := take(tx, w, func(arrival store.Seq, _ stamp) bool { return matches(arrival) })
	if len(taken) == 0 {
		return nil
	}
	r := readingOf(tx, w)
	var singly []stamp
	for _, message := range taken {
		oldest, hasUnread := oldestLeft[message.By]
		if hasUnread && oldest < message.Clock {
			singly = append(singly, message)
		} else {
			r.Here[message.By] = max(r.Here[message.By], message.Clock)
		}
	}
	r.Singly = append(r.Singly, singly...)
	err := r.tellRead(tx, newestOf(singly))
	r.save(tx)
	return err
}

// MarkUnread makes a message, and others' after it, unread again.
func MarkUnread(tx *store.Tx, from room.Event) error {
	for _, w := range talk.ConversationsOf(tx, from) {
		if err := markUnread(tx, mark{Where: w, Back: from.Clock}); err != nil {
			return err
		}
	}
	return nil
}

// MarkEachUnread makes some messages of one conversation unread again, and no others.
func MarkEachUnread(tx *store.Tx, messages ...store.Stored) error {
	for batch := range slices.Chunk(messages, maxOnly) {
		m := mark{Where: talk.WhereOf(batch[0].Header), Back: batch[0].Clock}
		for _, message := range batch {
			m.Back = min(m.Back, message.Clock)
			m.Only = append(m.Only, stampOf(message.Header))
			// Unlike the mark, this also reaches one that has more than maxRewound after it.
			put(tx, message)
		}
		if err := markUnread(tx, m); err != nil {
			return err
		}
	}
	return nil
}

func markUnread(tx *store.Tx, m mark) error {
	r := readingOf(tx, m.Where)
	at, err := r.tell(tx, m)
	r.rewind(tx, m, at)
	r.save(tx)
	return err
}

// rewind does what a mark that goes back says. It was made at a clock.
func (r *reading) rewind(tx *store.Tx, m mark, at room.Clock) {
	isNamed := setOf(m.Only)
	isMeant := func(message stamp) bool {
		return message.Clock >= m.Back && (m.Only == nil || isNamed[message])
	}
	for _, p := range []progress{r.Here, r.Elsewhere} {
		for by := range maps.Keys(p) {
			p[by] = min(p[by], m.Back-1)
		}
	}
	r.Singly = slices.DeleteFunc(r.Singly, isMeant)
	r.Rewound = at
	for _, e := range talk.NewestSince(tx, r.Where, m.Back, maxRewound) {
		isOthers := e.Person != tx.Me().ID || e.Agent != ""
		if isMeant(stampOf(e.Header)) && (e.Clock == m.Back || isOthers || m.Only != nil) {
			put(tx, e)
		}
	}
}

// follow does here what another of your machines did at a clock.
func follow(tx *store.Tx, m mark, at room.Clock) {
	r := readingOf(tx, m.Where)
	switch {
	case at < r.Rewound || m.Back != 0 && at < r.Told:
		return
	case m.Back != 0:
		r.rewind(tx, m, at)
	default:
		r.Elsewhere = merged(r.Elsewhere, m.Read)
		r.Singly = append(r.Singly, m.Singly...)
		take(tx, m.Where, func(_ store.Seq, message stamp) bool {
			return message.Clock <= r.Elsewhere[message.By] || slices.Contains(m.Singly, message)
		})
	}
	r.Told = max(r.Told, at)
	r.save(tx)
}

// tellRead tells your other machines how far each writer was read, and of some messages that were read past that.
func (r *reading) tellRead(tx *store.Tx, singly []stamp) error {
	_, err := r.tell(tx, mark{Where: r.Where, Read: merged(r.Here, r.Elsewhere), Singly: singly})
	return err
}

// tell writes a mark, if you have another machine to read it, and returns its clock.
func (r *reading) tell(tx *store.Tx, m mark) (room.Clock, error) {
	if !tx.Rules().Active(tx.Device()) || len(tx.Rules().DevicesOf(tx.Me().ID)) < 2 {
		return 0, nil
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
				if err := r.tellRead(tx, r.Singly); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
