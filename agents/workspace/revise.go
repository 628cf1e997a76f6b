package workspace

import (
	"context"
	"errors"
	"fmt"

	"teamroom/agents/worktree"
	"teamroom/room"
)

// This file moves a Work's branch between turns.
// Each move returns a message with no text yet, which gives the thread the branch as it now is.

// Why a branch is not moved.
var (
	ErrNotHandedBack = errors.New("your checkout of that work has commits that the thread lacks; hand those back first")
	ErrNoEarlier     = errors.New("what came before the branch's last change is not known; ask the agent to take that back")
	ErrChangedByHand = errors.New("the branch has been changed by hand since, and that would be lost; ask the agent to take the turn back")
)

// Undo moves the branch back to where it was before a revision, which must be its newest. Undoing the result moves it forward again.
func (w Work) Undo(ctx context.Context, newest room.Revision) (room.Message, error) {
	if newest.Before == "" {
		return room.Message{}, ErrNoEarlier
	}
	return w.move(ctx, func(_ worktree.Tree, tip string) (string, error) {
		if tip != newest.Commit {
			return "", ErrChangedByHand
		}
		return newest.Before, nil
	})
}

// Update merges the default branch into the branch, and also returns that one's name.
// It may fail with worktree.ErrUpToDate or a worktree.BranchConflict.
func (w Work) Update(ctx context.Context) (message room.Message, merged string, err error) {
	message, err = w.move(ctx, func(tree worktree.Tree, _ string) (commit string, err error) {
		commit, merged, err = tree.MergeOfDefault(ctx, w.workspace.projects.Git())
		return commit, err
	})
	return message, merged, err
}

// move commits what was changed by hand, and then moves the branch to the commit that target returns for its tip.
func (w Work) move(ctx context.Context, target func(tree worktree.Tree, tip string) (string, error)) (room.Message, error) {
	release, err := w.hold(ctx)
	if err != nil {
		return room.Message{}, err
	}
	defer release()
	// Half a move would be taken for the agent's work.
	ctx = context.WithoutCancel(ctx)
	if err := w.commitAll(ctx); err != nil {
		return room.Message{}, err
	}
	ownerGit := w.workspace.projects.Git()
	tip := w.Tree.Tip(ctx, ownerGit)
	if w.IsCheckout() && tip != w.record.Took {
		return room.Message{}, ErrNotHandedBack
	}
	commit, err := target(w.Tree, tip)
	if err != nil {
		return room.Message{}, err
	}
	moved, err := w.Tree.MoveTo(ctx, ownerGit, commit)
	if err != nil {
		return room.Message{}, err
	}
	w.workspace.stored.tryUpdate(func(stored *Record) { stored.Checked = commit })
	return w.post(ctx, moved, tip)
}

// post saves the tree, and returns the message that has its branch as made from a commit.
func (w Work) post(ctx context.Context, tree worktree.Tree, before string) (room.Message, error) {
	w.workspace.stored.tryUpdate(func(stored *Record) { stored.Tree = tree })
	message, err := w.workspace.branches.Post(ctx, tree)
	if err != nil {
		return room.Message{}, fmt.Errorf("the branch has it, but is not posted: %w", err)
	}
	message.Revision.Before = before
	message.Revision.ByHand = w.IsCheckout()
	return message, nil
}
