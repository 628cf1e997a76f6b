package personal

import (
	"bytes"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

const savedView = "saved"

// saved names a message as its target. Your last word on it counts.
const saved room.KindOf[saving] = "own.save"

type saving struct {
	Off bool `cbor:"1,keyasint,omitzero"`
}

// Each message has the place of the last word on it, and a byte more if saved.
func noteSaved(tx *store.Tx, e store.Stored) {
	s, ok := saved.Read(e.Event)
	place := e.Place()
	entry := place[:]
	if !s.Off {
		entry = append(entry, 1)
	}
	if ok && e.Stream == room.OwnStream(e.Person) && bytes.Compare(entry, tx.View(savedView).Get(e.Target[:])) > 0 {
		tx.View(savedView).Put(e.Target[:], entry)
	}
}

// Save drafts the event that saves a message for later, or lets it go.
func Save(tx *store.Tx, message room.ID, off bool) room.Draft {
	return saved.Draft(room.Header{Stream: room.OwnStream(tx.Me().ID), Target: message}, saving{Off: off})
}

// IsSaved reports whether you have saved a message.
func IsSaved(tx *store.Tx, message room.ID) bool {
	return len(tx.View(savedView).Get(message[:])) > len(room.Place{})
}

// Saved lists the messages that you have saved, the last saved first.
func Saved(tx *store.Tx) (ids []room.ID) {
	index := tx.View(savedView)
	for id := range index.Up(nil, nil) {
		if IsSaved(tx, room.ID(id)) {
			ids = append(ids, room.ID(id))
		}
	}
	slices.SortFunc(ids, func(a, b room.ID) int { return bytes.Compare(index.Get(b[:]), index.Get(a[:])) })
	return ids
}
