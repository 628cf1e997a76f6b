package review

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/picker"
	"teamroom/tui/sheet"
)

// wheelRows is how far a step of the mouse's wheel moves the cursor.
const wheelRows = 3

// Update implements overlay.Overlay.
func (p *pane) Update(msg tea.Msg) (closed bool, chosen func()) {
	if wheel, isWheel := msg.(tea.MouseWheelMsg); isWheel && wheel.Button == tea.MouseWheelUp {
		p.viewport.move(-wheelRows)
	} else if isWheel && wheel.Button == tea.MouseWheelDown {
		p.viewport.move(wheelRows)
	}
	key, isKey := msg.(tea.KeyPressMsg)
	switch {
	case p.box.isOpen:
		p.box.update(msg)
	case p.search.isTyping:
		if isEntered := p.search.update(msg); isEntered {
			p.findMatch(1)
		}
	case isKey:
		action, _ := p.State.Keys.Find(key.String(), keymap.InReview)
		return p.do(action), nil
	}
	return false, nil
}

// do does an action, and reports whether that closes the pane.
func (p *pane) do(action keymap.Action) (closed bool) {
	switch {
	case action == keymap.ReviewBack && p.viewport.selectedFrom != noRow:
		p.viewport.deselect()
	case action == keymap.ReviewBack && p.search.query != "":
		p.search.setQuery("")
	case action == keymap.ReviewBack || action == keymap.ReviewClose:
		return true
	case p.isLoaded:
		if run, found := p.actions()[action]; found {
			run()
		}
	}
	return false
}

func (p *pane) actions() map[keymap.Action]func() {
	run := func(action func() room.Action) func() { return func() { p.Router.Do(action()) } }
	// A command is given the message whose diff is shown, so that it can tell if the work has moved on.
	shown := api.ThreadInput{ID: p.page.Scope.To.String()}
	return map[keymap.Action]func(){
		keymap.ReviewDown:     func() { p.viewport.move(1) },
		keymap.ReviewUp:       func() { p.viewport.move(-1) },
		keymap.ReviewPageDown: func() { p.viewport.turnPage(1) },
		keymap.ReviewPageUp:   func() { p.viewport.turnPage(-1) },
		keymap.ReviewTop:      func() { p.viewport.place(0) },
		keymap.ReviewEnd:      func() { p.viewport.place(len(p.viewport.rows) - 1) },
		keymap.ReviewNextHunk: func() { p.viewport.jumpToNext(1, row.isHunkHeading) },
		keymap.ReviewPrevHunk: func() { p.viewport.jumpToNext(-1, row.isHunkHeading) },
		keymap.ReviewNext:     func() { p.goOn(1) },
		keymap.ReviewPrevious: func() { p.goOn(-1) },
		keymap.ReviewFiles:    p.chooseFile,
		keymap.ReviewViewed:   p.toggleViewed,
		keymap.ReviewFold:     p.toggleFold,
		keymap.ReviewMore:     p.showMore,
		keymap.ReviewSearch:   p.search.begin,
		keymap.ReviewSplit:    p.toggleSplit,
		keymap.ReviewScope:    p.chooseScope,
		keymap.ReviewReload:   func() { p.load(api.ReviewPageInput{DiffInput: api.DiffInput{ThreadInput: p.thread()}}) },
		keymap.ReviewSelect:   p.toggleSelection,
		keymap.ReviewComment:  p.beginComment,
		keymap.ReviewNextNote: p.goToNextComment,
		keymap.ReviewResolve:  p.toggleResolved,
		keymap.ReviewKeys:     p.showKeys,
		keymap.ReviewFix:      run(func() room.Action { return api.Fix.Action(p.thread()) }),
		keymap.ReviewApprove:  func() { confirmApproval(p.Deps, shown) },
		keymap.ReviewLand:     p.ifNewest(run(func() room.Action { return api.Land.Action(api.LandInput{ThreadInput: p.thread()}) })),
		keymap.ReviewPropose:  p.ifNewest(run(p.pullRequest)),
	}
}

