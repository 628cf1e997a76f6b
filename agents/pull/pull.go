// Package pull keeps a thread and its pull request in step, on the machine that opened that.
//
// [Requests.Send] pushes work and opens its pull request (send.go). From then on [Requests.Run] polls GitHub (poll.go), posts what it
// finds (report.go, anchor.go), and pushes the thread's new revisions if the owner asked for them (follow.go).
// Each pull request has a row in the store, which changes in the transaction that posts, so nothing is posted twice.
package pull

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"teamroom/agents"
	"teamroom/agents/github"
	"teamroom/agents/work"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Requests is the pull requests that this machine has opened for one team.
type Requests struct {
	Store  *store.Store
	Agents *agents.Agents
	GitHub github.Client
	// Secrets returns what is masked in GitHub's text.
	Secrets func() text.Secrets
	Log     *slog.Logger

	// mu is held from reading a row to saving it, and guards the rest.
	mu sync.Mutex
	// polled is when each host was last asked, and limitedUntil when it may be again after a rate limit.
	polled, limitedUntil map[string]time.Time
}

// watch is what is stored of a pull request. Its field names are its format.
type watch struct {
	Thread  talk.Where
	Address string
	Route   github.Route
	// Branch is its name on the remote.
	Branch string
	// Pushes is what this machine has pushed, oldest first, and Others the newest commit that someone else had pushed before one of those.
	Pushes []push
	Others string

	// Held is the thread's commit if that waits for the owner to push it, and WhyHeld is for them alone.
	Held, WhyHeld string

	// Head and Activity are GitHub's as last seen, and Changed is when anything last differed.
	Head, Activity string
	Changed        time.Time
	// Posted is the ids of the comments that the thread has, and Reports the message about each failed check, by its id.
	Posted  []string
	Reports map[string]room.ID
	// Problem is the kind of the failure that the thread was told of, until a poll succeeds.
	Problem string
}

// push is one that this machine has made.
type push struct {
	// Head is the commit that the remote got. It is a copy of the owner's if they sign commits.
	Head string
	// Work is the thread's commit at the time, and HasMore says that changes made by hand went with it.
	Work    string
	HasMore bool
}

// A thread's row is in one of these. That of a pull request that has ended is kept for the next, which has the same branch.
var (
	openWatches  = store.NewTable[watch](store.Bound + "pull.open")
	endedWatches = store.NewTable[watch](store.Bound + "pull.ended")
)

func (w watch) lastPush() push {
	if len(w.Pushes) == 0 {
		return push{}
	}
	return w.Pushes[len(w.Pushes)-1]
}

// name is "PR #212".
func (w watch) name() string {
	if pull, isKnown := github.PullAt(w.Address); isKnown {
		return fmt.Sprint("PR #", pull.Number)
	}
	return "The pull request"
}

func (w watch) save(tx *store.Tx) { openWatches.Put(tx, w.Thread.Key(), w) }

func (w watch) end(tx *store.Tx) {
	openWatches.Delete(tx, w.Thread.Key())
	endedWatches.Put(tx, w.Thread.Key(), w)
}

func (w watch) notify(tx *store.Tx, format string, args ...any) error {
	return work.Notify(tx, w.Thread, room.Message{Text: fmt.Sprintf(format, args...), Aside: true})
}

// watched is a pull request with its thread's work.
type watched struct {
	watch
	piece work.Piece
}

// isOver reports whether the work no longer has the pull request, or another machine has taken that on.
func (w watched) isOver(tx *store.Tx) bool {
	return w.piece.PullRequest != w.Address || w.piece.Opener.Device != tx.Device() || w.piece.Branch.Landed || w.piece.IsExpired(tx.Now())
}

// listWatched returns the pull requests to keep up with, and those that are over. Those of discarded work are in neither.
func listWatched(tx *store.Tx) (live, over []watched) {
	for _, row := range openWatches.All(tx) {
		next := watched{watch: row}
		next.piece, _ = work.Of(tx, row.Thread) // with none it is over
		if next.isOver(tx) {
			over = append(over, next)
		} else if next.piece.State != work.Discarded {
			live = append(live, next)
		}
	}
	return live, over
}

// live returns the pull requests to keep up with, and ends the rows of those that are over.
func (r *Requests) live() ([]watched, error) {
	var live, over []watched
	err := r.Store.View(func(tx *store.Tx) error {
		live, over = listWatched(tx)
		return nil
	})
	if err != nil || len(over) == 0 {
		return live, err
	}
	return live, r.Store.Update(func(tx *store.Tx) error {
		for _, w := range over {
			w.end(tx)
		}
		return nil
	})
}

// Run keeps up with the pull requests until ctx ends. While there is none it sets no timer.
func (r *Requests) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		changed := r.Store.Changed().Next()
		next, err := r.step(ctx)
		if err != nil {
			return err
		}
		var due <-chan time.Time
		if !next.IsZero() {
			due = time.After(next.Sub(r.Store.Now()))
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
		}
	}
	return nil
}

// step does what is due, and returns when the next poll is.
func (r *Requests) step(ctx context.Context) (time.Time, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	live, err := r.live()
	if err != nil {
		return time.Time{}, err
	}
	for _, w := range live {
		if w.isBehind() {
			// That changes the store, which brings on the next step.
			return r.Store.Now(), r.follow(ctx, w)
		}
	}
	return r.pollDue(ctx, live)
}
