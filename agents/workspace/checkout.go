package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/room"
)

// A checkout is the owner's own tree of a thread's work. It is a workspace with no agent, so it is landed and cleaned up like any.

// byHandFolder is where a checkout's branch is, in the place of an agent's name.
const byHandFolder = "by-hand"

// Checkout makes the owner's tree of a thread's newest work, or brings that up to date. It runs nothing of the work.
func (m *Manager) Checkout(ctx context.Context, message room.Event, need Need, thread Thread) (Work, error) {
	w := m.Workspace(Spec{Ask: message}, func(string, ...any) {})
	release, err := m.locks.hold(w.Key())
	if err != nil {
		return Work{}, errors.New("another command is using your checkout of that work; try again")
	}
	defer release()
	// Half a checkout would be taken for changes made by hand.
	ctx = context.WithoutCancel(ctx)
	record, err := w.Load()
	if err != nil {
		return Work{}, err
	}
	w.undoHalfMadeTree(ctx, record)
	need.AskedByOwner = true
	updated, err := w.newOpener(need).openCheckout(ctx, record)
	if conflict, conflicts := errors.AsType[worktree.Conflict](err); conflicts {
		return Work{}, fmt.Errorf("the thread's work has moved on, and conflicts with yours in %s; nothing was changed. "+
			"Settle it with `git merge %.12s` in %s", listPaths(conflict), need.Newest.Work, record.Tree.Dir)
	}
	if err != nil {
		return Work{}, err
	}
	updated.Kind = driver.Yours
	updated.Making = worktree.Planned{}
	updated.Used = w.store.Now()
	updated.Key = w.Key()
	work := Work{Tree: updated.Tree, Shared: updated.Shared, workspace: w, thread: thread, record: updated}
	return work, w.stored.update(func(stored *Record) { *stored = updated })
}

func (o *opener) openCheckout(ctx context.Context, record Record) (Record, error) {
	project, err := o.projects.Open(ctx, o.need.Folder)
	if err != nil {
		return Record{}, err
	}
	hasTree := record.Tree.Project == project
	if hasTree {
		base := record.Tree.Base
		record, err = o.reopenThreadTree(ctx, record, false)
		if err != nil {
			return Record{}, err
		}
		if record.Tree.Tip(ctx, o.git) == record.Tree.Base && record.Took != base {
			// Its branch was deleted or reset, so it has none of the work.
			record.Took = ""
		}
	}
	takes, err := o.obtainNewest(ctx, project, record)
	if err != nil || !takes && hasTree {
		return record, err
	}
	if !takes {
		return Record{}, errors.New("that work has landed or is not available, so there is nothing to check out")
	}
	isShared := record.Shared && hasTree || !o.isOwnersOwn()
	if !hasTree {
		record, err = o.createThreadTree(ctx, record, project, false, true)
	}
	if err != nil {
		return Record{}, err
	}
	record.Shared = isShared
	record.Tree.IsTaken = true
	return o.takeNewest(ctx, record)
}

// Omissions words what the tree lacks of its commit, such as the content of LFS files. It is empty if that is nothing.
func (w Work) Omissions(ctx context.Context) (string, error) {
	err := w.workspace.noteOmitted(ctx, w.Tree)
	return w.workspace.Notes.String(), err
}

// Why a checkout is not handed back.
var (
	ErrMovedOn    = errors.New("the thread's work has moved on since you checked it out")
	ErrNothingNew = errors.New("your checkout has nothing that the thread lacks")
)

// HandBack commits what is left in a checkout. It returns a message with no text yet, which gives the thread its branch
// in the place of the newest work, and what the branch changes of that.
func (w Work) HandBack(ctx context.Context, newest Newest) (room.Message, []worktree.Change, error) {
	release, err := w.hold(ctx)
	if err != nil {
		return room.Message{}, nil, err
	}
	defer release()
	if err := w.commitAll(ctx); err != nil {
		return room.Message{}, nil, err
	}
	git := w.workspace.git
	tip := w.Tree.Tip(ctx, git)
	mergedByHand := worktree.Has(ctx, git, w.Tree.Project, newest.Work) && worktree.Within(ctx, git, w.Tree.Project, newest.Work, tip) &&
		worktree.Within(ctx, git, w.Tree.Project, w.record.Took, newest.Work)
	switch {
	case tip == newest.Work:
		return room.Message{}, nil, ErrNothingNew
	case !w.Has(newest) && !mergedByHand:
		return room.Message{}, nil, ErrMovedOn
	}
	tree := w.Tree.Rebased(ctx, git)
	changes, err := tree.History().ChangesSince(ctx, git, newest.Work)
	if err != nil {
		return room.Message{}, nil, err
	}
	message, err := w.post(ctx, tree, newest.Work)
	return message, changes, err
}

// Has reports whether the tree made a thread's newest work, or has taken it.
func (w Work) Has(newest Newest) bool {
	made := newest.Maker.Device == w.workspace.store.Device() && newest.Maker.Agent == w.workspace.spec.Agent
	return made || w.record.Took == newest.Work
}

// IsCheckout reports whether the tree is the owner's own, and no agent's.
func (w Work) IsCheckout() bool { return w.workspace.spec.Agent == "" }

// NewFiles lists those that were made by hand in the tree, and are in no commit.
func (w Work) NewFiles(ctx context.Context) ([]string, error) {
	record, err := w.workspace.Load()
	if err != nil || !w.Tree.Exists() {
		return nil, err
	}
	paths, err := w.Tree.Files().NewFiles(ctx, w.workspace.git, record.Given)
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(record.Held, path) }), err
}

// Add has the next commit take some new files.
func (w Work) Add(paths []string) error {
	return w.workspace.stored.update(func(stored *Record) { stored.Uncommitted = worktree.WithUntracked(stored.Uncommitted, paths) })
}
