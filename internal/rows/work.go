package rows

import (
	"time"

	"teamroom/agents"
	"teamroom/agents/github"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// WorkStatus returns how a piece of work stands.
func WorkStatus(tx *store.Tx, piece work.Piece) api.WorkStatus {
	branch := piece.Branch
	status := api.WorkStatus{
		State: api.WorkState(piece.State), Files: branch.Files, Added: branch.Added, Removed: branch.Removed,
		Comments: piece.Comments, ApprovedBy: tx.Rules().Handles(piece.ApprovedBy),
	}
	if piece.HasChanges() && workspace.Folder(tx, piece.Thread.Space) != "" {
		me := tx.Me().ID
		status.CanLand = piece.IsOf(me) || branch.Maker.Agent == agents.Speaker || work.ReviewOf(tx, piece.Thread).MayFinish(piece, me)
	}
	if piece.State == work.Waiting {
		status.WaitingFor = tx.Rules().Handle(piece.WaitingFor)
	}
	if pull, isKnown := github.PullAt(piece.PullRequest); isKnown && piece.IsOpen() {
		status.PullNumber = pull.Number
		status.Checks = checksState(piece.Checks)
		status.FailedChecks = piece.Checks.Failed
	}
	return status
}

func checksState(checks work.Checks) api.ChecksState {
	switch {
	case checks.Failed > 0:
		return api.ChecksFailed
	case checks.Running > 0:
		return api.ChecksRunning
	case checks.Passed > 0:
		return api.ChecksPassed
	}
	return ""
}

// workOfRoot returns the status of the work in the thread that a message begins, or nil if there is none.
func workOfRoot(tx *store.Tx, message talk.Message) *api.WorkStatus {
	if !message.Thread.IsZero() || message.Replies == 0 && len(message.Mentions) == 0 {
		return nil
	}
	return WorkIn(tx, talk.Where{Space: message.Stream.Space, Thread: message.ID})
}

// WorkIn returns the status of a thread's work, or nil if it has none.
func WorkIn(tx *store.Tx, thread talk.Where) *api.WorkStatus {
	if thread.Thread.IsZero() {
		return nil
	}
	piece, found := work.Of(tx, thread)
	if !found {
		return nil
	}
	status := WorkStatus(tx, piece)
	return &status
}

// commentState returns how a review comment stands. It is empty for any other message.
func commentState(tx *store.Tx, message talk.Message) api.CommentState {
	if message.Anchor == nil {
		return ""
	}
	return api.CommentState(work.ReviewOf(tx, talk.WhereOf(message.Header)).StateOf(message.ID))
}

// JSONTime returns a time that may be from a peer, within the years that JSON can have.
func JSONTime(at time.Time) time.Time {
	if at.Unix() < 0 || at.Unix() >= lastJSONSecond {
		return time.Unix(0, 0)
	}
	return at
}
