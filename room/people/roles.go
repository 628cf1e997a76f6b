package people

import (
	"errors"
	"fmt"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// CheckMay says why the team's switches do not let the owner do something, if they do not.
func CheckMay(tx *store.Tx, what rules.Switch) error {
	return tx.Rules().May(tx.Me().ID, what, tx.Now()).Err()
}

// May reports whether the team's switches let the owner do something.
func May(tx *store.Tx, what rules.Switch) bool { return CheckMay(tx, what) == nil }

// IsAdmin reports whether the owner is an admin.
func IsAdmin(tx *store.Tx) bool { return tx.Me().Role == rules.Admin }

// SetRole makes a person an admin, a member or a guest.
func SetRole(tx *store.Tx, key string, person rules.Person, role rules.Role) error {
	if person.Role == role {
		return nil
	}
	return store.WriteRule(tx, key, room.TeamStream(), rules.Cast, rules.Casting{Person: person.ID, Role: role, Was: person.Role})
}

// TimeOut lets a person only read for a time. A length of zero lifts that.
func TimeOut(tx *store.Tx, key string, person room.PersonID, length time.Duration) error {
	timeout := rules.Timeout{Person: person}
	if length > 0 {
		timeout.Until = tx.Now().Add(length).UnixMicro()
	}
	return store.WriteRule(tx, key, room.TeamStream(), rules.TimedOut, timeout)
}

// Remove takes someone other than the owner out of the team.
func Remove(tx *store.Tx, key string, person room.PersonID) error {
	if person == tx.Me().ID {
		return errors.New("to remove yourself, use `teamroom leave` (/team leave)")
	}
	return store.WriteRule(tx, key, room.TeamStream(), rules.Removed, rules.Removal{Person: person})
}

// Leave takes the owner out of the team, on all their machines.
func Leave(tx *store.Tx, key string) error {
	if len(tx.Rules().People()) == 1 && tx.Me().In() {
		return fmt.Errorf("you are the only one in %s, and its last admin; `teamroom team forget %[1]s` deletes it", tx.Rules().Name)
	}
	return store.WriteRule(tx, key, room.TeamStream(), rules.Removed, rules.Removal{Person: tx.Me().ID})
}
