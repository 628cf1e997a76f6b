package agents

import (
	"fmt"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
	"teamroom/room/store"
)

// What a driver tells of a turn as it goes.

const (
	// maxDraft is the most of an unfinished answer that others are shown, from its end.
	maxDraft   = 1200
	draftEvery = 80 * time.Millisecond
	maxLog     = 64 << 10
)

// tail returns about the last n bytes of a text.
func tail(s string, n int) string { return strings.ToValidUTF8(s[max(0, len(s)-n):], "") }

// Spawned implements driver.Host.
func (t *turn) Spawned(p proc.Process) {
	t.agents.machine.update(func() { t.process = p })
	t.Step(driver.Thinking)
	t.remember(func(tx *store.Tx) {
		queue.Put(tx, t.request.key(), request{Seq: t.request.Seq, Agent: t.request.Agent, Begun: true, Process: p})
	})
}

// Session implements driver.Host.
func (t *turn) Session(id string) {
	t.updateDesk(func(at *desk) { at.Session, at.Told = id, t.request.Seq })
}

// Step implements driver.Host.
func (t *turn) Step(step string) {
	t.logf("%s", step)
	t.agents.machine.update(func() { t.step, t.draft = text.Clip(step, maxStep), "" })
}

// Writing implements driver.Host. Words come too often for each to be announced.
func (t *turn) Writing(more string) {
	m := t.agents.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	if t.draft += more; !t.announcing {
		t.announcing = true
		time.AfterFunc(draftEvery, func() { m.update(func() { t.announcing = false }) })
	}
}

// Used implements driver.Host.
func (t *turn) Used(u driver.Usage) {
	t.usage, t.cost = u, max(0, u.SessionCost-t.costBefore)
	t.updateDesk(func(at *desk) { at.Cost = u.SessionCost })
}

// Write implements driver.Host: it adds to the log that the owner alone can see.
func (t *turn) Write(p []byte) (int, error) {
	m := t.agents.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	t.log = tail(t.log+string(p), maxLog)
	return len(p), nil
}

func (t *turn) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(t, "%s  %s\n", time.Now().Format("15:04:05.000"), fmt.Sprintf(format, args...))
}

// Log returns that of an agent's newest turn since the daemon started.
func (a *Agents) Log(agent string) string {
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
	if t := a.newest[agent]; t != nil {
		return t.log
	}
	return ""
}
