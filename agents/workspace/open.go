package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/room"
)

const (
	errNoFolder      driver.Failure = "its owner has named no folder for this space, or a rule holds it to answers"
	errNoTree        driver.Failure = "git could not make its worktree; its owner's daemon.log says why"
	errPrivateCommit driver.Failure = "the work builds on a branch of its owner's that they have not pushed"
)

var errNoCommit = errors.New("the task's commits could not be had")

// Need is what a turn asks of its workspace.
type Need struct {
	// Folder is the owner's checkout for the space. It is empty if the turn may have no files.
	Folder string
	// Title is what a new branch is named after.
	Title string
	// Kind is the most that the turn's job may have. Exact fails a review whose commits cannot be had.
	Kind  driver.Kind
	Exact bool
	// AskedByOwner says that the agent's owner typed the request.
	AskedByOwner bool
	// Engine names the driver that takes the turn.
	Engine string
	// Task is the commits of an isolated turn.
	Task Commits
	// ThreadStart returns the commits that a thread's first tree goes on from, which may be none.
	ThreadStart func() (Commits, error)
	// OwnerFiles, if set, reads the owner's own files. Only their own turn in its thread's conversation is told them.
	OwnerFiles func() string
}

// Commits is where a new tree starts.
type Commits struct {
	// Base is the commit to build on or compare with, and Work one to go on from or judge.
	Base, Work string
	// Bundles is the messages that carry the commits, in order.
	Bundles []room.ID
}

// Open decides the kind of the turn, gets its tree ready, and returns the record as it has saved it.
func (w *Workspace) Open(ctx context.Context, need Need) (Record, error) {
	previous, err := w.Load()
	if err != nil {
		return Record{}, err
	}
	record, err := w.openTree(ctx, previous, need)
	if err != nil {
		return Record{}, err
	}
	record.Used = w.store.Now()
	record.Key = w.Key()
	record.Engine = need.Engine
	record.Part = ""
	if record.Kind == driver.AnswersOnly {
		if err := os.MkdirAll(w.Dir(record), 0o700); err != nil {
			return Record{}, err
		}
	} else if Within(record.Tree.Project.Dir, need.Folder) {
		record.Part = strings.TrimPrefix(need.Folder[len(record.Tree.Project.Dir):], "/")
	}
	if need.OwnerFiles != nil && need.AskedByOwner && !w.spec.Isolated && record.Kind != driver.Lent {
		w.ownerFiles = need.OwnerFiles()
	}
	if !w.canResume(previous, record) {
		record.Session = ""
		record.Own = ""
	}
	return record, w.update(func(stored *Record) { *stored = record })
}

// canResume reports whether the session of the previous turn may go on in this one.
func (w *Workspace) canResume(previous, current Record) bool {
	// A conversation that was told the owner's files does not go on for anyone else.
	if current.Own != "" && w.ownerFiles == "" {
		return false
	}
	return current.Kind == previous.Kind && current.Tree.Repo == previous.Tree.Repo && current.Engine == previous.Engine
}

// openTree returns the record with the turn's kind, and its tree if it gets one.
func (w *Workspace) openTree(ctx context.Context, record Record, need Need) (Record, error) {
	record.Kind = driver.AnswersOnly
	switch {
	case need.Folder == "" && (need.Kind == driver.Lent || need.Exact):
		return Record{}, errNoFolder
	case need.Folder == "":
		return record, nil
	case !w.spec.Isolated:
		// Half a checkout would be taken for the agent's work, so a stop waits.
		return w.openThreadTree(context.WithoutCancel(ctx), record, need)
	}
	record, err := w.createTaskTree(ctx, need)
	if errors.Is(err, errNoCommit) && need.Kind == driver.Review && !need.Exact {
		return Record{Kind: driver.AnswersOnly}, nil
	}
	return record, err
}

