package summary

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/popup"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

const (
	// frameLines is the border's top and bottom.
	frameLines = 2
	// scrollStep is how many lines the wheel scrolls, and a key that finds no link in sight.
	scrollStep = 3
)

// page is one summary over the screen. Its cursor goes from link to link.
type page struct {
	style  *state.Style
	cancel func()
	follow func(api.Source)

	// status is shown until isDone. Then there is a summary or a failure.
	status  string
	isDone  bool
	summary api.Summary
	failure error

	// chosen counts the links before the one under the cursor.
	chosen int
	// links is those of the last view, top its first line in sight, and room how many were.
	links     []placedLink
	top, room int
}

// placedLink is a link, and its line of the whole text.
type placedLink struct {
	source api.Source
	line   int
}

func (p *page) finish(summary api.Summary, err error) {
	p.isDone, p.summary, p.failure = true, summary, err
}

// Update implements overlay.Overlay.
func (p *page) Update(msg tea.Msg) (closed bool, chosen func()) {
	if wheel, isWheel := msg.(tea.MouseWheelMsg); isWheel && wheel.Button == tea.MouseWheelUp {
		p.top -= scrollStep
	} else if isWheel {
		p.top += scrollStep
	}
	key, _ := msg.(tea.KeyPressMsg)
	switch key.String() {
	case "esc", "q", "ctrl+c":
		return true, nil
	case "down", "j", "tab":
		p.move(1)
	case "up", "k", "shift+tab":
		p.move(-1)
	case "pgdown", "space":
		p.top += max(1, p.room-1)
	case "pgup":
		p.top -= max(1, p.room-1)
	case "enter":
		return p.enter()
	}
	return false, nil
}

func (p *page) enter() (closed bool, chosen func()) {
	switch {
	case !p.isDone:
		return false, nil
	case len(p.summary.Parts()) == 0:
		return true, nil
	case !p.isInSight(p.chosen):
		p.move(1)
		return false, nil
	}
	source := p.links[p.chosen].source
	return true, func() { p.follow(source) }
}

func (p *page) isInSight(link int) bool {
	return link >= 0 && link < len(p.links) && p.links[link].line >= p.top && p.links[link].line < p.top+p.room
}

// move goes to the next link in a direction. If that is out of sight it first scrolls a little, so that no text is passed over.
func (p *page) move(direction int) {
	next := p.chosen + direction
	if !p.isInSight(next) {
		p.top += direction * scrollStep
	}
	if p.isInSight(next) {
		p.chosen = next
	}
}

// Click implements overlay.Overlay.
func (p *page) Click(y int) (closed bool, chosen func()) {
	clicked := slices.IndexFunc(p.links, func(link placedLink) bool { return link.line == p.top+y-1 })
	if !p.isInSight(clicked) {
		return false, nil
	}
	p.chosen = clicked
	return p.enter()
}

// View implements overlay.Overlay.
func (p *page) View(width, height int) ([]string, *tea.Cursor) {
	inner := width - render.BoxMargin
	lines := p.layOut(inner)
	p.room = max(1, height-frameLines)
	p.top = max(0, min(p.top, len(lines)-p.room))
	p.bringCursorIntoSight()
	if p.isInSight(p.chosen) {
		link := p.links[p.chosen]
		lines[link.line] = p.style.Theme.Chosen.Paint(render.Fit("› ↳ "+text.Clip(link.source.Brief(), inner-linkIndent), inner))
	}
	end := min(len(lines), p.top+p.room)
	return popup.Frame(p.style.Theme, p.style.Theme.Strong.Paint("Summary"), p.hint(len(lines)-end), lines[p.top:end], width), nil
}

// bringCursorIntoSight moves a cursor that was scrolled away to the nearest link in sight, if there is one.
func (p *page) bringCursorIntoSight() {
	if p.isInSight(p.chosen) {
		return
	}
	for distance := range len(p.links) {
		for _, link := range []int{p.chosen - distance, p.chosen + distance} {
			if p.isInSight(link) {
				p.chosen = link
				return
			}
		}
	}
}

// linkIndent is the columns before a link's words.
const linkIndent = 4

// layOut returns all the lines, and notes where the links are.
func (p *page) layOut(width int) []string {
	styles := p.style.Theme
	p.links = nil
	if !p.isDone {
		return render.Painted(styles.Dim, render.Wrap(p.status, width))
	}
	if p.failure != nil {
		return render.Painted(styles.Bad, render.Wrap(text.Sentence(p.failure.Error()), width))
	}
	lines := render.Painted(styles.Dim, render.Wrap(p.summary.Preface(), width))
	for _, part := range p.summary.Parts() {
		lines = append(lines, "", styles.Accent.Paint(part.Heading))
		for _, point := range part.Points {
			lines = append(lines, bulleted(point.Text, width)...)
			if len(point.Sources) == 0 {
				lines = append(lines, "  "+styles.Dim.Paint(api.NoSource))
			}
			for _, source := range point.Sources {
				p.links = append(p.links, placedLink{source, len(lines)})
				lines = append(lines, styles.Dim.Paint("  ↳ "+text.Clip(source.Brief(), width-linkIndent)))
			}
		}
	}
	return lines
}

func bulleted(words string, width int) []string {
	if words == "" {
		return nil
	}
	lines := render.Wrap(words, width-2)
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	lines[0] = "•" + lines[0][1:]
	return lines
}

// hint names the keys, and says whether there are lines below.
func (p *page) hint(linesBelow int) string {
	leave := "esc"
	if p.style.Phone {
		leave = "q"
	}
	switch {
	case !p.isDone:
		return leave + " cancels"
	case len(p.links) == 0 && linesBelow == 0:
		return leave + " closes"
	}
	return text.When(linesBelow > 0, "↓ ") + "j k · enter opens · " + leave + " closes"
}

// Wide implements overlay.Overlay.
func (*page) Wide() bool { return false }

// TakesLetters implements overlay.Lettered.
func (*page) TakesLetters() {}

// Close implements overlay.Overlay. It stops an agent that is still writing.
func (p *page) Close() { p.cancel() }
