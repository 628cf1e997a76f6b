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

// ToNewest goes to the foot of the active conversation, which marks it read.
func (p *Panes) ToNewest() {
	p.FocusField()
	pane := p.activePane()
	pane.Conversation.Follow()
	pane.Conversation.SetNew(room.ID{})
	if pane.keptUnread {
		pane.keptUnread = false
		pane.Conversation.KeepUnread()
	}
}

// KeepUnreadFrom draws the line of what is new above a message, and stops its conversation from being marked read.
func (p *Panes) KeepUnreadFrom(message api.Message) {
	for _, pane := range p.all() {
		if pane.Conversation.Place == message.Place() {
			pane.keptUnread = true
			pane.Conversation.SetNew(message.ID)
		}
	}
}

// markRead tells the daemon how far a conversation was read, one call at a time.
func (p *Panes) markRead(pane *Pane) {
	if pane.markingRead || pane.foundUnwatched.After(p.State.LastInput) {
		return
	}
	pane.markingRead = true
	client := p.Link.BackgroundClient()
	seen := api.SeenInput{Place: pane.Conversation.Place, UpTo: pane.Conversation.TakeUnread()}
	idle := time.Since(p.State.LastInput)
	p.Link.Queue(func(ctx context.Context) loop.Step {
		if !p.isWatched(ctx, idle) {
			return func() { p.leaveUnread(pane) }
		}
		// A failure needs no handling: after a reconnection the messages come as unread again.
		_, _ = api.Seen.Call(ctx, client, seen)
		return func() { pane.markingRead = false }
	})
}

// isWatched asks the multiplexer, if there is one, whether anybody sees the TUI. It runs off the update loop.
func (p *Panes) isWatched(ctx context.Context, idle time.Duration) bool {
	if p.Multiplexer == nil {
		return true
	}
	active, attached := p.Multiplexer(ctx)
	return active && (attached || idle < unwatchedAfter)
}

func (p *Panes) leaveUnread(pane *Pane) {
	pane.markingRead = false
	pane.foundUnwatched = time.Now()
	pane.Conversation.KeepUnread()
	p.Loop.After(askAgainAfter, func() { pane.foundUnwatched = time.Time{} })
}
