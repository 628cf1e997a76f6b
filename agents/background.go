package agents

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
	"teamroom/internal/text"
)

// An agent can leave commands running behind it. A slow test will end, and the
// agent then gives its real answer. A server never ends. Nothing tells the two
// apart, so the turn waits, but holds up nobody while it does.

// backgroundTime is the longest that a turn waits for its background commands.
const backgroundTime = 30 * time.Minute

// Why a turn stops waiting for its background commands. Each ends a sentence in the thread.
var (
	errNextRequest  = errors.New("the agent has another request")
	errWaitedEnough = fmt.Errorf("a turn waits at most %.0f minutes for one", backgroundTime.Minutes())
)

// AwaitCommands implements driver.Host.
func (t *turn) AwaitCommands(ctx context.Context) {
	limited, cancel := context.WithTimeoutCause(ctx, backgroundTime, errWaitedEnough)
	defer cancel()
	waiting, stopWaiting := context.WithCancelCause(limited)
	defer stopWaiting(nil)

	m := t.agents.machine
	m.update(func() { t.stopWaiting = stopWaiting })
	<-waiting.Done()
	m.update(func() {
		t.stopWaiting = nil
		if ctx.Err() == nil {
			t.whyNotWaiting = context.Cause(waiting)
		}
	})
}

// idle reports whether the turn only waits for background commands. The caller holds the machine's mu.
func (t *turn) idle() bool { return t.stopWaiting != nil }

// endCommands ends all that the turn still has running, and says so under its
// answer. earlier is the agent's process from before a restart of the daemon.
func (t *turn) endCommands(earlier proc.Process) {
	detached := proc.Marked(t.token())
	programs := proc.Names(detached)
	proc.Kill(append(detached, earlier)...)

	var running []*command
	var why error
	t.agents.machine.update(func() { running, why = append(running, t.commands...), t.whyNotWaiting })
	for _, c := range running {
		t.Ended(c.id, driver.Killed)
		sentence := "Ended " + codeSpan(c.line) + ", which was still running"
		if why != nil {
			sentence += ", as " + why.Error()
		}
		t.Note(sentence + ".")
	}
	if len(running) == 0 && len(programs) > 0 {
		t.Note("Ended what the turn left running: " + codeSpan(strings.Join(programs, ", ")) + ".")
	}
}

// codeSpan returns a line as Markdown code, whatever it holds.
func codeSpan(line string) string {
	return "`" + strings.ReplaceAll(text.Clip(line, maxStep), "`", "'") + "`"
}
