package agents

import (
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Standing is a command that one person's turns in one space may run unasked.
// It is kept on the owner's machine alone.
type Standing struct {
	Space   room.SpaceID
	Asker   room.PersonID
	Command string
	// Sandbox is what it was allowed in. In another it is asked for again.
	Sandbox driver.Sandbox
}

const standing store.Table[Standing] = "agents.always"

// ID is the same for the same command, asker and space.
func (s Standing) ID() room.ID {
	return room.Hash("always", s.Space[:], s.Asker[:], []byte{byte(s.Sandbox)}, []byte(s.Command))
}

func (s Standing) key() []byte { return []byte(s.ID().String()) }

// Standings lists what is always allowed.
func Standings(tx *store.Tx) []Standing { return standing.All(tx) }

// Revoke ends the standings whose id begins with prefix.
func Revoke(tx *store.Tx, prefix string) (revoked []Standing, err error) {
	for _, s := range Standings(tx) {
		if prefix != "" && strings.HasPrefix(s.ID().String(), strings.ToLower(prefix)) {
			standing.Delete(tx, s.key())
			revoked = append(revoked, s)
		}
	}
	if len(revoked) == 0 {
		return nil, fmt.Errorf("nothing with the id %.20q is always allowed; `teamroom always` lists what is", prefix)
	}
	return revoked, nil
}
