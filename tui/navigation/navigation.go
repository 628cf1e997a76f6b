// Package navigation decides which team and which conversation are open.
//
// It watches the team's overview and tells the other components of each new one, keeps
// the history of where you have been, and follows teamroom's links. It owns the
// state's Overview and Offline.
package navigation

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/composer"
	"teamroom/tui/link"
	"teamroom/tui/overlay"
	"teamroom/tui/panes"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

const maxHistory = 100

// Deps is what a Navigator uses.
type Deps struct {
	State    *state.State
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	Panes    *panes.Panes
	Composer *composer.Composer
	// Moved is called when another conversation has been opened.
	Moved func()
}

// Navigator moves between teams and conversations.
type Navigator struct {
	Deps
	stopOverview func()
	// opened says that the team's first conversation has been chosen, if it has any.
	opened bool
	// behind is where you have been, and ahead where you came back from.
	behind, ahead []api.Place
	// pending is where a link leads, until its team has been opened.
	pending *api.Target
}

// New returns a navigator that has opened nothing.
func New(deps Deps) *Navigator {
	n := &Navigator{Deps: deps, stopOverview: func() {}}
	route.Handle(n.Router, func(effect api.GoEffect) { n.open(effect.Place, effect.Message) })
	route.Handle(n.Router, func(effect api.TeamEffect) { n.watchTeam(effect.Team.String()) })
	route.Handle(n.Router, func(effect api.LinkEffect) { n.follow(effect.Link) })
	n.Router.BindInSpace(keymap.GoBack, func() { n.travel(&n.behind, &n.ahead) })
	n.Router.BindInSpace(keymap.GoForward, func() { n.travel(&n.ahead, &n.behind) })
	n.Router.BindInSpace(keymap.Close, func() { n.openSpace(n.State.Place.Space) })
	n.Router.BindInSpace(keymap.Back, n.closeNearest)
	return n
}

// Start shows a team, by its name or id, or the current one if that is empty. It then follows a link, if one is given.
func (n *Navigator) Start(team, firstLink string) {
	n.watchTeam(team)
	n.watchLinks()
	if firstLink != "" {
		n.follow(firstLink)
	}
}

// Opened reports whether the team's first conversation has been chosen, if it has any.
func (n *Navigator) Opened() bool { return n.opened }

// open shows a conversation, and adds the one that is left to the history. A message that is given is brought into view.
func (n *Navigator) open(place api.Place, message room.ID) {
	if n.State.InSpace() && n.State.Place != place {
		n.behind = append(n.behind[max(0, len(n.behind)-maxHistory):], n.State.Place)
		n.ahead = nil
	}
	n.enter(place, message)
}

func (n *Navigator) openSpace(space room.SpaceID) { n.open(api.Place{Space: space}, room.ID{}) }

// travel goes to the last place of one history, and adds the open one to the other.
func (n *Navigator) travel(from, to *[]api.Place) {
	if len(*from) == 0 {
		n.Notice.Show("There is no conversation to go back or forward to.")
		return
	}
	last := len(*from) - 1
	place := (*from)[last]
	*from = (*from)[:last]
	*to = append(*to, n.State.Place)
	n.enter(place, room.ID{})
}

// enter shows a conversation, with its draft in the field and the focus there.
func (n *Navigator) enter(place api.Place, message room.ID) {
	n.Panes.FocusField()
	if place == n.State.Place && message.IsZero() {
		return
	}
	if place != n.State.Place {
		n.Composer.MoveTo(place)
	}
	n.Panes.Show(place, message)
	n.Moved()
}

// closeNearest cancels the edit, else closes the thread, else marks the space read.
func (n *Navigator) closeNearest() {
	switch {
	case n.Composer.Editing():
		n.Composer.StopEditing()
	case n.State.InThread():
		n.openSpace(n.State.Place.Space)
	default:
		n.Panes.ReadAll()
	}
}
