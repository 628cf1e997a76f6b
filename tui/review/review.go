// Package review is the review pane: a thread's diff over the whole screen, with its files and its comments.
//
// The diff is laid out once as a list of rows (rows.go), of which only those in sight are drawn (view.go, code.go).
// Syntax is coloured off the update loop, a part at a time as it comes into sight (colours.go).
package review

import (
	"context"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/keymap"
	"teamroom/tui/field"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// moreLines is how many more unchanged lines each press of its key shows around a change.
const moreLines = 10

// Deps is what the pane uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
}

// pane is an open review.
type pane struct {
	Deps
	// stop ends the stream of page, whose diff is in files. isLoaded is set once the first has come.
	stop     func()
	page     api.ReviewPage
	isLoaded bool
	// wantsSplit is the reader's wish for side by side, which holds where there is room.
	wantsSplit bool

	files    fileSet
	viewport viewport
	code     codePainter
	search   search
	box      commentBox

	// pointer is the column of the click that is being taken.
	pointer int
}

// Register has the pane handle api.ReviewEffect and its key.
func Register(deps Deps) {
	open := func(effect api.ReviewEffect) {
		p := newPane(deps)
		p.load(api.ReviewPageInput{DiffInput: api.DiffInput{ThreadInput: api.ThreadInput{ID: effect.ID}, Last: effect.Last}})
		deps.Overlays.Push(p)
	}
	route.Handle(deps.Router, open)
	deps.Router.BindInSpace(keymap.Diff, func() { open(api.ReviewEffect{}) })
}

func newPane(deps Deps) *pane {
	p := &pane{Deps: deps, stop: func() {}, files: fileSet{viewed: map[string]bool{}}}
	p.viewport = viewport{draw: p.drawRow, selectedFrom: noRow}
	p.search = search{redraw: p.viewport.redraw}
	p.code = codePainter{state: deps.State, search: &p.search, colours: colours{link: deps.Link}, redraw: p.viewport.redraw}
	p.box = commentBox{Deps: deps, field: field.New(), onPost: p.viewport.deselect}
	return p
}

// load begins to watch a part of the work. If the first part cannot be had, the pane closes.
func (p *pane) load(in api.ReviewPageInput) {
	p.stop()
	// Keys that are typed ahead are for what is about to be shown.
	release := p.Loop.HoldInput()
	show := func(page api.ReviewPage) {
		release()
		p.show(page)
	}
	p.stop = link.Watch(p.Link, p.Link.Client(), api.WatchReview, in, show, func(err error) {
		release()
		p.Notice.Fail(err)
		if !p.isLoaded {
			p.Overlays.CloseIf(func(open overlay.Overlay) bool { return open == p })
		}
	})
}

func (p *pane) loadScope(scope api.Scope) {
	p.load(api.ReviewPageInput{DiffInput: api.DiffInput{ThreadInput: p.thread()}, Scope: scope})
}

func (p *pane) thread() api.ThreadInput { return api.ThreadInput{ID: p.page.Place.Thread.String()} }

// show takes a page. One of the scope that is shown changes only the comments, so the reader keeps their place.
func (p *pane) show(page api.ReviewPage) {
	isNewScope := !p.isLoaded || page.Scope.From != p.page.Scope.From || page.Scope.To != p.page.Scope.To
	if isNewScope && page.Diff != nil {
		files, err := diff.Parse(*page.Diff)
		p.Notice.Fail(err)
		p.files.set(files, page.Viewed)
		p.viewport.reset()
		p.code.colours.forget()
	}
	page.Diff = nil
	p.page = page
	p.files.countComments(page.Comments)
	p.isLoaded = true
	p.layOut()
}

// layOut makes the rows anew.
func (p *pane) layOut() { p.viewport.setRows(layOut(p.files.all, p.page, p.viewport.isSplit)) }

// hasMovedOn reports whether the thread has newer work than any that the pane has been asked to show.
func (p *pane) hasMovedOn() bool {
	return len(p.page.Scopes) > 0 && p.page.Scopes[0].To != p.page.Scope.To
}

func (p *pane) toggleFold() {
	if f := p.viewport.current(); f != nil {
		f.isFolded = !f.isFolded
		p.layOut()
	}
}

// toggleViewed ticks the file off, folds it and goes on to the next, or else takes the tick back.
func (p *pane) toggleViewed() {
	f := p.viewport.current()
	if f == nil {
		return
	}
	in := api.ViewedInput{Place: p.page.Place, File: f.version(), Viewed: !p.files.isViewed(f)}
	p.files.setViewed(f, in.Viewed)
	p.layOut()
	if in.Viewed {
		p.viewport.jumpToNext(1, row.isFileHeading)
	}
	client := p.Link.Client()
	p.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.MarkViewed.Call(ctx, client, in)
		return func() { p.Notice.Fail(err) }
	})
}

// showMore widens the unchanged lines around the current file's changes.
func (p *pane) showMore() {
	f := p.viewport.current()
	if f == nil || f.Old.Path == "" || f.New.Path == "" || len(f.Hunks) == 0 {
		p.Notice.Show("This file has no more lines to show.")
		return
	}
	client := p.Link.Client()
	in := api.ShowInput{ThreadInput: api.ThreadInput{ID: p.page.Scope.To.String()}, Path: f.Path()}
	p.Link.Aside(func(ctx context.Context) loop.Step {
		content, err := api.ReviewedFile.Call(ctx, client, in)
		return func() {
			if err != nil {
				p.Notice.Fail(err)
				return
			}
			f.context += moreLines
			f.File = f.given.WithContext(content.Text, f.context)
			f.isFolded = false
			p.layOut()
		}
	})
}

// Wide implements overlay.Overlay.
func (*pane) Wide() bool { return true }

// Close implements overlay.Overlay.
func (p *pane) Close() { p.stop() }
