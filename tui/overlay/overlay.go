// Package overlay is the stack of things that lie over the screen: pickers, sheets and
// the viewer. Only the top one is drawn, and it takes all input until it closes.
package overlay

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/picker"
	"teamroom/tui/popup"
	"teamroom/tui/sheet"
	"teamroom/tui/state"
)

const (
	// The largest size of an overlay that does not take the whole screen.
	maxWidth, maxHeight = 84, 30
	// A screen that is higher than snugHeight leaves a line above the overlay for each linesPerMargin more.
	snugHeight, linesPerMargin = 12, 6
)

// Overlay is one thing over the screen. Update and Click return whether it has closed, and what was chosen, if anything.
type Overlay interface {
	Update(tea.Msg) (closed bool, chosen func())
	Click(y int) (closed bool, chosen func())
	View(width, height int) ([]string, *tea.Cursor)
	// Wide reports whether it takes the whole screen.
	Wide() bool
	// Close is called once it has left the stack.
	Close()
}

// Columned is an overlay with columns. It is told where across it a click is, just before Click.
type Columned interface {
	PointAt(x int)
}

// Lettered is an overlay whose keys are letters, and that has no use for a slash. The stack closes it on /close, as a popup would.
type Lettered interface {
	TakesLetters()
}

// Stack is the open overlays, the top one last.
type Stack struct {
	state *state.State
	open  []Overlay
	// command is as much of /close as has been typed over a Lettered overlay.
	command string
}

// New returns an empty stack.
func New(shared *state.State) *Stack { return &Stack{state: shared} }

// Top returns the overlay that is in sight, or nil.
func (s *Stack) Top() Overlay {
	if len(s.open) == 0 {
		return nil
	}
	return s.open[len(s.open)-1]
}

// Push opens an overlay.
func (s *Stack) Push(overlay Overlay) { s.open = append(s.open, overlay) }

// Show opens a sheet.
func (s *Stack) Show(content sheet.Sheet) { s.Push(sheet.New(&s.state.Theme, content)) }

// Pick opens a picker whose rows are what source gives for the text that is typed.
func (s *Stack) Pick(title, prompt, typed string, source func(query string) []picker.Row) *picker.Model {
	opened := picker.New(&s.state.Theme, s.state.Keys, title, prompt, typed)
	opened.Source = source
	opened.Refresh()
	s.Push(opened)
	return opened
}

// PickFrom opens a picker of fixed rows, which typing filters.
func (s *Stack) PickFrom(title string, rows []picker.Row) {
	s.Pick(title, "", "", func(query string) []picker.Row { return picker.Filter(rows, query, false) })
}

// Update gives a message to the top overlay, and reports whether there is one.
func (s *Stack) Update(msg tea.Msg) bool {
	top := s.Top()
	if top == nil {
		return false
	}
	if !s.takeCommand(top, msg) {
		s.Resolve(top.Update(msg))
	}
	return true
}

// takeCommand keeps a line that begins with a slash from a Lettered overlay, and reports whether a message is part of one.
func (s *Stack) takeCommand(top Overlay, msg tea.Msg) bool {
	_, isLettered := top.(Lettered)
	key, isKey := msg.(tea.KeyPressMsg)
	if !isLettered || !isKey || s.command == "" && key.Text != "/" {
		return false
	}
	remaining := popup.CloseCommand[len(s.command):]
	if key.Text != "" && strings.HasPrefix(remaining, key.Text) {
		s.command += key.Text
		return true
	}
	closes := s.command == popup.CloseCommand && key.String() == "enter"
	s.command = ""
	s.Resolve(closes, nil)
	return true
}

// Resolve does what the top overlay has decided: it closes that, and then runs what was chosen.
func (s *Stack) Resolve(closed bool, chosen func()) {
	if closed {
		s.pop()
	}
	if chosen != nil {
		chosen()
	}
}

func (s *Stack) pop() {
	top := s.Top()
	s.open = s.open[:len(s.open)-1]
	top.Close()
}

// CloseAll empties the stack.
func (s *Stack) CloseAll() {
	for s.Top() != nil {
		s.pop()
	}
}

// CloseIf closes the overlays that are stale, wherever they are in the stack.
func (s *Stack) CloseIf(stale func(Overlay) bool) {
	for i, overlay := range slices.Backward(s.open) {
		if stale(overlay) {
			s.open = slices.Delete(s.open, i, i+1)
			overlay.Close()
		}
	}
}

// Drawing is the top overlay as it is drawn, with the cell of its upper left corner.
type Drawing struct {
	X, Y  int
	Lines []string
	// Cursor, if set, is relative to the screen.
	Cursor *tea.Cursor
}

// Backdrop draws the wide overlay that the top one is over, if the top one is not wide itself. It is nil if there is none.
func (s *Stack) Backdrop() []string {
	if len(s.open) < 2 || s.Top().Wide() || !s.open[len(s.open)-2].Wide() {
		return nil
	}
	lines, _ := s.open[len(s.open)-2].View(s.state.Width, s.state.Height)
	return lines
}

// View draws the top overlay, which there must be. It leaves some lines at the foot of the screen in sight.
func (s *Stack) View(footLines int) Drawing {
	var drawing Drawing
	width, height := s.state.Width, s.state.Height-footLines
	if !s.Top().Wide() {
		width = min(width, maxWidth)
		drawing.Y = (s.state.Height - snugHeight) / linesPerMargin
		height = min(s.state.Height-2*drawing.Y, maxHeight, height-drawing.Y)
	}
	drawing.Lines, drawing.Cursor = s.Top().View(width, height)
	if !s.Top().Wide() && len(drawing.Lines) > 0 {
		// An overlay takes only as much of the width as it needs.
		drawing.X = max(0, s.state.Width-ansi.StringWidth(drawing.Lines[0])) / 2
	}
	if drawing.Cursor != nil {
		drawing.Cursor.X += drawing.X
		drawing.Cursor.Y += drawing.Y
	}
	return drawing
}

// Click gives a click to the top overlay, which there must be. A click outside closes it, unless it is wide.
func (s *Stack) Click(x, y int) {
	drawing := s.View(0)
	if x < drawing.X || x >= s.state.Width-drawing.X || y < drawing.Y || y >= drawing.Y+len(drawing.Lines) {
		// A wide one has only the footer outside it, and may hold words that are not yet sent.
		if !s.Top().Wide() {
			s.pop()
		}
		return
	}
	if columned, hasColumns := s.Top().(Columned); hasColumns {
		columned.PointAt(x - drawing.X)
	}
	s.Resolve(s.Top().Click(y - drawing.Y))
}
