package agents

import (
	"slices"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Addressee returns the agent that a plan or a command is for, among a message's mentions or else as the one
// that was asked last in its thread. Unlike a plain reply, such a message cannot be meant for people.
func (a *Agents) Addressee(tx *store.Tx, where talk.Where, mentions []room.Mention) (room.Mention, bool) {
	for _, mention := range mentions {
		if mention.Agent != "" {
			return mention, true
		}
	}
	if where.Thread.IsZero() {
		return room.Mention{}, false
	}
	for _, t := range slices.Backward(turnsIn(tx, where)) {
		if a.inConversation(t) {
			return roster.Find(tx, t.Agent.Person, t.Agent.Agent)
		}
	}
	return room.Mention{}, false
}
