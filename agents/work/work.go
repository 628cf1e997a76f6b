// Package work says how each piece of work stands. A piece of work is a thread with a request to an agent, and its branch if it has one.
//
// Its state follows from the thread's events, so it is the same on every machine. [View] folds a thread again at each
// such event (fold.go) and keeps the result as a [Piece], so a list of all work reads no thread.
//
// marks.go has the events that people and machines add to a piece, comments.go its review, and revisions.go the states that its
// branch has had. requests.go moves the branch from any machine, conflicts.go finds the branches that would conflict, and
// cleanup.go has those of ended work deleted. pull_request.go has what the room knows of a pull request.
package work

import (
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/talk"
)

// State is how a piece of work stands.
type State string

// The states.
const (
	Queued  State = "queued"
	Working State = "working"
	// Waiting is for a person: an answer, a plan's approval, or a retry.
	Waiting State = "waiting"
	// Ready has changes that wait to be reviewed and landed.
	Ready       State = "ready"
	PullRequest State = "pr"
	Landed      State = "landed"
	// Answered has no changes, and nothing more to do.
	Answered  State = "answered"
	Discarded State = "discarded"
	Stopped   State = "stopped"
	Failed    State = "failed"
)

// Piece is one thread's work. It has no text, so a deletion leaves nothing behind in it.
type Piece struct {
	Thread talk.Where `cbor:"1,keyasint"`
	State  State      `cbor:"2,keyasint"`
	// Asker made the thread's first request.
	Asker room.PersonID `cbor:"3,keyasint"`
	// Agent was asked last. For a goal it stands for the machine that keeps that.
	Agent room.Mention `cbor:"4,keyasint"`
	// Updated is the wall time of its last change, in Unix microseconds.
	Updated int64 `cbor:"5,keyasint"`
	// WaitingFor is set while it waits, and Question too if that is for an answer or an approval.
	WaitingFor room.PersonID `cbor:"6,keyasint,omitzero"`
	Question   room.ID       `cbor:"7,keyasint,omitzero"`
	// Steps counts a goal's steps, and Merged those that are done.
	Steps  int `cbor:"8,keyasint,omitzero"`
	Merged int `cbor:"9,keyasint,omitzero"`

	Branch Branch `cbor:"10,keyasint,omitzero"`
	// PullRequest is the address of the branch's.
	PullRequest string `cbor:"11,keyasint,omitempty"`
	// Conflicts is what the branch's machine found as it compared this commit with the older branches.
	Conflicts []Conflict `cbor:"12,keyasint,omitempty"`
	// DiscardedBy is set in the state Discarded.
	DiscardedBy room.PersonID `cbor:"13,keyasint,omitzero"`
	// Comments counts the open ones, and ApprovedBy is who has approved the branch's commit.
	Comments   int             `cbor:"14,keyasint,omitzero"`
	ApprovedBy []room.PersonID `cbor:"15,keyasint,omitempty"`
	// LandedBy is who first landed the branch, if that is known.
	LandedBy room.PersonID `cbor:"16,keyasint,omitzero"`
	// Opener is the machine that follows the pull request, and Checks what it has last said of that.
	Opener room.Mention `cbor:"17,keyasint,omitzero"`
	Checks Checks       `cbor:"18,keyasint,omitzero"`
}

// Branch is the newest work of a thread.
type Branch struct {
	room.Revision `cbor:"1,keyasint"`
	// Maker is the agent whose machine has the branch, or the person who has handed it back.
	Maker room.Mention `cbor:"2,keyasint"`
	// Bundles is the messages that carry its commits, in order.
	Bundles []room.ID `cbor:"3,keyasint,omitempty"`
	// Made is when it came to this commit.
	Made   room.Clock `cbor:"4,keyasint"`
	Landed bool       `cbor:"5,keyasint,omitzero"`
}

// HasChanges reports whether the piece has a branch with changes that have not landed.
func (p Piece) HasChanges() bool { return p.Branch.Files > 0 && !p.Branch.Landed }

// hasBranch reports whether it has one that has not landed, though that may change nothing yet.
func (p Piece) hasBranch() bool { return p.Branch.Commit != "" && !p.Branch.Landed }

// IsOpen reports whether anything is left to do for the piece. One that stopped or failed is open while it has changes.
func (p Piece) IsOpen() bool {
	if p.State == Stopped || p.State == Failed {
		return p.HasChanges()
	}
	return !slices.Contains([]State{Landed, Answered, Discarded}, p.State)
}

// UpdatedAt is the time of its last change.
func (p Piece) UpdatedAt() time.Time { return time.UnixMicro(p.Updated) }

// Owner is the person whose machine has the branch, or else whose agent was asked last.
func (p Piece) Owner() room.PersonID {
	if p.Branch.Commit != "" {
		return p.Branch.Maker.Person
	}
	return p.Agent.Person
}

// IsOf reports whether a person asked for the piece, has its branch, or owns the agent that was asked last.
func (p Piece) IsOf(person room.PersonID) bool {
	return person == p.Asker || person == p.Owner() || person == p.Agent.Person
}
