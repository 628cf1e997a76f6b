package roster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// ErrNoName says that a name is neither a person's nor an agent's.
var ErrNoName = errors.New("no agent has that name; `teamroom agents` lists them")

var agentNameStarts = []string{"clau", "codex", "openco", "gemin"}

// meantAsAgent reports whether a name's second word is meant as an agent's, if perhaps mistyped.
// After a full stop it may be just the next word, as in "thanks @rin.Will look" or "@example.com".
func meantAsAgent(name talk.Name) bool {
	if !name.Dotted {
		return true
	}
	word := strings.ToLower(name.Second)
	return slices.ContainsFunc(agentNameStarts, func(start string) bool { return strings.HasPrefix(word, start) })
}

// Resolve returns whom a name means. A name that is plainly meant for an agent
// but finds none is an error, since its writer would wait in vain.
func (r *Roster) Resolve(tx *store.Tx, name talk.Name) (room.Mention, error) {
	owner, isPerson := tx.Rules().PersonNamed(name.First)
	switch {
	case name.Second == "" && isPerson:
		return room.Mention{Person: owner.ID}, nil
	case name.Second == "":
		return r.resolveBare(tx, name.First)
	case !isPerson && !meantAsAgent(name):
		return room.Mention{}, ErrNoName
	case !isPerson:
		return room.Mention{}, fmt.Errorf("nobody in the team is called %s%s", name.First, Suggest(tx, name))
	case !owner.In() && meantAsAgent(name):
		return room.Mention{}, fmt.Errorf("%s is no longer in the team, and nor are their agents", owner.Handle)
	}
	agent, found, err := r.agentOf(tx, owner, name.Second)
	if found || err != nil {
		return agent, err
	}
	if !meantAsAgent(name) {
		return room.Mention{Person: owner.ID}, nil
	}
	return room.Mention{}, fmt.Errorf("%s has no agent called %s, or it is signed out%s", owner.Handle, name.Second, Suggest(tx, name))
}

// Suggest ends the error for a name that is no agent's: with the nearest that is, or else with how to list them.
func Suggest(tx *store.Tx, name talk.Name) string {
	typed := name.First + text.When(name.Second != "", room.AgentMark+name.Second)
	var names []string
	for _, agent := range List(tx) {
		names = append(names, "@"+NameOf(tx.Rules(), agent))
		if agent.Person == tx.Me().ID {
			names = append(names, "@"+agent.Agent)
		}
	}
	return text.Suggest(typed, names, "`teamroom agents` lists the agents that you can ask")
}

// resolveBare returns the agent that a name with no owner means: your own, or else the team's one specialist of that name.
func (r *Roster) resolveBare(tx *store.Tx, name string) (room.Mention, error) {
	agent, found, err := r.agentOf(tx, tx.Me(), name)
	if found || err != nil {
		return agent, err
	}
	specialists := Specialists(tx)
	matches := slices.DeleteFunc(List(tx), func(m room.Mention) bool {
		return !room.SameName(name, m.Agent) || !slices.ContainsFunc(specialists, func(s Specialist) bool { return s.Is(m) })
	})
	switch {
	case len(matches) == 0 || Reserved(name):
		return room.Mention{}, ErrNoName
	case len(matches) > 1:
		return room.Mention{}, fmt.Errorf("several people have a specialist called %s; write @%s or @%s",
			matches[0].Agent, NameOf(tx.Rules(), matches[0]), NameOf(tx.Rules(), matches[1]))
	}
	return matches[0], nil
}

// agentOf finds a person's agent by a name as it was typed. For one of your own that cannot work, the error says why.
func (r *Roster) agentOf(tx *store.Tx, owner rules.Person, name string) (agent room.Mention, found bool, err error) {
	for _, agent := range List(tx) {
		if agent.Person == owner.ID && room.SameName(name, agent.Agent) {
			return agent, true, nil
		}
	}
	if owner.ID != tx.Me().ID {
		return room.Mention{}, false, nil
	}
	return room.Mention{}, false, r.drivers.problemOf(name)
}

// Expand returns all whom a name means: a person, an agent, a group's people, or nobody.
func (r *Roster) Expand(tx *store.Tx, name talk.Name) ([]room.Mention, error) {
	named, err := r.Resolve(tx, name)
	group, isGroup := tx.Rules().GroupNamed(name.First)
	if !isGroup || name.Second != "" {
		if errors.Is(err, ErrNoName) {
			return nil, nil
		}
		return []room.Mention{named}, err
	}
	// A specialist comes with a project's files, and must not take a group's name from it.
	if err == nil && (named.Agent == "" || r.drivers.Has(named.Agent)) {
		return []room.Mention{named}, nil
	}
	var members []room.Mention
	for _, person := range group.People {
		if tx.Rules().Person(person).In() {
			members = append(members, room.Mention{Person: person})
		}
	}
	return members, nil
}

// FirstAgent returns the first agent that a text names, other than except.
func (r *Roster) FirstAgent(tx *store.Tx, words string, except room.Mention) (room.Mention, bool) {
	for _, name := range talk.Names(words) {
		agent, err := r.Resolve(tx, name)
		if err != nil || agent.Agent == "" {
			continue
		}
		if agent.Person != except.Person || agent.Agent != except.Agent {
			return agent, true
		}
	}
	return room.Mention{}, false
}
