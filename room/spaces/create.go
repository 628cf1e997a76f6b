package spaces

import (
	"fmt"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Create makes a space in the owner's name, once for a key, which may be empty.
func Create(tx *store.Tx, key string, space rules.NewSpace) (room.SpaceID, error) {
	first, err := tx.Write(tx.Rules().CreateSpace(tx.Me().ID, space).Keyed(key))
	return first.Stream.Space, err
}

// Rename gives a space a name that no other has.
func Rename(tx *store.Tx, key string, space room.SpaceID, name string) error {
	other, taken := tx.Rules().SpaceNamed(name)
	if taken && other.ID != space {
		return fmt.Errorf("#%s exists already; choose another name", other.Name)
	}
	return store.WriteRule(tx, key, room.RulesOf(space), rules.SpaceNamed, rules.SpaceName{Name: name})
}

// SetArchived makes a space read-only, or undoes that.
func SetArchived(tx *store.Tx, key string, space rules.Space, archived bool) error {
	// For a direct conversation the rule is written anyway, so that its refusal says why.
	if space.Archived == archived && space.Direct == nil {
		return nil
	}
	return store.WriteRule(tx, key, room.RulesOf(space.ID), rules.Archived, rules.Archiving{On: archived})
}

// Close ends a space for everyone, for good.
func Close(tx *store.Tx, key string, space rules.Space) error {
	isFirst := tx.Rules().Spaces()[0].ID == space.ID
	// Written before the check, so that someone who may close no space is told that.
	if err := store.WriteRule(tx, key, room.RulesOf(space.ID), rules.Closed, rules.Closing{}); err != nil {
		return err
	}
	if isFirst {
		return fmt.Errorf("#%s is the team's first space, which everyone joins, so it cannot be closed; archive it instead", space.Name)
	}
	return nil
}
