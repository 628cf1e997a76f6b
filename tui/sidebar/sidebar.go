// Package sidebar is the left of the screen: the strip of places and teams, and the list of
// conversations, threads, sessions, people and agents. It also has the keys that arrange
// the list, and those that go from one of its rows to another.
package sidebar

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/prompt"
	"teamroom/tui/route"
	"teamroom/tui/slash"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Focus moves the keys between the sidebar and the field.
type Focus interface {
	FocusField()
	FocusSidebar()
}

// Deps is what a Sidebar uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	Prompter *prompt.Prompter
	Catalog  *slash.Catalog
	Focus    Focus
}

// Sidebar is the strip and the list.
type Sidebar struct {
	Deps
	list   *list
	hidden bool
}

// New returns a sidebar that follows the state's overview.
func New(deps Deps) *Sidebar {
	s := &Sidebar{Deps: deps, list: &list{}}
	s.Refresh()
	s.Router.OnOverview(func(api.Overview) { s.Refresh() })
	s.Router.Bind(keymap.ToList, s.takeFocus)
	s.Router.Bind(keymap.ToggleList, s.toggle)
	s.Router.Bind(keymap.Jump, s.showJump)
	s.Router.Bind(keymap.Row, func() { s.Prompter.Ask(api.Prompt{Question: "Which row, 1 to 9?"}, s.OpenNumbered) })
	s.Router.Bind(keymap.Enter, func() { s.open(s.list.Chosen()) })
	s.Router.Bind(keymap.Fold, func() { s.fold(s.list.Chosen()) })
	s.Router.Bind(keymap.About, func() { s.Router.Do(s.list.Chosen().about) })
	s.Router.Bind(keymap.SortList, s.chooseOrder)
	s.Router.Bind(keymap.UnreadOnly, s.toggleUnreadOnly)
	s.Router.Bind(keymap.Star, s.starChosen)
	s.Catalog.Add(s.starCommands()...)
	s.Router.BindInSpace(keymap.Previous, func() { s.step(upwards, anyConversation) })
	s.Router.BindInSpace(keymap.Next, func() { s.step(downwards, anyConversation) })
	s.Router.BindInSpace(keymap.PreviousUnread, func() { s.step(upwards, unreadOnly) })
	s.Router.BindInSpace(keymap.NextUnread, func() { s.step(downwards, unreadOnly) })
	return s
}

// The arguments of step.
const (
	upwards, downwards          = -1, 1
	anyConversation, unreadOnly = false, true
)

// Refresh fills the list from the state.
func (s *Sidebar) Refresh() { s.current().Set(s.State.Theme, s.State.Overview, s.State.Place) }

// current returns the list, once it knows whether it has the focus, which other components move.
func (s *Sidebar) current() *list {
	s.list.SetFocus(s.State.Focus == state.OnSidebar)
	return s.list
}

// Hidden reports whether the person has put the list away.
func (s *Sidebar) Hidden() bool { return s.hidden }

// Unread counts what is unread in this team and not muted.
func (s *Sidebar) Unread() int { return s.list.Unread() }

// Move moves the list's cursor down by some rows, or up if they are negative.
func (s *Sidebar) Move(rows int) { s.list.Move(rows) }

// Scroll moves the list's view down by some lines, or up if they are negative.
func (s *Sidebar) Scroll(lines int) { s.list.Scroll(lines) }

// ViewList draws the list at exactly a size.
func (s *Sidebar) ViewList(width, height int) []string { return s.current().View(width, height) }

// ViewStrip draws the strip at exactly a height.
func (s *Sidebar) ViewStrip(height int) (lines []string) {
	for _, item := range strip(s.State.Theme, s.State.Overview, height) {
		lines = append(lines, item.line)
	}
	return lines
}

// ClickList opens the row on a line of the list.
func (s *Sidebar) ClickList(y int) {
	if row, found := s.list.Click(y); found {
		s.open(row)
	}
}

// ClickStrip does what is on a line of the strip, as that is drawn at a height.
func (s *Sidebar) ClickStrip(y, height int) {
	s.Router.Send(strip(s.State.Theme, s.State.Overview, height)[y].effect)
}

// OpenNumbered opens the row that has a digit beside it.
func (s *Sidebar) OpenNumbered(digit string) {
	if row, found := s.current().Numbered(digit); found {
		s.open(row)
	}
}

func (s *Sidebar) open(row entry) {
	if row.isHeading {
		s.fold(row)
		return
	}
	s.Router.Do(row.do)
}

func (s *Sidebar) takeFocus() {
	s.Focus.FocusSidebar()
	s.current().Point()
}

// toggle hides or shows the list. On a narrow screen it is in sight only while it has the focus.
func (s *Sidebar) toggle() {
	s.hidden = !s.hidden
	if s.State.Focus == state.OnSidebar {
		s.Focus.FocusField()
	} else if s.State.Narrow() {
		s.takeFocus()
	}
}

// step opens the nearest conversation in a direction, or else another team that has something unread.
func (s *Sidebar) step(direction int, onlyUnread bool) {
	if place, found := s.current().Beside(direction, onlyUnread); found {
		s.Router.Send(api.GoEffect{Place: place})
		return
	}
	if team, found := s.State.UnreadElsewhere(); found {
		s.Router.Send(api.TeamEffect{Team: team.ID})
		return
	}
	s.Notice.Show("Nothing is unread.")
}
