package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room/store"
)

// What a driver tells of a turn as it goes.

const (
	// maxDraft is the most of an unfinished answer that others are shown, from its end.
	maxDraft   = 1200
	draftEvery = 80 * time.Millisecond
	maxLog     = 64 << 10
	// maxOutput is the same for a command's output, and maxRan counts the commands that are kept.
	maxOutput, maxRan = 1200, 20
)

// Spawned implements driver.Host.
func (t *turn) Spawned(p proc.Process) {
	t.agents.machine.update(func() { t.process = p })
	t.Step(driver.Thinking)
	t.remember(func(tx *store.Tx) {
		queue.Put(tx, t.request.key(), request{Seq: t.request.Seq, Agent: t.request.Agent, Begun: true, Spawned: true, Process: p})
	})
}

// Session implements driver.Host.
func (t *turn) Session(id string) {
	t.updateDesk(func(at *desk) { at.Session, at.Told, at.Own = id, t.request.Seq, t.own })
}

// Step implements driver.Host.
func (t *turn) Step(step string) {
	t.logf("%s", step)
	step = t.secrets().Mask(step)
	t.agents.machine.update(func() {
		t.step, t.draft = text.Clip(step, maxStep), ""
		t.words.unfinished, t.words.silent = nil, true
	})
}

// Writing implements driver.Host.
func (t *turn) Writing(more string) {
	t.often(func() {
		t.words.unfinished = append(t.words.unfinished, more...)
		if !t.quiet {
			t.draft = text.Tail(t.draft+more, maxDraft+text.LookBehind)
		}
	})
}

// often is for changes that come too often for each to be announced.
func (t *turn) often(change func()) {
	m := t.agents.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	if change(); !t.announcing {
		t.announcing = true
		time.AfterFunc(draftEvery, func() { m.update(func() { t.announcing = false }) })
	}
}

// command is one that is running. Its line is masked, and its output is not yet.
type command struct {
	id, line, output string
	since            time.Time
}

// Ran is a command that has ended.
type Ran struct {
	Command string        `cbor:"1,keyasint"`
	Exit    int           `cbor:"2,keyasint,omitzero"`
	Time    time.Duration `cbor:"3,keyasint,omitzero"`
}

func (r Ran) String() string {
	mark, exit := "✗", fmt.Sprint(" · exit ", r.Exit)
	switch r.Exit {
	case 0:
		mark = "✓"
	case driver.UnknownExit:
		mark, exit = "·", ""
	case driver.Killed:
		exit = " · ended early"
	}
	return fmt.Sprintf("%s %s%s · %.1fs", mark, text.Clip(r.Command, maxStep), exit, r.Time.Seconds())
}

// Began implements driver.Host. A command that waited to be allowed begins again.
func (t *turn) Began(id, line string) {
	t.learn(line)
	first, _, _ := strings.Cut(strings.TrimSpace(t.mask(line)), "\n")
	t.agents.machine.update(func() {
		first = strings.ReplaceAll(strings.ReplaceAll(first, cmp.Or(t.tree, "."), "."), cmp.Or(t.agents.machine.env.Get("HOME"), "~")+"/", "~/")
		t.commands = append(slices.DeleteFunc(t.commands, func(c *command) bool { return c.id == id }), &command{id: id, line: first, since: time.Now()})
	})
	t.Step("Running " + first)
}

// Printed implements driver.Host.
func (t *turn) Printed(id, output string) {
	t.often(func() {
		for _, c := range t.commands {
			if c.id == id {
				c.output = text.Tail(output, maxOutput+text.LookBehind)
			}
		}
	})
}

// Ended implements driver.Host.
func (t *turn) Ended(id string, exit int) {
	var told, output string
	t.agents.machine.update(func() {
		if exit == driver.NotRun {
			t.commands = slices.DeleteFunc(t.commands, func(c *command) bool { return c.id == id })
			return
		}
		if i := slices.IndexFunc(t.commands, func(c *command) bool { return c.id == id }); i >= 0 {
			ran := Ran{text.Clip(t.commands[i].line, maxStep), exit, time.Since(t.commands[i].since)}
			output = t.commands[i].output
			told = ran.String() + "\n" + text.Tail(output, maxOutput)
			t.ran, t.commands = append(last(t.ran, maxRan-1), ran), slices.Delete(t.commands, i, i+1)
		}
	})
	t.learn(output)
	if told != "" {
		t.logf("%s", strings.TrimSpace(told))
	}
}

func last[T any](list []T, n int) []T { return slices.Clone(list[max(0, len(list)-n):]) }

// Used implements driver.Host.
func (t *turn) Used(u driver.Usage) {
	t.usage = driver.Usage{Model: u.Model, Why: cmp.Or(u.Why, t.usage.Why), Tokens: t.usage.Tokens + u.Tokens}
	t.cost, t.costBefore = t.cost+max(0, u.SessionCost-t.costBefore), u.SessionCost
	t.updateDesk(func(at *desk) { at.Cost = u.SessionCost })
}

// Write implements driver.Host: it adds to the log that the owner alone can see.
func (t *turn) Write(p []byte) (int, error) {
	m := t.agents.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	t.log = text.Tail(t.log+string(p), maxLog)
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
