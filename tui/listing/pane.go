package listing

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/state"
)

// Pane is the open pane.
type Pane struct {
	Deps
	feed  *feed
	sheet api.Sheet
	list  rowList
	// query is nil unless the pane is a search.
	query *query
	view  viewport

	// shown is the row whose conversation was opened last, as it was then, and shownAt the place of that.
	shown   row
	shownAt api.Place
	// inConversation says that a narrow screen shows the chosen row's conversation, and not the list.
	inConversation bool
	// origin is the conversation to return to on closing. There is none once another has been more than looked at.
	origin  api.Place
	history history
	// closed tells the listing that the pane has gone.
	closed func()
}

func (p *Pane) start(effect api.SheetEffect) {
	p.feed = &feed{link: p.Link, loop: p.Loop, show: p.show, in: api.SheetInput{Name: effect.Name}}
	if effect.Name != api.SearchSheet {
		p.reload()
		return
	}
	p.query = newQuery(effect.Of)
	p.search()
	// A query that ends in a space is the start of one, such as "in:#weather ".
	if effect.Of != "" && !strings.HasSuffix(effect.Of, " ") {
		p.feed.whenCurrent(p.toResults)
	}
}

// reload lists the sheet from its top, and chooses the first row that is unread.
func (p *Pane) reload() {
	p.list = rowList{}
	p.feed.in.MorePages = 0
	p.feed.watch()
	p.feed.whenCurrent(p.preview)
}

func (p *Pane) show(sheet api.Sheet) {
	if sheet.Title == "" {
		// It tells only of a failure.
		sheet.Title = p.sheet.Title
	}
	p.sheet = sheet
	if p.query != nil && p.query.typing && !p.query.picked {
		p.list = rowList{}
	}
	wasEmpty := len(p.list.all) == 0
	p.list.update(sheet.Rows)
	if wasEmpty {
		p.list.toFresh(0)
	}
}

// stop ends the pane's watch, and tells the daemon that it was seen.
func (p *Pane) stop() {
	p.feed.stop()
	if p.sheet.OnClose.Command != "" {
		p.Run(p.sheet.OnClose, func() {})
	}
}

// close closes the pane. If its conversations were only looked at, the one that was open before comes back.
func (p *Pane) close() {
	p.stop()
	p.closed()
	p.Panes.GiveKeys(state.OnField)
	if !p.origin.Space.IsZero() && p.State.Place == p.shownAt && p.origin != p.shownAt {
		p.Router.Send(api.GoEffect{Place: p.origin})
	}
}

// Title is the pane's name.
func (p *Pane) Title() string { return p.sheet.Title }

// ShowsList reports whether the list is in sight. On a narrow screen it is so only while it has the keys, and no row is open.
func (p *Pane) ShowsList() bool {
	return !p.State.Narrow() || p.State.Focus == state.OnListing && !p.inConversation
}

// fetchMoreNear asks for another page of rows if a row is among the last.
func (p *Pane) fetchMoreNear(index int) {
	const margin = 12
	if p.sheet.HasMore && !p.feed.waiting && index >= len(p.list.all)-margin {
		p.feed.in.MorePages++
		p.feed.watch()
		p.feed.whenCurrent(func() {})
	}
}

// isShowing reports whether the open conversation is the one that a row opened.
func (p *Pane) isShowing(r row) bool { return r.key == p.shown.key && p.State.Place == p.shownAt }

// preview opens the chosen row's conversation, if it would be in sight. The keys stay where they are.
func (p *Pane) preview() {
	p.fetchMoreNear(p.list.at)
	chosen, _ := p.list.chosen()
	target, isConversation := chosen.target()
	if !isConversation {
		p.inConversation = false
		return
	}
	if p.State.Narrow() && p.ShowsList() || p.isShowing(chosen) {
		return
	}
	hadKeys := p.State.Focus == state.OnListing
	p.Router.Send(target)
	if chosen.Fresh && target.Message.IsZero() {
		p.Panes.ToFirstUnread()
	}
	if hadKeys {
		p.Panes.GiveKeys(state.OnListing)
	}
	p.shown = chosen
	p.shownAt = target.Place
	if p.query != nil {
		p.keepQuery()
	}
}

