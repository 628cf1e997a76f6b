package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/room"
	"teamroom/room/store"
)

// Thread is how a Work tells the room what its owner does with it.
type Thread interface {
	// Notice posts a notice in the thread, once for a key.
	Notice(key, words string) error
	// RecordLanding tells the room that the work has landed.
	RecordLanding() error
}

// Work is a branch that one of this machine's agents made in a thread, as its owner handles it between turns.
type Work struct {
	Tree worktree.Tree
	// Shared says that others asked for some of the work.
	Shared bool

	workspace *Workspace
	thread    Thread
	// record is the workspace's as the work was looked up.
	record Record
}

// Work returns the work in a thread's workspace, if that has a branch.
func (m *Manager) Work(tx *store.Tx, spec Spec, thread Thread) (Work, bool) {
	noTurnLog := func(string, ...any) {}
	workspace := m.Workspace(spec, noTurnLog)
	record := workspace.stored.read(tx)
	if record.Tree.Branch == "" {
		return Work{}, false
	}
	return Work{Tree: record.Tree, Shared: record.Shared, workspace: workspace, thread: thread, record: record}, true
}

// hold keeps turns away from the work until release is called. It waits for a turn that is ending, and fails if one is at work.
func (w Work) hold(ctx context.Context) (release func(), err error) {
	key := w.workspace.Key()
	w.workspace.locks.awaitEnding(ctx, key)
	return w.workspace.locks.hold(key)
}

// Touched lists the files that the work changes.
func (w Work) Touched(ctx context.Context) ([]worktree.Change, error) {
	return w.Tree.History().Changes(ctx, w.workspace.git)
}

// Session names the driver that made the work, and the conversation that its own screen may take up.
// That is none unless it is the owner's own, as the screen runs with their settings.
func (w Work) Session() (engine, session string) {
	if w.record.Kind != driver.Yours {
		return w.record.Engine, ""
	}
	return w.record.Engine, w.record.Session
}

// Land merges the work into the branch that the owner has checked out. The
// worktree and its branch then go, if nothing would be lost.
func (w Work) Land(ctx context.Context, how worktree.How) (landing worktree.Landing, removed bool, err error) {
	release, err := w.hold(ctx)
	if err != nil {
		return landing, false, err
	}
	defer release()
	if err := w.commitAll(ctx); err != nil {
		return landing, false, err
	}
	if err := w.checkHasCommits(ctx); err != nil {
		return landing, false, err
	}
	ownerGit := w.workspace.projects.Git()
	landing, err = w.Tree.Merge(ctx, ownerGit, how)
	if err != nil {
		return landing, false, err
	}
	if err := w.thread.RecordLanding(); err != nil {
		w.workspace.daemonLog.Warn("cannot record a landing", "branch", w.Tree.Branch, "why", err)
	}
	remove := w.Tree.Remove
	if how.Squash {
		remove = w.Tree.RemoveWithCommits
	}
	if landing.Unfinished == nil && remove(ctx, ownerGit, w.record.Given) {
		w.workspace.stored.tryUpdate(func(stored *Record) { *stored = Record{} })
		return landing, true, nil
	}
	if how.Squash {
		// The branch's own commits are in no other, so a follow-up would bring them again.
		if err := w.Tree.Follow(ctx, ownerGit, landing.Commit); err != nil {
			w.workspace.daemonLog.Warn("a worktree does not follow its squashed work", "branch", w.Tree.Branch, "why", err)
		}
	}
	return landing, false, nil
}

// Delete removes the worktree and the branch, if they have nothing but the thread's work.
func (w Work) Delete(ctx context.Context, newest Newest) error {
	release, err := w.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	if !newest.Includes(w.Tree.Tip(ctx, w.workspace.git)) || !w.Tree.RemoveWithCommits(ctx, w.workspace.git, w.record.Given) {
		return errors.New("its worktree or its branch has more than the thread was shown")
	}
	return w.workspace.stored.update(func(stored *Record) { *stored = Record{} })
}

// checkHasCommits says why there is nothing to land, if there is not.
func (w Work) checkHasCommits(ctx context.Context) error {
	record, err := w.workspace.Load()
	if err != nil {
		return err
	}
	if w.Tree.Tip(ctx, w.workspace.projects.Git()) != w.Tree.Base {
		return nil
	}
	if len(record.Held) > 0 {
		return fmt.Errorf("the branch has nothing to land, as these files may have secrets and are held: %s. "+
			"`teamroom files --release PATH` commits one", listPaths(record.Held))
	}
	return errors.New("the branch has nothing to land")
}

// WhyKept says why the work's tree is still there after a landing.
func (w Work) WhyKept(ctx context.Context, landing worktree.Landing) string {
	paths, err := w.Tree.Files().Leftovers(ctx, w.workspace.git, w.record.Given)
	if err != nil {
		w.workspace.daemonLog.Warn("cannot list a worktree's files", "dir", w.Tree.Dir, "why", err)
	}
	why := "it could not be checked or removed"
	switch {
	case len(paths) > 0:
		why = "it has files that are in no commit (" + listPaths(paths) + ")"
	case landing.Unfinished != nil:
		why = "your checkout is not up to date"
	case err == nil && w.Tree.Files().Holds(ctx, w.workspace.git, w.record.Given):
		why = "a submodule there has files, commits or a stash that your copy lacks"
	}
	return fmt.Sprintf("The worktree stays, as %s: %s", why, w.Tree.Dir)
}

