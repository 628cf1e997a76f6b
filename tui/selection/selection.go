// Package selection does things to messages: to the one that is selected, the one
// that is clicked, or with none selected the newest that they can be done to.
package selection

import (
	"cmp"
	"errors"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/composer"
	"teamroom/tui/overlay"
	"teamroom/tui/panes"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Deps is what Actions uses.
type Deps struct {
	State    *state.State
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	Panes    *panes.Panes
	Composer *composer.Composer
	// OpenCard shows a card with its actions.
	OpenCard func(room.Card)
	// OpenCode shows blocks of code unwrapped.
	OpenCode func([]render.Code)
	// OpenPicture opens the viewer.
	OpenPicture func(api.PictureRef)
	// RunExtra runs what an app adds to a message's menu, with the message's id.
	RunExtra func(extra api.Extra, message string)
}

// Actions is what can be done to a message.
type Actions struct {
	Deps
	byKey map[keymap.Action]func(api.Message)
}

// New returns the actions, each bound to its key.
func New(deps Deps) *Actions {
	a := &Actions{Deps: deps}
	a.byKey = map[keymap.Action]func(api.Message){
		keymap.Thread:     a.openThread,
		keymap.React:      a.showReactions,
		keymap.Edit:       a.Composer.StartEditing,
		keymap.Delete:     a.Composer.ConfirmDelete,
		keymap.Menu:       a.showMenu,
		keymap.OpenLink:   a.openContents,
		keymap.MarkUnread: a.markUnread,
		keymap.Unfold:     a.unfold,
		keymap.OpenLog:    a.openLog,
		keymap.ViewCode:   a.viewCode,
		keymap.CopyCode:   a.copyCode,
		keymap.Copy:       func(message api.Message) { a.Router.Send(api.CopyEffect{Text: message.Text}) },
		keymap.QuoteReply: func(message api.Message) { composer.Quote(a.Composer, message) },
		keymap.Forward:    func(message api.Message) { a.Router.Do(api.Show(api.ForwardSheet, message.ID.String())) },
		keymap.Remind: func(message api.Message) {
			a.Router.Do(api.Remind.Action(api.RemindInput{About: message.ID.String(), Text: "in 1h"}))
		},
		keymap.Pin: func(message api.Message) {
			composer.Deliver(a.Composer, api.Pin, api.MarkInput{MessageInput: inputOf(message), Remove: message.Pinned})
		},
		keymap.Save: func(message api.Message) {
			composer.Deliver(a.Composer, api.Save, api.MarkInput{MessageInput: inputOf(message), Remove: message.Saved})
		},
	}
	for action := range a.byKey {
		a.Router.BindInSpace(action, func() { a.apply(action) })
	}
	a.Router.BindInSpace(keymap.EditLast, a.editLast)
	a.Router.BindInSpace(keymap.ReadAll, a.markAllRead)
	route.Handle(a.Router, a.openPictureOf)
	return a
}

func inputOf(message api.Message) api.MessageInput { return api.MessageInput{ID: message.ID.String()} }

// apply does an action to what is selected, or else to the newest message that it can be done to.
func (a *Actions) apply(action keymap.Action) {
	active := a.Panes.Active()
	ownOnly := action == keymap.Edit || action == keymap.Delete
	card, cardSelected := active.Card()
	if cardSelected && action == keymap.Thread {
		a.OpenCard(card)
		return
	}
	message, found := active.Message()
	if !found && !cardSelected {
		message, found = active.Last(ownOnly)
		if found && action == keymap.Unfold {
			active.Take(message.ID)
			a.Panes.FocusMessages()
		}
	}
	switch {
	case found:
		a.byKey[action](message)
	case ownOnly:
		a.Notice.Fail(errors.New("you have not written a message here"))
	default:
		a.Notice.Fail(errors.New("select a message first"))
	}
}

// SelectedPoll returns the selected message, if that is a poll and the messages have the focus.
func (a *Actions) SelectedPoll() (api.Message, bool) {
	if a.State.Focus != state.OnMessages {
		return api.Message{}, false
	}
	message, found := a.Panes.Active().Message()
	return message, found && message.Poll != nil
}

// ShowContents opens the sheet of a message's links, files and answers to vote for.
func (a *Actions) ShowContents(message api.Message) {
	a.Router.Send(api.SheetEffect{Name: api.OpenSheet, Of: message.ID.String()})
}

// Click selects what is on a line of a pane's conversation. A click on a message's replies, or a second
// click, opens its thread, or a poll's answers. With Alt, it marks the message unread.
// A click on the folded line of an agent's answer opens its log.
func (a *Actions) Click(pane *panes.Pane, y int, alt bool) {
	hit := pane.SelectAt(y)
	message, isMessage := pane.Conversation.Message()
	card, isCard := pane.Conversation.Card()
	switch {
	case !hit.Found:
		a.Panes.FocusField()
	case isCard:
		a.OpenCard(card)
	case isMessage && alt:
		a.markUnread(message)
		a.putDownUnlessBrowsed(pane)
	case hit.OnLog:
		a.putDownUnlessBrowsed(pane)
		a.openLog(message)
	case hit.Again && !hit.OnReplies && message.Poll != nil:
		a.ShowContents(message)
	case (hit.Again || hit.OnReplies) && pane == a.Panes.Space():
		a.openThread(message)
	case a.Panes.IsActive(pane):
		a.Panes.FocusMessages()
	}
}

// putDownUnlessBrowsed leaves nothing selected in a pane whose messages do not have the keys.
func (a *Actions) putDownUnlessBrowsed(pane *panes.Pane) {
	if a.State.Focus != state.OnMessages || !a.Panes.IsActive(pane) {
		pane.Conversation.PutDown()
	}
}

// unfold shows all of a long message, or folds it again. Of an answer that shows whole, it opens the log.
func (a *Actions) unfold(message api.Message) {
	if message.HasLog() && !a.Panes.Active().Folds(message) {
		a.openLog(message)
		return
	}
	a.Panes.Active().Unfold()
}

// openLog shows the log of the turn that a message ends, and for any other message those of its thread.
func (a *Actions) openLog(message api.Message) {
	a.Router.Do(api.Log.Action(api.LogInput{ThreadInput: api.ThreadInput{ID: message.ID.String()}, Only: message.Turn != nil}))
}

func (a *Actions) openThread(message api.Message) {
	a.Router.Send(api.GoEffect{Place: api.Place{Space: message.SpaceID, Thread: cmp.Or(message.Thread, message.ID)}})
}

// editLast edits your newest message, or with none goes to the messages.
func (a *Actions) editLast() {
	last, found := a.Panes.Active().Last(true)
	if !found {
		a.Panes.SelectNewest()
		return
	}
	a.Composer.StartEditing(last)
}

func (a *Actions) markUnread(message api.Message) {
	a.Panes.KeepUnreadFrom(message)
	composer.Deliver(a.Composer, api.MarkUnread, inputOf(message))
}

func (a *Actions) markAllRead() {
	a.Panes.ToNewest()
	composer.Deliver(a.Composer, api.MarkRead, api.MarkReadInput{All: true})
	a.Notice.Show("Marked everything read.")
}

// openContents opens a message's one suggestion, picture or link at once, and otherwise offers what it has.
func (a *Actions) openContents(message api.Message) {
	links := room.Links(message.Text)
	suggestions := message.Suggestions()
	pictures := message.Pictures()
	linksAndFiles := len(links) + len(message.Files)
	switch {
	case len(suggestions) == 1 && linksAndFiles == 0:
		a.Router.Send(api.TypeEffect{Text: suggestions[0]})
	case len(suggestions) > 0 || len(room.Linked(message.Text)) > 0 || linksAndFiles != 1 || message.Poll != nil:
		a.ShowContents(message)
	case len(pictures) == 1:
		a.OpenPicture(pictures[0])
	case len(links) == 1:
		a.Router.Send(api.Visit(links[0]))
	default:
		a.ShowContents(message)
	}
}

// openPictureOf opens a picture of a message in the active conversation.
func (a *Actions) openPictureOf(effect api.PictureEffect) {
	if !a.State.InSpace() {
		return
	}
	message, found := a.Panes.Active().Find(effect.Message)
	if found && effect.Index < len(message.Pictures()) {
		a.OpenPicture(message.Pictures()[effect.Index])
	}
}
