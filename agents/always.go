package agents

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/store"
)

// Standing is something that turns in one space may do unasked: run a command for one
// person, or connect to a host for anyone. It is kept on the owner's machine alone.
type Standing struct {
	Space   room.SpaceID
	Asker   room.PersonID
	Command string
	// Sandbox is what it was allowed in. In another it is asked for again.
	Sandbox driver.Sandbox
	// Prefix, in place of Command, is the first words of the commands that the owner's own turns may run.
	Prefix string
	// Host, in place of Asker and Command, is the host that they may connect to.
	Host string
}

var standing = store.NewTable[Standing]("agents.always")

// ID is the same for the same thing, asker and space.
func (s Standing) ID() room.ID {
	switch {
	case s.Host != "":
		return room.Hash("always host", s.Space[:], []byte(s.Host))
	case s.Prefix != "":
		return room.Hash("always prefix", s.Space[:], s.Asker[:], []byte{byte(s.Sandbox)}, []byte(s.Prefix))
	}
	return room.Hash("always", s.Space[:], s.Asker[:], []byte{byte(s.Sandbox)}, []byte(s.Command))
}

func (s Standing) key() []byte { return []byte(s.ID().String()) }

func (s Standing) save(tx *store.Tx) { standing.Put(tx, s.key(), s) }

func (s Standing) holds(tx *store.Tx) bool {
	_, found := standing.Get(tx, s.key())
	return found
}

// standing is what allows exactly this approval's host or command.
func (p Approval) standing() Standing {
	if p.Host != "" {
		return Standing{Space: p.Space, Host: strings.ToLower(p.Host)}
	}
	return Standing{Space: p.Space, Asker: p.Asker, Command: p.Detail, Sandbox: p.Sandbox}
}

func (p Approval) prefixStanding(prefix string) Standing {
	return Standing{Space: p.Space, Asker: p.Asker, Prefix: prefix, Sandbox: p.Sandbox}
}

// alwaysAllowed reports whether standings cover an approval. A line of several commands needs one for each.
func alwaysAllowed(tx *store.Tx, p Approval) bool {
	if p.Host == "" && p.Title != driver.RunCommand {
		return false
	}
	if p.standing().holds(tx) {
		return true
	}
	lacksStanding := func(prefix string) bool { return !p.prefixStanding(prefix).holds(tx) }
	return len(p.Prefixes) > 0 && !slices.ContainsFunc(p.Prefixes, lacksStanding)
}

// Standings lists what is always allowed.
func Standings(tx *store.Tx) []Standing { return standing.All(tx) }

// Revoke ends the one standing whose id begins with prefix.
func Revoke(tx *store.Tx, prefix string) (Standing, error) {
	missing := fmt.Errorf("nothing with the id %.20q is always allowed; `teamroom always` lists what is", prefix)
	revoked, err := room.FindByID(Standings(tx), prefix, func(s Standing) string { return s.ID().String() }, missing)
	if err != nil {
		return Standing{}, err
	}
	standing.Delete(tx, revoked.key())
	return revoked, nil
}
