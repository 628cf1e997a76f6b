package talk

import (
	"bytes"
	"iter"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// lane is a space's own messages, or the replies of all its threads, by position.
type lane struct {
	index     store.Index
	isReplies bool
}

func lanesOf(tx *store.Tx, space room.SpaceID) []lane {
	own, _ := Where{Space: space}.index(tx)
	return []lane{{index: own}, {index: allReplies(tx, space), isReplies: true}}
}

// laneHead is the next message of a lane.
type laneHead struct {
	lane     lane
	position []byte
	seq      store.Seq
}

// merger walks the lanes of several spaces as one.
type merger struct {
	backwards bool
	// heads has the next message of each lane, and the next of them all last.
	heads []*laneHead
}

// advance puts among the heads a lane's next message from a bound, if it has one. An empty bound is none.
func (m *merger) advance(l lane, bound []byte) {
	entries := l.index.Up(bound, nil)
	if m.backwards {
		entries = l.index.Down(nil, bound)
	}
	for position, entry := range entries {
		m.insert(&laneHead{lane: l, position: position, seq: store.ReadSeq(entry)})
		return
	}
}

func (m *merger) insert(head *laneHead) {
	at, _ := slices.BinarySearchFunc(m.heads, head, func(a, b *laneHead) int {
		if m.backwards {
			return bytes.Compare(a.position, b.position)
		}
		return bytes.Compare(b.position, a.position)
	})
	m.heads = slices.Insert(m.heads, at, head)
}

// take returns the next message, and moves its lane on.
func (m *merger) take() *laneHead {
	head := m.heads[len(m.heads)-1]
	m.heads = m.heads[:len(m.heads)-1]
	bound := head.position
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
			event := tx.At(head.seq)
			if !event.Thread.IsZero() && !head.lane.isReplies {
				continue // a broadcast is in both lanes
			}
			if message, isShown := Read(tx, event); isShown && !yield(message) {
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
