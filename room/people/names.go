package people

import (
	"fmt"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// DefaultTeamName is the name of a team that its founder has not named.
func DefaultTeamName(handle string) string { return room.Slug(handle + "-team") }

// SetNames changes the owner's handle and the team's name. Either may be empty, to leave it.
// The default name of a team of one follows its founder's handle.
func SetNames(tx *store.Tx, handle, teamName string) error {
	if handle != "" {
		hasDefaultName := tx.Rules().Name == DefaultTeamName(tx.Me().Handle) && len(tx.Rules().People()) <= 1
		if err := setHandle(tx, handle); err != nil {
			return err
		}
		if hasDefaultName && teamName == "" {
			teamName = DefaultTeamName(tx.Me().Handle)
		}
	}
	if teamName == "" {
		return nil
	}
	name, err := room.ParseName(teamName)
	if err != nil || name == tx.Rules().Name {
		return err
	}
	return store.WriteRule(tx, "", room.TeamStream(), rules.TeamNamed, rules.TeamName{Name: name})
}

// setHandle gives the owner a handle that no other person or group has.
func setHandle(tx *store.Tx, typed string) error {
	handle, err := room.ParseHandle(typed)
	if err != nil || handle == tx.Me().Handle {
		return err
	}
	other, isPerson := tx.Rules().PersonNamed(handle)
	if isPerson && other.ID != tx.Me().ID {
		return fmt.Errorf("%s is taken; choose another handle", other.Handle)
	}
	if group, isGroup := tx.Rules().GroupNamed(handle); isGroup {
		return fmt.Errorf("@%s is a group; choose another handle", group.Name)
	}
	return store.WriteRule(tx, "", room.TeamStream(), rules.Renamed, rules.Handle{Handle: handle})
}
