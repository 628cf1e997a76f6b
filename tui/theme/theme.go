// Package theme is the TUI's styles, by what they mean, and the colours that each theme gives them.
package theme

import (
	"hash/crc32"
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
	Strong, Dim, Accent, Chosen, Match, Good, Waiting, Bad Style
	// Border is for rules, boxes and gutters, and for the screen behind a popup. Focused is the border of the box that has the keys.
	Border, Focused Style
	// Link is for addresses, and Mention for a message that names you.
	Link, Mention Style
	// Removed is a diff's removed lines. RemovedWord and AddedWord are the words that differ within a pair of lines.
	Removed, RemovedWord, AddedWord Style
	// Code has the styles of syntax.
	Code Syntax
	// Paper and Ink, if set, are asked of the terminal.
	Paper, Ink color.Color

	people [peopleColours]Style
	badges [badgeColours]Style
}

// Syntax is the styles of code. None is that of an added or a removed line.
type Syntax struct {
	Keyword, Name, Literal, Comment Style
	// Inline is the colour of code within a sentence, as Lip Gloss writes one. It is empty for none.
	Inline string
}

// Person returns the style of a name in a team, which is listed in the order of joining. A name has its own
// colour unless someone who joined earlier has that, so a newcomer changes nobody's, and a small team shares none.
func (th *Theme) Person(name string, team []string) Style {
	var taken [peopleColours]bool
	for _, member := range team[:min(len(team), peopleColours)] {
		colour := ownColour(member)
		for taken[colour] {
			colour = (colour + 1) % peopleColours
		}
		if member == name {
			return th.people[colour]
		}
		taken[colour] = true
	}
	return th.people[ownColour(name)]
}

func ownColour(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) % peopleColours }

// Badge paints a mark on a colour, given by its index in api.Colours.
func (th *Theme) Badge(mark string, colour int) string {
	return th.badges[max(0, colour)%badgeColours].Paint(mark)
}

// Named returns a theme. Any name that it does not know gives the terminal's own colours.
func Named(name string) Theme {
	switch name {
	case "night":
		return night.theme()
	case "paper":
		return paper.theme()
	case "forest":
		return forest.theme()
	case "mono":
		return palette{}.theme()
	}
	return sixteenColours.theme()
}

// On returns a theme that leaves a terminal its own background and text, and whose colours are readable there.
func On(background color.Color) Theme { return paletteOn(background).theme() }

func (p palette) theme() Theme {
	var plain ansi.Style
	bold := ansi.Style{}.Bold()
	reversed := ansi.Style{}.Reverse(true)
	th := Theme{
		Strong:      styleOf(bold, ""),
		Dim:         quiet(p.dim),
		Border:      quiet(p.border),
		Focused:     styleOf(plain, p.blue),
		Accent:      styleOf(bold, p.blue),
		Chosen:      styleOf(reversed, p.blue),
		Match:       styleOf(ansi.Style{}.Bold().Underline(true), p.blue),
		Good:        styleOf(plain, p.green),
		Waiting:     styleOf(bold, p.yellow),
		Bad:         styleOf(bold, p.red),
		Link:        styleOf(ansi.Style{}.Underline(true), p.blue),
		Mention:     styleOf(bold, p.yellow),
		Removed:     styleOf(plain, p.red),
		RemovedWord: styleOf(reversed, p.red),
		AddedWord:   styleOf(reversed, p.green),
		Code: Syntax{
			Keyword: styleOf(plain, p.magenta),
			Name:    styleOf(plain, p.cyan),
			Literal: styleOf(plain, p.orange),
			Comment: quiet(p.dim),
			Inline:  p.orange,
		},
	}
	if p.paper != "" {
		th.Paper = lipgloss.Color(p.paper)
		th.Ink = lipgloss.Color(p.ink)
	}
	for i, colour := range [peopleColours]string{p.cyan, p.green, p.magenta, p.orange, p.blue, p.pink, p.yellow} {
		th.people[i] = styleOf(bold, colour)
	}
	for i, colour := range [badgeColours]string{p.red, p.green, p.yellow, p.blue, p.magenta, p.cyan} {
		th.badges[i] = styleOf(ansi.Style{}.Bold().Reverse(true), colour)
	}
	return th
}

func styleOf(attributes ansi.Style, colour string) Style {
	if colour != "" {
		attributes = attributes.ForegroundColor(lipgloss.Color(colour))
	}
	if len(attributes) == 0 {
		return Style{}
	}
	return Style{attributes.String()}
}

// quiet is a style that stands back: in a colour, or with none as faint as the terminal makes it.
func quiet(colour string) Style {
	if colour == "" {
		return styleOf(ansi.Style{}.Faint(), "")
	}
	return styleOf(nil, colour)
}
