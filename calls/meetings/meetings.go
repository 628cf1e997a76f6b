// Package meetings has the rules of meetings: private spaces that are made for one occasion.
//
// Ending a meeting archives it for everyone. Deleting one leaves it, and erases it from this machine alone. A command
// that names several meetings changes all of them or none.
package meetings

import (
	"fmt"
	"slices"

	"teamroom/calls"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Invited is who is to be in a meeting. People has its maker, and the owner of each of the Agents.
type Invited struct {
	People []room.PersonID
	Agents []room.Mention
}

// FindInvited reads a list of people, groups and agents. It asks findAgent only for a name that is no person's or group's.
func FindInvited(state *rules.State, maker rules.Person, typed string, findAgent func(name string) (room.Mention, error)) (Invited, error) {
	var invited Invited
	names := maker.Handle
	for _, name := range people.SplitList(typed) {
		_, noPerson := people.FindList(state, name)
		if noPerson == nil {
			names += " " + name
			continue
		}
		agent, err := findAgent(name)
		if err != nil {
			return Invited{}, noPerson
		}
		invited.Agents = append(invited.Agents, agent)
		names += " " + state.Handle(agent.Person)
	}
	var err error
	invited.People, err = people.FindList(state, names)
	return invited, err
}

// Create makes a meeting, once for a key.
func Create(tx *store.Tx, key, name string, with []room.PersonID) (room.SpaceID, error) {
	return spaces.Create(tx, key, rules.NewSpace{Name: room.Slug(name), Private: true, Meeting: true, People: with})
}

// Mine lists the meetings that the owner is in, whether or not they have ended.
func Mine(tx *store.Tx) []rules.Space {
	return slices.DeleteFunc(spaces.Mine(tx), func(space rules.Space) bool { return !space.Meeting })
}

// SplitNames returns each name of a list once.
func SplitNames(typed string) []string {
	return slices.Compact(slices.Sorted(slices.Values(people.SplitList(typed))))
}

// Each changes each of some meetings of the owner's. After an error the transaction must not be committed.
func Each(tx *store.Tx, names []string, change func(rules.Space) error) error {
	for _, name := range names {
		space, err := spaces.Find(tx.Rules(), name)
		if err != nil || !space.Meeting || !spaces.MayRead(tx, tx.Me().ID, space.ID) {
			return fmt.Errorf("you are not in a meeting called %.40q, so nothing was changed", name)
		}
		if err := change(space); err != nil {
			return fmt.Errorf("#%s: %w", space.Name, err)
		}
	}
	return nil
}

// CallsIn returns those of some calls that are in one of the named spaces.
func CallsIn(state *rules.State, names []string, all []calls.Call) []calls.Call {
	var found []calls.Call
	for _, call := range all {
		isItsSpace := func(name string) bool {
			space, err := spaces.Find(state, name)
			return err == nil && space.ID == call.Space
		}
		if slices.ContainsFunc(names, isItsSpace) {
			found = append(found, call)
		}
	}
	return found
}

// EndCall ends a meeting's call for everyone, if it has one.
func EndCall(tx *store.Tx, meeting rules.Space) error {
	call := calls.Latest(tx, meeting.ID)
	if !call.Open() {
		return nil
	}
	return calls.End(tx, call)
}

// End archives a meeting. Nothing can be posted there afterwards, not even the notes of its call.
func End(tx *store.Tx, key string, meeting rules.Space) error {
	const archived = true
	return spaces.SetArchived(tx, key, meeting, archived)
}

// Delete leaves a meeting, and erases its messages and transcripts from this machine.
func Delete(tx *store.Tx, key string, meeting rules.Space) error {
	calls.Forget(tx, meeting.ID)
	tx.Forget(room.TalkIn(meeting.ID))
	return spaces.Leave(tx, key, meeting.ID)
}
