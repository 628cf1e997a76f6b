package tui

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
)

const (
	reconnectEvery = 200 * time.Millisecond
	// flushTime is how long leaving waits for what is still being sent.
	flushTime = 5 * time.Second
)

// link does the TUI's talking to the daemon, off the update loop.
type link struct {
	ctx    context.Context
	cancel context.CancelFunc
	client api.Client
	post   func(tea.Msg)
	// last closes when the newest job is done. Each job waits for the one
	// before, so messages are sent in the order in which they were typed.
	last chan struct{}

	mu     sync.Mutex
	unsent map[int]string
	sends  int
}

func newLink(ctx context.Context, client api.Client, post func(tea.Msg)) *link {
	l := &link{client: client, post: post, last: make(chan struct{}), unsent: map[int]string{}}
	l.client.Hint, l.client.Previews = nil, true
	l.ctx, l.cancel = context.WithCancel(ctx)
	close(l.last)
	return l
}

// queue runs a job after all before it, and then what it returns on the loop.
func (l *link) queue(job func(context.Context) later) {
	before, done := l.last, make(chan struct{})
	l.last = done
	go func() {
		<-before
		then := job(l.ctx)
		close(done)
		if then != nil {
			l.post(then)
		}
	}()
}

// aside runs a job that may be slow, without holding up the queue.
func (l *link) aside(job func(context.Context) later) { go func() { l.post(job(l.ctx)) }() }

// hold answers for a text until release is called. If the TUI is left first,
// close returns it.
func (l *link) hold(text string) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sends++
	n := l.sends
	l.unsent[n] = text
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.unsent, n)
	}
}

// close finishes the queue, and returns the texts that could not be sent.
func (l *link) close() (lost []string) {
	select {
	case <-l.last:
	case <-time.After(flushTime):
	}
	l.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, n := range slices.Sorted(maps.Keys(l.unsent)) {
		if l.unsent[n] != "" {
			lost = append(lost, l.unsent[n])
		}
	}
	return lost
}

// watch keeps a stream going until stop is called, across the daemon's
// restarts. It starts a daemon that died, but not one that was stopped. Its
// callbacks run on the update loop, and never after stop.
func watch[In, Out any](l *link, client api.Client, cmd api.Command[In, Out], in In, each func(Out), broken func(error)) (stop func()) {
	ctx, stop := context.WithCancel(l.ctx)
	post := func(f func()) {
		l.post(later(func() {
			if ctx.Err() == nil {
				f()
			}
		}))
	}
	go func() {
		told, quiet := "", client.NoStart
		for ok := true; ok; ok = wake.Sleep(ctx, reconnectEvery) {
			err := cmd.Stream(ctx, client, in, func(out Out) error {
				told, client.NoStart = "", quiet
				post(func() { each(out) })
				return nil
			})
			// Only a daemon that was answering is started again, so one that
			// cannot start is not tried five times a second.
			client.NoStart = quiet || told != "" || errors.Is(err, api.ErrStopped)
			if err != nil && err.Error() != told {
				told = err.Error()
				post(func() { broken(err) })
			}
		}
	}()
	return stop
}
