package talk

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

// CountAfter counts a conversation's messages after a position, up to a limit. It reads none of them.
func CountAfter(tx *store.Tx, w Where, position []byte, limit int) (count int) {
	index, prefix := w.index(tx)
	for _, entry := range index.Up(slices.Concat(prefix, position, []byte{0}), store.Past(prefix)) {
		if len(entry) == shownEntry {
			count++
		}
		if count == limit {
			break
		}
	}
	return count
}

// NewestSince returns the events of a conversation's messages from a clock on, newest first and up to a limit.
func NewestSince(tx *store.Tx, w Where, clock room.Clock, limit int) (events []store.Stored) {
	index, prefix := w.index(tx)
	for _, entry := range index.Down(prefix, store.Past(prefix)) {
		if len(entry) != shownEntry {
			continue
		}
		event := tx.At(store.ReadSeq(entry))
		if event.Clock < clock || len(events) == limit {
			break
		}
		events = append(events, event)
	}
	return events
}
