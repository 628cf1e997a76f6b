package compose

import (
	"errors"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// FindUndeleted finds a message by the start of its id, and refuses one that was deleted.
func FindUndeleted(tx *store.Tx, id string) (talk.Message, error) {
	message, err := talk.Find(tx, id)
	if err == nil && message.Erased() {
		return message, errors.New("that message was deleted")
	}
	return message, err
}

// ReadUndeleted is FindUndeleted in a read of its own.
func ReadUndeleted(st *store.Store, id string) (message talk.Message, err error) {
	err = st.View(func(tx *store.Tx) error {
		message, err = FindUndeleted(tx, id)
		return err
	})
	return message, err
}

// Marker drafts an event about a message, such as an edit or a vote, with the header that it is given.
type Marker func(tx *store.Tx, message talk.Message, header room.Header) (room.Draft, error)

// Mark writes an event about the message with an id, once for a key.
func Mark(st *store.Store, key, id string, draft Marker) error {
	return st.Update(func(tx *store.Tx) error {
		if _, written := tx.Written(key); written {
			return nil
		}
		message, err := FindUndeleted(tx, id)
		if err != nil {
			return err
		}
		mark, err := draft(tx, message, room.Header{Stream: message.Stream, Target: message.ID})
		if err != nil {
			return err
		}
		_, err = tx.Write(mark.Keyed(key))
		return err
	})
}
