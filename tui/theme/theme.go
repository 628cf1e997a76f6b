// Package theme is the TUI's few styles. The default uses the terminal's own
// palette, so it suits a light background as well as a dark one.
package theme

import (
	"image/color"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Style paints one line of text.
type Style struct {
	sgr string
}

// Paint returns s in the style.
func (st Style) Paint(s string) string {
	if s == "" || st.sgr == "" {
		return s
	}
	return st.sgr + s + ansi.ResetStyle
}

// Theme is the styles, by what they mean. No colour is the only sign of anything.
type Theme struct {
	Name                                                   string
	Strong, Dim, Accent, Chosen, Match, Good, Waiting, Bad Style
	// Removed is a diff's removed lines. RemovedWord and AddedWord are the words that differ within a pair of lines.
	Removed, RemovedWord, AddedWord Style
	// Code has the styles of syntax.
	Code Syntax
	// Paper and Ink, if set, are asked of the terminal.
	Paper, Ink color.Color
}

// Syntax is the styles of code. None is that of an added or a removed line.
type Syntax struct {
	Keyword, Name, Literal, Comment Style
}

// Badge paints a mark on one of the terminal's colours, from 1.
func (th Theme) Badge(mark string, colour int) string {
	style := ansi.Style{}.Bold().Reverse(true)
	if th.Name != "mono" {
		style = style.ForegroundColor(ansi.BasicColor(colour))
	}
	return Style{style.String()}.Paint(mark)
}

// Named returns a theme, or the default.
func Named(name string) Theme {
	hex := lipgloss.Color
	var th Theme
	switch name {
	case "night":
		th = of(hex("#7aa2f7"), hex("#9ece6a"), hex("#e0af68"), hex("#f7768e"))
		th.Paper, th.Ink = hex("#16161e"), hex("#c8d0f0")
	case "paper":
		th = of(hex("#1d56b8"), hex("#1a7430"), hex("#9a4f00"), hex("#b81d2c"))
		th.Paper, th.Ink = hex("#fbf8f1"), hex("#24221f")
	case "forest":
		th = of(hex("#8fc7a0"), hex("#b5cf7a"), hex("#e3b566"), hex("#ea8278"))
		th.Paper, th.Ink = hex("#1c2420"), hex("#d8d6c2")
	case "mono":
		th = of(nil, nil, nil, nil)
	default:
		th = of(lipgloss.BrightBlue, lipgloss.Green, lipgloss.Magenta, lipgloss.Red)
	}
	th.Name = name
	if name != "mono" {
		colour := func(c color.Color) Style { return Style{ansi.Style{}.ForegroundColor(c).String()} }
		th.Code = Syntax{Keyword: colour(lipgloss.Magenta), Name: colour(lipgloss.Cyan), Literal: colour(lipgloss.Yellow), Comment: th.Dim}
	}
	return th
}

func of(accent, good, waiting, bad color.Color) Theme {
	style := func(s ansi.Style, c color.Color) Style {
		if c != nil {
			s = s.ForegroundColor(c)
		}
		if len(s) == 0 {
			return Style{}
		}
		return Style{s.String()}
	}
	bold := func(c color.Color) Style { return style(ansi.Style{}.Bold(), c) }
	return Theme{
		Strong: bold(nil), Accent: bold(accent), Waiting: bold(waiting), Bad: bold(bad), Good: style(nil, good),
		Removed: style(nil, bad), RemovedWord: style(ansi.Style{}.Reverse(true), bad), AddedWord: style(ansi.Style{}.Reverse(true), good),
		Dim: style(ansi.Style{}.Faint(), nil), Chosen: style(ansi.Style{}.Reverse(true), nil), Match: style(ansi.Style{}.Bold().Underline(true), accent),
	}
}
