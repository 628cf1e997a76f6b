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
	"teamroom/tui/status"
)

// adviceBar is a line of the footer with the first advice for the open conversation. The next shows once that is taken or hidden.
type adviceBar struct {
	state    *state.State
	router   *route.Router
	overlays *overlay.Stack
	notice   *status.Notice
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
	// It gives way to a notice, so that there is one line to read.
	if !found || b.notice.Shown() {
		return ""
	}
	styles := b.state.Theme
	how := b.state.Hint(keymap.Answer) + text.When(!b.state.Phone, " to open")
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
