package render

import (
	"image"
	"image/color"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// joins reports whether a character makes one picture of several. Terminals that
// do not measure by grapheme each give such a picture a width of their own.
func joins(r rune) bool {
	return r == '\u200d' || r == '\ufe0f' || r == '\u20e3' || r >= 0x1f3fb && r <= 0x1f3ff
}

// Apart sets the parts of joined emoji side by side, where every terminal agrees
// on their width and none is lost.
func Apart(s string) string {
	if !strings.ContainsFunc(s, joins) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if joins(r) {
			return -1
		}
		return r
	}, s)
}

// Steady keeps a line's width for a terminal that adds up its characters' widths.
// A joined emoji becomes its first part. Where a script's letters are wider so,
// the line gives up some of the padding that follows them.
func Steady(line string) string {
	if !strings.ContainsFunc(line, func(r rune) bool { return r >= 0x900 && r < 0x2000 || joins(r) }) {
		return line
	}
	var b strings.Builder
	var state byte
	owed := 0
	for rest := line; rest != ""; {
		cluster, width, n, next := ansi.DecodeSequence(rest, state, nil)
		if state, rest = next, rest[n:]; width > 0 && strings.ContainsFunc(cluster, joins) {
			cluster, _, _ = strings.Cut(cluster, "\u200d")
			cluster = Apart(cluster)
			cluster += strings.Repeat(" ", max(0, width-ansi.StringWidthWc(cluster)))
		}
		if len(cluster) > 1 && width > 0 {
			owed += ansi.StringWidthWc(cluster) - width
		}
		if cluster == " " && owed > 0 && strings.HasPrefix(rest, " ") {
			owed--
			continue
		}
		b.WriteString(cluster)
	}
	return b.String()
}

// Each of the screen's own glyphs has a stand-in of the same width.
var ascii = strings.NewReplacer(
	"─", "-", "│", "|", "╭", "+", "╮", "+", "╰", "+", "╯", "+", "┼", "+", "┬", "+", "┴", "+", "├", "+", "┤", "+", "┆", ":", "▏", "|", "▌", ">",
	"●", "*", "○", "o", "◐", "%", "◑", "z", "◌", "~", "⊖", "-", "◆", "!", "⊘", "$", "▾", "v", "▸", ">", "›", ">", "↳", ">", "↑", "^", "↓", "v", "←", "<", "→", ">",
	"⌂", "H", "✉", "D", "⚑", "L", "✕", "x", "✓", "x", "•", "*", "·", ".", "…", "~", "×", "x", "−", "-", "█", "#", "░", ".", "⌘", "%", "📎", "+ ", "📌", "^ ",
	"▶", ">", "✋", "o/", "✗", "!", "⚒", "W", "⚠", "!", "↪", ">", "┄", "-", "┃", "!", "✎", "d",
)

// ASCII replaces the screen's own glyphs, and leaves other text as it is.
func ASCII(line string) string { return ascii.Replace(line) }

// HalfBlocks draws a picture with two pixels to a cell.
func HalfBlocks(picture image.Image) (lines []string) {
	bounds := picture.Bounds()
	at := func(x, y int) color.Color {
		if c := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA); y < bounds.Max.Y && c.A >= 128 {
			c.A = 255
			return c
		}
		return nil
	}
	for y := bounds.Min.Y; y < bounds.Max.Y; y += 2 {
		var b strings.Builder
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			switch top, bottom := at(x, y), at(x, y+1); {
			case top != nil:
				b.WriteString(ansi.Style{}.ForegroundColor(top).BackgroundColor(bottom).String() + "▀")
			case bottom != nil:
				b.WriteString(ansi.Style{}.ForegroundColor(bottom).BackgroundColor(nil).String() + "▄")
			default:
				b.WriteString(ansi.ResetStyle + " ")
			}
		}
		lines = append(lines, b.String()+ansi.ResetStyle)
	}
	return lines
}
