package status

import (
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

const maxNoticeLines = 4

// Bar is a line above the hints, which a component shows while something goes on.
type Bar interface {
	// Line returns the bar at the screen's width, or "" while there is nothing to show.
	Line() string
	// Click is called for a click on the line.
	Click()
}

// Footer is the lines under the columns.
type Footer struct {
	state  *state.State
	notice *Notice
	bars   []Bar
}

// NewFooter returns a footer with no bars.
func NewFooter(shared *state.State, notice *Notice) *Footer {
	return &Footer{state: shared, notice: notice}
}

// AddBar adds a bar under those that the footer has.
func (f *Footer) AddBar(bar Bar) { f.bars = append(f.bars, bar) }

// Height is the number of lines that View gives.
func (f *Footer) Height() int { return len(f.aboveHints()) + 1 }

// View draws the footer.
func (f *Footer) View(situation Situation) []string {
	return append(f.aboveHints(), f.hintBar(situation))
}

// Click passes a click on a line of the screen to the bar that is there, if one is.
func (f *Footer) Click(y int) {
	line := f.state.Height - 1
	for i := len(f.bars) - 1; i >= 0; i-- {
		if f.bars[i].Line() == "" {
			continue
		}
		line--
		if line == y {
			f.bars[i].Click()
			return
		}
	}
}

func (f *Footer) aboveHints() []string {
	lines := f.noticeLines()
	for _, card := range f.state.Overview.Cards {
		if card.Rings {
			title := " " + f.state.Theme.Waiting.Paint("◆ "+text.Line(card.Title))
			lines = append(lines, render.Spread(title, f.state.Hint(keymap.Answer)+" ", f.state.Width))
			break
		}
	}
	for _, bar := range f.bars {
		if line := bar.Line(); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// noticeLines draws the notice, or with none why the daemon cannot be reached.
func (f *Footer) noticeLines() (lines []string) {
	notice := *f.notice
	if !notice.Shown() {
		notice.Fail(f.state.Offline)
	}
	style := f.state.Theme.Accent
	if notice.failure != nil {
		style = f.state.Theme.Bad
	}
	wrapped := render.Wrap(notice.text, f.state.Width-2)
	for _, line := range wrapped[:min(len(wrapped), maxNoticeLines)] {
		lines = append(lines, " "+style.Paint(line))
	}
	return lines
}
