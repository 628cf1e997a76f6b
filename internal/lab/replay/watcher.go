package replay

import (
	"slices"

	"teamroom/agents/driver"
)

// Watched is what a Host was told as a driver.Watcher.
type Watched struct {
	Actions []driver.Action
	// ToDo, ContextTokens and ContextSize are the newest.
	ToDo                       []driver.ToDoItem
	ContextTokens, ContextSize int
	Limits                     []driver.Limit
	// Usage is the newest, and Outputs what each command had last printed before it ended.
	Usage   driver.Usage
	Outputs map[string]string
}

// TakeWatched returns what the host was told since the last call.
func (h *Host) TakeWatched() Watched {
	h.mu.Lock()
	defer h.mu.Unlock()
	watched := h.watched
	h.watched = Watched{}
	return watched
}

// Did implements driver.Watcher.
func (h *Host) Did(action driver.Action) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched.Actions = append(h.watched.Actions, action)
}

// ToDo implements driver.Watcher.
func (h *Host) ToDo(list []driver.ToDoItem) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched.ToDo = slices.Clone(list)
}

// ContextUsed implements driver.Watcher.
func (h *Host) ContextUsed(tokens, size int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched.ContextTokens = tokens
	h.watched.ContextSize = size
}

// Limits implements driver.Watcher.
func (h *Host) Limits(limits []driver.Limit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched.Limits = append(h.watched.Limits, limits...)
}

// Used implements driver.Host.
func (h *Host) Used(usage driver.Usage) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watched.Usage = usage
}

// Printed implements driver.Host.
func (h *Host) Printed(id, output string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	command, running := h.commands[id]
	if !running {
		return
	}
	if h.watched.Outputs == nil {
		h.watched.Outputs = map[string]string{}
	}
	h.watched.Outputs[command] = output
}
