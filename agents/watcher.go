package agents

import "teamroom/agents/driver"

// Did implements driver.Watcher.
func (h *host) Did(action driver.Action) {
	h.log.printf("%s %s %s", action.Kind, action.Subject, action.Failure)
}

// ToDo implements driver.Watcher.
func (h *host) ToDo(list []driver.ToDoItem) { h.log.printf("To do: %v", list) }

// ContextUsed implements driver.Watcher.
func (h *host) ContextUsed(tokens, size int) { h.log.printf("Context: %d of %d tokens", tokens, size) }

// Limits implements driver.Watcher.
func (h *host) Limits(limits []driver.Limit) { h.log.printf("Limits: %v", limits) }
