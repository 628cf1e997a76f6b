package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
)

const (
	errNoFolder      driver.Failure = "its owner has named no folder for this space, or a rule holds it to answers"
	errNoTree        driver.Failure = "git could not make its worktree; its owner's daemon.log says why"
	errPrivateCommit driver.Failure = "the work builds on a branch of its owner's that they have not pushed"
)

var errNoCommit = errors.New("the task's commits could not be had")

// opener makes or reopens the tree that one turn needs.
type opener struct {
	spec Spec
	need Need
	git  git.Runner
	// agentGit makes commits in the agent's name.
	agentGit git.Runner
	// treesDir is where a new tree is made.
	treesDir     string
	projects     *Projects
	branches     *Branches
	spares       *spares
	stored       storedRecord
	view         gitView
	commitByHand func(ctx context.Context, record Record, released ...string) (worktree.Report, error)
	notes        *Notes
	logf         func(format string, args ...any)

	// startCommit is the branch's commit as the turn begins, and conflict the files that are left marked in its tree.
	startCommit string
	conflict    worktree.Conflict
	made        madeTree
}

// madeTree is the tree that an opener has made, if any.
type madeTree struct {
	dir string
	// pristineAt, if set, is its commit as it was seen to have nothing loose and to omit nothing.
	pristineAt string
}

// openTree returns the record with the turn's kind, and its tree if it gets one.
func (o *opener) openTree(ctx context.Context, record Record) (Record, error) {
	record.Kind = driver.AnswersOnly
	switch {
	case o.need.Folder == "" && (o.need.Kind == driver.Lent || o.need.Exact):
		return Record{}, errNoFolder
	case o.need.Folder == "":
		return record, nil
	case !o.spec.Isolated:
		// Half a checkout would be taken for the agent's work, so a stop waits.
		return o.openThreadTree(context.WithoutCancel(ctx), record)
	}
	record, err := o.createTaskTree(ctx)
	if errors.Is(err, errNoCommit) && o.need.Kind == driver.Review && !o.need.Exact {
		return Record{Kind: driver.AnswersOnly}, nil
	}
	return record, err
}

// createTaskTree makes the tree of an isolated turn: at its base, with any earlier work joined to that.
func (o *opener) createTaskTree(ctx context.Context) (Record, error) {
	project, err := o.projects.Open(ctx, o.need.Folder)
	if err != nil {
		return Record{}, err
	}
	if err := o.obtain(ctx, project, o.need.Task); err != nil {
		return Record{}, errors.Join(err, errNoCommit)
	}
	ctx = context.WithoutCancel(ctx)
	tree, err := o.createTree(ctx, project, o.branchName(), o.need.Task.Base, worktree.Lent)
	o.startCommit = tree.Base
	if err != nil {
		return Record{}, treeFailure(err)
	}
	if err := o.advanceToWork(ctx, project, tree); err != nil {
		return Record{}, treeFailure(err)
	}
	return Record{Tree: tree, Kind: o.need.Kind, Shared: true}, nil
}

// advanceToWork moves a task's new tree on to its earlier work, if it has any. A turn that
// builds gets that merged with its base, and conflicts are left marked for the agent.
func (o *opener) advanceToWork(ctx context.Context, project git.Repo, tree worktree.Tree) error {
	start := o.need.Task.Work
	if start == "" {
		return nil
	}
	if o.need.Kind == driver.Lent {
		merged, err := worktree.Join(ctx, o.agentGit, project, tree.Base, start, "Merge the earlier attempt")
		conflict, isConflict := errors.AsType[worktree.Conflict](err)
		if err != nil && !isConflict {
			return err
		}
		start = merged
		o.conflict = conflict
	}
	return tree.Advance(ctx, o.agentGit, start)
}

// obtain gets commits into the project. It fails if someone else's request would get the owner's unpushed branches with them.
func (o *opener) obtain(ctx context.Context, project git.Repo, commits Commits) error {
	if err := o.branches.Bring(ctx, project, o.spec.Ask.Stream, commits.Bundles, commits.Base, commits.Work); err != nil {
		return err
	}
	if o.need.AskedByOwner {
		return nil
	}
	return o.refuseIfPrivate(ctx, project, commits)
}

func (o *opener) refuseIfPrivate(ctx context.Context, project git.Repo, commits Commits) error {
	private, err := worktree.IsPrivate(ctx, o.git, project, commits.Base, commits.Work)
	if err != nil {
		return err
	}
	if private {
		return errPrivateCommit
	}
	return nil
}

