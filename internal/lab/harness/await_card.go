package harness

import (
	"slices"
	"strings"

	"teamroom/internal/lab/await"
	"teamroom/room"
)

// AwaitCard waits for a card whose title holds a text, and returns it.
func (m *Machine) AwaitCard(title string) room.Card {
	m.t.Helper()
	var cards []room.Card
	at := -1
	shown := await.Until(func() bool {
		cards = m.Overview().Cards
		at = slices.IndexFunc(cards, func(card room.Card) bool { return strings.Contains(card.Title, title) })
		return at >= 0
	})
	if !shown {
		m.t.Fatalf("no card came to have %q in its title: %+v", title, cards)
	}
	return cards[at]
}