// Commit commits what is left of the work, and returns the commit that then has all of it.
func (w Work) Commit(ctx context.Context) (string, error) {
	release, err := w.hold(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if err := w.commitAll(ctx); err != nil {
		return "", err
	}
	return w.Tree.Tip(ctx, w.workspace.git), nil
}

// Held commits what the owner has changed by hand, and returns the files that are then held for their secrets.
func (w Work) Held(ctx context.Context) ([]string, error) {
	release, err := w.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	report, err := w.commit(ctx)
	return report.Held, err
}

// LastHeld returns the files that the newest commit held.
func (w Work) LastHeld() []string { return w.record.Held }

// Release commits a held file. It returns a message with no text yet, which gives the thread the branch.
func (w Work) Release(ctx context.Context, path string) (room.Message, error) {
	release, err := w.hold(ctx)
	if err != nil {
		return room.Message{}, err
	}
	defer release()
	before := w.Tree.Tip(ctx, w.workspace.git)
	if _, err := w.commit(ctx, path); err != nil {
		return room.Message{}, err
	}
	return w.post(ctx, w.Tree, before)
}

// commitAll commits what is left in the tree, and fails if the branch is then not all of the work.
func (w Work) commitAll(ctx context.Context) error {
	report, err := w.commit(ctx)
	switch {
	case err != nil:
		return err
	case len(report.Filtered) > 0:
		return fmt.Errorf("nothing was changed, as the changes to %s cannot be stored through your git filter. "+
			"Have the agent undo them, or take the rest with `git merge %s` and copy them from %s",
			listPaths(report.Filtered), w.Tree.Branch, w.Tree.Dir)
	case len(report.Decrypted) > 0:
		return fmt.Errorf("nothing was changed, as %s would be committed in the clear with the content of an encrypted file. "+
			"Have the agent cover it in .gitattributes or undo it. If you mean it to be readable, commit it yourself in %s",
			listPaths(report.Decrypted), w.Tree.Dir)
	case len(report.Submodules) > 0:
		return w.submoduleRefusal(ctx, report.Submodules)
	}
	return nil
}

// submoduleRefusal says why work in some submodules keeps land and pr from going on, and what to do about it.
func (w Work) submoduleRefusal(ctx context.Context, folders []string) error {
	isNew, err := w.Tree.History().IsNewSubmodule(ctx, w.workspace.git, folders[0])
	if err != nil {
		return err
	}
	if isNew {
		return fmt.Errorf("nothing was changed, as the agent added the submodule %s and changed it, "+
			"and your checkout has no copy to keep those changes in. "+
			"Commit them in %s/%[1]s and push them to the submodule's remote, or have the agent undo them. Then try again", folders[0], w.Tree.Dir)
	}
	return fmt.Errorf("nothing was changed, as the work in the submodule %s is not on the branch. "+
		"If your checkout lacks it, run `git submodule update --init --recursive` there and try again. The work is in %s",
		listPaths(folders), w.Tree.Dir)
}

// commit commits what the owner has changed by hand, and brings the record up to date. The caller holds the work.
func (w Work) commit(ctx context.Context, released ...string) (worktree.Report, error) {
	if err := w.closeView(ctx); err != nil {
		return worktree.Report{}, err
	}
	record, err := w.workspace.Load()
	if err != nil {
		return worktree.Report{}, err
	}
	report, err := w.workspace.commitByHand(ctx, record, released...)
	if unfinished, ok := errors.AsType[worktree.Unfinished](err); ok {
		return report, fmt.Errorf("nothing was changed, as %w. Ask the agent to %s, or do so yourself in %s",
			unfinished, unfinished.Remedy, w.Tree.Dir)
	}
	if err != nil {
		return report, err
	}
	tip := w.Tree.Tip(ctx, w.workspace.git)
	w.workspace.stored.tryUpdate(func(stored *Record) {
		stored.Checked = tip
		stored.Held = report.Held
		// A new file that is held is no longer staged, and must still count as work.
		stored.Uncommitted = worktree.WithUntracked(stored.Uncommitted, report.Held)
	})
	return report, nil
}

// closeView closes a view that a turn left open, and tells the thread what is not on the branch.
func (w Work) closeView(ctx context.Context) error {
	if err := w.workspace.view.close(ctx, w.Tree); err != nil {
		return err
	}
	notes := strings.TrimSpace(w.workspace.Notes.String())
	if notes == "" {
		return nil
	}
	return w.thread.Notice("view "+w.Tree.Tip(ctx, w.workspace.projects.Git()), notes)
}

// commitByHand commits what the owner has changed by hand in the tree: not a new
// file, unless they added it or a turn made it.
func (w *Workspace) commitByHand(ctx context.Context, record Record, released ...string) (worktree.Report, error) {
	ownerGit := w.projects.Git()
	if _, err := os.Stat(record.Tree.GitDir); errors.Is(err, fs.ErrNotExist) {
		return worktree.Report{}, nil
	}
	if _, err := record.Tree.Files().Restore(ctx, ownerGit); err != nil {
		return worktree.Report{}, err
	}
	loose, err := record.Tree.Files().Loose(ctx, ownerGit)
	if err != nil {
		return worktree.Report{}, err
	}
	message := "Changes made by hand"
	if len(released) > 0 {
		message = "Release " + listPaths(released)
	}
	return record.Tree.Commit(ctx, ownerGit, message, worktree.Start{
		Given: record.Given, Before: loose.Without(record.Uncommitted), Checked: record.Checked,
		Secrets: w.Secrets(record), Released: released,
	})
}
