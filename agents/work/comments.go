package work

import (
	"errors"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A review comment is a message with a room.Anchor. A request sends some to an agent by naming them in its Fixes.

const (
	// resolved has a comment as its target, and is false to open that again.
	resolved room.KindOf[bool] = "branch.resolve"
	// approved has the commit that its writer approves.
	approved room.KindOf[string] = "branch.approve"
)

// CommentState is how a comment stands.
type CommentState string

// The states.
const (
	// CommentOpen has yet to be sent, or the turn that it was sent to has failed, was stopped or is undone.
	CommentOpen CommentState = "open"
	CommentSent CommentState = "sent"
	// CommentAddressed was sent to a turn that has answered.
	CommentAddressed CommentState = "addressed"
	CommentResolved  CommentState = "resolved"
)

// Comment is one of a piece's. Its message has its place and its words.
type Comment struct {
	ID    room.ID      `cbor:"1,keyasint"`
	State CommentState `cbor:"2,keyasint"`
	// IsCheck says that it tells of a pull request's failed check.
	IsCheck bool `cbor:"3,keyasint,omitzero"`
}

// StateOf returns how a comment stands. It is empty for a message that is none of the review's.
func (r Review) StateOf(comment room.ID) CommentState {
	for _, listed := range r.Comments {
		if listed.ID == comment {
			return listed.State
		}
	}
	return ""
}

// Resolve closes a comment, or opens it again.
func Resolve(tx *store.Tx, comment talk.Message, closes bool) error {
	thread := threadOf(comment.Event)
	if ReviewOf(tx, thread).StateOf(comment.ID) == "" {
		return errors.New("that message is not a comment on the thread's open work; `teamroom comment ID` lists those, with their ids")
	}
	header := markHeader(thread)
	header.Target = comment.ID
	_, err := tx.Write(resolved.Draft(header, closes))
	return err
}

// Approve marks a piece's branch as approved by you, until it next changes. It returns the notice of that, which is written once for a key.
func Approve(tx *store.Tx, piece Piece, key string) (room.Event, error) {
	switch {
	case !piece.IsOpen() || !piece.HasChanges():
		return room.Event{}, errors.New("that work has no open changes to approve")
	case slices.Contains(piece.ApprovedBy, tx.Me().ID):
		return room.Event{}, errors.New("you have approved that already, and it has not changed since")
	}
	if _, err := tx.Write(approved.Draft(markHeader(piece.Thread), piece.Branch.Commit)); err != nil {
		return room.Event{}, err
	}
	notice := room.Message{Text: "Approved this work.", Notice: true, Mentions: piece.othersInvolved(tx.Me().ID)}
	return tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(piece.Thread.Space), Thread: piece.Thread.Thread}, notice).Keyed(key))
}
