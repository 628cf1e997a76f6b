package welcome

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/popup"
	"teamroom/tui/render"
)

const (
	maxWidth = 60
	// usualHeight is that of the tallest page with the wordmark. The top edge is placed by it, and so stays still between pages.
	usualHeight = 20
	// boxEdges is the lines of a box's border.
	boxEdges = 2
)

var wordmark = []string{
	"│",
	"├─ ╭─╮ ╭─╮ ╭─┬─╮ ╭─ ╭─╮ ╭─╮ ╭─┬─╮",
	"│  ├─╯ ╭─┤ │ │ │ │  │ │ │ │ │ │ │",
	"╰─ ╰── ╰─╯ │ │ │ │  ╰─╯ ╰─╯ │ │ │",
}

// View implements overlay.Overlay. A short screen loses the wordmark first, then the blank lines, and then the end of the explanation.
func (s *screen) View(width, height int) ([]string, *tea.Cursor) {
	styles := s.State.Theme
	shown := s.step()
	boxWidth := min(width, maxWidth)
	inner := boxWidth - render.BoxMargin

	question := []string{s.progress(shown.stage), "", styles.Strong.Paint(shown.question)}
	if s.news != "" {
		question[1] = styles.Good.Paint(s.news)
	}
	about := render.Painted(styles.Dim, render.Wrap(shown.about, inner))
	if s.failure != "" {
		about = render.Painted(styles.Bad, render.Wrap(s.failure, inner))
	}
	controls := s.controls(shown, inner)
	gap := []string{""}
	if len(question)+len(about)+len(controls)+3*len(gap)+boxEdges > height {
		gap = nil
		about = about[:max(0, min(len(about), height-len(question)-len(controls)-boxEdges))]
	}
	aboveControls := slices.Concat(gap, question, about, gap)
	title := styles.Strong.Paint("Welcome to teamroom")
	box := popup.Frame(styles, title, s.hint(shown, width), slices.Concat(aboveControls, controls, gap), boxWidth)

	lines := make([]string, max(0, min((height-usualHeight)/2, height-len(box))))
	if height >= usualHeight && len(lines)+len(wordmark)+2+len(box) <= height {
		lines = append(lines, s.masthead(width)...)
	}
	left := (width - boxWidth) / 2
	s.firstChoice = len(lines) + 1 + len(aboveControls)
	for _, line := range box {
		lines = append(lines, strings.Repeat(" ", left)+line)
	}
	return render.Block(lines, width, height), s.cursor(shown, left, inner)
}

func (s *screen) masthead(width int) []string {
	const tagline = "A room for you, your team and your agents"
	centre := func(columns int) string { return strings.Repeat(" ", max(0, width-columns)/2) }
	var lines []string
	for _, line := range wordmark {
		lines = append(lines, centre(ansi.StringWidth(wordmark[1]))+s.State.Theme.Accent.Paint(line))
	}
	return append(lines, centre(len(tagline))+s.State.Theme.Dim.Paint(tagline), "")
}

// progress names the stages, and marks the one that is shown. Outside a repository there is no project to offer.
func (s *screen) progress(now stage) string {
	styles := s.State.Theme
	var parts []string
	for i, name := range stageNames {
		switch {
		case stage(i) == now:
			parts = append(parts, styles.Accent.Paint("● "+name))
		case stage(i) == projectStage && !s.hadProject:
		case stage(i) < now && s.done[stage(i)]:
			parts = append(parts, styles.Good.Paint("✓ ")+styles.Dim.Paint(name))
		default:
			parts = append(parts, styles.Dim.Paint("○ "+name))
		}
	}
	return strings.Join(parts, "  ")
}

// controls draws the line to type an answer on, or the choices with the row that skips them.
func (s *screen) controls(shown page, width int) []string {
	styles := s.State.Theme
	if s.busy != "" {
		return []string{styles.Waiting.Paint("◐ " + s.busy)}
	}
	if shown.answer != nil {
		s.input.SetWidth(width - promptWidth - 1)
		s.input.SetCursor(s.input.Position()) // scrolls to the new width
		typed := render.Inert(s.input.View())
		if s.input.Value() == "" {
			typed = styles.Dim.Paint(text.Line(shown.placeholder))
		}
		return []string{styles.Accent.Paint("› ") + typed}
	}

	picked := s.choiceNumber(shown)
	var lines []string
	for i, offered := range shown.choices {
		label := text.Line(offered.label)
		if i+1 == picked {
			lines = append(lines, styles.Chosen.Paint(render.Fit(fmt.Sprint("› ", i+1, " ", label), width)))
		} else {
			lines = append(lines, styles.Accent.Paint(fmt.Sprint("  ", i+1, " "))+label)
		}
	}
	if picked > 0 {
		return append(lines, "    "+shown.skip)
	}
	return append(lines, styles.Chosen.Paint(render.Fit("›   "+shown.skip, width)))
}

// promptWidth is the columns before what is typed.
const promptWidth = 2

func (s *screen) cursor(shown page, left, width int) *tea.Cursor {
	if shown.answer == nil || s.busy != "" {
		return nil
	}
	typed := string([]rune(s.input.Value())[:s.input.Position()])
	cursor := s.input.Cursor()
	cursor.X = left + render.BoxMargin/2 + min(promptWidth+ansi.StringWidth(typed), width-1)
	cursor.Y = s.firstChoice
	return cursor
}

func (s *screen) hint(shown page, width int) string {
	leave, pick := "esc skips all", "↑↓, then enter"
	if popup.OnPhone(width) {
		leave, pick = popup.CloseHint(width), "number, then enter"
	}
	switch {
	case s.busy != "":
		return leave
	case shown.answer != nil && s.input.Value() == "":
		return "enter " + shown.skip + " · " + leave
	case len(shown.choices) == 0:
		return "enter continues · " + leave
	}
	return pick + " · " + leave
}
