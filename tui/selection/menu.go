package selection

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/composer"
	"teamroom/tui/picker"
)

const (
	// maxQuoted is the most of a message's text in the title of its menu.
	maxQuoted = 40
	// maxPreviewed is how many of its bytes are read for that.
	maxPreviewed = 400
	maxReactions = 30
)

// showMenu lists all that can be done to a message: the keys' actions, some commands, and what apps add.
func (a *Actions) showMenu(message api.Message) {
	var rows []picker.Row
	for _, binding := range a.State.Keys.In(keymap.InHand) {
		if a.offers(binding.Action, message) {
			do := func() { a.byKey[binding.Action](message) }
			rows = append(rows, picker.Row{Label: binding.Help, Detail: a.State.Keys.Hint(binding.Action), Do: do})
		}
	}

	id := message.ID.String()
	when := api.Prompt{Question: "When?", Of: "in 20m|in 3h|tomorrow|monday"}
	rows = append(rows,
		a.row("Remind me at…", when.For(api.Remind.Action(api.RemindInput{About: id, Text: api.Asked}))),
		a.row("Follow thread", api.Follow.Action(api.ThreadInput{ID: id})),
		a.row("Unfollow thread", api.Unfollow.Action(api.ThreadInput{ID: id})),
		a.row("Copy link", api.MakeLink.Action(api.LinkInput{ID: id})),
		a.row("Copy link to thread", api.MakeLink.Action(api.LinkInput{Where: api.Where{Thread: id}})),
		picker.Row{Label: "Copy message id", Detail: message.ID.Short(), Do: func() { a.Router.Send(api.CopyEffect{Text: id}) }})

	for _, extra := range a.State.Overview.Extras {
		if extra.OnMessage {
			rows = append(rows, picker.Row{Label: extra.Help, Detail: "app", Do: func() { a.RunExtra(extra, id) }})
		}
	}
	a.Overlays.PickFrom(message.Author+": "+text.Clip(markup.Plain(text.Head(message.Text, maxPreviewed)), maxQuoted), rows)
}

func (a *Actions) row(label string, action room.Action) picker.Row {
	return picker.Row{Label: label, Do: func() { a.Router.Do(action) }}
}

// offers reports whether a message's menu has a key's action. You may edit your own messages, and delete your agents' too.
func (a *Actions) offers(action keymap.Action, message api.Message) bool {
	you := a.State.Overview.Team.You
	switch action {
	case keymap.Menu:
		return false
	case keymap.QuoteReply:
		return !message.Deleted
	case keymap.OpenLog:
		return message.HasLog()
	case keymap.ViewCode, keymap.CopyCode:
		return hasCode(message)
	case keymap.Edit:
		return message.Author == you && message.Kind != api.Notice && message.ImportedBy == "" && !message.Deleted
	case keymap.Delete:
		return message.Author == you || strings.HasPrefix(message.Author, you+room.AgentMark)
	}
	return a.byKey[action] != nil
}

// showReactions offers emoji to react with. Choosing one that you have reacted with takes that back.
func (a *Actions) showReactions(message api.Message) {
	a.Overlays.Pick("React", ":", "", func(query string) (rows []picker.Row) {
		names := append(message.Emojis(), text.Usual...)
		if query != "" {
			names = append([]string{query}, text.EmojiNames(query, maxReactions)...)
		}
		listed := map[string]bool{}
		for _, name := range names {
			emoji, err := text.Emoji(name)
			if err != nil || listed[emoji] {
				continue
			}
			listed[emoji] = true
			yours := slices.Contains(message.Reactions[emoji], a.State.Overview.Team.You)
			in := api.ReactInput{MessageInput: inputOf(message), Emoji: emoji, Remove: yours}
			rows = append(rows, picker.Row{
				Label:  emoji + " " + strings.TrimPrefix(name, emoji),
				Detail: text.When(yours, "remove your reaction"),
				Do:     func() { composer.Deliver(a.Composer, api.React, in) },
			})
		}
		return rows
	})
}
