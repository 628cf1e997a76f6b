// Package board lists every piece of work by what it needs, lets people discard one, and finds the branches that would conflict.
//
// The rules are in package agents/work.
package board

import (
	"log/slog"
	"maps"
	"time"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/wake"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	// firstRows is how many rows of a long board are sent before the rest, which is more than a screen has.
	firstRows = 100
	// boardGap merges a burst of changes into one board.
	boardGap = 100 * time.Millisecond
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Agents *agents.Agents
	Goals  *goal.Goals
	Git    git.Runner
	// StopHuddles ends those of a message's thread that the owner may stop, and counts them.
	StopHuddles func(*store.Tx, room.Event) (int, error)
	Log         *slog.Logger
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.ListWork, d.list)
	serve.Stream(r, api.WatchBoard, d.watch)
	d.registerDiscard(r)

	r.Overview.Add("work", serve.Section(d.countForOverview))
	r.TeamGlance.Add("work", func(glance *api.Glance) error {
		return d.Store.View(func(tx *store.Tx) error {
			glance.Waiting += len(work.WaitingForYou(tx))
			return nil
		})
	})
	comparer := &work.Comparer{Store: d.Store, Git: d.Git, Projects: d.Agents.Projects, Branches: d.Agents.Branches, Log: d.Log}
	r.OnlineWorkers.Add("conflicts", comparer.Run)
}

func (d Deps) list(_ *serve.Request, in api.ListWorkInput) ([]api.Work, error) {
	approvals, err := d.approvals()
	if err != nil {
		return nil, err
	}
	return store.Read(d.Store, func(tx *store.Tx) []api.Work {
		pieces := work.Open(tx)
		if in.All {
			pieces = append(pieces, work.Ended(tx)...)
		}
		board := newListing(tx, pieces, approvals)
		return board.rows(len(pieces))
	})
}

// boardKey is all that a board is made of. While it stays the same, so does the board.
type boardKey struct {
	generation uint64
	rules      *rules.State
	approvals  approvals
}

func (k boardKey) equals(other boardKey) bool {
	return k.generation == other.generation && k.rules == other.rules && maps.Equal(k.approvals, other.approvals)
}

func (d Deps) currentKey() (key boardKey, err error) {
	key.approvals, err = d.approvals()
	if err != nil {
		return key, err
	}
	err = d.Store.View(func(tx *store.Tx) error {
		key.generation = work.Generation(tx)
		key.rules = tx.Rules()
		return nil
	})
	return key, err
}

func (d Deps) watch(req *serve.Request, _ api.None, give func([]api.Work)) error {
	var sent boardKey
	// send gives at most some rows, and reports whether those may not be all.
	send := func(most int) (more bool, err error) {
		board, err := store.Read(d.Store, func(tx *store.Tx) []api.Work { return newListing(tx, work.Open(tx), sent.approvals).rows(most) })
		if err != nil {
			return false, err
		}
		give(board)
		return len(board) == most, req.Flush()
	}
	return req.Watch(func() (bool, error) {
		most := firstRows
		if sent.rules != nil {
			most = allRows
			wake.Sleep(req.Context, boardGap)
		}
		key, err := d.currentKey()
		if err != nil || key.equals(sent) {
			return false, err
		}
		sent = key
		more, err := send(most)
		if err == nil && more {
			_, err = send(allRows)
		}
		return false, err
	})
}

// countForOverview counts the threads whose work waits for you, with those in which your agents wait to be allowed.
func (d Deps) countForOverview(_ *serve.Request, overview *api.Overview) error {
	waiting, err := store.Read(d.Store, work.WaitingForYou)
	threads := map[room.ID]bool{}
	for _, thread := range waiting {
		threads[thread.Thread] = true
	}
	for _, agent := range overview.Agents {
		for _, turn := range agent.Turns {
			if agent.Owner == d.Store.Me().Handle && turn.State == api.AgentWaiting && !turn.Asks {
				threads[turn.Thread] = true
			}
		}
	}
	overview.Work = len(threads)
	return err
}
