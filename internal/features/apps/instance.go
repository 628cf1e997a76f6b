package apps

import (
	"errors"
	"sync"
)

// instance is what a Host knows of one app while the daemon runs.
type instance struct {
	// calling is held for each call, so that an app is asked one thing at a time.
	calling sync.Mutex

	mu      sync.Mutex
	process *process
	checked checkResult
}

// checkResult is what was found when an app's files were last hashed.
type checkResult struct {
	fingerprint string
	altered     bool
}

func (i *instance) lastCheck() checkResult {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.checked
}

func (i *instance) recordCheck(result checkResult) (before checkResult) {
	i.mu.Lock()
	defer i.mu.Unlock()
	before = i.checked
	i.checked = result
	return before
}

// running returns the app's process, or nil if it has none or that has ended.
func (i *instance) running() *process {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.process == nil || i.process.ctx.Err() != nil {
		return nil
	}
	return i.process
}

// replace gives the app another process, and ends any that it had.
func (i *instance) replace(next *process) {
	i.mu.Lock()
	old := i.process
	i.process = next
	i.mu.Unlock()
	if old != nil {
		old.end(errors.New("it was stopped"))
		<-old.gone
	}
}

func (i *instance) stop() { i.replace(nil) }
