package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// patience only turns a hang into a failure.
const patience = 90 * time.Second

// Host is a driver.Host that keeps what it is told.
type Host struct {
	// Decide answers each request for permission. Unset, all are allowed.
	Decide func(driver.Permission) error
	// Impatient ends a turn that only waits for background commands, as a next request does.
	Impatient bool
	// Answer answers each question. Unset, a question waits until the turn is stopped.
	Answer func(driver.Question) driver.Answer
	// Observe is told each event as it happens, but for those of commands.
	Observe func(event string)

	mu       sync.Mutex
	events   []string
	commands map[string]string
	log      strings.Builder
	session  string
	replies  chan driver.Reply
	watched  Watched
}

// Run takes a turn, which resumes the conversation of the host's last one.
func (l *Lab) Run(d driver.Driver, turn driver.Turn, host *Host) error {
	ctx, cancel := context.WithTimeout(l.t.Context(), patience)
	defer cancel()
	turn.Session = host.SessionID()
	return d.Run(ctx, turn, host)
}

// Expect fails the test unless the host was told just these events since the last call.
func (l *Lab) Expect(host *Host, want ...string) {
	l.t.Helper()
	if got := host.TakeEvents(); !slices.Equal(got, want) {
		l.t.Errorf("the host was told\n%q\nwant\n%q\nits log:\n%s", got, want, host.Log())
	}
}

// TakeEvents returns what the host was told since the last call, in order: "said: WORDS",
// "posted", "note: SENTENCE", "asked: TITLE", "began: COMMAND", "exit N: COMMAND", "gave up waiting",
// "taken: ID", "question: TEXT", "planning" and "plan: TEXT".
func (h *Host) TakeEvents() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	events := h.events
	h.events = nil
	return events
}

// Log returns what was written for the owner's eyes.
func (h *Host) Log() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.String()
}

// SessionID returns the id of the conversation, once there is one.
func (h *Host) SessionID() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.session
}

func (h *Host) add(event string) {
	h.mu.Lock()
	h.events = append(h.events, event)
	h.mu.Unlock()
	if h.Observe != nil {
		h.Observe(event)
	}
}

// Write implements driver.Host.
func (h *Host) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.Write(p)
}

// Session implements driver.Host.
func (h *Host) Session(id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.session = id
}

// Said implements driver.Host.
func (h *Host) Said(passage string) {
	if passage = strings.TrimSpace(passage); passage != "" {
		h.add("said: " + passage)
	}
}

// PostSaid implements driver.Host.
func (h *Host) PostSaid() { h.add("posted") }

// Note implements driver.Host.
func (h *Host) Note(sentence string) { h.add("note: " + sentence) }

// AwaitCommands implements driver.Host.
func (h *Host) AwaitCommands(ctx context.Context) {
	if h.Impatient {
		h.add("gave up waiting")
		return
	}
	<-ctx.Done()
}

// Began implements driver.Host. A command that begins again, once it is allowed, counts once.
func (h *Host) Began(id, command string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.commands == nil {
		h.commands = map[string]string{}
	}
	if _, running := h.commands[id]; !running {
		h.events = append(h.events, "began: "+command)
	}
	h.commands[id] = command
}

// Ended implements driver.Host.
func (h *Host) Ended(id string, exit int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if command, running := h.commands[id]; running {
		delete(h.commands, id)
		if exit == driver.NotRun {
			h.events = slices.DeleteFunc(h.events, func(event string) bool { return event == "began: "+command })
			return
		}
		h.events = append(h.events, fmt.Sprintf("exit %d: %s", exit, command))
	}
}

// Permit implements driver.Host.
func (h *Host) Permit(_ context.Context, p driver.Permission) error {
	h.add("asked: " + p.Title)
	if h.Decide == nil {
		return nil
	}
	return h.Decide(p)
}

// Spawned implements driver.Host.
func (*Host) Spawned(proc.Process) {}

// Step implements driver.Host.
func (*Host) Step(string) {}

// Writing implements driver.Host.
func (*Host) Writing(string) {}

// Offer implements driver.Host. These turns have no server of teamroom's.
func (*Host) Offer([]driver.Tool) {}
