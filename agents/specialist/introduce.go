package specialist

import (
	"strings"

	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Introduce opens the owner's conversation with a new specialist of theirs, in which it says what it is for.
func Introduce(tx *store.Tx, soul Soul) (room.SpaceID, error) {
	name := strings.ToLower(room.Bare(soul.Name))
	direct := spaces.DirectWithAgent(tx.Me().ID, room.Mention{Person: tx.Me().ID, Agent: name})
	if err := direct.Open(tx); err != nil {
		return direct.ID, err
	}
	words := "I am " + name + ".\n\n**Duties**\n" + soul.Duties + "\n\n**Boundaries**\n" + soul.Boundaries
	_, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(direct.ID), Agent: name}, room.Message{Text: words, Notice: true}))
	return direct.ID, err
}
