package huddle

import (
	"maps"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

// CardMaker returns the card of an open huddle, and reports whether it has one. It is given the machines that are in reach.
type CardMaker func(tx *store.Tx, h Huddle, online map[room.DeviceID]bool) (room.Card, bool)

// AddCard gives the huddles of a sort a card, before the huddles run.
func (hs *Huddles) AddCard(sort room.Crowd, maker CardMaker) { hs.cards.Add(string(sort), maker) }

// Cards returns those of the open huddles of all sorts, the oldest first.
func (hs *Huddles) Cards() []room.Card {
	hs.mu.Lock()
	open := slices.Collect(maps.Values(hs.open))
	hs.mu.Unlock()
	if len(open) == 0 {
		return nil
	}
	slices.SortFunc(open, func(a, b Huddle) int { return a.Ask.Compare(b.Ask.Event) })
	online := hs.live.Online()
	return store.ReadOr(hs.Store, nil, func(tx *store.Tx) []room.Card {
		var cards []room.Card
		for _, h := range open {
			makeCard, found := hs.cards.Get(string(h.Sort))
			if !found || !tx.Rules().MayRead(tx.Me().ID, h.Ask.Stream) {
				continue
			}
			if card, shown := makeCard(tx, h, online); shown {
				cards = append(cards, card)
			}
		}
		return cards
	})
}
