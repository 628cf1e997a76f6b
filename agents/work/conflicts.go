package work

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Two open branches of a space may conflict. The machine that has the newer one looks, so that each pair is merged once, and only
// if the two change a file in common. It says what it found in one event, which marks both pieces until either branch moves or ends.

const (
	// comparedFor is how long after its last commit a branch is compared with others.
	comparedFor = 14 * 24 * time.Hour
	// maxCompared is with how many branches that share a file with it one commit is merged, the newest first.
	maxCompared = 20
	// maxConflictFiles is how many files a Conflict names, and maxPathColumns how much of each one's path.
	maxConflictFiles, maxPathColumns = 5, 200
)

// Conflict is another thread's branch, at a commit, that a branch cannot be merged with.
type Conflict struct {
	Thread room.ID  `cbor:"1,keyasint"`
	Commit string   `cbor:"2,keyasint"`
	Files  []string `cbor:"3,keyasint"`
}

// comparison is all the conflicts that have been found for a commit.
type comparison struct {
	Commit string     `cbor:"1,keyasint"`
	With   []Conflict `cbor:"2,keyasint"`
}

// ConflictsAmong returns the conflicts that still hold among some pieces, for both threads of each.
func ConflictsAmong(pieces []Piece) map[talk.Where][]Conflict {
	commits := make(map[talk.Where]string, len(pieces))
	for _, piece := range pieces {
		if piece.IsOpen() && piece.hasBranch() {
			commits[piece.Thread] = piece.Branch.Commit
		}
	}
	byThread := map[talk.Where][]Conflict{}
	for _, piece := range pieces {
		for _, conflict := range piece.Conflicts {
			other := talk.Where{Space: piece.Thread.Space, Thread: conflict.Thread}
			if commits[piece.Thread] == "" || commits[other] == "" || commits[other] != conflict.Commit {
				continue
			}
			byThread[piece.Thread] = append(byThread[piece.Thread], conflict)
			byThread[other] = append(byThread[other], Conflict{Thread: piece.Thread.Thread, Commit: piece.Branch.Commit, Files: conflict.Files})
		}
	}
	return byThread
}

// Comparer finds the conflicts of this machine's branches.
type Comparer struct {
	Store    *store.Store
	Git      git.Runner
	Projects *workspace.Projects
	Branches *workspace.Branches
	Log      *slog.Logger

	// paths has the files that each open branch changes, by its commit.
	paths map[string][]string
}

// progress is how far one of this machine's commits has been compared.
type progress struct {
	Thread talk.Where
	Commit string
	// Older is the latest arrival of the older branches that it was compared with.
	Older store.Seq
}

var progressByThread = store.NewTable[progress](store.Bound + "work.compared")

// Run compares each new commit, until ctx ends. While no piece changes it does nothing.
func (c *Comparer) Run(ctx context.Context) error {
	var seen uint64
	return c.Store.Changed().Until(ctx, func() (bool, error) {
		var due []dueBranch
		err := c.Store.View(func(tx *store.Tx) error {
			if generation := Generation(tx); generation != seen {
				seen = generation
				due = c.findDue(tx)
			}
			return nil
		})
		for _, branch := range due {
			if err == nil {
				err = c.compare(ctx, branch)
			}
		}
		return false, err
	})
}

// dueBranch is one of this machine's that has yet to be compared with some of the older ones.
type dueBranch struct {
	piece    Piece
	folder   string
	older    []Piece
	progress progress
}

