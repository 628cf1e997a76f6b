// Package viewer shows one of a conversation's pictures as large as the screen:
// with kitty's graphics or sixels where the terminal has them, else half blocks.
package viewer

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/kitty"
	"github.com/charmbracelet/x/ansi/sixel"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// Graphics is what a terminal has said that it can draw.
type Graphics struct {
	Kitty, Sixel bool
	Cell         image.Point // in pixels
}

// Query asks a terminal for its cells' size and its attributes, which say whether it has sixels.
const Query = "\x1b[16t" + ansi.RequestPrimaryDeviceAttributes

// KittyQuery returns what asks for kitty's graphics, or "" for a terminal whose attributes are a VT100's.
// Terminal.app and tmux answer so: the one would print the question, and the other make it the pane's title.
func KittyQuery(attributes uv.PrimaryDeviceAttributesEvent) string {
	const vt100 = 1
	if len(attributes) == 0 || attributes[0] == vt100 {
		return ""
	}
	return ansi.KittyGraphics([]byte("AAAA"), "i=31", "s=1", "v=1", "a=q", "t=d", "f=24")
}

// ClaimsSixel reports whether a terminal's attributes have sixels.
func ClaimsSixel(attributes uv.PrimaryDeviceAttributesEvent) bool {
	const sixelGraphics = 4
	return len(attributes) > 0 && slices.Contains(attributes[1:], sixelGraphics)
}

// Learn takes a terminal's answer, and reports whether it told something new.
func (g *Graphics) Learn(msg tea.Msg) bool {
	was := *g
	switch msg := msg.(type) {
	case uv.KittyGraphicsEvent:
		g.Kitty = g.Kitty || string(msg.Payload) == "OK"
	case uv.PrimaryDeviceAttributesEvent:
		g.Sixel = ClaimsSixel(msg)
	case uv.CellSizeEvent:
		g.Cell = image.Pt(msg.Width, msg.Height)
	}
	return *g != was
}

// Pixels is the size of the picture to fetch for some cells.
func (g Graphics) Pixels(columns, rows int) image.Point {
	if g.Kitty || g.Sixel {
		return image.Pt(columns*cmp.Or(g.Cell.X, 8), rows*cmp.Or(g.Cell.Y, 16))
	}
	return image.Pt(columns, 2*rows)
}

// Drawing is a picture made ready: as lines, or as a sequence to write over blank ones.
type Drawing struct {
	Lines    []string
	Sequence string
}

// Draw is slow, and is for a goroutine of its own.
func (g Graphics) Draw(picture image.Image) (d Drawing, err error) {
	var b bytes.Buffer
	switch {
	case g.Kitty:
		err = kitty.EncodeGraphics(&b, picture, &kitty.Options{Action: kitty.TransmitAndPut, Transmission: kitty.Direct, Format: kitty.PNG, Quiet: 2, Chunk: true, DoNotMoveCursor: true})
		d.Sequence = b.String()
	case g.Sixel:
		err = (&sixel.Encoder{}).Encode(&b, picture)
		d.Sequence = ansi.SixelGraphics(0, 1, 0, b.Bytes())
	default:
		return Drawing{Lines: render.HalfBlocks(picture)}, nil
	}
	d.Sequence = ansi.SaveCursor + ansi.CursorPosition(1, 2) + d.Sequence + ansi.RestoreCursor
	return d, err
}

// Erase is the sequence that takes a picture off a kitty screen.
func (g Graphics) Erase() string {
	if g.Kitty {
		return ansi.KittyGraphics(nil, "a=d", "d=A", "q=2")
	}
	return ""
}

// Model is the open viewer.
type Model struct {
	Theme theme.Theme
	// Pictures is oldest first, and At the one that is shown.
	Pictures []api.PictureRef
	At       int
	Drawing  Drawing
	Note     string
	// Turned is called when another is to be shown, and Closed at the end.
	Turned, Closed func()
}

// Update takes a key.
func (m *Model) Update(msg tea.Msg) (closed bool, chosen func()) {
	key, _ := msg.(tea.KeyPressMsg)
	by := map[string]int{"left": -1, "h": -1, "right": 1, "l": 1}[key.String()]
	if at := m.At + by; by != 0 && at >= 0 && at < len(m.Pictures) {
		m.At = at
		return false, m.Turned
	}
	return slices.Contains([]string{"esc", "enter", "q", "ctrl+c"}, key.String()), nil
}

// Click closes the viewer.
func (*Model) Click(int) (closed bool, chosen func()) { return true, nil }

// Wide reports true, as the viewer takes the whole screen.
func (*Model) Wide() bool { return true }

// Close tells the viewer's owner that it has gone.
func (m *Model) Close() { m.Closed() }

// View draws the whole screen.
func (m *Model) View(width, height int) ([]string, *tea.Cursor) {
	th := m.Theme
	title := th.Strong.Paint(" "+text.Line(m.Pictures[m.At].Name)) + th.Dim.Paint(fmt.Sprintf("  %d of %d", m.At+1, len(m.Pictures)))
	hints := text.When(len(m.Pictures) > 1, "h previous · l next · ") + "q close "
	lines := append([]string{render.Spread(title, th.Dim.Paint(hints), width)}, render.Wrap(m.Note, width)...)
	return render.Block(append(lines, m.Drawing.Lines...), width, height), nil
}
