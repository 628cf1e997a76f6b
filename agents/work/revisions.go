package work

import (
	"errors"
	"slices"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Review is the states that a piece's branch has had, and the comments on them, each oldest first.
// It begins anew with the first change after a landing.
type Review struct {
	Revisions []Revision `cbor:"1,keyasint,omitempty"`
	Comments  []Comment  `cbor:"2,keyasint,omitempty"`
}

// Revision is one state of a piece's branch.
type Revision struct {
	// Message has its diff.
	Message room.ID `cbor:"1,keyasint"`
	Commit  string  `cbor:"2,keyasint"`
	// Before is the commit that it was made from, if that is known.
	Before string       `cbor:"3,keyasint,omitempty"`
	Maker  room.Mention `cbor:"4,keyasint"`
	// IsNotice says that no turn made it, but an undo, an update or a person's own work.
	IsNotice bool `cbor:"5,keyasint,omitzero"`
}

// Index returns the place of the revision that a message has, or -1.
func (r Review) Index(message room.ID) int {
	return slices.IndexFunc(r.Revisions, func(revision Revision) bool { return revision.Message == message })
}

// Newest returns the last revision, if there is one.
func (r Review) Newest() (Revision, bool) {
	if len(r.Revisions) == 0 {
		return Revision{}, false
	}
	return r.Revisions[len(r.Revisions)-1], true
}

// IsUndone reports whether the revision that a message has was taken back, and not brought back again.
func (r Review) IsUndone(message room.ID) bool {
	index := r.Index(message)
	if index < 0 {
		return false
	}
	own := r.Revisions[index]
	undone := false
	for _, later := range r.Revisions[index+1:] {
		if later.Before == own.Commit && later.Commit == own.Before {
			undone = true
		} else if later.Commit == own.Commit {
			undone = false
		}
	}
	return undone
}

// LastTurn returns the newest revision that a turn made, and that has not been undone.
func (r Review) LastTurn() (Revision, bool) {
	for _, revision := range slices.Backward(r.Revisions) {
		if !revision.IsNotice && !r.IsUndone(revision.Message) {
			return revision, true
		}
	}
	return Revision{}, false
}

// Preceding returns the message with the diff that a revision was made from. It is zero if that was made from the base.
func (r Review) Preceding(of Revision) room.ID {
	var sameMakers room.ID
	for _, earlier := range slices.Backward(r.Revisions[:max(0, r.Index(of.Message))]) {
		if earlier.Commit == of.Before {
			return earlier.Message
		}
		if earlier.Maker == of.Maker && sameMakers.IsZero() {
			sameMakers = earlier.Message
		}
	}
	// It began at a commit that the thread was not shown, such as one of changes made by hand.
	return sameMakers
}

// MayFinish reports whether a person may land a piece or open its pull request: they asked for it, or they or their agent made some of it.
func (r Review) MayFinish(piece Piece, person room.PersonID) bool {
	return piece.IsOf(person) || slices.ContainsFunc(r.Revisions, func(revision Revision) bool { return revision.Maker.Person == person })
}

// AgentFor returns the agent that is to go on with a piece: the last that changed its branch, or else the last that was asked.
// For a goal that is the last that built a step.
func AgentFor(tx *store.Tx, piece Piece) (room.Mention, error) {
	candidates := []room.Mention{piece.Agent}
	root, _ := tx.Event(piece.Thread.Thread)
	for _, turn := range agents.Turns(tx, root.Event) {
		if turn.Branch.Commit != "" {
			candidates = append(candidates, turn.Agent)
		}
	}
	for _, candidate := range slices.Backward(append(candidates, piece.Branch.Maker)) {
		// The agent may have moved to another machine since.
		agent, found := roster.Find(tx, candidate.Person, candidate.Agent)
		if found && candidate.Agent != "" && candidate.Agent != agents.Speaker {
			return agent, nil
		}
	}
	return room.Mention{}, errors.New("the agent that did that work is gone; ask another in its thread")
}

// HolderOf returns this machine's tree that has a thread's newest work, if one has.
func HolderOf(trees []workspace.Work, newest workspace.Newest) (workspace.Work, bool) {
	index := slices.IndexFunc(trees, func(tree workspace.Work) bool { return tree.Has(newest) })
	if index < 0 {
		return workspace.Work{}, false
	}
	return trees[index], true
}

// NewestIn returns a thread's newest work, for another worktree to go on from. It is zero if there is none that can be had.
func NewestIn(tx *store.Tx, thread talk.Where) workspace.Newest {
	piece, _ := Of(tx, thread)
	branch := piece.Branch
	review := ReviewOf(tx, thread)
	revision, found := review.Newest()
	carrier, _ := talk.Get(tx, revision.Message)
	isGoal := branch.Maker.Agent == agents.Speaker
	// A goal's changes are counted once it is ready.
	if !found || carrier.Erased() || isGoal && branch.Files == 0 {
		return workspace.Newest{}
	}
	newest := workspace.Newest{
		Commits: workspace.Commits{Base: branch.Base, Work: branch.Commit, Bundles: branch.Bundles},
		Maker:   branch.Maker, IsGoal: isGoal, Landed: branch.Landed,
	}
	for _, revision := range review.Revisions {
		newest.Replaced = append(newest.Replaced, revision.Before)
	}
	return newest
}
