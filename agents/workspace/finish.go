package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// documentName matches the new files that are attached to an answer.
var documentName = lazyregexp.New(`(?i)\.(png|jpe?g|gif|webp|svg|pdf|docx|xlsx|pptx|csv|md)$`)

// TurnEnd is what Finish needs to know of a turn that is over.
type TurnEnd struct {
	// Spawned reports whether the agent ever ran, in this daemon or before a crash.
	Spawned func(*store.Tx) bool
	// Subject and Body make the commit's message. With no subject, one is written from the change.
	Subject, Body string
	// AskToRelease, if set, reports whether the owner releases an isolated turn's held files.
	// Such a turn has no later one, so they are asked before its commit is passed on.
	AskToRelease func(dir string, held []string) bool
	// AttachAll attaches every new file, and not only pictures and documents.
	AttachAll bool
	// Secrets is what is masked in the attached files.
	Secrets text.Secrets
}

// Result is what a turn left in its tree.
type Result struct {
	// Summary goes last under the answer: what the branch changes, or why the work is not on it.
	Summary string
	// Changed counts the files that the branch changes.
	Changed int
	// Files, Branch and Revision are set if the turn made a commit.
	Files    []room.File
	Branch   Branch
	Revision *room.Revision
}

// failed is the result of a turn whose work is not on its branch.
func failed(format string, args ...any) Result {
	return Result{Summary: "\n\n" + fmt.Sprintf(format, args...)}
}

// Finish commits the tree, and notes what is not in that commit. It goes on even if ctx has ended.
func (w *Workspace) Finish(ctx context.Context, end TurnEnd) Result {
	ctx = context.WithoutCancel(ctx)
	var record Record
	var spawned bool
	err := w.store.View(func(tx *store.Tx) error {
		record = w.stored.read(tx)
		spawned = end.Spawned(tx)
		return nil
	})
	if err != nil {
		w.daemonLog.Error("cannot read a turn's state", "why", err)
		return failed("Any work is still in the worktree, as teamroom could not read its own store.")
	}
	w.undoHalfMadeTree(ctx, record)
	if err := w.view.closeUnlessNeeded(ctx, record.Tree); err != nil {
		w.daemonLog.Error("cannot take a turn's work from its git", "why", err)
		return failed("The work could not be committed. It is still in the worktree, and its owner's daemon.log says why.")
	}
	couldEdit := record.Kind == driver.Yours || record.Kind == driver.Lent
	if !spawned || !couldEdit {
		if w.spec.Isolated && record.Tree.Dir != "" {
			w.discard(ctx, record.Tree, deleteBranch)
		}
		return Result{}
	}
	report, err := w.commitAndRelease(ctx, &record, end)
	if err != nil {
		return w.commitFailure(record.Tree, err)
	}
	result, err := w.result(ctx, record.Tree, end)
	if err != nil {
		return w.commitFailure(record.Tree, err)
	}
	if w.spec.Isolated {
		w.endTaskTree(ctx, record.Tree, report)
	}
	return result
}

// commitAndRelease commits the turn's work, and then the held files that the owner releases. It notes what is left out.
func (w *Workspace) commitAndRelease(ctx context.Context, record *Record, end TurnEnd) (worktree.Report, error) {
	report, err := w.commitTurn(ctx, record, end)
	w.Notes.addReport(report)
	mayAsk := err == nil && end.AskToRelease != nil && w.spec.Isolated
	if mayAsk && len(report.Held) > 0 && end.AskToRelease(record.Tree.Dir, report.Held) {
		record.Since = record.Tree.Tip(ctx, w.git)
		report, err = w.commitTurn(ctx, record, end, report.Held...)
	}
	w.Notes.addPaths("Held in the worktree and not committed, as they may have secrets", report.Held)
	if len(report.Held) > 0 && !w.spec.Isolated {
		thread := w.spec.Ask.Root().Short()
		w.Notes.addLine(fmt.Sprintf("%s can release one with `teamroom files %s --release PATH`.", w.store.Me().Handle, thread))
	}
	return report, err
}

// commitTurn commits the tree as the agent, and brings the record of a thread's workspace up to date.
func (w *Workspace) commitTurn(ctx context.Context, record *Record, end TurnEnd, released ...string) (worktree.Report, error) {
	agentGit := w.agentGit()
	if err := record.Tree.Files().ClearLocks(); err != nil {
		return worktree.Report{}, err
	}
	report, err := record.Tree.Commit(ctx, agentGit, end.Subject+"\n\n"+end.Body, worktree.Start{
		Commit: record.Since, Given: record.Given, Before: record.Before, Checked: record.Checked,
		Secrets: w.Secrets(*record), Released: released,
	})
	if w.spec.Isolated {
		return report, err
	}
	record.Checked = cmp.Or(record.Checked, record.Since)
	if err == nil {
		record.Checked = record.Tree.Tip(ctx, agentGit)
	}
	record.Uncommitted = nil
	if err != nil || len(report.Incomplete())+len(report.Held) > 0 {
		loose, looseErr := record.Tree.Files().Loose(ctx, agentGit)
		record.Uncommitted = loose.NewSince(record.Before)
		err = errors.Join(err, looseErr)
	}
	record.Tree = record.Tree.Rebased(ctx, agentGit)
	w.stored.tryUpdate(func(stored *Record) {
		stored.Tree = record.Tree
		stored.Uncommitted = record.Uncommitted
		stored.Checked = record.Checked
		stored.Held = report.Held
		if report.Restored {
			stored.Furnished = ""
		}
	})
	return report, err
}

