package spaces

import (
	"strings"

	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Direct is a direct conversation, which need not exist yet.
type Direct struct {
	ID room.SpaceID
	// opening is the body of the event that makes it exist.
	opening rules.NewDirect
}

// DirectWithAgent returns a person's conversation with an agent.
func DirectWithAgent(person room.PersonID, agent room.Mention) Direct {
	id, opening := rules.DirectWith(person, agent)
	return Direct{id, opening}
}

// FindDirect finds the owner's conversation with a list of people, or with one of the team's agents.
func FindDirect(tx *store.Tx, typed string, agents []room.Mention) (Direct, error) {
	others, err := people.FindAnyList(tx.Rules(), typed)
	if err == nil {
		id, opening := rules.DirectOf(append(others, tx.Me().ID)...)
		return Direct{id, opening}, nil
	}
	if direct, found := findAgentDirect(tx, people.SplitList(typed), agents); found {
		return direct, nil
	}
	return Direct{}, err
}

// findAgentDirect takes an agent's name for the owner's conversation with it. An agent's owner also has the
// conversation of each person who talks to it, and names that as "sam,rin·claude".
func findAgentDirect(tx *store.Tx, names []string, agents []room.Mention) (Direct, bool) {
	if len(names) == 0 || len(names) > 2 {
		return Direct{}, false
	}
	state := tx.Rules()
	me := tx.Me()
	talker := me
	if len(names) == 2 {
		var err error
		talker, err = people.FindAny(state, names[0])
		if err != nil {
			return Direct{}, false
		}
	}
	name := strings.Replace(room.Bare(names[len(names)-1]), ".", room.AgentMark, 1)
	for _, agent := range agents {
		isMine := agent.Person == me.ID
		fullName := state.Speaker(room.Header{Person: agent.Person, Agent: agent.Agent})
		isNamed := room.SameName(name, fullName) || isMine && room.SameName(name, agent.Agent)
		mayRead := talker.ID == me.ID || isMine && talker.In()
		if isNamed && mayRead {
			return DirectWithAgent(talker.ID, agent), true
		}
	}
	return Direct{}, false
}

// Open makes the conversation exist, if it does not.
func (d Direct) Open(tx *store.Tx) error {
	if !tx.Rules().Space(d.ID).ID.IsZero() {
		return nil
	}
	_, err := tx.Write(rules.DirectOpened.Draft(tx.Rules().On(room.RulesOf(d.ID)), d.opening))
	return err
}

// OpenDirect finds and opens a conversation that the owner is about to write in. Its people must be in the team.
func OpenDirect(tx *store.Tx, typed string, agents []room.Mention) (room.SpaceID, error) {
	direct, err := FindDirect(tx, typed, agents)
	if err != nil {
		return room.SpaceID{}, err
	}
	if direct.opening.Agent.Agent == "" {
		if _, err := people.FindList(tx.Rules(), typed); err != nil {
			return room.SpaceID{}, err
		}
	}
	return direct.ID, direct.Open(tx)
}

// openedOnPurpose is the value of personal.Closed for a conversation that is listed though nothing was said in it.
const openedOnPurpose = -1

// LastActive is the clock of a conversation's newest message, or of its opening.
func LastActive(tx *store.Tx, space rules.Space) room.Clock {
	newest, _ := talk.Newest(tx, talk.Where{Space: space.ID})
	return max(space.Since, newest.Clock())
}

// IsListed reports whether the owner's list has a direct conversation. It lacks one that someone else opened and said
// nothing in, and one that the owner closed and nothing was said in since.
func IsListed(tx *store.Tx, space rules.Space) bool {
	where := talk.Where{Space: space.ID}
	if personal.Unread(tx, where) > 0 {
		return true
	}
	newest, hasMessages := talk.Newest(tx, where)
	closedAt := room.Clock(personal.Closed.Get(tx, space.ID))
	wanted := hasMessages || space.Creator == tx.Me().ID || closedAt == openedOnPurpose
	return wanted && max(space.Since, newest.Clock()) > closedAt
}

// KeepListed puts a direct conversation in the owner's list.
func KeepListed(tx *store.Tx, space rules.Space) error {
	if IsListed(tx, space) {
		return nil
	}
	return personal.Closed.Set(tx, space.ID, openedOnPurpose)
}

// Unlist marks a direct conversation read, and takes it from the owner's list until more is said in it.
func Unlist(tx *store.Tx, space room.SpaceID) error {
	if err := personal.MarkAllRead(tx, space); err != nil {
		return err
	}
	return personal.Closed.Set(tx, space, int64(tx.Clock()))
}
