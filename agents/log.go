package agents

import (
	"fmt"
	"sync"
	"time"

	"teamroom/internal/base/text"
)

// maxLog is how many bytes of a turn's log are kept, from its end.
const maxLog = 64 << 10

// turnLog is a turn's account of itself, which only the agent's owner can see. Nothing in it is masked.
type turnLog struct {
	mu   sync.Mutex
	text string
}

// Write implements io.Writer.
func (l *turnLog) Write(more []byte) (int, error) {
	l.add(string(more))
	return len(more), nil
}

// printf adds a line, with the time.
func (l *turnLog) printf(format string, args ...any) {
	l.add(time.Now().Format("15:04:05.000") + "  " + fmt.Sprintf(format, args...) + "\n")
}

func (l *turnLog) add(more string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = text.Tail(l.text+more, maxLog)
}

func (l *turnLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text
}

// newestLogs holds the log of each agent's newest turn.
type newestLogs struct {
	mu      sync.Mutex
	byAgent map[string]*turnLog
}

func (n *newestLogs) set(agent string, log *turnLog) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.byAgent[agent] = log
}

func (n *newestLogs) get(agent string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	log, found := n.byAgent[agent]
	if !found {
		return ""
	}
	return log.String()
}

// Log returns the log of an agent's newest turn since the daemon started.
func (a *Agents) Log(agent string) string { return a.logs.get(agent) }
