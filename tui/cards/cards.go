// Package cards opens a card to be answered. It does so over the conversation
// that you are in, so that you are still there afterwards.
package cards

import (
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/overlay"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/sheet"
	"teamroom/tui/state"
	"teamroom/tui/status"
	"teamroom/tui/theme"
)

// Cards opens the overview's cards.
type Cards struct {
	State    *state.State
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	// Markdown draws a text at a width. It gives plain lines until the text has been rendered.
	Markdown func(text string, width int) []string
}

// Register has the cards handle api.CardEffect and the key that answers one.
func (c Cards) Register() {
	route.Handle(c.Router, func(effect api.CardEffect) { c.openFound(c.find(hasID(effect.ID))) })
	c.Router.BindInSpace(keymap.Answer, func() { c.openFound(c.mostUrgent()) })
	c.Router.OnOverview(func(api.Overview) { c.Overlays.CloseIf(c.answeredElsewhere) })
}

func hasID(id string) func(room.Card) bool {
	return func(card room.Card) bool { return card.ID == id }
}

// find returns the oldest card that matches, or nil.
func (c Cards) find(matches func(room.Card) bool) *room.Card {
	index := slices.IndexFunc(c.State.Overview.Cards, matches)
	if index < 0 {
		return nil
	}
	return &c.State.Overview.Cards[index]
}

// mostUrgent returns a card that rings, else the oldest that holds up work, else one in sight, else nil.
func (c Cards) mostUrgent() *room.Card {
	if ringing := c.find(func(card room.Card) bool { return card.Rings }); ringing != nil {
		return ringing
	}
	waiting := c.find(func(card room.Card) bool { return card.Waiting })
	inSight := c.find(func(card room.Card) bool { return placeOf(card) == c.State.Place })
	// A waiting card that is in sight comes before an older one, as it says that this key answers it.
	if waiting == nil || inSight != nil && inSight.Waiting {
		return inSight
	}
	return waiting
}

func placeOf(card room.Card) api.Place { return api.Place{Space: card.Space, Thread: card.Thread} }

// answeredElsewhere reports whether an overlay shows a card that has gone, which must not be answered here too.
func (c Cards) answeredElsewhere(open overlay.Overlay) bool {
	shown, isSheet := open.(*sheet.Model)
	return isSheet && shown.Card != "" && c.find(hasID(shown.Card)) == nil
}

// openFound shows a card, or says that there is none.
func (c Cards) openFound(card *room.Card) {
	if card == nil {
		c.Notice.Show("Nothing waits for you.")
		return
	}
	c.Open(*card)
}

// Open shows a card with its actions.
func (c Cards) Open(card room.Card) {
	content := sheet.Sheet{Title: card.Title, Intro: card.Intro, Body: card.Body, Note: card.Note, Skimmable: card.Skimmable}
	if c.find(hasID(card.ID)) != nil {
		// One of the overview's closes when it goes from there.
		content.Card = card.ID
	}
	if card.Diff {
		content.Draw = diffDrawer(c.State.Theme, card.Body)
	}
	if card.Markdown != "" {
		content.Draw = func(width int) []string { return c.Markdown(card.Markdown, width) }
	}
	for _, action := range card.Actions {
		content.Choices = append(content.Choices, sheet.Choice{
			Label: action.Label, Detail: action.Detail, Declines: action.Declines, Checkbox: action.Combines, Do: func() { c.Router.Do(action) },
		})
	}
	content.DoChecked = func(indexes []int) { c.Router.Do(combine(card.Actions, indexes)) }
	if place := placeOf(card); place != c.State.Place {
		choice := sheet.Choice{Label: "Open its conversation", Declines: true, Do: func() { c.Router.Send(api.GoEffect{Place: place}) }}
		content.Choices = append(content.Choices, choice)
	}
	c.Overlays.Show(content)
}

// combine makes one action of those with some indexes, as room.Action.Combines says.
func combine(actions []room.Action, indexes []int) room.Action {
	combined := actions[indexes[0]]
	last := len(combined.Args) - 1
	var values []string
	for _, index := range indexes {
		values = append(values, actions[index].Args[last])
	}
	combined.Args = append(slices.Clone(combined.Args[:last]), strings.Join(values, ", "))
	return combined
}

// diffDrawer returns what draws a diff. It does the work again only when the width changes.
func diffDrawer(styles theme.Theme, diff string) func(width int) []string {
	var lines []string
	drawnAt := 0
	return func(width int) []string {
		if width != drawnAt {
			lines = render.NumberedDiff(styles, diff, width)
			drawnAt = width
		}
		return lines
	}
}
