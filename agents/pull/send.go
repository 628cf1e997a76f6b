package pull

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/github"
	"teamroom/agents/work"
	"teamroom/agents/worktree"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Plan is what `pr` is about to do, for the owner to agree to.
type Plan struct {
	Thread talk.Where
	Tree   worktree.Tree
	// Commit is what is pushed, and Work the thread's newest commit, which that has.
	Commit, Work string
	Route        github.Route
	// Branch is the name that it is pushed under.
	Branch string
	// Address is set if the work has a pull request already.
	Address string
	// IsPushed says that that has the commit.
	IsPushed bool
}

// Plan returns how a tree's commit would get to the pull request of a thread. It changes nothing.
func (r *Requests) Plan(ctx context.Context, thread talk.Where, tree worktree.Tree, commit string) (Plan, error) {
	if err := r.GitHub.Check(); err != nil {
		return Plan{}, fmt.Errorf("%w, or push %s yourself", err, tree.Branch)
	}
	var piece work.Piece
	var own watch
	err := r.Store.View(func(tx *store.Tx) error {
		piece, _ = work.Of(tx, thread)
		own, _ = openWatches.Get(tx, thread.Key())
		return nil
	})
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Thread: thread, Tree: tree, Commit: commit, Work: piece.Branch.Commit, Branch: tree.Branch, Address: piece.PullRequest}
	pull, isKnown := github.PullAt(plan.Address)
	switch {
	case plan.Address != "" && plan.Address == own.Address:
		plan.Route, plan.Branch = own.Route, own.Branch
		plan.IsPushed = own.lastPush().Work == commit && !own.lastPush().HasMore || own.lastPush().Head == commit
	case isKnown:
		plan.Route, plan.Branch, err = r.GitHub.RouteOf(ctx, r.Agents.Projects.Git(), tree.Project, pull)
		if err != nil {
			err = fmt.Errorf("%s has opened %s, which you cannot update: %w", r.Store.Rules().Handle(piece.Opener.Person), plan.Address, err)
		}
	default:
		plan.Address = ""
		plan.Route, err = r.GitHub.FindRoute(ctx, r.Agents.Projects.Git(), tree.Project)
	}
	return plan, err
}

// Send carries out a plan, and returns the pull request's address. One that is open already gets those of the words that are given.
func (r *Requests) Send(ctx context.Context, plan Plan, words github.Text, draft bool) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w, isOpen, err := r.findWatch(plan)
	if err != nil {
		return "", err
	}
	hasMoved := false
	if !plan.IsPushed {
		hasMoved, err = r.push(ctx, &w, plan)
	}
	if err != nil {
		return "", err
	}
	if plan.Address == "" {
		return r.open(ctx, w, plan, words, draft)
	}
	err = r.Store.Update(func(tx *store.Tx) error {
		if isOpen {
			w.save(tx)
		} else {
			// The machine that opened it goes on following it.
			w.end(tx)
		}
		if !hasMoved {
			return nil
		}
		return w.notifyOfPush(tx, plan.Address)
	})
	pull, isKnown := github.PullAt(plan.Address)
	if err == nil && isKnown && words != (github.Text{}) {
		err = r.GitHub.Edit(ctx, pull, words)
	}
	return plan.Address, err
}

// findWatch returns the row of a plan's branch, which is new if this machine has never pushed that.
func (r *Requests) findWatch(plan Plan) (w watch, isOpen bool, err error) {
	err = r.Store.View(func(tx *store.Tx) error {
		w, isOpen = openWatches.Get(tx, plan.Thread.Key())
		if !isOpen {
			w, _ = endedWatches.Get(tx, plan.Thread.Key())
		}
		return nil
	})
	if err == nil && isOpen && plan.Address == "" && !r.isOver(w) {
		return w, true, errors.New("that work has just got a pull request; `pr` again updates it")
	}
	if w.Route != plan.Route || w.Branch != plan.Branch {
		w = watch{Thread: plan.Thread, Route: plan.Route, Branch: plan.Branch}
	}
	return w, isOpen && w.Address == plan.Address, err
}

func (r *Requests) isOver(w watch) bool {
	return store.ReadOr(r.Store, false, func(tx *store.Tx) bool {
		piece, _ := work.Of(tx, w.Thread)
		return watched{watch: w, piece: piece}.isOver(tx)
	})
}

// push sends a plan's commit, and notes that in a row which the caller saves. It reports whether the remote lacked it.
func (r *Requests) push(ctx context.Context, w *watch, plan Plan) (hasMoved bool, err error) {
	target := worktree.Target{Remote: w.Route.HeadRemote, Upstream: w.Route.BaseRemote, Branch: w.Branch, Keep: w.Others}
	for _, earlier := range w.Pushes {
		target.Own = append(target.Own, earlier.Head)
	}
	pushed, err := plan.Tree.PushCommit(ctx, r.Agents.Projects.Git(), plan.Commit, target)
	if errors.Is(err, worktree.ErrOthersPushed) {
		return false, fmt.Errorf("%w. To take those in, run `git pull --no-rebase %s %s` in `teamroom checkout %s`, and then `handback`",
			err, target.Remote, target.Branch, w.Thread.Thread.Short())
	}
	if err != nil {
		return false, err
	}
	if pushed.Over != "" && pushed.Over != pushed.Head && !slices.Contains(target.Own, pushed.Over) {
		w.Others = pushed.Over
	}
	w.Pushes = append(w.Pushes, push{Head: pushed.Head, Work: plan.Work, HasMore: plan.Commit != plan.Work})
	w.Held, w.WhyHeld = "", ""
	w.Changed = r.Store.Now()
	return pushed.Over != pushed.Head, nil
}

// notifyOfPush tells the thread that a pull request has its newest work, and so no longer the checks that it had.
func (w watch) notifyOfPush(tx *store.Tx, address string) error {
	w.Address = address
	if err := work.RecordChecks(tx, w.Thread, work.Checks{}); err != nil {
		return err
	}
	return w.notify(tx, "%s now has this work.", w.name())
}

// open opens the pull request of a branch that is pushed.
func (r *Requests) open(ctx context.Context, w watch, plan Plan, words github.Text, draft bool) (string, error) {
	address, failure := r.GitHub.Open(ctx, plan.Tree.Project.Dir, plan.Route, plan.Branch, words, draft)
	if failure != nil {
		err := r.Store.Update(func(tx *store.Tx) error {
			w.end(tx)
			return nil
		})
		return "", errors.Join(fmt.Errorf("%s is pushed, but %w", plan.Branch, failure), err)
	}
	if address != w.Address {
		w.Posted, w.Reports = nil, nil
	}
	w.Address = address
	w.Head, w.Activity, w.Problem = "", "", ""
	if pull, isKnown := github.PullAt(address); isKnown && r.polled[pull.Host].Before(r.Store.Now().Add(-longestPause)) {
		// It has no news yet.
		r.notePoll(pull.Host)
	}
	return address, r.Store.Update(func(tx *store.Tx) error {
		endedWatches.Delete(tx, w.Thread.Key())
		w.save(tx)
		if err := work.RecordPullRequest(tx, w.Thread, address); err != nil {
			return err
		}
		return w.notify(tx, "Opened a pull request: %s", address)
	})
}
