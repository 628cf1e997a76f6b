package spaces

import (
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Create makes a space in the owner's name, once for a key, which may be empty.
func Create(tx *store.Tx, key string, space rules.NewSpace) (room.SpaceID, error) {
	first, err := tx.Write(tx.Rules().CreateSpace(tx.Me().ID, space).Keyed(key))
	return first.Stream.Space, err
}
