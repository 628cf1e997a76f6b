package board

import (
	"context"
	"errors"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (d Deps) registerDiscard(r *serve.Registry) {
	serve.Do(r, api.Discard, d.discard)
	r.AddFollower(work.CleanupFollower(goal.LandedKind()))
	r.Workers.Add("old branches", func(ctx context.Context) error { return work.RunCleanups(ctx, d.Store, d.deleteBranches) })
}

func (d Deps) discard(req *serve.Request, in api.ThreadInput) error {
	if err := d.confirmDiscard(req, in.ID); err != nil {
		return err
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		piece, err := caller.FindWork(req, tx, in.ID)
		if err != nil {
			return "", err
		}
		if err := work.Discard(tx, piece); err != nil {
			return "", err
		}
		if piece.State != work.Ready && piece.State != work.PullRequest {
			if err := d.stopAll(tx, piece.Thread); err != nil {
				return "", err
			}
		}
		hint := "Discarded. `teamroom undo " + piece.Thread.Thread.Short() + "` gets it back for a week."
		if piece.PullRequest != "" {
			hint += " Its pull request stays open until someone closes it: " + text.Line(piece.PullRequest)
		}
		return hint, nil
	})
}

// confirmDiscard asks only a caller that wants previews, as a discard can be undone.
func (d Deps) confirmDiscard(req *serve.Request, id string) error {
	var question string
	err := d.Store.View(func(tx *store.Tx) error {
		piece, err := caller.FindWork(req, tx, id)
		if err != nil {
			return err
		}
		root, _ := talk.RootOf(tx, piece.Thread)
		question = "Discard “" + rows.Title(root) + "”? You can undo that for a week."
		return work.CheckDiscard(tx, piece)
	})
	if err != nil || !req.Previews {
		return err
	}
	return req.Confirm(question)
}

// stopAll stops what of a thread's huddles, turns, questions and plans the owner may stop.
func (d Deps) stopAll(tx *store.Tx, thread talk.Where) error {
	// The thread's first message may be deleted, so an event in the thread stands for it.
	message := room.Event{Header: room.Header{Stream: room.TalkIn(thread.Space), Thread: thread.Thread}}
	if _, err := d.StopHuddles(tx, message); err != nil {
		return err
	}
	for _, turn := range agents.Unfinished(tx, message) {
		if !turn.MayStop(tx, tx.Me().ID) {
			return errors.New("someone else's request is still under way in that thread; it can be discarded once that has ended")
		}
		if _, err := agents.Cancel(tx, turn); err != nil {
			return err
		}
	}
	for _, question := range agents.QuestionsIn(tx, thread) {
		if err := agents.Dismiss(tx, question); err != nil {
			return err
		}
	}
	return nil
}

// deleteBranches deletes what this machine has of work that has landed or expired.
func (d Deps) deleteBranches(ctx context.Context, piece work.Piece) {
	var deletions []func() error
	err := d.Store.View(func(tx *store.Tx) error {
		root, _ := tx.Event(piece.Thread.Thread)
		if workspace.Folder(tx, piece.Thread.Space) == "" {
			return nil
		}
		if teamGoal, found := goal.In(tx, root.Event); found {
			deletions = append(deletions, func() error { return d.Goals.DeleteBranches(ctx, teamGoal) })
		}
		newest := work.NewestIn(tx, piece.Thread)
		for _, tree := range d.Agents.AllWorkIn(tx, root.Event) {
			// The tree that was landed from is still there only if the landing had a reason to keep it.
			if piece.LandedBy != tx.Me().ID || !tree.Has(newest) {
				deletions = append(deletions, func() error { return tree.Delete(ctx, newest) })
			}
		}
		return nil
	})
	for _, run := range deletions {
		err = errors.Join(err, run())
	}
	if err != nil {
		d.Log.Info("a branch of ended work stays", "branch", piece.Branch.Branch, "why", err)
	}
}
