package claude

import (
	"sync"

	"teamroom/agents/driver"
)

// outbox writes teamroom's requests and messages in order, and none after an interrupt.
// It does not block, as Claude Code may not read while its own output waits to be read.
type outbox struct {
	child      *driver.Child
	goroutines *sync.WaitGroup
	// written is closed once the newest line is written. It is nil before the first.
	written chan struct{}

	mu          sync.Mutex
	interrupted bool
}

// post is called only by the goroutine that reads Claude Code's lines.
func (o *outbox) post(line sent) {
	previous := o.written
	written := make(chan struct{})
	o.written = written
	o.goroutines.Go(func() {
		defer close(written)
		if previous != nil {
			<-previous
		}
		o.mu.Lock()
		defer o.mu.Unlock()
		if !o.interrupted {
			driver.Send(o.child, line)
		}
	})
}

// interrupt ends the running command, drops the replies that Claude Code has queued, and keeps the conversation resumable.
func (o *outbox) interrupt() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.interrupted {
		return
	}
	o.interrupted = true
	driver.Send(o.child, control(stopRequest, request{Subtype: "interrupt", CancelQueued: true}))
}