// openThreadTree returns the record with its thread's tree made or reopened.
func (o *opener) openThreadTree(ctx context.Context, record Record) (Record, error) {
	project, err := o.projects.Open(ctx, o.need.Folder)
	if err != nil {
		return Record{}, err
	}
	takes, err := o.obtainNewest(ctx, project, record)
	if err != nil {
		return Record{}, err
	}
	// A turn on anyone else's work is a lent one, whoever asks.
	isLent := !o.need.AskedByOwner || takes && !o.isOwnersOwn()
	if record.Tree.Project == project {
		record, err = o.reopenThreadTree(ctx, record, isLent)
	} else {
		record, err = o.createThreadTree(ctx, record, project, isLent, takes)
	}
	if err != nil {
		return Record{}, err
	}
	record.Shared = record.Shared || isLent
	if takes {
		record, err = o.takeNewest(ctx, record)
	}
	if err != nil {
		return Record{}, explainToTeammate(err)
	}
	record = o.catchUp(ctx, record)
	o.startCommit = record.Tree.Tip(ctx, o.git)
	record.Kind = driver.Yours
	if record.Shared {
		record.Kind = driver.Lent
	}
	return record, nil
}

// createThreadTree makes a thread's tree. If that takes the thread's newest work, it begins at the base of that.
func (o *opener) createThreadTree(ctx context.Context, record Record, project git.Repo, isLent, takes bool) (Record, error) {
	record.Shared = false
	record.Since = ""
	record.Took = ""
	record.Uncommitted = nil
	access := worktree.Own
	if isLent && o.spec.Agent != "" {
		access = worktree.Lent
	}
	var base string
	var err error
	if takes {
		base, err = o.baseOfNewest(ctx, project)
	}
	if err == nil {
		record.Tree, err = o.createTree(ctx, project, o.branchName(), base, access)
	}
	if err != nil {
		return Record{}, treeFailure(err)
	}
	return record, nil
}

func (o *opener) reopenThreadTree(ctx context.Context, record Record, isLent bool) (Record, error) {
	if err := o.view.close(ctx, record.Tree); err != nil {
		return Record{}, treeFailure(err)
	}
	tree, restored, err := record.Tree.Reopen(ctx, o.git)
	if err != nil {
		return Record{}, treeFailure(err)
	}
	record.Tree = tree
	if restored {
		o.notes.Add("The worktree had been deleted or emptied, or its branch was gone, so it was made again.")
		record.Furnished = ""
	}
	if !isLent || record.Shared {
		return record, nil
	}
	// The owner's turns may have left secrets in the tree's ignored and decrypted files.
	record.Tree, err = o.moveToLentTree(ctx, record)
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
func (o *opener) moveToLentTree(ctx context.Context, record Record) (worktree.Tree, error) {
	old := record.Tree
	ownerGit := o.projects.Git()
	if _, err := o.commitByHand(ctx, record); err != nil {
		return worktree.Tree{}, err
	}
	base, tip, err := old.OntoDefault(ctx, o.agentGit)
	if err != nil {
		return worktree.Tree{}, err
	}
	keepOld := old.Files().Holds(ctx, ownerGit, record.Given)
	if keepOld {
		o.notes.Add("This is a fresh worktree. The earlier one stays, with its owner's files that are in no commit; " +
			"`git worktree list` shows it.")
	}
	if base == old.Base {
		return old.Afresh(ctx, ownerGit, keepOld)
	}
	hasWork := tip != base
	if hasWork {
		o.notes.Add("The earlier work was copied onto the default branch, as a teammate's request gets no other. " +
			"It also stays on `" + old.Branch + "`.")
	}
	if !keepOld {
		if err := old.Discard(ctx, ownerGit, hasWork); err != nil {
			return worktree.Tree{}, err
		}
	}
	tree, err := o.createTree(ctx, old.Project, old.Branch, tip, worktree.Lent)
	tree.Base = base
	return tree, err
}

// catchUp brings a tree that was kept after its landing up to date, or notes that it is not.
func (o *opener) catchUp(ctx context.Context, record Record) Record {
	record = o.followLanding(ctx, record)
	tree, err := record.Tree.CatchUp(ctx, o.git)
	if err != nil {
		o.logf("Its tree was not brought up to date: %v", err)
		o.notes.Add("The worktree lacks what was committed since this thread's work landed, as its uncommitted files are in the way. " +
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
func (o *opener) createTree(ctx context.Context, repo git.Repo, branch, commit string, access worktree.Access) (worktree.Tree, error) {
	plan, err := worktree.Plan(ctx, o.agentGit, repo, branch)
	if err != nil {
		return worktree.Tree{}, err
	}
	if err := o.stored.update(func(record *Record) { record.Making = plan }); err != nil {
		return worktree.Tree{}, err
	}
	spare, release := o.spares.borrow(o.spec.Ask.Stream.Space)
	defer release()
	tree, pristine, err := spare.Create(ctx, o.agentGit, repo, o.treesDir, plan.Branch, commit, access)
	o.made = madeTree{dir: tree.Dir}
	if pristine {
		o.made.pristineAt = tree.Base
	}
	return tree, err
}

func (o *opener) branchName() string {
	if o.spec.Isolated {
		return BranchName(o.spec.Agent, o.need.Title, o.spec.Ask.ID)
	}
	return BranchName(cmp.Or(o.spec.Agent, byHandFolder), o.need.Title, o.spec.Ask.Root())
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