// createTaskTree makes the tree of an isolated turn: at its base, with any earlier work joined to that.
func (w *Workspace) createTaskTree(ctx context.Context, need Need) (Record, error) {
	project, err := w.projects.Open(ctx, need.Folder)
	if err != nil {
		return Record{}, err
	}
	if err := w.obtain(ctx, project, need.Task, need.AskedByOwner); err != nil {
		return Record{}, errors.Join(err, errNoCommit)
	}
	ctx = context.WithoutCancel(ctx)
	tree, err := w.createTree(ctx, project, w.branchName(need.Title), need.Task.Base, worktree.Lent)
	w.startCommit = tree.Base
	if err != nil {
		return Record{}, treeFailure(err)
	}
	if err := w.advanceToWork(ctx, project, tree, need); err != nil {
		return Record{}, treeFailure(err)
	}
	return Record{Tree: tree, Kind: need.Kind, Shared: true}, nil
}

// advanceToWork moves a task's new tree on to its earlier work, if it has any. A turn that
// builds gets that merged with its base, and conflicts are left marked for the agent.
func (w *Workspace) advanceToWork(ctx context.Context, project git.Repo, tree worktree.Tree, need Need) error {
	start := need.Task.Work
	if start == "" {
		return nil
	}
	if need.Kind == driver.Lent {
		merged, err := worktree.Join(ctx, w.agentGit(), project, tree.Base, start, "Merge the earlier attempt")
		conflict, isConflict := errors.AsType[worktree.Conflict](err)
		if err != nil && !isConflict {
			return err
		}
		start = merged
		w.conflict = conflict
	}
	return tree.Advance(ctx, w.agentGit(), start)
}

// obtain gets commits into the project. It fails if someone else's request would get the owner's unpushed branches with them.
func (w *Workspace) obtain(ctx context.Context, project git.Repo, commits Commits, askedByOwner bool) error {
	if err := w.branches.Bring(ctx, project, w.spec.Ask.Stream, commits.Bundles, commits.Base, commits.Work); err != nil {
		return err
	}
	if askedByOwner {
		return nil
	}
	private, err := worktree.IsPrivate(ctx, w.git, project, commits.Base, commits.Work)
	if err != nil {
		return err
	}
	if private {
		return errPrivateCommit
	}
	return nil
}

// openThreadTree returns the record with its thread's tree made or reopened.
func (w *Workspace) openThreadTree(ctx context.Context, record Record, need Need) (Record, error) {
	project, err := w.projects.Open(ctx, need.Folder)
	if err != nil {
		return Record{}, err
	}
	if record.Tree.Project == project {
		record, err = w.reopenThreadTree(ctx, record, need.AskedByOwner)
	} else {
		record, err = w.createThreadTree(ctx, record, project, need)
	}
	if err != nil {
		return Record{}, err
	}
	record = w.catchUp(ctx, record)
	w.startCommit = record.Tree.Tip(ctx, w.git)
	record.Shared = record.Shared || !need.AskedByOwner
	record.Kind = driver.Yours
	if record.Shared {
		record.Kind = driver.Lent
	}
	return record, nil
}

// createThreadTree makes a thread's tree, at what the thread's goal has built if it has one.
func (w *Workspace) createThreadTree(ctx context.Context, record Record, project git.Repo, need Need) (Record, error) {
	start, err := need.ThreadStart()
	if err != nil {
		return Record{}, err
	}
	if err := w.obtain(ctx, project, start, need.AskedByOwner); err != nil {
		return Record{}, err
	}
	record.Shared = start.Work != ""
	record.Since = ""
	record.Uncommitted = nil
	access := worktree.Lent
	if need.AskedByOwner && !record.Shared {
		access = worktree.Own
	}
	record.Tree, err = w.createTree(ctx, project, w.branchName(need.Title), start.Base, access)
	if err != nil {
		return Record{}, treeFailure(err)
	}
	if record.Shared {
		if err := record.Tree.Advance(ctx, w.git, start.Work); err != nil {
			return Record{}, treeFailure(err)
		}
	}
	return record, nil
}

func (w *Workspace) reopenThreadTree(ctx context.Context, record Record, askedByOwner bool) (Record, error) {
	if err := w.closeView(ctx, record.Tree); err != nil {
		return Record{}, treeFailure(err)
	}
	tree, restored, err := record.Tree.Reopen(ctx, w.git)
	if err != nil {
		return Record{}, treeFailure(err)
	}
	record.Tree = tree
	if restored {
		w.Notes.Add("The worktree had been deleted or emptied, or its branch was gone, so it was made again.")
		record.Furnished = ""
	}
	if askedByOwner || record.Shared {
		return record, nil
	}
	// The owner's turns may have left secrets in the tree's ignored and decrypted files.
	record.Tree, err = w.moveToLentTree(ctx, record)
	if err != nil {
		return Record{}, explainToTeammate(err)
	}
	record.Furnished = ""
	record.Since = ""
	record.Uncommitted = nil
	return record, nil
}

