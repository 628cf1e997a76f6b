package acp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
)

// Gemini CLI can leave a command running behind its turn, and never tells of
// its end. So the driver watches the process, and prompts the agent when it has gone.

const backgroundPoll = 100 * time.Millisecond

var backgroundNotice = lazyregexp.New(`^Command moved to background \(PID: (\d+)\)`)

type backgroundCommand struct {
	id, line string
	process  proc.Process
}

// background is the commands that the agent has left running.
type background struct {
	host driver.Host

	mu       sync.Mutex
	commands []backgroundCommand
}

// adopt reports whether a call that has ended left its command running, and if so watches that.
func (b *background) adopt(k *call) bool {
	match := backgroundNotice.FindStringSubmatch(k.output())
	if !k.runs() || match == nil {
		return false
	}
	pid, err := strconv.Atoi(match[1])
	if err != nil {
		return false
	}
	// In a container of the agent's own, the number is that of some other process here.
	lineage := proc.Lineage(pid)
	if !slices.ContainsFunc(lineage, func(p proc.Process) bool { return p.PID == os.Getpid() }) {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.commands = append(b.commands, backgroundCommand{id: string(k.ID), line: k.command(), process: lineage[0]})
	return true
}

// await waits for a command that the agent left running. It returns the
// prompt that tells the agent of its end, or nothing if the turn is to end now.
func (b *background) await(ctx context.Context) string {
	// What ended before the agent's last words was there for it to read.
	_, running := b.reap()
	if running == 0 {
		return ""
	}
	b.host.PostSaid()

	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	result := make(chan []backgroundCommand, 1)
	go func() {
		defer stopWaiting()
		var ended []backgroundCommand
		for len(ended) == 0 && wake.Sleep(waiting, backgroundPoll) {
			ended, _ = b.reap()
		}
		result <- ended
	}()
	b.host.AwaitCommands(waiting)
	stopWaiting()

	ended := <-result
	if len(ended) == 0 {
		return ""
	}
	var prompt string
	for _, command := range ended {
		prompt += fmt.Sprintf("Your background command %q (PID %d) has ended.\n", command.line, command.process.PID)
	}
	return prompt + "Read its output, and then answer the request."
}

// reap logs and returns the background commands that have ended, and counts the rest.
func (b *background) reap() (ended []backgroundCommand, running int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var alive []backgroundCommand
	for _, command := range b.commands {
		if command.process.Alive() {
			alive = append(alive, command)
			continue
		}
		b.host.Ended(command.id, driver.UnknownExit)
		ended = append(ended, command)
	}
	b.commands = alive
	return ended, len(alive)
}
