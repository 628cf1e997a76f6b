package huddle

import (
	"context"

	"teamroom/room"
	"teamroom/room/store"
)

// Sort is one sort of huddle, and the rules of its bidding. Every machine must have
// the same, as they decide how a huddle's events are folded.
type Sort struct {
	// Name is what the messages that ask for it have in Wakes.
	Name room.Crowd
	// NeedsProject counts only the agents that have the project's folder, and has each bid say
	// which commits its checkout has. The lead's machine keeps the huddle if the asker's lacks the project.
	NeedsProject bool
	// NoLateBids keeps a machine from bidding once the bidding is closed.
	NoLateBids bool
	// NoBids is the last words of one that nobody can take, if the usual ones do not fit.
	NoBids string
	// Quiet ends one that nobody bids for without a word.
	Quiet bool
}

// Handlers is what a machine does after the bidding, in one sort of huddle.
type Handlers struct {
	// Begin, if set, writes with the close.
	Begin func(*store.Tx, Huddle) error
	// Advance does the next thing that is this machine's to do. It reports
	// whether there will be no more.
	Advance func(context.Context, *Seat) (done bool, err error)
}

// registered is a sort as it was added. It is zero for a sort of a later version.
type registered struct {
	Sort
	Handlers
}

// Add adds a sort, before the huddles run. It panics if the sort's name is taken.
func (hs *Huddles) Add(sort Sort, handlers Handlers) {
	if _, taken := hs.sorts[sort.Name]; taken {
		panic("two sorts of huddle are named " + sort.Name)
	}
	hs.sorts[sort.Name] = registered{sort, handlers}
}
