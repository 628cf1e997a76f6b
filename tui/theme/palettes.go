package theme

import (
	"image/color"

	"github.com/lucasb-eyer/go-colorful"
)

const (
	peopleColours = 7
	badgeColours  = 6
	// textContrast is a little over the 4.5 that WCAG asks for, as a terminal with 256 colours rounds them.
	textContrast = 5.0
	// borderContrast keeps a rule in sight, and quieter than any word.
	borderContrast = 1.8
)

// palette is a theme's colours, as Lip Gloss writes them. One that is empty is the terminal's own.
type palette struct {
	paper, ink, dim, border                               string
	red, orange, yellow, green, cyan, blue, magenta, pink string
}

var (
	night = palette{
		paper: "#16161e", ink: "#c8d0f0", dim: "#8890b0", border: "#444a66",
		red: "#f7768e", orange: "#ff9e64", yellow: "#e0c068", green: "#9ece6a",
		cyan: "#5fd0d8", blue: "#7aa2f7", magenta: "#bb9af7", pink: "#f49ac8",
	}
	paper = palette{
		paper: "#fbf8f1", ink: "#24221f", dim: "#6b665d", border: "#bfb9ac",
		red: "#b81d2c", orange: "#a44400", yellow: "#805c00", green: "#1a7430",
		cyan: "#006e7a", blue: "#1d56b8", magenta: "#7a35b5", pink: "#b0246e",
	}
	forest = palette{
		paper: "#1c2420", ink: "#d8d6c2", dim: "#919d8e", border: "#475a4e",
		red: "#ea8278", orange: "#e69f6f", yellow: "#e3c566", green: "#b5cf7a",
		cyan: "#7cc4c9", blue: "#8fc7a0", magenta: "#c3a0d8", pink: "#e3a0b4",
	}
	// sixteenColours is for a terminal that has no more, or does not say what its background is.
	// It has no yellow and no cyan, which most terminals make too pale for a light background.
	sixteenColours = palette{red: "1", orange: "1", yellow: "5", green: "2", cyan: "4", blue: "12", magenta: "5", pink: "5"}
)

// paletteOn returns the colours of night or of paper, each moved as far as it must to be readable on a background.
func paletteOn(terminal color.Color) palette {
	background, _ := colorful.MakeColor(terminal) // a terminal reports no transparency
	p, extreme := night, colorful.Color{R: 1, G: 1, B: 1}
	if black := (colorful.Color{}); contrast(black, background) > contrast(extreme, background) {
		p, extreme = paper, black
	}
	p.paper, p.ink = "", ""
	p.border = moveUntil(background, extreme, background, borderContrast)
	p.dim = moveUntil(background, extreme, background, textContrast)
	for _, colour := range []*string{&p.red, &p.orange, &p.yellow, &p.green, &p.cyan, &p.blue, &p.magenta, &p.pink} {
		designed, _ := colorful.Hex(*colour) // they are constants
		*colour = moveUntil(designed, extreme, background, textContrast)
	}
	return p
}

// moveUntil returns the first colour on the way from one to another that has a contrast with a background.
func moveUntil(from, to, background colorful.Color, wanted float64) string {
	const steps = 50
	for step := range steps {
		colour := from.BlendRgb(to, float64(step)/steps)
		if contrast(colour, background) >= wanted {
			return colour.Hex()
		}
	}
	return to.Hex()
}

// contrast is the ratio of two colours' luminance as WCAG defines it, from 1 to 21.
func contrast(a, b colorful.Color) float64 {
	const flare = 0.05
	_, first, _ := a.Xyz()
	_, second, _ := b.Xyz()
	return (max(first, second) + flare) / (min(first, second) + flare)
}
