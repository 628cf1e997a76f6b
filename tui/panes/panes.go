// Package panes is the middle of the screen: the open space, and beside it the open thread.
//
// It keeps each conversation fed from the daemon, marks read what is in sight, and remembers
// how far each was scrolled. It owns the state's Place and Focus. Package conversation draws the messages.
package panes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/conversation"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/route"
	"teamroom/tui/state"
)

// Deps is what Panes uses.
type Deps struct {
	State  *state.State
	Loop   *loop.Loop
	Link   *link.Link
	Router *route.Router
	Kit    *conversation.Kit
	// Multiplexer, if set, says how a terminal multiplexer has the TUI's pane, as one may report no focus.
	Multiplexer func(context.Context) (active, attached bool)
}

// Panes is the open conversations.
type Panes struct {
	Deps
	space, thread *Pane
	// scrolledTo is the message that was in the middle of each conversation that was left scrolled back.
	scrolledTo map[api.Place]room.ID
}

// Pane is an open conversation and the watch that feeds it.
type Pane struct {
	Conversation *conversation.Model

	stopWatch func()
	// window is what is watched, and awaitingWindow says that it has not yet come.
	window         api.Window
	awaitingWindow bool
	// keptUnread says that what is in sight is not to be marked read.
	keptUnread bool
	// openedAtMessage says that the message at which it was opened stays selected, until you type.
	openedAtMessage bool
	// foundUnwatched is when it was last found to be in a multiplexer's pane that nobody looks at.
	foundUnwatched time.Time
}

// New returns panes with nothing open.
func New(deps Deps) *Panes {
	p := &Panes{Deps: deps, scrolledTo: map[api.Place]room.ID{}}
	p.Router.Bind(keymap.ToField, p.FocusField)
	p.Router.Bind(keymap.Write, p.FocusField)
	p.Router.BindInSpace(keymap.Browse, p.SelectNewest)
	p.Router.BindInSpace(keymap.Newest, p.ToNewest)
	p.Router.Intercept(keymap.NextUnread, p.returnToSkipped)
	p.Router.BindInSpace(keymap.PageUp, func() { p.Active().Scroll(p.Active().Page()) })
	p.Router.BindInSpace(keymap.PageDown, func() { p.Active().Scroll(-p.Active().Page()) })
	route.Handle(p.Router, func(api.SentEffect) {
		if p.State.InSpace() && p.State.Focus == state.OnField {
			p.ToNewest()
		}
	})
	p.Router.OnOverview(func(api.Overview) { p.Surround() })
	return p
}

// Surround gives each open conversation its part of the state's overview.
func (p *Panes) Surround() {
	for _, pane := range p.all() {
		pane.Conversation.Surround(p.State.Overview)
	}
}

// Space returns the pane of the open space, or nil.
func (p *Panes) Space() *Pane { return p.space }

// Thread returns the pane of the open thread, or nil.
func (p *Panes) Thread() *Pane { return p.thread }

// IsActive reports whether a pane is the one that the field writes to. While nothing is open, that is the nil pane.
func (p *Panes) IsActive(pane *Pane) bool { return pane == p.activePane() }

// Active returns the conversation that the field writes to. One must be open.
func (p *Panes) Active() *conversation.Model { return p.activePane().Conversation }

func (p *Panes) activePane() *Pane { return cmp.Or(p.thread, p.space) }

func (p *Panes) all() []*Pane {
	return slices.DeleteFunc([]*Pane{p.space, p.thread}, func(pane *Pane) bool { return pane == nil })
}

// Loading reports whether an open conversation waits for its first messages, or for those that its view is about to reach.
func (p *Panes) Loading() bool {
	return slices.ContainsFunc(p.all(), func(pane *Pane) bool {
		return !pane.Conversation.Loaded() || pane.awaitingWindow && pane.Conversation.AtEdge()
	})
}

// Redraw has the conversations forget how they were drawn.
func (p *Panes) Redraw() {
	for _, pane := range p.all() {
		pane.Conversation.Redraw()
	}
}

// Show opens a conversation. If a message is given, that is brought into view and selected.
func (p *Panes) Show(place api.Place, message room.ID) {
	if place != p.State.Place {
		for _, pane := range p.all() {
			p.scrolledTo[pane.Conversation.Place] = pane.Conversation.Middle()
		}
	}
	p.State.Place = place
	p.thread.close()
	p.thread = nil
	if p.space == nil || p.space.Conversation.Place.Space != place.Space || !message.IsZero() {
		p.space.close()
		p.space = p.newPane(api.Place{Space: place.Space}, cmp.Or(place.Thread, message))
	}
	if !place.Thread.IsZero() {
		p.thread = p.newPane(place, message)
	}
	if !message.IsZero() {
		p.activePane().openedAtMessage = true
	}
}

// Reset closes the conversations and forgets all of them, as their team is left.
func (p *Panes) Reset() {
	p.space.close()
	p.thread.close()
	p.space, p.thread = nil, nil
	clear(p.scrolledTo)
	p.State.Place = api.Place{}
	p.State.Focus = state.OnField
}

// close ends the watch of a pane, which may be nil.
func (pane *Pane) close() {
	if pane != nil && pane.stopWatch != nil {
		pane.stopWatch()
	}
}

func (p *Panes) newPane(place api.Place, message room.ID) *Pane {
	pane := &Pane{Conversation: conversation.New(p.Kit, place, cmp.Or(message, p.scrolledTo[place]))}
	pane.Conversation.Surround(p.State.Overview)
	p.watch(pane)
	return pane
}

// watch has a pane fed with the window that it now needs.
func (p *Panes) watch(pane *Pane) {
	pane.close()
	pane.window = pane.Conversation.Window()
	pane.awaitingWindow = true
	apply := func(update api.Update) { p.apply(pane, update) }
	// The overview's watch reports a daemon that is gone.
	pane.stopWatch = link.Watch(p.Link, p.Link.BackgroundClient(), api.WatchConversation, pane.window, apply, nil)
}

func (p *Panes) apply(pane *Pane, update api.Update) {
	pane.awaitingWindow = false
	pane.Conversation.UnfoldsUnread = p.State.Focus == state.OnListing
	if !pane.Conversation.Apply(update, !p.State.Blurred) {
		p.watch(pane)
	}
	focused := p.IsActive(pane) && p.State.Focus == state.OnMessages
	keepsSelection := focused || p.IsActive(pane) && pane.openedAtMessage
	if !keepsSelection {
		pane.Conversation.PutDown()
	}
	if focused && !pane.Conversation.PickUp() {
		p.FocusField()
	}
}

// Attend fetches what is about to be in sight in a pane, which may be nil. If it is being read, what is in sight is marked so.
func (p *Panes) Attend(pane *Pane, beingRead bool) {
	if pane == nil {
		return
	}
	shown := pane.Conversation
	if beingRead && !p.State.Blurred && !pane.keptUnread {
		p.markSeen(pane)
	}
	if !pane.awaitingWindow && shown.AtEdge() && shown.Window() != pane.window {
		p.watch(pane)
	}
}
