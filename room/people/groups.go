package people

import (
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// InGroup returns those of a group's people who are still in the team.
func InGroup(state *rules.State, group rules.Group) []room.PersonID {
	var ids []room.PersonID
	for _, id := range group.People {
		if state.Person(id).In() {
			ids = append(ids, id)
		}
	}
	return ids
}

// SetGroup makes or replaces a group. One with no people is deleted.
func SetGroup(tx *store.Tx, key string, group rules.Group) error {
	return store.WriteRule(tx, key, room.TeamStream(), rules.Grouped, group)
}
