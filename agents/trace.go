package agents

import (
	"errors"
	"slices"

	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxDiffSearch is how many of a thread's newest messages are searched for a diff.
const maxDiffSearch = 500

// ErrNoChange refuses what needs a branch in a thread that has none.
var ErrNoChange = errors.New("no agent has changed a file in that thread")

// TracedTurn is a turn with the hand-offs that led to it.
type TracedTurn struct {
	Turn
	// Depth counts those hand-offs. If there are any, From is the agent of the last.
	Depth int
	From  room.Mention
}

// Trace returns the turns of a message's thread, less those that are to leave no trace.
func (a *Agents) Trace(tx *store.Tx, message room.Event) []TracedTurn {
	var traced []TracedTurn
	for _, turn := range slices.DeleteFunc(Turns(tx, message), a.Unseen) {
		next := TracedTurn{Turn: turn}
		handedOver := slices.IndexFunc(traced, func(earlier TracedTurn) bool {
			return !earlier.Said.IsZero() && earlier.Said == turn.Ask.Target
		})
		if handedOver >= 0 {
			next.From = traced[handedOver].Agent
			next.Depth = traced[handedOver].Depth + 1
		}
		traced = append(traced, next)
	}
	return traced
}

// Diff is a branch's diff, as the file of a message.
type Diff struct {
	Message talk.Message
	// File is its index among the message's files.
	File int
}

// FindDiff returns a message's own diff, or else the newest in its thread. Only an agent's or a notice's counts.
func FindDiff(tx *store.Tx, message talk.Message) (Diff, bool) {
	thread, _ := talk.Page(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()}, nil, maxDiffSearch)
	for _, candidate := range slices.Backward(append(thread, message)) {
		index := slices.IndexFunc(candidate.Files, func(file room.File) bool { return file.Name == workspace.DiffFile })
		if index >= 0 && (candidate.Agent != "" || candidate.Notice) {
			return Diff{Message: candidate, File: index}, true
		}
	}
	return Diff{}, false
}
