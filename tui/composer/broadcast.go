package composer

import (
	"errors"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// broadcastBox is the checkbox in the lower border of a thread's field, which has the next reply sent to the space too.
type broadcastBox struct {
	state  *state.State
	notice *status.Notice
	// checked has the threads in which it is checked.
	checked map[api.Place]bool
}

func (b *broadcastBox) toggle() {
	if !b.state.InThread() {
		b.notice.Fail(errors.New("only a reply can also be sent to the space; open a thread first"))
		return
	}
	b.checked[b.state.Place] = !b.checked[b.state.Place]
}

// border draws the field's lower border with the checkbox in it, and its key if there is room.
func (b *broadcastBox) border(width int) string {
	const cornersAndGaps = 4
	styles := b.state.Theme
	line, words, box := styles.Border, styles.Dim, "[ ]"
	if b.state.Focus == state.OnField {
		line = styles.Focused
	}
	if b.checked[b.state.Place] {
		words, box = styles.Accent, "[x]"
	}
	room := max(0, width-cornersAndGaps)
	label := words.Paint(text.Clip(box+" Also send to "+b.state.SpaceAt(b.state.Place).Label(), room))
	key := b.state.Hint(keymap.Broadcast)
	withKey := label + styles.Dim.Paint(" · "+key)
	if key != "" && ansi.StringWidth(withKey) <= room {
		label = withKey
	}
	return line.Paint("╰") + " " + label + " " + line.Paint(strings.Repeat("─", max(0, room-ansi.StringWidth(label)))+"╯")
}
