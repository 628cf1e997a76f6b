package welcome

import (
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/overlay"
	"teamroom/tui/render"
	"teamroom/tui/route"
	"teamroom/tui/state"
)

// adviceBar is a line of the footer with the first advice for the open conversation. The next shows once that is taken or hidden.
type adviceBar struct {
	state    *state.State
	router   *route.Router
	overlays *overlay.Stack
}

func (b adviceBar) card() (room.Card, bool) {
	for _, card := range b.state.Overview.Cards {
		// What holds up work comes first, and has the key that would open the advice.
		if card.Waiting || card.Rings {
			return room.Card{}, false
		}
	}
	for _, card := range b.state.Overview.Cards {
		if (api.Place{Space: card.Space, Thread: card.Thread}) == b.state.Place {
			return card, card.Advice
		}
	}
	return room.Card{}, false
}

// Line implements status.Bar.
func (b adviceBar) Line() string {
	card, found := b.card()
	if !found {
		return ""
	}
	styles := b.state.Theme
	how := b.state.Keys.Hint(keymap.Answer) + styles.Dim.Paint(" opens")
	if b.state.Narrow() {
		how = "/answer"
	}
	// A popup takes the keys, so none opens the advice.
	how = text.When(b.overlays.Top() == nil, how)
	title := text.Clip(card.Title, b.state.Width-ansi.StringWidth(" ▸   "+how))
	return render.Fit(" "+styles.Accent.Paint("▸ ")+title+"  "+styles.Dim.Paint(how), b.state.Width)
}

// Click implements status.Bar.
func (b adviceBar) Click() {
	if card, found := b.card(); found {
		b.router.Send(api.CardEffect{ID: card.ID})
	}
}
