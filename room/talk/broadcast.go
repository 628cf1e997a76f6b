package talk

import (
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// A broadcast is a reply that also shows among its space's own messages. It is one event with two entries in the view.

// noteBroadcast gives a reply its entry in the space, or takes that away with its body.
func noteBroadcast(tx *store.Tx, e store.Stored, body room.Message, entry []byte) {
	index, _ := Where{Space: e.Stream.Space}.index(tx)
	position := e.Position()
	switch {
	case body.Broadcast:
		index.Put(position[:], entry)
	case e.Erased():
		index.Delete(position[:])
	}
}

// isBroadcast reports whether a message is a reply that shows in its space. One does not if its writer could not have posted there.
func isBroadcast(tx *store.Tx, header room.Header, body room.Message) bool {
	if !body.Broadcast || header.Thread.IsZero() {
		return false
	}
	header.Thread = room.ID{}
	return tx.Rules().JudgeAt(header, header.Clock) == rules.Counts
}

// ConversationsOf returns those that a message shows in: its own, and then its space if it is a broadcast.
func ConversationsOf(tx *store.Tx, e room.Event) []Where {
	own := WhereOf(e.Header)
	if e.Thread.IsZero() {
		return []Where{own}
	}
	body, _ := room.Said.Read(e) // one that was deleted is no broadcast
	if !isBroadcast(tx, e.Header, body) {
		return []Where{own}
	}
	return []Where{own, {Space: own.Space}}
}

// ShowsIn reports whether a message is one of a conversation's.
func ShowsIn(tx *store.Tx, e room.Event, where Where) bool {
	return slices.Contains(ConversationsOf(tx, e), where)
}

// readEntry reads the message of an entry in a conversation's index, if it shows there.
func readEntry(tx *store.Tx, where Where, entry []byte) (Message, bool) {
	message, isShown := Read(tx, tx.At(store.ReadSeq(entry)))
	return message, isShown && (message.Thread == where.Thread || message.Broadcast)
}
