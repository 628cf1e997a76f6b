// Package review is the review pane: a thread's diff over the whole screen, with its files and its comments.
//
// The diff is laid out once as a list of rows (rows.go), of which only those in sight are drawn (view.go, code.go).
// Syntax is coloured off the update loop, a part at a time as it comes into sight (colours.go).
package review

import (
	"context"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/keymap"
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
	files    []*file
	viewed   map[string]bool

	rows rows
	// wantsSplit is the reader's wish for side by side, which holds where there is room.
	wantsSplit bool
	viewport
	// selectedFrom is the row at which a selection began, or noRow.
	selectedFrom int
	search       search
	writing      writing
	colours      colours
	// pointer is the column of the click that is being taken.
	pointer int
}

// file is one of the diff's, as the reader has arranged it.
type file struct {
	diff.File
	// given is its change as the diff has it, and context how many unchanged lines are shown around that now.
	given          diff.File
	context        int
	added, removed int
	isGenerated    bool
	isFolded       bool
	// isReplaced marks the old half of a file that has become a link, or the reverse. The path's comments are on the new half.
	isReplaced bool
}

// version names the file with its content, so that a viewed mark goes when that changes.
func (f *file) version() string { return f.Path() + " " + f.New.Blob }

// Register has the pane handle api.ReviewEffect and its key.
func Register(deps Deps) {
	open := func(effect api.ReviewEffect) {
		p := &pane{Deps: deps, stop: func() {}, selectedFrom: noRow, viewed: map[string]bool{}}
		p.colours.link = deps.Link
		p.load(api.ReviewPageInput{DiffInput: api.DiffInput{ThreadInput: api.ThreadInput{ID: effect.ID}, Last: effect.Last}})
		deps.Overlays.Push(p)
	}
	route.Handle(deps.Router, open)
	deps.Router.BindInSpace(keymap.Diff, func() { open(api.ReviewEffect{}) })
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
		p.setFiles(files, page.Viewed)
	}
	page.Diff = nil
	p.page = page
	p.isLoaded = true
	p.layOut()
}

func (p *pane) setFiles(files []diff.File, viewed []string) {
	for _, version := range viewed {
		p.viewed[version] = true
	}
	p.files = make([]*file, len(files))
	for i, change := range files {
		f := &file{File: change, given: change, context: diff.Context, added: change.Count(diff.Added), removed: change.Count(diff.Removed)}
		f.isGenerated = change.IsGenerated()
		f.isFolded = f.isGenerated || p.viewed[f.version()]
		f.isReplaced = i+1 < len(files) && files[i+1].Path() == change.Path()
		p.files[i] = f
	}
	p.rows = nil
	p.viewport = viewport{}
	p.selectedFrom = noRow
	p.colours.forget()
}

// layOut makes the rows anew, and keeps the cursor on what it was on, at its height on the screen.
func (p *pane) layOut() {
	earlier := p.rows
	p.rows = layOut(p.files, p.page, p.isSplit)
	if len(earlier) > 0 {
		moved := p.rows.find(earlier[p.at])
		p.top = max(0, p.top+moved-p.at)
		p.at = moved
		if p.selectedFrom != noRow {
			p.selectedFrom = p.rows.find(earlier[p.selectedFrom])
		}
	}
	p.drawn = nil
}

// hasMovedOn reports whether the thread has newer work than any that the pane has been asked to show.
func (p *pane) hasMovedOn() bool {
	return len(p.page.Scopes) > 0 && p.page.Scopes[0].To != p.page.Scope.To
}

// current returns the file that the cursor is in, or nil.
func (p *pane) current() *file {
	if len(p.rows) == 0 {
		return nil
	}
	return p.rows[p.at].file
}

func (p *pane) goToFile(f *file) {
	p.jumpTo(slices.IndexFunc(p.rows, func(r row) bool { return r.file == f }))
}

func (p *pane) toggleFold() {
	if f := p.current(); f != nil {
		f.isFolded = !f.isFolded
		p.layOut()
	}
}

// toggleViewed ticks the file off, folds it and goes on to the next, or else takes the tick back.
func (p *pane) toggleViewed() {
	f := p.current()
	if f == nil {
		return
	}
	in := api.ViewedInput{Place: p.page.Place, File: f.version(), Viewed: !p.viewed[f.version()]}
	p.viewed[in.File] = in.Viewed
	f.isFolded = in.Viewed
	p.layOut()
	if in.Viewed {
		p.jumpTo(p.rows.next(p.at, 1, row.isFileHeading))
	}
	client := p.Link.Client()
	p.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.MarkViewed.Call(ctx, client, in)
		return func() { p.Notice.Fail(err) }
	})
}

// showMore widens the unchanged lines around the current file's changes.
func (p *pane) showMore() {
	f := p.current()
	if f == nil || f.Old.Path == "" || f.New.Path == "" || len(f.Hunks) == 0 {
		p.Notice.Show("There is no more of this file to show.")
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
