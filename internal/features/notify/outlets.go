package notify

import (
	"context"
	"sync"

	"teamroom/internal/base/proc"
	"teamroom/internal/notifier"
)

// Outlets is the ways to reach this machine's owner.
type Outlets struct {
	Env proc.Env
	// Platform is a value of runtime.GOOS.
	Platform string
	// Mode is the notifications setting.
	Mode func() string

	mu        sync.Mutex
	terminals map[chan Alert]bool // whether each is at the far end of SSH
}

// Terminal returns the alerts that are for a TUI, until stop is called.
func (o *Outlets) Terminal(remote bool) (alerts <-chan Alert, stop func()) {
	ch := make(chan Alert, 8)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.terminals == nil {
		o.terminals = map[chan Alert]bool{}
	}
	o.terminals[ch] = remote
	return ch, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.terminals, ch)
	}
}

// Deliver sends an alert to the outlets that the setting names. A terminal cannot confirm one, so it never
// stands in for the desktop; and the desktop stands in for the terminals beside it only if it has confirmed.
func (o *Outlets) Deliver(a Alert) {
	const remote, local = true, false
	switch o.Mode() {
	case "desktop":
		o.toDesktop(a)
	case "terminal":
		o.toTerminals(a, remote)
		o.toTerminals(a, local)
	case "auto":
		o.toTerminals(a, remote)
		if o.toDesktop(a) {
			return
		}
		if !o.toTerminals(a, local) {
			// No outlet is left to try, and the alert's subject still shows in the inbox or as unread.
			_ = notifier.Chime(context.Background(), o.Env, o.Platform)
		}
	}
}

// toTerminals gives an alert to each TUI that is at the far end of SSH, or to each that is not. It reports whether there was one.
func (o *Outlets) toTerminals(a Alert, remote bool) (told bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for ch, isRemote := range o.terminals {
		if isRemote == remote && len(ch) < cap(ch) {
			ch <- a
			told = true
		}
	}
	return told
}

// toDesktop shows an alert on the desktop, and reports whether that confirmed it.
func (o *Outlets) toDesktop(a Alert) bool {
	outcome, err := notifier.Show(context.Background(), o.Env, o.Platform, a.Title, a.Body)
	return err == nil && outcome.Confirmed
}
