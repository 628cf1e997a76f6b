package spaces

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// GuestSpaces is the spaces that a guest is to have.
type GuestSpaces struct {
	IDs []room.SpaceID
	// Question, if set, is to be asked first, as the guest will get the history of a private space.
	Question string
}

// FindGuestSpaces reads a host's list of spaces for a guest, who need not be in the team yet.
func FindGuestSpaces(state *rules.State, host room.PersonID, typed string, guest rules.Person) (GuestSpaces, error) {
	var found GuestSpaces
	var private []string
	for _, name := range people.SplitList(typed) {
		space, err := FindFor(state, host, name)
		if err != nil {
			return found, err
		}
		found.IDs = append(found.IDs, space.ID)
		if space.Private && !state.MayRead(guest.ID, room.TalkIn(space.ID)) {
			private = append(private, "#"+space.Name)
		}
	}
	switch {
	case len(found.IDs) == 0:
		return found, room.UsageError("missing SPACE")
	case len(private) == 1:
		found.Question = fmt.Sprintf("Add %s to %s? It is private, and they will get its whole history.", guest.Handle, private[0])
	case len(private) > 1:
		found.Question = fmt.Sprintf("Add %s to %s? These are private, and they will get the whole history of each.",
			guest.Handle, strings.Join(private, ", "))
	}
	return found, nil
}

// MakeGuest makes a person a guest of just the given ones among the owner's spaces, and returns those.
func MakeGuest(tx *store.Tx, key string, person rules.Person, wanted []room.SpaceID) ([]rules.Space, error) {
	// Whoever did this to themselves could not put themselves in the spaces afterwards.
	if person.ID == tx.Me().ID {
		return nil, errors.New("you cannot make yourself a guest; an admin can")
	}
	if err := people.CheckMay(tx, rules.Guests); err != nil {
		return nil, err
	}
	if err := people.SetRole(tx, key, person, rules.Guest); err != nil {
		return nil, err
	}
	var given []rules.Space
	for _, space := range Mine(tx) {
		isWanted := slices.Contains(wanted, space.ID)
		if isWanted {
			given = append(given, space)
		}
		if space.Direct != nil || isWanted == MayRead(tx, person.ID, space.ID) {
			continue
		}
		if err := setMember(tx, key, space.ID, person.ID, isWanted); err != nil {
			return nil, err
		}
	}
	return given, nil
}
