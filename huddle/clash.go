package huddle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// Two branches under way in a space may conflict. The machine whose branch is the
// newer looks, so that only one tells of it.

// clashed says that the thread which is its target has been told of the one that it names.
const clashed room.KindOf[room.ID] = "huddle.clash"

// underWayFor is how long after its last turn a branch counts as under way.
const underWayFor = 14 * 24 * time.Hour

// unchecked holds the ends of turns whose branches have not been compared with the rest.
var unchecked = store.NewTable[store.Seq](store.Bound + "huddles.unchecked")

// BranchFollower notes each new branch.
func BranchFollower() store.Follower {
	return store.Follower{
		Name:  "huddles.branches",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && agents.LeftBranch(c.Event) },
		Act: func(tx *store.Tx, c store.Change) error {
			if workspace.Folder(tx, c.Stream.Space) != "" && tx.Now().Sub(c.Said()) < underWayFor {
				unchecked.Put(tx, c.Seq.Key(), c.Seq)
			}
			return nil
		},
	}
}

// WatchBranches tells of conflicts until ctx ends.
func (hs *Huddles) WatchBranches(ctx context.Context) error {
	return hs.Store.Changed().Until(ctx, func() (bool, error) {
		ends, err := store.Read(hs.Store, unchecked.All)
		for _, seq := range ends {
			if err = hs.compare(ctx, seq); err != nil {
				break
			}
		}
		return false, err
	})
}

func (hs *Huddles) compare(ctx context.Context, end store.Seq) error {
	var pairs [][2]agents.Turn // the newer first
	var folder string
	var caughtUp bool
	if err := hs.Store.View(func(tx *store.Tx) error {
		e := tx.At(end)
		fresh, ok := agents.Ends(tx, e.Event)
		folder, caughtUp = workspace.Folder(tx, e.Stream.Space), ok || tx.Now().Sub(e.Said()) > time.Minute
		var others []agents.Turn
		for _, newest := range agents.UnderWay(tx, e.Stream.Space, tx.Now().Add(-underWayFor)) {
			others = append(others, hs.underWay(tx, newest)...)
		}
		ok = ok && len(hs.underWay(tx, fresh)) > 0
		for _, other := range others {
			pair := [2]agents.Turn{fresh, other}
			if other.Ended > fresh.Ended {
				pair = [2]agents.Turn{other, fresh}
			}
			if ok && !fresh.Landed && other.Ask.Root() != e.Root() && pair[0].Agent.Device == tx.Device() && !told(tx, pair) {
				pairs = append(pairs, pair)
			}
		}
		return nil
	}); err != nil || !caughtUp {
		return err
	}
	for _, pair := range pairs {
		if files := hs.conflict(ctx, folder, pair); len(files) > 0 {
			if err := hs.Store.Update(func(tx *store.Tx) error { return hs.reportClash(tx, pair, files) }); err != nil {
				return err
			}
		}
	}
	return cmp.Or(ctx.Err(), hs.Store.Update(func(tx *store.Tx) error {
		if ctx.Err() == nil {
			unchecked.Delete(tx, end.Key())
		}
		return nil
	}))
}

// underWay returns the branches that a thread has under way, given its newest.
func (hs *Huddles) underWay(tx *store.Tx, newest agents.Turn) []agents.Turn {
	branches, special := hs.branches[newest.Task.Job]
	if !special {
		return []agents.Turn{newest}
	}
	return branches.UnderWay(tx, newest)
}

// conflict returns the files in which two branches do. One that cannot be had, or has landed, does in none.
func (hs *Huddles) conflict(ctx context.Context, folder string, pair [2]agents.Turn) worktree.Conflict {
	project, err := hs.Agents.Projects.Open(ctx, folder)
	if slices.ContainsFunc(pair[:], func(t agents.Turn) bool {
		bundles := append(slices.Clone(t.Task.Bundles), t.Said)
		return err != nil || hs.Agents.Branches.Bring(ctx, project, t.Ask.Stream, bundles, t.Branch.Commit) != nil ||
			worktree.Within(ctx, hs.Git, project, t.Branch.Commit, "HEAD")
	}) {
		return nil
	}
	_, err = worktree.Join(ctx, hs.Agents.Projects.Git(), project, pair[0].Branch.Commit, pair[1].Branch.Commit, "A trial merge")
	files, _ := errors.AsType[worktree.Conflict](err)
	return files
}

func told(tx *store.Tx, pair [2]agents.Turn) bool {
	return slices.ContainsFunc(about(tx, pair[0].Ask.Stream.Space, pair[0].Ask.Root()), func(e room.Event) bool {
		other, _ := clashed.Read(e)
		return other == pair[1].Ask.Root()
	})
}

// reportClash tells both threads that their branches conflict in some files.
func (hs *Huddles) reportClash(tx *store.Tx, pair [2]agents.Turn, files []string) (err error) {
	for i, here := range pair {
		other := pair[1-i]
		key := fmt.Sprint("clash ", here.Ask.Root(), other.Ask.Root())
		whose := cmp.Or(hs.branches[other.Task.Job].Owner, roster.NameOf(tx.Rules(), other.Agent))
		words := fmt.Sprintf("This branch would conflict with %s's in %s. That one is at %s",
			whose, text.Clip(strings.Join(files, ", "), 500), room.LinkToThread(other.Ask.Root()))
		_, said := agents.Notice(tx, here.Ask.Event, key+" notice", room.Message{Text: words, Mentions: []room.Mention{{Person: here.Ask.Person}}})
		d := clashed.Draft(room.Header{Stream: here.Ask.Stream, Thread: here.Ask.Root(), Target: here.Ask.Root()}, other.Ask.Root()).Keyed(key)
		d.Insist = true
		_, noted := tx.Write(d)
		err = errors.Join(err, said, noted)
	}
	return err
}
