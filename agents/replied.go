package agents

import (
	"slices"

	"teamroom/room/store"
)

// OthersRepliedTo reports whether anyone but its asker wrote to a turn's agent before it ended, and so may have steered it.
func OthersRepliedTo(tx *store.Tx, turn Turn) bool {
	for e := range threadEvents(tx, threadOf(turn.Ask.Event)) {
		isDuring := e.Clock > turn.Ask.Clock && e.Clock < turn.Ended
		if isDuring && e.Person != turn.Ask.Person && slices.Contains(askedAgents(e.Event), turn.Agent) {
			return true
		}
	}
	return false
}
