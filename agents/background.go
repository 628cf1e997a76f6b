package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// An agent can leave commands running behind it. A slow test will end, and the
// agent then gives its real answer. A server never ends. Nothing tells the two
// apart, so the turn waits, but holds up nobody while it does.

const (
	// backgroundTime is the longest that a turn waits for its background commands.
	backgroundTime = 30 * time.Minute
	// explainAfter is how long it waits for them before the thread is told how to end that.
	explainAfter = 5 * time.Second
)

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
	if wake.Sleep(waiting, explainAfter) {
		t.explainWaiting()
	}
	<-waiting.Done()
	m.update(func() {
		t.stopWaiting = nil
		if ctx.Err() == nil {
			t.whyNotWaiting = context.Cause(waiting)
		}
	})
}

// explainWaiting tells the thread, once in a turn, why it has not ended and what will end it.
func (t *turn) explainWaiting() {
	var lines []string
	t.agents.machine.update(func() {
		for _, c := range t.commands {
			lines = append(lines, codeSpan(c.line))
		}
	})
	if len(lines) == 0 || t.answersInForm() {
		return
	}
	words := "Still running: " + strings.Join(lines, ", ") + ". The agent reports when that ends, and its changes are shown then. " +
		"A reply here, or /stop, ends it now."
	err := t.agents.store.Update(func(tx *store.Tx) error {
		draft, err := t.draftMessage(tx, room.Message{Text: words, Notice: true}, "")
		if err != nil {
			return err
		}
		_, err = tx.Write(draft.Keyed(t.key("waiting")))
		return err
	})
	if err != nil {
		t.logf("The thread was not told what it waits for: %v", err)
	}
}

// idle reports whether the turn only waits for background commands. The caller holds the machine's mu.
func (t *turn) idle() bool { return t.stopWaiting != nil }

// endCommands ends all that the turn still has running, and says so under its
// answer. earlier is the agent's process from before a restart of the daemon.
func (t *turn) endCommands(earlier proc.Process) {
	detached := proc.Marked(t.token())
	// A sandbox's own programs may take a moment to end after its command.
	programs := slices.DeleteFunc(proc.Names(detached), func(name string) bool { return name == "bwrap" || name == "socat" })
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
