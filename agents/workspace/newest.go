package workspace

import (
	"context"
	"errors"
	"slices"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/room"
	"teamroom/room/store"
)

// This file has a thread's tree go on from the thread's newest work, whoever made that.

// Newest is the newest work of a thread, as the room tells it.
type Newest struct {
	Commits
	// Maker is the agent that made it, or with no agent the person who did by hand.
	Maker room.Mention
	// Replaced is the commits that the thread's work has had before.
	Replaced       []string
	IsGoal, Landed bool
}

func (o *opener) madeNewest() bool {
	maker := o.need.Newest.Maker
	return maker.Device == o.stored.store.Device() && maker.Agent == o.spec.Agent
}

// isOwnersOwn reports whether the newest work is from a tree of this machine's that has nobody else's.
func (o *opener) isOwnersOwn() bool {
	maker := o.need.Newest.Maker
	source := Spec{Ask: o.spec.Ask, Agent: maker.Agent}
	// If the store cannot be read, the work counts as someone else's.
	record := store.ReadOr(o.stored.store, Record{}, storedRecord{key: []byte(source.key())}.read)
	return maker.Device == o.stored.store.Device() && record.Tree.Branch != "" && !record.Shared
}

// obtainNewest reports whether the tree is to take the thread's newest work, and if so gets that into the project.
func (o *opener) obtainNewest(ctx context.Context, project git.Repo, record Record) (takes bool, err error) {
	newest := o.need.Newest
	hasTree := record.Tree.Project == project
	switch {
	case newest.Work == "" || newest.Landed:
		return false, nil
	case hasTree && record.Took == newest.Work:
		return false, nil
	case hasTree && o.madeNewest() && o.spec.Agent != "":
		return false, nil
	case o.madeNewest() && !worktree.Has(ctx, o.git, project, newest.Work):
		// The space has been given another project since.
		return false, nil
	}
	if err := o.branches.Bring(ctx, project, o.spec.Ask.Stream, newest.Bundles, newest.Base, newest.Work); err != nil {
		return false, err
	}
	if !hasTree && o.spec.Agent != "" && worktree.IsMerged(ctx, o.git, project, newest.Work) {
		// It was merged by hand, so a new tree has it.
		return false, nil
	}
	// A goal may build on its keeper's own branch, if they asked for it. Other work that is shared from now on must not.
	staysPrivate := o.need.AskedByOwner && (newest.IsGoal || o.isOwnersOwn() && !record.Shared)
	if staysPrivate {
		return true, nil
	}
	return true, o.refuseIfPrivate(ctx, project, newest.Commits)
}

func (o *opener) baseOfNewest(ctx context.Context, project git.Repo) (string, error) {
	newest := o.need.Newest
	if newest.IsGoal && o.spec.Agent != "" {
		// Its base may be a commit that only its keeper had.
		return newest.Base, nil
	}
	return worktree.BaseOf(ctx, o.git, project, newest.Base, newest.Work)
}

// takeNewest moves the tree to the newest work, with what it has of its own. An agent is left any conflicts of that to settle.
func (o *opener) takeNewest(ctx context.Context, record Record) (Record, error) {
	newest := o.need.Newest
	ownerGit := o.projects.Git()
	if _, err := o.commitByHand(ctx, record); err != nil {
		return Record{}, err
	}
	commit, err := record.Tree.WithWork(ctx, o.agentGit, newest.Work, worktree.Lineage{Took: record.Took, Replaced: newest.Replaced})
	if conflict, conflicts := errors.AsType[worktree.Conflict](err); conflicts && o.spec.Agent != "" {
		o.conflict = conflict
	} else if err != nil {
		return Record{}, err
	}
	base, err := o.baseOfNewest(ctx, record.Tree.Project)
	if err != nil {
		return Record{}, err
	}
	record.Tree, err = record.Tree.MoveTo(ctx, ownerGit, commit)
	if err != nil {
		return Record{}, err
	}
	if worktree.Within(ctx, o.git, record.Tree.Project, record.Tree.Base, base) {
		record.Tree.Base = base
	}
	record.Took = newest.Work
	record.Checked = commit
	return record, nil
}

// followLanding moves a tree whose work was squashed on another machine to the default branch, once that has the work.
func (o *opener) followLanding(ctx context.Context, record Record) Record {
	newest := o.need.Newest
	if !newest.Landed {
		return record
	}
	tip := record.Tree.Tip(ctx, o.git)
	if !newest.Includes(tip) || !worktree.Has(ctx, o.git, record.Tree.Project, newest.Work) || !record.Tree.Unlanded(ctx, o.git) {
		return record
	}
	main, err := worktree.DefaultWith(ctx, o.git, record.Tree.Project, newest.Work)
	if err == nil && main != "" {
		err = record.Tree.Follow(ctx, o.projects.Git(), main)
	}
	if err != nil {
		o.logf("Its tree does not follow its landed work: %v", err)
	} else if main != "" {
		record.Tree.Base = main
		record.Checked = main
	}
	return record
}

// Includes reports whether a commit is the newest work, or one that it has taken the place of.
func (n Newest) Includes(commit string) bool {
	return commit != "" && (commit == n.Work || slices.Contains(n.Replaced, commit))
}