// open brings the chosen row's conversation into sight, and reports whether it was so already. Any other row's action is run.
func (p *Pane) open() (wasInSight bool) {
	chosen, found := p.list.chosen()
	if _, isConversation := chosen.target(); !isConversation {
		if found {
			p.Router.Do(chosen.Do)
		}
		return false
	}
	wasInSight = p.isShowing(chosen) && (p.inConversation || !p.State.Narrow())
	p.inConversation = true
	p.origin = api.Place{}
	p.preview()
	return wasInSight
}

// enter opens the chosen row, and then goes to its message box. On a narrow screen those are two steps.
func (p *Pane) enter() {
	chosen, _ := p.list.chosen()
	wasInSight := p.open()
	if p.isShowing(chosen) && (wasInSight || !p.State.Narrow()) {
		p.Panes.GiveKeys(state.OnField)
	}
}

// reply goes to the message box of the chosen row's conversation. A row that is one message is answered in its thread.
func (p *Pane) reply() {
	chosen, _ := p.list.chosen()
	target, isConversation := chosen.target()
	if !isConversation {
		return
	}
	p.open()
	if target.Place.Thread.IsZero() && !target.Message.IsZero() && !p.State.SpaceAt(target.Place).Direct() {
		p.shownAt = api.Place{Space: target.Place.Space, Thread: target.Message}
		p.Router.Send(api.GoEffect{Place: p.shownAt})
	}
	p.Panes.GiveKeys(state.OnField)
}

// ReturnsOnEnter reports whether Enter in the message box goes back to the pane, as a phone has no Esc.
func (p *Pane) ReturnsOnEnter() bool {
	return p.State.Phone && p.Composer.Empty() && !p.Composer.HasFiles()
}

// TakesBack reports whether leaving the message box leads to the pane. An edit is left first, and so is a thread that no row opened.
func (p *Pane) TakesBack() bool {
	ownThread := p.State.InThread() && p.State.Place != p.shownAt
	return p.State.Focus == state.OnField && !p.Composer.Editing() && !ownThread
}

func (p *Pane) returnFromField() bool {
	if !p.TakesBack() {
		return false
	}
	p.inConversation = p.State.Place == p.shownAt
	p.Panes.GiveKeys(state.OnListing)
	return true
}

func (p *Pane) leaveIfFocused() bool {
	if p.State.Focus != state.OnListing {
		return false
	}
	p.close()
	return true
}

// back goes from a conversation that covers the list to the list, and from there closes the pane.
func (p *Pane) back() {
	if p.ShowsList() {
		p.close()
		return
	}
	p.inConversation = false
}

func (p *Pane) step(direction int) {
	p.list.step(direction)
	p.preview()
}

// stepFromAnywhere opens the row after or before the chosen one, and reports whether any row opens a conversation.
func (p *Pane) stepFromAnywhere(direction int) bool {
	hasConversations := slices.ContainsFunc(p.list.all, func(r row) bool {
		_, isConversation := r.target()
		return isConversation
	})
	if hasConversations {
		p.step(direction)
	}
	return hasConversations
}

// nextFilter lists the sheet with the next of its filters, or lets a search's query be changed.
func (p *Pane) nextFilter() {
	if p.query != nil {
		p.query.typing = true
		p.inConversation = false
		return
	}
	filters := p.sheet.Filters
	if len(filters) == 0 {
		return
	}
	current := max(0, slices.Index(filters, p.feed.in.Of))
	p.feed.in.Of = filters[(current+1)%len(filters)]
	p.inConversation = false
	p.reload()
}

// selectMessage gives the keys to the messages of the chosen row's conversation.
func (p *Pane) selectMessage() {
	chosen, _ := p.list.chosen()
	if _, isConversation := chosen.target(); isConversation {
		p.open()
		p.Panes.GiveKeys(state.OnMessages)
		if p.Panes.Active().Loaded() {
			p.Router.Press(keymap.Browse)
		}
	}
}

// runThenReload runs some commands in turn, and goes on once the rows show what they have changed.
func (p *Pane) runThenReload(actions []room.Action, then func()) {
	if len(actions) > 0 {
		p.Run(actions[0], func() { p.runThenReload(actions[1:], then) })
		return
	}
	p.feed.watch()
	p.feed.whenCurrent(then)
}
