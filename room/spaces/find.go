// Package spaces finds and creates a team's spaces and direct conversations, changes who is in them, and says
// whether this machine's owner may write in one.
package spaces

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Find finds a space by its name or its id.
func Find(state *rules.State, typed string) (rules.Space, error) {
	if space, found := state.SpaceNamed(typed); found {
		return space, nil
	}
	var id room.SpaceID
	if id.UnmarshalText([]byte(typed)) == nil {
		space := state.Space(id)
		if !space.ID.IsZero() && !space.Closed {
			return space, nil
		}
	}
	return rules.Space{}, notFound(typed, nil)
}

// FindFor is Find for a name that a person has typed. For a mistyped one, it suggests a space that they may read.
func FindFor(state *rules.State, reader room.PersonID, typed string) (rules.Space, error) {
	space, err := Find(state, typed)
	if err == nil {
		return space, nil
	}
	var names []string
	for _, readable := range state.SpacesOf(reader) {
		if readable.Direct == nil {
			names = append(names, "#"+readable.Name)
		}
	}
	return rules.Space{}, notFound(typed, names)
}

func notFound(typed string, names []string) error {
	const advice = "`teamroom space list` shows them, and `teamroom space create` makes one"
	return fmt.Errorf("there is no space %.40q%s", typed, text.Suggest(typed, names, advice))
}

// Mine lists the spaces and direct conversations that the owner may read.
func Mine(tx *store.Tx) []rules.Space { return tx.Rules().SpacesOf(tx.Me().ID) }

// First returns the owner's first space, which is usually #general, or zero if they are in none.
func First(tx *store.Tx) room.SpaceID {
	for _, space := range Mine(tx) {
		if space.Direct == nil {
			return space.ID
		}
	}
	return room.SpaceID{}
}

// Label is what the owner sees a space as, such as "#general" or "@rin".
func Label(tx *store.Tx, space room.SpaceID) string { return tx.Rules().Label(space, tx.Me().ID) }

// Name is a space's label for a person as JSON gives it, with no "#".
func Name(state *rules.State, space room.SpaceID, reader room.PersonID) string {
	return strings.TrimPrefix(state.Label(space, reader), "#")
}

// CheckNameIsClear refuses a name that an open space took first from a private one of the owner's, made while the
// two machines were apart. Words meant for the private space would otherwise reach the whole team.
func CheckNameIsClear(tx *store.Tx, typed string) error {
	for _, space := range Mine(tx) {
		ownPrivate := space.Private && !space.Meeting && space.Creator == tx.Me().ID
		if ownPrivate && space.Name != space.Wanted && room.SameName(typed, space.Wanted) {
			return fmt.Errorf("another space had the name #%s first, and yours is now #%s; "+
				"rename yours with `teamroom space rename --space %[2]s NAME`", space.Wanted, space.Name)
		}
	}
	return nil
}
