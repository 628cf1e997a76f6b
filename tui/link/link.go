// Package link does the TUI's I/O, off the update loop.
//
// A Job runs on a goroutine, and returns a step that takes its result back on the loop.
// Queue keeps jobs in order, so that messages are sent as they were typed. Aside is
// for one that may be slow. Watch keeps a stream of the daemon's going.
package link

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"teamroom/internal/api"
	"teamroom/tui/loop"
	"teamroom/tui/state"
)

// flushTime is how long Close waits for what is still being sent.
const flushTime = 5 * time.Second

// Job is work for a goroutine. It must not touch a component; the step that it returns, which may be nil, can.
type Job func(context.Context) loop.Step

// Link is the TUI's connection to the daemon.
type Link struct {
	ctx    context.Context
	cancel context.CancelFunc
	client api.Client
	loop   *loop.Loop
	state  *state.State
	// queueDone closes when the newest job of the queue is done.
	queueDone chan struct{}

	mu sync.Mutex
	// unsent is the texts that are on their way, by the order in which they were typed.
	unsent  map[int]string
	tracked int
}

// New returns a link whose jobs run until ctx ends or it is closed.
func New(ctx context.Context, client api.Client, updates *loop.Loop, shared *state.State) *Link {
	client.Hint = nil
	client.Previews = true
	l := &Link{client: client, loop: updates, state: shared, queueDone: make(chan struct{}), unsent: map[int]string{}}
	l.ctx, l.cancel = context.WithCancel(ctx)
	close(l.queueDone)
	return l
}

// Client returns a client for a command in the team and the conversation that are on the screen.
func (l *Link) Client() api.Client {
	client := l.client
	client.Here = l.state.Place
	if team := l.state.Overview.Team.ID; !team.IsZero() {
		client.Team = team.String()
	}
	return client
}

// BackgroundClient is Client for upkeep, which is no reason to start a daemon that was stopped.
func (l *Link) BackgroundClient() api.Client {
	client := l.Client()
	client.NoStart = true
	return client
}

// TeamClient returns a client for a team's name or id, or for the current team if that is empty.
func (l *Link) TeamClient(team string) api.Client {
	client := l.client
	client.Team = team
	return client
}

// Queue runs a job after all that were queued before it.
func (l *Link) Queue(job Job) {
	previous := l.queueDone
	done := make(chan struct{})
	l.queueDone = done
	go func() {
		<-previous
		step := job(l.ctx)
		close(done)
		l.post(step)
	}()
}

// Aside runs a job at once, and holds up no other.
func (l *Link) Aside(job Job) {
	go func() { l.post(job(l.ctx)) }()
}

// AsideAfterQueue runs a job after all that are queued now, and holds up none that is queued later.
func (l *Link) AsideAfterQueue(job Job) {
	previous := l.queueDone
	l.Aside(func(ctx context.Context) loop.Step {
		<-previous
		return job(ctx)
	})
}

func (l *Link) post(step loop.Step) {
	if step != nil {
		l.loop.Post(step)
	}
}

// TrackUnsent remembers a text until forget is called, on any goroutine. If the TUI is left first, Close returns the text.
func (l *Link) TrackUnsent(text string) (forget func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tracked++
	number := l.tracked
	l.unsent[number] = text
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.unsent, number)
	}
}

// Close lets the queue finish, ends all jobs and watches, and returns the texts that could not be sent.
func (l *Link) Close() (unsent []string) {
	select {
	case <-l.queueDone:
	case <-time.After(flushTime):
	}
	l.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, number := range slices.Sorted(maps.Keys(l.unsent)) {
		if l.unsent[number] != "" {
			unsent = append(unsent, l.unsent[number])
		}
	}
	return unsent
}
