// Package state holds the few facts that every component of the TUI reads: the
// daemon's overview, the open conversation, the focus, and the look and size of the
// screen. Each has one component that writes it, which its comment names.
package state

import (
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/theme"
)

// narrowBelow is the width below which there is room for only one column.
const narrowBelow = 72

// Focus is which part of the screen takes the keys.
type Focus int

// The parts that can have the focus.
const (
	OnField Focus = iota
	OnMessages
	OnSidebar
	// OnListing is on the pane that lists what is unread, threads, activity, direct conversations, what is for later, or results.
	OnListing
)

// Style is the settings that things are drawn with.
type Style struct {
	Theme theme.Theme
	Keys  keymap.Map
	// Phone says that the screen is so narrow that it may be a phone's, whose keyboard has no Ctrl, Esc, Tab or arrows.
	Phone bool
}

// Hint names a way to do an action that this terminal surely has.
func (s *Style) Hint(action keymap.Action) string {
	if s.Phone {
		return s.Keys.PhoneHint(action)
	}
	return s.Keys.Hint(action)
}

// State is read and written only on the update loop.
type State struct {
	// Package terminal writes these. Blurred says that the terminal's window has lost the focus.
	Style
	Width, Height int
	Blurred       bool
	LastInput     time.Time

	// Package navigation writes these. Offline is why the daemon cannot be reached.
	Overview api.Overview
	Offline  error

	// Package panes writes these. Place is the conversation that the field writes to.
	Place api.Place
	Focus Focus
}

// New returns the state before anything has come from the daemon or the terminal.
func New() *State {
	return &State{Style: Style{Theme: theme.Named(""), Keys: keymap.Default()}, LastInput: time.Now()}
}

// Narrow reports whether the screen has room for only one column.
func (s *State) Narrow() bool { return s.Width < narrowBelow }

// InSpace reports whether a conversation is open.
func (s *State) InSpace() bool { return !s.Place.Space.IsZero() }

// InThread reports whether the open conversation is a thread.
func (s *State) InThread() bool { return !s.Place.Thread.IsZero() }

// SpaceAt returns the space or the direct conversation that a place is in. It is empty if the overview has none.
func (s *State) SpaceAt(place api.Place) api.Space {
	for _, spaces := range [][]api.Space{s.Overview.Spaces, s.Overview.Directs} {
		index := slices.IndexFunc(spaces, func(space api.Space) bool { return space.ID == place.Space })
		if index >= 0 {
			return spaces[index]
		}
	}
	return api.Space{}
}

// SteerableTurn returns the running turn in the open thread that your reply is for.
func (s *State) SteerableTurn() (api.Turn, bool) {
	for _, agent := range s.Overview.Agents {
		for _, turn := range agent.Turns {
			if turn.Steerable && turn.Place == s.Place {
				return turn, true
			}
		}
	}
	return api.Turn{}, false
}

// UnreadElsewhere returns another of your teams that has something unread.
func (s *State) UnreadElsewhere() (api.Team, bool) {
	for _, team := range s.Overview.Teams {
		if team.ID != s.Overview.Team.ID && team.Unread > 0 {
			return team, true
		}
	}
	return api.Team{}, false
}
