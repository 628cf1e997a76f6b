package workspace

import (
	"log/slog"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/proc"
	"teamroom/room/store"
)

// Record is what is stored of a workspace. Its field names are its format.
type Record struct {
	// Tree is zero until the agent has worked in the project.
	Tree worktree.Tree
	// Making is set from just before a tree is made until it is saved as Tree.
	Making worktree.Planned
	// Shared says that the tree holds work that someone else asked for. It
	// makes the owner's own turns there lent ones too.
	Shared bool

	// Session is the driver's conversation, which was begun under Kind.
	Session string
	Kind    driver.Kind
	// Engine is the driver that has the session, and Own what it was told of the owner's own files.
	Engine, Own string
	// Told is the request of the last run that the session finished, or 0. The session has the thread up to there.
	Told store.Seq
	// Cost is that of the session so far, in dollars.
	Cost float64
	// Screen is the agent's own screen, as the owner last opened it here.
	Screen proc.Process

	// Furnished is the folder of the tree that has had its ignored files and its set-up command.
	Furnished string
	// Given is what the set-up left in the tree, and Before what was loose there as the last turn began.
	Given, Before worktree.Loose
	// Took is the thread's commit that the tree last took from another.
	Took string
	// Since is the branch's commit as the last turn began.
	Since string
	// Uncommitted is the entries of Loose for new files that a turn made and could not commit.
	// The next commit takes them for work, and not for the owner's own files.
	Uncommitted []string
	// Checked is the newest commit that is known to bring no secret, and Held the files that were kept out of it for theirs.
	Checked string
	Held    []string
	// Part is the space's folder within the project, if it is not all of it.
	Part string
	// Used is when a turn last began, and Key where the record is kept.
	Used time.Time
	Key  string
}

// SessionCost returns what the session that a turn would resume has cost so far. It is zero if there is none.
func (r Record) SessionCost() float64 {
	if r.Session == "" {
		return 0
	}
	return r.Cost
}

var records = store.NewTable[Record](store.Bound + "agents.desks")

// storedRecord is one workspace's row of the store.
type storedRecord struct {
	store *store.Store
	key   []byte
	log   *slog.Logger
}

func (s storedRecord) read(tx *store.Tx) Record {
	record, _ := records.Get(tx, s.key)
	return record
}

func (s storedRecord) update(change func(*Record)) error {
	return s.store.Update(func(tx *store.Tx) error {
		record := s.read(tx)
		change(&record)
		records.Put(tx, s.key, record)
		return nil
	})
}

// tryUpdate saves what a later turn needs, but this one can do without. It only logs a failure.
func (s storedRecord) tryUpdate(change func(*Record)) {
	if err := s.update(change); err != nil {
		s.log.Warn("cannot save a turn's state", "why", err)
	}
}
