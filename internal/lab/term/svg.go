package term

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

const cellWidth, cellHeight = 9, 18

// Colours is a terminal's own background and text.
type Colours struct {
	Paper, Ink color.Color
}

// A terminal starts as Dark.
var (
	Dark  = Colours{Paper: ansi.XParseColor("#1b1d23"), Ink: ansi.XParseColor("#d8dce4")}
	Light = Colours{Paper: color.White, Ink: ansi.XParseColor("#24292f")}
)

// SetColours changes the terminal's own colours. A program learns of that only if it asks.
func (term *Terminal) SetColours(colours Colours) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.SetDefaultBackgroundColor(colours.Paper)
	term.screen.SetDefaultForegroundColor(colours.Ink)
}

// Styled returns the screen with the escape sequences of its colours and styles.
func (term *Terminal) Styled() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	lines := make([]string, term.screen.Height())
	for y := range lines {
		line := make(uv.Line, term.screen.Width())
		for x := range line {
			line[x] = *term.screen.CellAt(x, y)
			// What style a blank has depends on how it came to be drawn. If that does not show, it gets the one before it.
			if line[x].Content != " " || showsOnBlank(line[x].Style) {
				continue
			}
			line[x] = uv.EmptyCell
			if x > 0 && !showsOnBlank(line[x-1].Style) {
				line[x].Style = line[x-1].Style
			}
		}
		lines[y] = line.Render()
	}
	return strings.Join(lines, "\n")
}

func showsOnBlank(style uv.Style) bool {
	return style.Attrs&uv.AttrReverse != 0 || style.Bg != nil || style.Underline != uv.UnderlineNone
}

// palette stands for a terminal's own first colours.
var palette = []string{"#1b1d23", "#f07178", "#8fd07a", "#e6c06a", "#6fb1ff", "#c792ea", "#66d0d8", "#d8dce4"}

func hex(c color.Color, otherwise string) string {
	if basic, ok := c.(ansi.BasicColor); ok {
		return palette[int(basic)%len(palette)]
	} else if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// closing ends the text that is open in a style, if one is.
func closing(style string) string {
	if style == "" {
		return ""
	}
	return "</text>"
}

// SVG draws the screen, with each character in its cell whatever the font.
func (term *Terminal) SVG() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	paper, ink := hex(term.screen.BackgroundColor(), ""), hex(term.screen.ForegroundColor(), "")
	var b strings.Builder
	width, height := term.screen.Width(), term.screen.Height()
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-9 -9 %d %d" font-family="Menlo,'DejaVu Sans Mono',monospace" font-size="15">`+"\n"+
		`<rect x="-9" y="-9" width="%[1]d" height="%[2]d" rx="8" fill="%s"/>`, width*cellWidth+18, height*cellHeight+18, paper)
	for y := range height {
		b.WriteString("\n")
		open := ""
		for x := range width {
			cell := term.screen.CellAt(x, y)
			fill := hex(cell.Style.Fg, ink)
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				fmt.Fprintf(&b, `%s<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`,
					closing(open), x*cellWidth, y*cellHeight, cellWidth*max(1, cell.Width), cellHeight, fill)
				open, fill = "", paper
			}
			style := ` fill="` + fill + `"`
			if cell.Style.Attrs&uv.AttrBold != 0 {
				style += ` font-weight="bold"`
			} else if cell.Style.Attrs&uv.AttrFaint != 0 {
				style += ` opacity=".55"`
			}
			if cell.Style.Underline != uv.UnderlineNone {
				style += ` text-decoration="underline"`
			}
			if strings.TrimSpace(cell.Content) == "" {
				continue
			}
			if style != open {
				fmt.Fprintf(&b, `%s<text y="%d"%s>`, closing(open), y*cellHeight+14, style)
			}
			open = style
			fmt.Fprintf(&b, `<tspan x="%d">%s</tspan>`, x*cellWidth, html.EscapeString(cell.Content))
		}
		b.WriteString(closing(open))
	}
	return b.String() + "\n</svg>\n"
}