// commitFailure tells the thread why a turn's work is not on its branch.
func (w *Workspace) commitFailure(tree worktree.Tree, err error) Result {
	unfinished, isUnfinished := errors.AsType[worktree.Unfinished](err)
	switch {
	case isUnfinished && w.spec.Isolated:
		return failed("The work was not committed, as %v. The worktree stays; `git worktree list` shows it.", unfinished)
	case isUnfinished:
		return failed("The work was not committed, as %v. It is all still there. Ask the agent to %s; until then `land` and `pr` refuse.",
			unfinished, unfinished.Remedy)
	}
	w.daemonLog.Error("cannot commit a turn's work", "why", err)
	return failed("The work could not be committed to `%s`. It is still in the worktree, and %s's daemon.log says why.",
		tree.Branch, w.store.Me().Handle)
}

// result returns what the thread is shown of a tree's branch.
func (w *Workspace) result(ctx context.Context, tree worktree.Tree, end TurnEnd) (Result, error) {
	changes, err := tree.History().Changes(ctx, w.git)
	if err != nil {
		return Result{}, err
	}
	tip := tree.Tip(ctx, w.git)
	summary, err := w.summary(ctx, tree, tip, changes)
	if err != nil {
		return Result{}, err
	}
	result := Result{Summary: summary, Changed: len(changes)}
	if tip == w.startCommit || tip == tree.Base {
		return result, nil
	}
	err = worktree.Verify(ctx, w.git, tree.Project, tree.Base, tip)
	unfiltered, isUnfiltered := errors.AsType[worktree.Unfiltered](err)
	if isUnfiltered {
		w.Notes.addPaths("The branch and its diff are not attached, as its commits have these without the owner's git filter", unfiltered)
		return result, nil
	}
	if err != nil {
		return Result{}, err
	}
	result.Files = w.attachments(ctx, tree, end)
	result.Branch = Branch{Name: tree.Branch, Base: tree.Base, Commit: tip}
	result.Revision = RevisionOf(tree, tip, changes)
	result.Revision.Before = w.startCommit
	return result, nil
}

// summary says what a branch changes, and which part of that is the turn's if it has had work before.
func (w *Workspace) summary(ctx context.Context, tree worktree.Tree, tip string, all []worktree.Change) (string, error) {
	if w.spec.Isolated || w.startCommit == "" || w.startCommit == tree.Base {
		return Summary(tree.Branch, all), nil
	}
	if tip == w.startCommit {
		return followUpSummary(tree.Branch, all, nil), nil
	}
	turns, err := tree.History().ChangesSince(ctx, w.git, w.startCommit)
	if !worktree.Within(ctx, w.git, tree.Project, tree.Base, w.startCommit) {
		// The turn has merged the default branch, whose files are no work of its own.
		turns = slices.DeleteFunc(turns, func(change worktree.Change) bool {
			return !slices.ContainsFunc(all, func(own worktree.Change) bool { return own.Path == change.Path })
		})
	}
	return followUpSummary(tree.Branch, all, turns), err
}

// attachments returns the branch's diff, the pictures and documents that the turn added,
// and the branch itself. It notes which of them it could not attach.
func (w *Workspace) attachments(ctx context.Context, tree worktree.Tree, end TurnEnd) []room.File {
	var files []room.File
	var missing []string
	add := func(name string, file room.File, err error) {
		if err != nil {
			w.logf("%s was not attached: %v", name, err)
			missing = append(missing, name)
			return
		}
		files = append(files, file)
	}
	diff, err := w.branches.Diff(ctx, tree)
	add(DiffFile, diff, err)
	added, err := tree.History().Added(ctx, w.git, cmp.Or(w.startCommit, tree.Base))
	if err != nil {
		add("the new documents", room.File{}, err)
	}
	for _, name := range added {
		if (end.AttachAll || documentName.MatchString(name)) && len(files) <= MaxAttached {
			document, err := w.branches.document(ctx, tree, name, end.Secrets)
			add(name, document, err)
		}
	}
	bundle, err := w.branches.Pack(ctx, tree, tree.Base)
	add(BundleFile, bundle, err)
	w.Notes.addPaths("Not attached, as they are too large, encrypted or unreadable", missing)
	return files
}

// endTaskTree deletes an isolated turn's tree, unless it holds work that is nowhere else.
func (w *Workspace) endTaskTree(ctx context.Context, tree worktree.Tree, report worktree.Report) {
	if len(report.Incomplete())+len(report.Repositories)+len(report.Held) > 0 || tree.Files().HasUnsavedSubmodule(ctx, w.git) {
		w.Notes.Add("Its worktree stays, as it has work that is in no commit of the branch; `git worktree list` shows it.")
		return
	}
	if len(report.Ignored) > 0 {
		w.Notes.Add("The ignored files were deleted with its worktree.")
	}
	hasCommits := tree.Tip(ctx, w.git) != tree.Base
	w.discard(ctx, tree, hasCommits)
}

// deleteBranch is discard's keepBranch for a tree that no agent has changed.
const deleteBranch = false

func (w *Workspace) discard(ctx context.Context, tree worktree.Tree, keepBranch bool) {
	if err := tree.Discard(ctx, w.git, keepBranch); err != nil {
		w.logf("Its tree stays: %v", err)
	}
}

// undoHalfMadeTree removes a tree that an opener began, and that never became the record's.
func (w *Workspace) undoHalfMadeTree(ctx context.Context, record Record) {
	if record.Making.Branch == "" {
		return
	}
	if err := record.Making.Undo(ctx, w.git, w.treesDir()); err != nil {
		w.daemonLog.Warn("cannot remove a half-made worktree", "branch", record.Making.Branch, "why", err)
	}
	w.stored.tryUpdate(func(stored *Record) { stored.Making = worktree.Planned{} })
}
