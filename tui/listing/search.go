package listing

import (
	"context"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/tui/loop"
	"teamroom/tui/picker"
	"teamroom/tui/popup"
)

// query is the line of a search pane in which one types.
type query struct {
	input textinput.Model
	// typing says that keys go to the line, and picked that an arrow has gone to a row since it last changed.
	typing, picked bool
	// kept is the text that was last added to the earlier queries.
	kept string
}

func newQuery(typed string) *query {
	return &query{input: picker.NewInput("", typed), typing: true}
}

// Typing reports whether keys go to the query of a search.
func (p *Pane) Typing() bool { return p.query != nil && p.query.typing }

// search asks for the results of what is typed. The old ones stay until those come.
func (p *Pane) search() {
	p.query.picked = false
	p.feed.in.MorePages = 0
	p.feed.in.Query = p.query.input.Value()
	p.feed.watch()
}

// Type takes a key or a paste for the query.
func (p *Pane) Type(msg tea.Msg) {
	before := p.query.input.Value()
	key, _ := msg.(tea.KeyPressMsg) // a paste is no key, and has no action
	action, _ := p.State.Keys.Find(key.String(), keymap.Filtering)
	switch {
	case action == keymap.Dismiss, key.Code == tea.KeyBackspace && before == "", action == keymap.Choose && popup.Closes(before):
		p.close()
	case action == keymap.Choose:
		p.feed.whenCurrent(p.enterRow)
	case action == keymap.NextChoice || key.String() == "tab":
		p.feed.whenCurrent(func() { p.pick(1) })
	case action == keymap.PreviousChoice:
		p.feed.whenCurrent(func() { p.pick(-1) })
	default:
		p.query.input, _ = p.query.input.Update(msg)
	}
	if p.query.input.Value() != before {
		p.search()
	}
}

func (p *Pane) pick(direction int) {
	p.query.picked = true
	p.step(direction)
}

// enterRow is what Enter does in the query. A row that is no result, such as an earlier query, has its action run.
func (p *Pane) enterRow() {
	chosen, found := p.list.chosen()
	if _, isResult := chosen.target(); found && !isResult {
		p.Router.Do(chosen.Do)
		return
	}
	p.toResults()
}

// toResults gives the keys to the results, if there are any, and opens the chosen one.
func (p *Pane) toResults() {
	chosen, _ := p.list.chosen()
	if _, isResult := chosen.target(); !isResult {
		return
	}
	p.query.typing = false
	p.keepQuery()
	if !p.State.Narrow() {
		p.open()
	}
}

// keepQuery adds the query to the earlier ones.
func (p *Pane) keepQuery() {
	in := api.KeepSearchInput{Query: p.query.input.Value()}
	if in.Query == p.query.kept {
		return
	}
	p.query.kept = in.Query
	client := p.Link.BackgroundClient()
	p.Link.Queue(func(ctx context.Context) loop.Step {
		// A query that is not remembered is no reason to interrupt the search.
		_, _ = api.KeepSearch.Call(ctx, client, in)
		return nil
	})
}
