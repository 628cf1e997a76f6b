package panes

import (
	"context"
	"time"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/loop"
)

const (
	// unwatchedAfter is how long after a key a multiplexer's detached pane still counts as read.
	unwatchedAfter = 30 * time.Second
	// askAgainAfter is how long a pane that nobody looks at is left before the multiplexer is asked again.
	askAgainAfter = 2 * time.Second
)

// ToNewest goes to the foot of the active conversation. What that skips stays unread.
func (p *Panes) ToNewest() {
	p.FocusField()
	pane := p.activePane()
	pane.Conversation.Follow()
	pane.Conversation.SetNew(room.ID{})
	pane.keptUnread = false
}

// ReadAll goes to the foot of the active conversation, and marks all of it read.
func (p *Panes) ReadAll() {
	p.ToNewest()
	shown := p.Active()
	if !shown.Backlog.TakeAll() {
		return
	}
	client := p.Link.BackgroundClient()
	seen := api.SeenInput{Place: shown.Place, UpTo: shown.Backlog.Newest}
	p.Link.Queue(func(ctx context.Context) loop.Step {
		// A failure needs no handling: after a reconnection the messages come as unread again.
		_, _ = api.Seen.Call(ctx, client, seen)
		return nil
	})
}

// ToFirstUnread opens the active conversation again, at its first unread message.
func (p *Panes) ToFirstUnread() {
	pane := p.activePane()
	if !pane.Conversation.Loaded() && pane.window.Around.IsZero() {
		return
	}
	pane.close()
	delete(p.scrolledTo, pane.Conversation.Place)
	reopened := p.newPane(pane.Conversation.Place, room.ID{})
	if pane == p.thread {
		p.thread = reopened
	} else {
		p.space = reopened
	}
}

// skipped counts the unread messages above a view that is at the newest.
func (pane *Pane) skipped() int {
	if pane.keptUnread || !pane.Conversation.Following() {
		return 0
	}
	return pane.Conversation.OutOfSight().UnreadAbove
}

// returnToSkipped goes back to what was skipped in the active conversation, and reports whether anything was.
func (p *Panes) returnToSkipped() bool {
	if !p.State.InSpace() || p.activePane().skipped() == 0 {
		return false
	}
	p.FocusField()
	p.ToFirstUnread()
	return true
}

// KeepUnreadFrom draws the line of what is new above a message, and stops its conversation from being marked read.
func (p *Panes) KeepUnreadFrom(message api.Message) {
	for _, pane := range p.all() {
		if message.ShowsIn(pane.Conversation.Place) {
			pane.keptUnread = true
			pane.Conversation.Backlog.Forget()
			pane.Conversation.SetNew(message.ID)
		}
	}
}

// ReadInSight marks read what is in sight of the active conversation, and returns the arrivals of what that changes.
func (p *Panes) ReadInSight() []uint64 {
	pane := p.activePane()
	pane.keptUnread = false
	return p.markSeen(pane)
}

// AfterMarking does something once the daemon knows of all that has been read. Keys wait until then.
func (p *Panes) AfterMarking(do func()) {
	release := p.Loop.HoldInput()
	p.Link.Queue(func(context.Context) loop.Step {
		return func() {
			release()
			if p.State.InSpace() {
				do()
			}
		}
	})
}

// markSeen tells the daemon of the unread messages that are in sight, and returns their arrivals.
func (p *Panes) markSeen(pane *Pane) []uint64 {
	if pane.foundUnwatched.After(p.State.LastInput) {
		return nil
	}
	seen := api.SeenInput{Place: pane.Conversation.Place, Each: pane.Conversation.TakeSeen()}
	if len(seen.Each) == 0 {
		return nil
	}
	client := p.Link.BackgroundClient()
	idle := time.Since(p.State.LastInput)
	p.Link.Queue(func(ctx context.Context) loop.Step {
		if !p.isWatched(ctx, idle) {
			return func() { p.leaveUnread(pane, seen.Each) }
		}
		if _, err := api.Seen.Call(ctx, client, seen); err != nil {
			// After a reconnection the messages come as unread again.
			return pane.Conversation.Backlog.Forget
		}
		return nil
	})
	return seen.Each
}

// isWatched asks the multiplexer, if there is one, whether anybody sees the TUI. It runs off the update loop.
func (p *Panes) isWatched(ctx context.Context, idle time.Duration) bool {
	if p.Multiplexer == nil {
		return true
	}
	active, attached := p.Multiplexer(ctx)
	return active && (attached || idle < unwatchedAfter)
}

func (p *Panes) leaveUnread(pane *Pane, arrivals []uint64) {
	pane.Conversation.Backlog.Restore(arrivals)
	pane.foundUnwatched = time.Now()
	p.Loop.After(askAgainAfter, func() { pane.foundUnwatched = time.Time{} })
}
