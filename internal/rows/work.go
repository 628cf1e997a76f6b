package rows

import (
	"time"

	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// WorkStatus returns how a piece of work stands.
func WorkStatus(tx *store.Tx, piece work.Piece) api.WorkStatus {
	status := api.WorkStatus{State: api.WorkState(piece.State), Files: piece.Branch.Files, Added: piece.Branch.Added, Removed: piece.Branch.Removed}
	if piece.State == work.Waiting {
		status.WaitingFor = tx.Rules().Handle(piece.WaitingFor)
	}
	return status
}

// workOfRoot returns the status of the work in the thread that a message begins, or nil if there is none.
func workOfRoot(tx *store.Tx, message talk.Message) *api.WorkStatus {
	if !message.Thread.IsZero() || message.Replies == 0 && len(message.Mentions) == 0 {
		return nil
	}
	piece, found := work.Of(tx, talk.Where{Space: message.Stream.Space, Thread: message.ID})
	if !found {
		return nil
	}
	status := WorkStatus(tx, piece)
	return &status
}

// JSONTime returns a time that may be from a peer, within the years that JSON can have.
func JSONTime(at time.Time) time.Time {
	if at.Unix() < 0 || at.Unix() >= lastJSONSecond {
		return time.Unix(0, 0)
	}
	return at
}
