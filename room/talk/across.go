package talk

import (
	"bytes"
	"iter"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// lane is events of one space that are in order by a key.
type lane struct {
	// first returns the first event from a key on, and last the last one before a key. An empty key is no bound.
	first, last func(key []byte) (store.Stored, bool)
	// isImported says that it has the space's imported messages, by position. The other lane has all its events, by place.
	isImported bool
}

func lanesOf(tx *store.Tx, space room.SpaceID) []lane {
	stream := room.TalkIn(space)
	firstOf := func(events iter.Seq[store.Stored]) (store.Stored, bool) {
		for e := range events {
			return e, true
		}
		return store.Stored{}, false
	}
	firstEntry := func(entries iter.Seq2[[]byte, []byte]) (store.Stored, bool) {
		for _, entry := range entries {
			return tx.At(store.ReadSeq(entry)), true
		}
		return store.Stored{}, false
	}
	return []lane{{
		first: func(key []byte) (store.Stored, bool) { return firstOf(tx.InOrder(stream, key)) },
		last:  func(key []byte) (store.Stored, bool) { return firstOf(tx.InReverse(stream, key)) },
	}, {
		first:      func(key []byte) (store.Stored, bool) { return firstEntry(imported(tx, space).Up(key, nil)) },
		last:       func(key []byte) (store.Stored, bool) { return firstEntry(imported(tx, space).Down(nil, key)) },
		isImported: true,
	}}
}

// laneHead is the next event of a lane.
type laneHead struct {
	lane  lane
	event store.Stored
	key   room.Place
}

// merger walks the lanes of several spaces as one.
type merger struct {
	backwards bool
	// heads has the next event of each lane, and the next of them all last.
	heads []*laneHead
}

// advance puts among the heads a lane's next event from a bound, if it has one.
func (m *merger) advance(l lane, bound []byte) {
	next := l.first
	if m.backwards {
		next = l.last
	}
	e, found := next(bound)
	if !found {
		return
	}
	head := &laneHead{lane: l, event: e, key: e.Place()}
	if l.isImported {
		head.key = e.Position()
	}
	at, _ := slices.BinarySearchFunc(m.heads, head, func(a, b *laneHead) int {
		if m.backwards {
			return bytes.Compare(a.key[:], b.key[:])
		}
		return bytes.Compare(b.key[:], a.key[:])
	})
	m.heads = slices.Insert(m.heads, at, head)
}

// take returns the next event, and moves its lane on.
func (m *merger) take() *laneHead {
	head := m.heads[len(m.heads)-1]
	m.heads = m.heads[:len(m.heads)-1]
	bound := head.key[:]
	if !m.backwards {
		bound = slices.Concat(bound, []byte{0})
	}
	m.advance(head.lane, bound)
	return head
}

// Across yields all that was said in some spaces, replies included, oldest first, from a position on.
func Across(tx *store.Tx, spaces []room.SpaceID, from []byte) iter.Seq[Message] {
	return merge(tx, spaces, from, false)
}

// AcrossBack yields all that was said in some spaces, replies included, newest first.
func AcrossBack(tx *store.Tx, spaces []room.SpaceID) iter.Seq[Message] {
	return merge(tx, spaces, nil, true)
}

func merge(tx *store.Tx, spaces []room.SpaceID, bound []byte, backwards bool) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		m := merger{backwards: backwards}
		for _, space := range spaces {
			for _, l := range lanesOf(tx, space) {
				m.advance(l, bound)
			}
		}
		for len(m.heads) > 0 {
			head := m.take()
			if head.event.Imported() != head.lane.isImported {
				continue
			}
			if message, isShown := Read(tx, head.event); isShown && !yield(message) {
				return
			}
		}
	}
}

// PositionAt returns the lowest position that a message said at a time or later can have.
func PositionAt(said time.Time) []byte {
	// No clock is below its wall time.
	position := room.Event{Header: room.Header{Clock: room.Clock(max(0, said.UnixMicro()))}}.Place()
	return position[:]
}
