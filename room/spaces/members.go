package spaces

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// setMember puts a person in a space, or takes them out.
func setMember(tx *store.Tx, key string, space room.SpaceID, person room.PersonID, in bool) error {
	return store.WriteRule(tx, key, room.RulesOf(space), rules.Seated, rules.Seating{Person: person, In: in})
}

// MayRead reports whether a person may read a space. In an open one they may even after they have left it.
func MayRead(tx *store.Tx, person room.PersonID, space room.SpaceID) bool {
	return tx.Rules().MayRead(person, room.TalkIn(space))
}

// Rejoin puts the owner back in an open space that they had left. Anywhere else it does nothing.
func Rejoin(tx *store.Tx, space room.SpaceID) error {
	me := tx.Me().ID
	if !tx.Rules().Left(me, space) || !MayRead(tx, me, space) {
		return nil
	}
	return setMember(tx, "", space, me, true)
}

// Join is Rejoin, but says why the owner cannot join by themselves.
func Join(tx *store.Tx, space rules.Space) error {
	if MayRead(tx, tx.Me().ID, space.ID) {
		return Rejoin(tx, space.ID)
	}
	if err := tx.Rules().Departure(tx.Device()); err != nil {
		return err
	}
	return fmt.Errorf("you cannot join #%s by yourself; someone there can add you", space.Name)
}

// Leave takes the owner out of a space.
func Leave(tx *store.Tx, key string, space room.SpaceID) error {
	return setMember(tx, key, space, tx.Me().ID, false)
}

// AddPeople puts people in a space, and returns those who were not in it before.
func AddPeople(tx *store.Tx, key string, space room.SpaceID, ids []room.PersonID) ([]room.PersonID, error) {
	before := tx.Rules().PeopleIn(space)
	var added []room.PersonID
	for _, id := range ids {
		if slices.Contains(before, id) {
			continue
		}
		if err := setMember(tx, key, space, id, true); err != nil {
			return nil, err
		}
		added = append(added, id)
	}
	return added, nil
}

// RemovePeople takes people other than the owner out of a space.
func RemovePeople(tx *store.Tx, key string, space room.SpaceID, ids []room.PersonID) error {
	before := tx.Rules().PeopleIn(space)
	for _, id := range ids {
		if id == tx.Me().ID {
			return errors.New("to remove yourself, use `teamroom space leave` (/leave)")
		}
		if !slices.Contains(before, id) {
			return fmt.Errorf("%s is not in %s", tx.Rules().Handle(id), Label(tx, space))
		}
		if err := setMember(tx, key, space, id, false); err != nil {
			return err
		}
	}
	return nil
}
