package approval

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

var standings = store.NewTable[Standing]("agents.always")

// StandingsTable returns the name of the table of standing approvals.
func StandingsTable() string { return standings.Name() }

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

func (s Standing) save(tx *store.Tx) { standings.Put(tx, s.key(), s) }

func (s Standing) holds(tx *store.Tx) bool {
	_, found := standings.Get(tx, s.key())
	return found
}

// standing is what allows exactly this approval's host or command.
func (a Approval) standing() Standing {
	if a.Host != "" {
		return Standing{Space: a.Space, Host: strings.ToLower(a.Host)}
	}
	return Standing{Space: a.Space, Asker: a.Asker, Command: a.Detail, Sandbox: a.Sandbox}
}

func (a Approval) prefixStanding(prefix string) Standing {
	return Standing{Space: a.Space, Asker: a.Asker, Prefix: prefix, Sandbox: a.Sandbox}
}

// alwaysAllowed reports whether standings cover an approval. A line of several commands needs one for each.
func alwaysAllowed(tx *store.Tx, a Approval) bool {
	if a.Host == "" && a.Title != driver.RunCommand {
		return false
	}
	if a.standing().holds(tx) {
		return true
	}
	lacksStanding := func(prefix string) bool { return !a.prefixStanding(prefix).holds(tx) }
	return len(a.Prefixes) > 0 && !slices.ContainsFunc(a.Prefixes, lacksStanding)
}

// Standings lists what is always allowed.
func Standings(tx *store.Tx) []Standing { return standings.All(tx) }

// Revoke ends the one standing whose id begins with prefix.
func Revoke(tx *store.Tx, prefix string) (Standing, error) {
	missing := fmt.Errorf("nothing with the id %.20q is always allowed; `teamroom always` lists what is", prefix)
	revoked, err := room.FindByID(Standings(tx), prefix, func(s Standing) string { return s.ID().String() }, missing)
	if err != nil {
		return Standing{}, err
	}
	standings.Delete(tx, revoked.key())
	return revoked, nil
}
