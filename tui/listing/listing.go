// Package listing is the pane that stays open beside the conversation: Unreads, Threads, Activity, direct
// conversations, Later, or the results of a search. Each is a sheet of the daemon's.
//
// The chosen row's conversation is opened beside the pane, or on a narrow screen in its place.
// While the pane has the keys, nothing is marked read but by a key that says so.
package listing

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/composer"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/panes"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Deps is what a Listing uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	Panes    *panes.Panes
	Composer *composer.Composer
	// Run runs the command of an action, and then calls a function if that has succeeded.
	Run func(action room.Action, then func())
}

// Listing is the place of the pane, of which at most one is open.
type Listing struct {
	deps Deps
	open *Pane
}

// New returns a listing with no pane open.
func New(deps Deps) *Listing {
	l := &Listing{deps: deps}
	router := deps.Router
	router.OnOverview(func(previous api.Overview) {
		if l.open != nil && previous.Team.ID != deps.State.Overview.Team.ID {
			l.open.feed.stop()
			l.open = nil
			deps.Panes.FocusField()
		}
	})
	whileOpen := func(action keymap.Action, take func(*Pane) bool) {
		router.Intercept(action, func() bool { return l.open != nil && take(l.open) })
	}
	leave := func(p *Pane) bool { return p.leaveIfFocused() || p.returnFromField() }
	whileOpen(keymap.Back, leave)
	whileOpen(keymap.Close, leave)
	whileOpen(keymap.Send, func(p *Pane) bool { return p.ReturnsOnEnter() && p.returnFromField() })
	whileOpen(keymap.Next, func(p *Pane) bool { return p.stepFromAnywhere(1) })
	whileOpen(keymap.Previous, func(p *Pane) bool { return p.stepFromAnywhere(-1) })
	return l
}

// Pane returns the open pane, or nil.
func (l *Listing) Pane() *Pane { return l.open }

// Open shows a sheet as the pane, and gives that the keys. Of a search, Of is the query.
func (l *Listing) Open(effect api.SheetEffect) {
	l.deps.Overlays.CloseAll()
	l.deps.Panes.FocusField()
	l.deps.Panes.GiveKeys(state.OnListing)
	if l.open != nil && l.open.feed.in.Name == effect.Name && l.open.query == nil {
		l.open.inConversation = false
		return
	}

	pane := &Pane{Deps: l.deps, origin: l.deps.State.Place, closed: func() { l.open = nil }}
	if l.open != nil {
		pane.origin = l.open.origin
		l.open.stop()
	}
	l.open = pane
	pane.start(effect)
}
