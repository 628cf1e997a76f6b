// Package board is the work board: all open work over the whole screen, grouped by what it needs.
package board

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/link"
	"teamroom/tui/overlay"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// wheelRows is how far a step of the mouse's wheel moves the cursor.
const wheelRows = 3

// Deps is what the board uses.
type Deps struct {
	State    *state.State
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
}

// board is the open board.
type board struct {
	Deps
	stop func()
	// all is nil until the daemon has answered, and shown is what of it the filter leaves.
	all, shown []api.Work
	onlyMine   bool
	// at is the index in shown of the row under the cursor, and top that of the first in sight.
	at, top int
	// rowOnLine has the index of the row on each line of the last view, or noRow. pageRows is how many were in sight.
	rowOnLine []int
	pageRows  int
}

// Register binds the key that opens the board.
func Register(deps Deps) {
	deps.Router.Bind(keymap.Board, func() {
		b := &board{Deps: deps}
		b.stop = link.Watch(deps.Link, deps.Link.Client(), api.WatchBoard, api.None{}, b.show, deps.Notice.Fail)
		deps.Overlays.Push(b)
	})
}

// show takes a new list. The cursor stays on its work wherever that moves, so that no key acts on another by surprise.
func (b *board) show(all []api.Work) {
	chosen, _ := b.chosen()
	b.all = all
	b.shown = all
	if b.onlyMine {
		b.shown = slices.DeleteFunc(slices.Clone(all), func(work api.Work) bool { return !work.Mine })
	}
	if index := slices.IndexFunc(b.shown, func(work api.Work) bool { return work.ID == chosen.ID }); index >= 0 {
		b.at = index
	}
	b.move(0)
}

func (b *board) chosen() (api.Work, bool) {
	if b.at >= len(b.shown) {
		return api.Work{}, false
	}
	return b.shown[b.at], true
}

func (b *board) move(rows int) { b.at = max(0, min(b.at+rows, len(b.shown)-1)) }

// Update implements overlay.Overlay.
func (b *board) Update(msg tea.Msg) (closed bool, chosen func()) {
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if msg.Button == tea.MouseWheelUp {
			b.move(-wheelRows)
		} else {
			b.move(wheelRows)
		}
	case tea.KeyPressMsg:
		return b.press(msg.String())
	}
	return false, nil
}

func (b *board) press(key string) (closed bool, chosen func()) {
	action, _ := b.State.Keys.Find(key, keymap.OnBoard)
	steps := map[string]int{"pgup": -b.pageRows, "pgdown": b.pageRows, "home": -len(b.shown), "end": len(b.shown)}
	switch action {
	case keymap.BoardClose:
		return true, nil
	case keymap.BoardDown:
		b.move(1)
	case keymap.BoardUp:
		b.move(-1)
	case keymap.BoardMine:
		b.toggleMine()
	case "":
		b.move(steps[key])
	default:
		return b.act(action)
	}
	return false, nil
}

func (b *board) toggleMine() {
	b.onlyMine = !b.onlyMine
	b.show(b.all)
}

// act does an action on the chosen work. Only opening its thread leaves the board.
func (b *board) act(action keymap.Action) (closed bool, chosen func()) {
	work, found := b.chosen()
	if !found {
		return false, nil
	}
	thread := api.ThreadInput{ID: work.ID.String()}
	commands := map[keymap.Action]room.Action{
		keymap.BoardOpen:    api.Go(work.Place(), room.ID{}),
		keymap.BoardReview:  api.OpenReview(work.ID),
		keymap.BoardLand:    api.Land.Action(api.LandInput{ThreadInput: thread}),
		keymap.BoardStop:    api.Stop.Action(thread),
		keymap.BoardDiscard: api.Discard.Action(thread),
	}
	return action == keymap.BoardOpen, func() { b.Router.Do(commands[action]) }
}

// Click implements overlay.Overlay. A click on the heading turns the filter, one on a row chooses that, and a second opens it.
func (b *board) Click(y int) (closed bool, chosen func()) {
	switch {
	case y == 0:
		b.toggleMine()
	case y >= len(b.rowOnLine) || b.rowOnLine[y] == noRow:
	case b.rowOnLine[y] == b.at:
		return b.act(keymap.BoardOpen)
	default:
		b.at = b.rowOnLine[y]
		b.move(0)
	}
	return false, nil
}

// Wide implements overlay.Overlay.
func (*board) Wide() bool { return true }

// Close implements overlay.Overlay.
func (b *board) Close() { b.stop() }

// TakesLetters implements overlay.Lettered.
func (*board) TakesLetters() {}
