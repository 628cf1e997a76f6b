package spaces

import (
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Rejoin puts the owner back in an open space that they had left. Anywhere else it does nothing.
func Rejoin(tx *store.Tx, space room.SpaceID) error {
	me := tx.Me().ID
	if !tx.Rules().Left(me, space) || !tx.Rules().MayRead(me, room.TalkIn(space)) {
		return nil
	}
	return store.WriteRule(tx, "", room.RulesOf(space), rules.Seated, rules.Seating{Person: me, In: true})
}
