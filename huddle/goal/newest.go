package goal

import (
	"slices"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/store"
)

// NewestWork returns the goal of a message's thread, if that is the work that the message stands for. It is, unless the
// goal is finished and an agent has made a branch of its own there since. The goal's result always stands for the goal.
func NewestWork(tx *store.Tx, message room.Event) (Goal, bool) {
	goal, found := In(tx, message)
	underWay := !goal.Ready && !goal.Over
	if !found || underWay || message.ID == goal.Result {
		return goal, found
	}
	result, _ := tx.Event(goal.Result)
	finished := max(goal.Ask.Clock, result.Clock)
	hasNewerWork := slices.ContainsFunc(agents.Turns(tx, message), func(turn agents.Turn) bool {
		return turn.Task.Part == 0 && turn.Branch.Commit != "" && turn.Ended > finished
	})
	return goal, !hasNewerWork
}
