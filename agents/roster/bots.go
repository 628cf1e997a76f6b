package roster

import (
	"fmt"
	"strings"

	"teamroom/room"
	"teamroom/room/store"
)

// ParseBotName checks the name of a new webhook or app. A bot posts as an agent of its owner's does, under the same
// rules, and takes no requests. So it may not have an agent's name.
func ParseBotName(tx *store.Tx, typed string) (string, error) {
	name, err := room.ParseName(strings.ToLower(typed))
	if err != nil {
		return name, err
	}
	if _, isAgent := Find(tx, tx.Me().ID, name); isAgent || Reserved(name) {
		return name, fmt.Errorf("%s is an agent's name; choose another", name)
	}
	return name, nil
}