// confirmApproval asks first, as the key is a letter that a stray word may have.
func confirmApproval(deps Deps, shown api.ThreadInput) {
	deps.Overlays.Show(sheet.Sheet{Title: "Approve these changes?", Note: "The thread will show your approval.", Choices: []sheet.Choice{
		{Label: "Approve", Do: func() { deps.Router.Do(api.Approve.Action(shown)) }},
		{Label: "Cancel"},
	}})
}

// ifNewest keeps an action from taking work that the reader has not been shown.
func (p *pane) ifNewest(run func()) func() {
	if !p.hasMovedOn() {
		return run
	}
	return func() {
		p.Notice.Show("There are newer changes. Press " + p.State.Keys.Hint(keymap.ReviewReload) + " to see them first.")
	}
}

// goOn goes in a direction to the next match of the search, or with none to the next file.
func (p *pane) goOn(direction int) {
	if p.search.query != "" {
		p.findMatch(direction)
		return
	}
	p.viewport.jumpToNext(direction, row.isFileHeading)
}

func (p *pane) toggleSplit() {
	if p.State.Width < splitWidth {
		p.Notice.Show(fmt.Sprintf("Side by side needs %d columns; widen the window.", splitWidth))
		return
	}
	p.wantsSplit = !p.wantsSplit
}

func (p *pane) chooseFile() {
	var choices []picker.Row
	for _, f := range p.files.all {
		label := text.When(p.files.isViewed(f), "✓ ") + text.Line(f.Path())
		choices = append(choices, picker.Row{Label: label, Detail: p.files.countsOf(f), Do: func() { p.viewport.goToFile(f) }})
	}
	p.Overlays.PickFrom("Files", choices)
}

func (p *pane) chooseScope() {
	var choices []picker.Row
	for _, scope := range p.page.Scopes {
		detail := text.When(scope == p.page.Scope, "shown")
		choices = append(choices, picker.Row{Label: text.Capital(text.Line(scope.Label)), Detail: detail, Do: func() { p.loadScope(scope) }})
	}
	p.Overlays.PickFrom("Changes to show", choices)
}

func (p *pane) showKeys() {
	var choices []picker.Row
	for _, binding := range p.State.Keys.In(keymap.InReview) {
		if !slices.Contains([]keymap.Action{keymap.ReviewKeys, keymap.ReviewBack, keymap.ReviewClose}, binding.Action) {
			choices = append(choices, picker.Row{Label: binding.Help, Detail: strings.Join(binding.Keys, " "), Do: func() { p.do(binding.Action) }})
		}
	}
	p.Overlays.PickFrom("Review keys", choices)
}

// PointAt implements overlay.Columned.
func (p *pane) PointAt(x int) { p.pointer = x }

// Click implements overlay.Overlay. A click on the heading chooses what is shown. One on a row moves
// the cursor there, and a second folds its file or comments on its line.
func (p *pane) Click(y int) (closed bool, chosen func()) {
	line := y - headingLines
	switch {
	case !p.isLoaded || p.box.isOpen:
	case line < 0:
		p.chooseScope()
	case p.pointer < p.listWidth(p.State.Width):
		if index := p.files.firstListed(p.viewport.current(), p.viewport.height) + line; index < len(p.files.all) {
			p.viewport.goToFile(p.files.all[index])
		}
	case line >= len(p.viewport.rowOnLine):
	case p.viewport.rowOnLine[line] != p.viewport.at:
		p.viewport.place(p.viewport.rowOnLine[line])
	case p.viewport.isOn(codeRow):
		p.beginComment()
	case p.viewport.isOn(fileRow):
		p.toggleFold()
	}
	return false, nil
}

func (p *pane) pullRequest() room.Action {
	return api.PullRequest.Action(api.PullRequestInput{ThreadInput: p.thread()})
}