// moveToLentTree moves the work, with what the owner has changed of it by hand, to a new tree.
// Work that began on another branch than the default one moves to a new branch too.
func (w *Workspace) moveToLentTree(ctx context.Context, record Record) (worktree.Tree, error) {
	old := record.Tree
	ownerGit := w.projects.Git()
	if _, err := w.commitByHand(ctx, record); err != nil {
		return worktree.Tree{}, err
	}
	base, tip, err := old.OntoDefault(ctx, w.agentGit())
	if err != nil {
		return worktree.Tree{}, err
	}
	keepOld := old.Files().Holds(ctx, ownerGit, record.Given)
	if keepOld {
		w.Notes.Add("This is a fresh worktree. The earlier one stays, with its owner's files that are in no commit; " +
			"`git worktree list` shows it.")
	}
	if base == old.Base {
		return old.Afresh(ctx, ownerGit, keepOld)
	}
	hasWork := tip != base
	if hasWork {
		w.Notes.Add("The earlier work was copied onto the default branch, as a teammate's request gets no other. " +
			"It also stays on `" + old.Branch + "`.")
	}
	if !keepOld {
		if err := old.Discard(ctx, ownerGit, hasWork); err != nil {
			return worktree.Tree{}, err
		}
	}
	tree, err := w.createTree(ctx, old.Project, old.Branch, tip, worktree.Lent)
	tree.Base = base
	return tree, err
}

// catchUp brings a tree that was kept after its landing up to date, or notes that it is not.
func (w *Workspace) catchUp(ctx context.Context, record Record) Record {
	tree, err := record.Tree.CatchUp(ctx, w.git)
	if err != nil {
		w.logf("Its tree was not brought up to date: %v", err)
		w.Notes.Add("The worktree lacks what was committed since this thread's work landed, as its uncommitted files are in the way. " +
			"A new thread gets the newest code.")
	}
	if tree.Base != record.Tree.Base {
		record.Tree = tree
		record.Checked = tree.Base
	}
	return record
}

// createTree makes a tree. It first records the plan, so that a failure or a crash
// leaves no worktree or branch that teamroom knows nothing of.
func (w *Workspace) createTree(ctx context.Context, repo git.Repo, branch, commit string, access worktree.Access) (worktree.Tree, error) {
	plan, err := worktree.Plan(ctx, w.agentGit(), repo, branch)
	if err != nil {
		return worktree.Tree{}, err
	}
	if err := w.update(func(record *Record) { record.Making = plan }); err != nil {
		return worktree.Tree{}, err
	}
	return worktree.Create(ctx, w.agentGit(), repo, w.treesDir(), plan.Branch, commit, access)
}

// undoHalfMadeTree removes a tree that createTree began, and that never became the record's.
func (w *Workspace) undoHalfMadeTree(ctx context.Context, record Record) {
	if record.Making.Branch == "" {
		return
	}
	if err := record.Making.Undo(ctx, w.git, w.treesDir()); err != nil {
		w.daemonLog.Warn("cannot remove a half-made worktree", "branch", record.Making.Branch, "why", err)
	}
	w.tryUpdate(func(stored *Record) { stored.Making = worktree.Planned{} })
}

func (w *Workspace) branchName(title string) string {
	if w.spec.Isolated {
		return BranchName(w.spec.Agent, title, w.spec.Ask.ID)
	}
	return BranchName(w.spec.Agent, title, w.spec.Ask.Root())
}

// treeFailure keeps git's own error for the daemon's log, behind words that are fit for the room.
func treeFailure(err error) error { return fmt.Errorf("%w: %w", errNoTree, err) }

// explainToTeammate words the failure to give the owner's work to a lent turn.
func explainToTeammate(err error) error {
	unfinished, isUnfinished := errors.AsType[worktree.Unfinished](err)
	if !isUnfinished {
		return treeFailure(err)
	}
	return driver.Failure(fmt.Sprintf("%v, which its owner must see to first", unfinished))
}
