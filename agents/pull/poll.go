package pull

import (
	"context"
	"errors"
	"slices"
	"time"

	"teamroom/agents/github"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const shortestPause, longestPause = 15 * time.Second, 10 * time.Minute

// pauseAfter returns the time between two polls of a pull request that has not changed for some time.
func pauseAfter(quiet time.Duration) time.Duration {
	return min(max(quiet/4, shortestPause), longestPause)
}

// nextPoll returns when a host is to be asked about its pull requests. They are asked about together, as that costs one request.
func (r *Requests) nextPoll(host string, all []watched) time.Time {
	polled := r.polled[host]
	pause := longestPause
	for _, w := range all {
		pause = min(pause, pauseAfter(polled.Sub(w.Changed)))
	}
	next := polled.Add(pause)
	if r.limitedUntil[host].After(next) {
		return r.limitedUntil[host]
	}
	return next
}

// pollDue polls each host whose time has come, and returns when the next one's does. That is zero if there is nothing to poll.
func (r *Requests) pollDue(ctx context.Context, live []watched) (next time.Time, err error) {
	byHost := map[string][]watched{}
	for _, w := range live {
		if pull, isKnown := github.PullAt(w.Address); isKnown {
			byHost[pull.Host] = append(byHost[pull.Host], w)
		}
	}
	for host, all := range byHost {
		if !r.nextPoll(host, all).After(r.Store.Now()) {
			r.notePoll(host)
			for some := range slices.Chunk(all, github.MaxPulls) {
				if err := r.poll(ctx, host, some); err != nil {
					r.Log.Info("pull requests could not be polled", "host", host, "why", err)
				}
			}
		}
		if due := r.nextPoll(host, all); next.IsZero() || due.Before(next) {
			next = due
		}
	}
	return next, ctx.Err()
}

func (r *Requests) notePoll(host string) {
	if r.polled == nil {
		r.polled = map[string]time.Time{}
	}
	// The wall clock counts the time for which a laptop sleeps.
	r.polled[host] = r.Store.Now().Round(0)
}

// poll asks how some pull requests of one host stand, and tells their threads. It asks nothing during a rate limit.
func (r *Requests) poll(ctx context.Context, host string, some []watched) error {
	if wait := r.limitedUntil[host].Sub(r.Store.Now()); wait > 0 {
		return r.tellProblem(some, github.RateLimit{Wait: wait})
	}
	pulls := make([]github.Pull, len(some))
	for i, w := range some {
		pulls[i], _ = github.PullAt(w.Address)
	}
	statuses, err := r.GitHub.Statuses(ctx, pulls)
	if err != nil {
		r.noteLimit(host, err)
		return r.tellProblem(some, err)
	}
	var failures error
	for i, w := range some {
		err := r.report(ctx, w, pulls[i], statuses[i])
		if r.noteLimit(host, err) {
			return r.tellProblem(some[i:], err)
		}
		if err != nil {
			failures = errors.Join(failures, r.tellProblem(some[i:i+1], err))
		}
	}
	return failures
}

// noteLimit reports whether a failure is a rate limit, and if so keeps its end.
func (r *Requests) noteLimit(host string, failure error) bool {
	limit, isLimit := errors.AsType[github.RateLimit](failure)
	if !isLimit {
		return false
	}
	if r.limitedUntil == nil {
		r.limitedUntil = map[string]time.Time{}
	}
	r.limitedUntil[host] = r.Store.Now().Round(0).Add(limit.Wait)
	return true
}

// problemOf returns the kind of a failure that people are to be told of, and what they are told. A lost connection is none.
func problemOf(failure error) (kind string, told error) {
	if limit, isLimit := errors.AsType[github.RateLimit](failure); isLimit {
		return "rate limit", limit
	}
	for kind, known := range map[string]error{"missing": github.ErrMissing, "signed out": github.ErrSignedOut, "hidden": github.ErrNotFound} {
		if errors.Is(failure, known) {
			return kind, known
		}
	}
	return "", nil
}

// tellProblem tells each thread once why its pull request cannot be followed, and returns that failure.
func (r *Requests) tellProblem(some []watched, failure error) error {
	kind, told := problemOf(failure)
	untold := slices.DeleteFunc(slices.Clone(some), func(w watched) bool { return w.Problem == kind })
	if told == nil || len(untold) == 0 {
		return failure
	}
	err := r.Store.Update(func(tx *store.Tx) error {
		for _, w := range untold {
			w.Problem = kind
			w.save(tx)
			err := w.notify(tx, "%s is not followed for now. On %s's machine, %v. Its news will come after that.", w.name(), tx.Me().Handle, told)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(failure, err)
}

// Refresh polls a thread's pull request at once, if this machine follows one.
func (r *Requests) Refresh(ctx context.Context, thread talk.Where) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.refresh(ctx, thread)
}

func (r *Requests) refresh(ctx context.Context, thread talk.Where) error {
	w, found, err := r.findLive(thread)
	pull, isKnown := github.PullAt(w.Address)
	if !found || !isKnown {
		return err
	}
	return r.poll(ctx, pull.Host, []watched{w})
}

func (r *Requests) findLive(thread talk.Where) (w watched, found bool, err error) {
	live, err := r.live()
	index := slices.IndexFunc(live, func(w watched) bool { return w.Thread == thread })
	if err != nil || index < 0 {
		return watched{}, false, err
	}
	return live[index], true, nil
}