// findDue also forgets the paths of the branches that are no longer open.
func (c *Comparer) findDue(tx *store.Tx) []dueBranch {
	oldest := room.Clock(tx.Now().Add(-comparedFor).UnixMicro())
	pieces := slices.DeleteFunc(Open(tx), func(piece Piece) bool { return !piece.hasBranch() })
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Compare(a.Branch.Made, b.Branch.Made) })

	var due []dueBranch
	stillOpen := map[string][]string{}
	older := map[room.SpaceID][]Piece{}
	latest := map[room.SpaceID]store.Seq{}
	for _, piece := range pieces {
		if piece.Branch.Made < oldest {
			continue
		}
		if paths, known := c.paths[piece.Branch.Commit]; known {
			stillOpen[piece.Branch.Commit] = paths
		}
		space := piece.Thread.Space
		if piece.Branch.Maker.Device == tx.Device() && len(older[space]) > 0 {
			now := progress{Thread: piece.Thread, Commit: piece.Branch.Commit, Older: latest[space]}
			before, _ := progressByThread.Get(tx, piece.Thread.Key())
			if before.Commit != now.Commit || before.Older < now.Older {
				due = append(due, dueBranch{piece: piece, folder: workspace.Folder(tx, space), older: slices.Clip(older[space]), progress: now})
			}
		}
		older[space] = append(older[space], piece)
		for _, id := range piece.Branch.Bundles {
			bundle, _ := tx.Event(id) // one that has yet to arrive counts once it has
			latest[space] = max(latest[space], bundle.Seq)
		}
	}
	c.paths = stillOpen
	return due
}

// compare merges a branch with the older ones that share a file with it, and tells the room of any conflicts that are new.
func (c *Comparer) compare(ctx context.Context, due dueBranch) error {
	conflicts, err := c.conflictsOf(ctx, due)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		c.Log.Warn("cannot compare a branch with the others", "branch", due.piece.Branch.Branch, "why", err)
	}
	return c.Store.Update(func(tx *store.Tx) error {
		progressByThread.Put(tx, due.piece.Thread.Key(), due.progress)
		isKnown := func(a, b Conflict) bool { return a.Commit == b.Commit }
		if len(conflicts) == 0 || slices.EqualFunc(conflicts, due.piece.Conflicts, isKnown) {
			return nil
		}
		draft := conflicted.Draft(markHeader(due.piece.Thread), comparison{Commit: due.piece.Branch.Commit, With: conflicts})
		draft.Insist = true
		_, err := tx.Write(draft)
		return err
	})
}

func (c *Comparer) conflictsOf(ctx context.Context, due dueBranch) ([]Conflict, error) {
	project, err := c.Projects.Open(ctx, due.folder)
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, path := range c.pathsOf(ctx, project, due.piece) {
		changed[path] = true
	}
	var conflicts []Conflict
	merged := 0
	for _, other := range slices.Backward(due.older) {
		if merged == maxCompared {
			break
		}
		if !slices.ContainsFunc(c.pathsOf(ctx, project, other), func(path string) bool { return changed[path] }) {
			continue
		}
		merged++
		err := worktree.TryMerge(ctx, c.Git, project, due.piece.Branch.Commit, other.Branch.Commit)
		files, isConflict := errors.AsType[worktree.Conflict](err)
		// A branch that was merged by hand is under way no more.
		if isConflict && !worktree.Within(ctx, c.Git, project, other.Branch.Commit, "HEAD") {
			conflicts = append(conflicts, Conflict{Thread: other.Thread.Thread, Commit: other.Branch.Commit, Files: firstFiles(files)})
		}
	}
	return conflicts, nil
}

// firstFiles returns those that a Conflict names. A path need not be UTF-8, as a text in an event must.
func firstFiles(files []string) []string {
	var named []string
	for _, file := range files[:min(len(files), maxConflictFiles)] {
		named = append(named, text.Clip(strings.ToValidUTF8(file, "�"), maxPathColumns))
	}
	return named
}

// pathsOf returns the files that a piece's branch changes. One that cannot be had now changes none, and is tried again for the next commit.
func (c *Comparer) pathsOf(ctx context.Context, project git.Repo, piece Piece) []string {
	branch := piece.Branch
	if paths, known := c.paths[branch.Commit]; known {
		return paths
	}
	if c.Branches.Bring(ctx, project, room.TalkIn(piece.Thread.Space), branch.Bundles, branch.Base, branch.Commit) != nil {
		return nil
	}
	paths, err := worktree.ChangedPaths(ctx, c.Git, project, branch.Base, branch.Commit)
	if err == nil {
		c.paths[branch.Commit] = paths
	}
	return paths
}
