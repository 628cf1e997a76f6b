package tui

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/sheet"
	"teamroom/tui/theme"
)

// answerCard opens the oldest card that holds up work, or else one in sight.
func (m *model) answerCard() {
	cards := slices.DeleteFunc(slices.Clone(m.overview.Cards), func(c room.Card) bool { return !c.Waiting })
	// In an open thread, its own card comes first: it says that this key answers it.
	if here := m.active().Cards(); len(cards) == 0 || len(here) > 0 && here[0].Waiting {
		cards = here
	}
	if at := slices.IndexFunc(m.overview.Cards, func(c room.Card) bool { return c.Rings }); at >= 0 {
		cards = m.overview.Cards[at:]
	}
	m.openCard(cards)
}

func (m *model) openCard(cards []room.Card) {
	if len(cards) == 0 {
		m.tell("Nothing waits for you.")
		return
	}
	m.showCard(cards[0])
}

// showCard opens a card over the conversation that you are in, so that you are still there once it is answered.
func (m *model) showCard(card room.Card) {
	s := sheet.Sheet{Card: card.ID, Title: card.Title, Intro: card.Intro, Body: card.Body, Note: card.Note, Skimmable: card.Skimmable}
	if card.Diff {
		s.Draw = diffDrawer(m.kit.Theme, card.Body)
	}
	for _, action := range card.Actions {
		s.Choices = append(s.Choices, sheet.Choice{Label: action.Label, Declines: action.Declines, Do: func() { m.do(action) }})
	}
	if place := (api.Place{Space: card.Space, Thread: card.Thread}); place != m.here() {
		s.Choices = append(s.Choices, sheet.Choice{Label: "Open its conversation", Declines: true, Do: func() { m.open(place, room.ID{}) }})
	}
	m.question(s)
}

// diffDrawer returns what draws a diff. It does the work again only when the width changes.
func diffDrawer(th theme.Theme, diff string) func(width int) []string {
	var lines []string
	drawnAt := 0
	return func(width int) []string {
		if width != drawnAt {
			lines, drawnAt = render.NumberedDiff(th, diff, width), width
		}
		return lines
	}
}
