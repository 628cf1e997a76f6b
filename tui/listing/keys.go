package listing

import (
	"teamroom/keymap"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Press does the action of a key in the pane, and reports whether it has one.
func (p *Pane) Press(key string) bool {
	action, bound := p.State.Keys.Find(key, keymap.InPane)
	actions := map[keymap.Action]func(){
		keymap.PaneDown:     func() { p.step(1) },
		keymap.PaneUp:       func() { p.step(-1) },
		keymap.PaneReadOn:   p.readOn,
		keymap.PaneNext:     p.next,
		keymap.PaneOpen:     p.enter,
		keymap.PaneReply:    p.reply,
		keymap.PaneSelect:   p.selectMessage,
		keymap.PaneDone:     p.markDone,
		keymap.PaneUndo:     p.undo,
		keymap.PaneFilter:   p.nextFilter,
		keymap.PaneCommands: func() { p.Router.Press(keymap.Palette) },
		keymap.PaneKeys:     func() { p.Router.Press(keymap.Keys) },
		keymap.PaneClose:    p.back,
	}
	if bound {
		actions[action]()
	}
	return bound
}

// Offers lists for the footer what can be done in the pane now, the most needed first.
func (p *Pane) Offers() []status.Offer {
	if p.State.Focus != state.OnListing || p.Typing() {
		return nil
	}
	var offers []status.Offer
	offer := func(applies bool, action keymap.Action, does string) {
		if applies {
			offers = append(offers, status.Offer{Action: action, Does: does})
		}
	}
	chosen, found := p.list.chosen()
	_, isConversation := chosen.target()
	isUnread := isConversation && (chosen.Fresh || chosen.key == p.list.lingering)
	offer(p.ShowsList(), keymap.PaneClose, "close")
	offer(!p.ShowsList(), keymap.PaneClose, "list")
	offer(isUnread, keymap.PaneReadOn, "read on")
	offer(found && !isUnread && p.ShowsList(), keymap.PaneOpen, "open")
	offer(chosen.Done.Command != "", keymap.PaneDone, "done")
	offer(isConversation && !p.ShowsList(), keymap.PaneReply, "reply")
	offer(len(p.history) > 0, keymap.PaneUndo, "undo")
	offer(len(p.list.all) > 1, keymap.PaneNext, "next")
	offer(len(p.list.all) > 1 && p.query != nil, keymap.PaneUp, "previous")
	offer(isConversation && p.ShowsList(), keymap.PaneReply, "reply")
	offer(len(p.sheet.Filters) > 0, keymap.PaneFilter, "filter")
	offer(p.query != nil, keymap.PaneFilter, "change the search")
	offer(true, keymap.PaneKeys, "keys")
	return offers
}
