// Package talk reads conversations out of the store.
//
// Its view holds only where events are. A message is put together when read,
// from its edits and reactions in the room's order, so the order in which they
// arrived cannot matter and no text is left behind by a deletion.
package talk

import (
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

const viewName = "talk"

// View indexes messages by conversation, and edits, reactions, pins and votes by message.
func View() store.View {
	return store.View{
		Name: viewName, Version: 2, Apply: apply,
		Kinds: []room.Kind{room.Said.Kind(), room.Edited.Kind(), room.Reacted.Kind(), room.Pinned.Kind(), room.Voted.Kind()},
	}
}

// Where is a conversation: a space's own messages and broadcasts, or one thread's replies.
type Where struct {
	Space  room.SpaceID
	Thread room.ID
}

// WhereOf returns the conversation that a message is in.
func WhereOf(h room.Header) Where { return Where{h.Stream.Space, h.Thread} }

// Key is the conversation as bytes, for tables.
func (w Where) Key() []byte { return slices.Concat(w.Space[:], w.Thread[:]) }

// index returns where a conversation's messages are, and their keys' prefix.
func (w Where) index(tx *store.Tx) (store.Index, []byte) {
	if w.Thread.IsZero() {
		return tx.View(viewName).Sub([]byte("roots"), w.Space[:]), nil
	}
	return tx.View(viewName).Sub([]byte("replies"), w.Space[:]), w.Thread[:]
}

// marks holds edits, reactions, pins and votes, under the id of their message.
func marks(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("marks"), space[:])
}

// pins holds each message that was ever pinned.
func pins(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("pins"), space[:])
}

// imported holds a space's imported messages by position, and origins by key.
func imported(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("imported"), space[:])
}

func origins(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("origins"), space[:])
}

// Imported returns the message that was made of one from elsewhere.
func Imported(tx *store.Tx, space room.SpaceID, origin room.Origin) (room.ID, bool) {
	for key := range origins(tx, space).Under(origin.Key[:]) {
		return room.ID(key[len(origin.Key):]), true
	}
	return room.ID{}, false
}

// A message's entry is its seq, and one more byte if it shows.
const shownEntry = 9

func apply(tx *store.Tx, e store.Stored) {
	if e.Stream.Part != room.Talk {
		return
	}
	place, entry := e.Place(), e.Seq.Key()
	if e.Kind == room.Pinned.Kind() {
		pins(tx, e.Stream.Space).Put(e.Target[:], nil)
	}
	if e.Kind != room.Said.Kind() {
		marks(tx, e.Stream.Space).Put(slices.Concat(e.Target[:], place[:]), entry)
		return
	}
	if place = e.Position(); e.Imported() {
		imported(tx, e.Stream.Space).Put(place[:], entry)
		origins(tx, e.Stream.Space).Put(slices.Concat(e.Origin.Key[:], e.ID[:]), nil)
	}
	body, readable := room.Said.Read(e.Event)
	if readable && e.Shown() {
		entry = append(entry, 1)
	}
	if !e.Thread.IsZero() {
		noteBroadcast(tx, e, body, entry)
	}
	index, prefix := WhereOf(e.Header).index(tx)
	index.Put(slices.Concat(prefix, place[:]), entry)
}
