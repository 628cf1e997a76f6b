// Package loop lets a component use Bubble Tea's update loop without knowing the root model.
//
// Every component's state is touched only on that loop. Work that is done elsewhere
// comes back to it as a Step. A component that must learn something before the next
// key is read, such as whether a pasted path names a file, calls HoldInput. What the daemon
// sends unasked comes through PostNews, and gives way to typing.
package loop

import (
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
)

// maxHold is the longest that input waits for a hold with no limit of its own.
const maxHold = time.Second

// Step is a message that the root model runs on the update loop.
type Step func()

// Loop collects what components ask of Bubble Tea.
type Loop struct {
	send     func(tea.Msg)
	commands []tea.Cmd
	holds    int
	news     news
}

// New returns a loop whose messages are delivered by send.
func New(send func(tea.Msg)) *Loop { return &Loop{send: send} }

// Post has a step run on the loop. It is for other goroutines, and must not be called on the loop itself.
func (l *Loop) Post(step Step) { l.send(step) }

// After has a step run on the loop once some time has passed.
func (l *Loop) After(delay time.Duration, step Step) {
	time.AfterFunc(delay, func() { l.Post(step) })
}

// Run has Bubble Tea run a command at the end of this update.
func (l *Loop) Run(command tea.Cmd) { l.commands = append(l.commands, command) }

// TakeCommands returns the commands that were given to Run, and forgets them.
func (l *Loop) TakeCommands() tea.Cmd {
	commands := l.commands
	l.commands = nil
	return tea.Batch(commands...)
}

// HoldInput keeps keys and clicks waiting until release is called on the loop, or for at most a second.
func (l *Loop) HoldInput() (release func()) { return l.HoldInputFor(maxHold) }

// HoldInputFor is HoldInput with another limit.
func (l *Loop) HoldInputFor(limit time.Duration) (release func()) {
	l.holds++
	release = sync.OnceFunc(func() { l.holds-- })
	l.After(limit, release)
	return release
}

// InputHeld reports whether keys and clicks must wait.
func (l *Loop) InputHeld() bool { return l.holds > 0 }
