package workspace

import (
	"context"
	"os"

	"teamroom/agents/driver"
	"teamroom/internal/base/paths"
	"teamroom/room"
)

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
	// Newest is the work that a thread's tree goes on from, which may be none.
	Newest Newest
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
	opener := w.newOpener(need)
	record, err := opener.openTree(ctx, previous)
	w.startCommit = opener.startCommit
	w.conflict = opener.conflict
	w.made = opener.made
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
	} else if part, within := paths.Relative(record.Tree.Project.Dir, need.Folder); within && part != "." {
		record.Part = part
	}
	if need.OwnerFiles != nil && need.AskedByOwner && !w.spec.Isolated && record.Kind != driver.Lent {
		w.ownerFiles = need.OwnerFiles()
	}
	if !w.canResume(previous, record) {
		record.Session = ""
		record.Own = ""
	}
	return record, w.stored.update(func(stored *Record) { *stored = record })
}

func (w *Workspace) newOpener(need Need) *opener {
	return &opener{
		spec: w.spec, need: need, git: w.git, agentGit: w.agentGit(), treesDir: w.treesDir(), projects: w.projects, branches: w.branches,
		spares: w.spares, stored: w.stored, view: w.view, commitByHand: w.commitByHand, notes: &w.Notes, logf: w.logf,
	}
}

// canResume reports whether the session of the previous turn may go on in this one.
func (w *Workspace) canResume(previous, current Record) bool {
	// A conversation that was told the owner's files does not go on for anyone else.
	if current.Own != "" && w.ownerFiles == "" {
		return false
	}
	return current.Kind == previous.Kind && current.Tree.Repo == previous.Tree.Repo && current.Engine == previous.Engine
}
