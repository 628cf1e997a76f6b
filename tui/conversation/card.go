package conversation

import (
	"fmt"
	"slices"

	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
)

// cardLines is how much of a card's body shows before it is opened.
const cardLines = 6

// card draws a card in a box. One key answers the first of a conversation's.
func (p *painter) card(card room.Card, first bool, width int) []string {
	if card.ID == workCardID {
		return p.drawWorkCard(card, width)
	}
	inner := width - render.BoxMargin
	var lines []string
	switch {
	case card.Body == "":
	case card.Prose:
		lines = render.Wrap(card.Body, inner)
	case card.Diff:
		lines = render.NumberedDiff(p.kit.Theme, card.Body, inner)
	default:
		lines = render.Exact(card.Body, inner)
	}
	if over := len(lines) - cardLines; over > 1 && !card.Whole {
		lines = append(lines[:cardLines], p.kit.Theme.Dim.Paint(fmt.Sprintf("… %d more lines", over)))
	}
	border := p.kit.Theme.Waiting
	if !card.Waiting {
		border = p.kit.Theme.Border
	}
	if (!card.Waiting || card.Whole) && card.Note != "" {
		lines = append(lines, render.Wrap(card.Note, inner)...)
	}
	how := p.kit.Hint(keymap.Browse) + ", then enter, to choose"
	if first && (card.Waiting || !card.Whole) {
		how = p.kit.Hint(keymap.Answer) + " to answer"
	}
	if len(card.Actions) > 0 {
		lines = append(lines, p.kit.Theme.Dim.Paint(how))
	}
	return render.Box(border, p.kit.Theme.Strong.Paint(text.Line(card.Title)), lines, width)
}

// drawWorkCard names the card's actions, with the key of its first.
func (p *painter) drawWorkCard(card room.Card, width int) []string {
	styles := p.kit.Theme
	inner := width - render.BoxMargin
	var labels []string
	for _, action := range card.Actions {
		labels = append(labels, action.Label)
	}
	lines := slices.Concat(render.Wrap(card.Note, inner), render.Painted(styles.Accent, packParts(labels, inner)))
	how := packParts([]string{p.kit.Hint(keymap.Diff) + " to review", p.kit.Hint(keymap.Browse) + ", enter to choose"}, inner)
	return render.Box(styles.Border, styles.Strong.Paint(card.Title), append(lines, render.Painted(styles.Dim, how)...), width)
}
