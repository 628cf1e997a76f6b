package selection

import (
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/keymap"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Offers lists for the footer what can be done to the selected message or card, the most particular first.
func (a *Actions) Offers() []status.Offer {
	if a.State.Focus != state.OnMessages {
		return nil
	}
	message, isMessage := a.Panes.Active().Message()
	if !isMessage {
		return []status.Offer{{Action: keymap.Thread, Does: "open"}}
	}
	var offers []status.Offer
	offer := func(applies bool, action keymap.Action, does string) {
		if applies {
			offers = append(offers, status.Offer{Action: action, Does: does})
		}
	}
	// This runs for every frame, so it parses nothing.
	withCode := markup.MayHaveCode(message.Text) && strings.Contains(message.Text, "\n")
	offer(message.Poll != nil, keymap.OpenLink, "vote")
	offer(message.HasLog(), keymap.OpenLog, "log")
	offer(true, keymap.Menu, "menu")
	offer(withCode, keymap.CopyCode, "copy code")
	offer(withCode, keymap.ViewCode, "unwrap")
	offer(!a.State.InThread(), keymap.Thread, "reply")
	offer(!message.Deleted, keymap.React, "react")
	offer(message.Poll == nil && hasContents(message), keymap.OpenLink, "open")
	offer(a.offers(keymap.Edit, message), keymap.Edit, "edit")
	return offers
}

// hasContents reports whether a message has a link, a file or a suggestion to open.
func hasContents(message api.Message) bool {
	return strings.Contains(message.Text, "://") || len(message.Listed()) > 0 || len(message.Suggestions()) > 0
}
