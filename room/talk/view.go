// Package talk reads conversations out of the store.
//
// Its view holds only where events are. A message is put together when read,
// from its edits and reactions in the room's order, so the order in which they
// arrived cannot matter and no text is left behind by a deletion.
package talk

import (
	"encoding/binary"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

const viewName = "talk"

// View indexes messages by conversation, and edits, reactions, pins and votes by message.
func View() store.View {
	return store.View{
		Name: viewName, Version: 3, Apply: apply,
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

// edits holds edits, under the id of their message.
func edits(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("edits"), space[:])
}

// marks holds reactions, pins and votes, under the id of their message.
func marks(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("marks"), space[:])
}

// pins holds each message that was ever pinned.
func pins(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("pins"), space[:])
}

// allReplies holds the replies of all a space's threads, by position.
func allReplies(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("all replies"), space[:])
}

// origins holds a space's imported messages, each under originKey and then its id.
func origins(tx *store.Tx, space room.SpaceID) store.Index {
	return tx.View(viewName).Sub([]byte("origins"), space[:])
}

// originKey begins with the time, so that the keys of an import rise and each of its commits rewrites few pages.
func originKey(origin room.Origin) []byte {
	return slices.Concat(binary.BigEndian.AppendUint64(nil, uint64(origin.Time)), origin.Key[:])
}

// Imported returns the message that was made of one from elsewhere.
func Imported(tx *store.Tx, space room.SpaceID, origin room.Origin) (room.ID, bool) {
	prefix := originKey(origin)
	for key := range origins(tx, space).Under(prefix) {
		return room.ID(key[len(prefix):]), true
	}
	return room.ID{}, false
}

// A message's entry is its seq, and one more byte if it shows.
const shownEntry = 9

func apply(tx *store.Tx, e store.Stored) {
	if e.Stream.Part != room.Talk {
		return
	}
	if e.Kind == room.Said.Kind() {
		applyMessage(tx, e)
		return
	}
	place := e.Place()
	key := slices.Concat(e.Target[:], place[:])
	switch e.Kind {
	case room.Edited.Kind():
		edits(tx, e.Stream.Space).Put(key, e.Seq.Key())
		flagEdit(tx, e)
		return
	case room.Pinned.Kind():
		pins(tx, e.Stream.Space).Put(e.Target[:], nil)
	case room.Reacted.Kind():
		HasReactions.raise(tx, e, e.Target)
	}
	marks(tx, e.Stream.Space).Put(key, e.Seq.Key())
}

func applyMessage(tx *store.Tx, e store.Stored) {
	place, entry := e.Position(), e.Seq.Key()
	if e.Imported() {
		origins(tx, e.Stream.Space).Put(slices.Concat(originKey(e.Origin), e.ID[:]), nil)
	}
	body, readable := room.Said.Read(e.Event)
	if readable && e.Shown() {
		entry = append(entry, 1)
	}
	if !e.Thread.IsZero() {
		allReplies(tx, e.Stream.Space).Put(place[:], e.Seq.Key())
		noteBroadcast(tx, e, body, entry)
		HasReplies.raise(tx, e, e.Thread)
	}
	flagMessage(tx, e, body)
	index, prefix := WhereOf(e.Header).index(tx)
	index.Put(slices.Concat(prefix, place[:]), entry)
}
