package theme_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"testing"

	"charm.land/lipgloss/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/tui/theme"
)

const leastContrast = 4.5

var foreground = regexp.MustCompile(`38;2;(\d+);(\d+);(\d+)`)

// luminance is WCAG's formula, written out so that the test does not share the theme's.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 {
		value := float64(channel) / 0xffff
		if value <= 0.04045 {
			return value / 12.92
		}
		return math.Pow((value+0.055)/1.055, 2.4)
	}
	red, green, blue, _ := c.RGBA()
	return 0.2126*linear(red) + 0.7152*linear(green) + 0.0722*linear(blue)
}

func contrast(a, b color.Color) float64 {
	return (max(luminance(a), luminance(b)) + 0.05) / (min(luminance(a), luminance(b)) + 0.05)
}

// painted returns a letter in each of a theme's styles for words. A style that is added later is found too.
func painted(th theme.Theme) map[string]string {
	all := map[string]string{"inline code": lipgloss.NewStyle().Foreground(lipgloss.Color(th.Code.Inline)).Render("x")}
	for _, group := range []reflect.Value{reflect.ValueOf(th), reflect.ValueOf(th.Code)} {
		for field, value := range group.Fields() {
			if !field.IsExported() {
				continue
			}
			if style, isStyle := reflect.TypeAssert[theme.Style](value); isStyle {
				all[field.Name] = style.Paint("x")
			}
		}
	}
	for i := range 40 {
		all[fmt.Sprint("person ", i)] = th.Person(fmt.Sprint("name", i), nil).Paint("x")
	}
	for i, name := range api.Colours {
		all["badge "+name] = th.Badge("x", i)
	}
	// A border has no words, and Strong is in the colour of plain text.
	delete(all, "Border")
	delete(all, "Strong")
	return all
}

func checkReadable(t *testing.T, th theme.Theme, background color.Color) {
	t.Helper()
	for name, letter := range painted(th) {
		match := foreground.FindStringSubmatch(letter)
		if match == nil {
			t.Fatalf("%s leaves its colour to the terminal: %q", name, letter)
		}
		var channels [3]uint8
		for i := range channels {
			value, _ := strconv.ParseUint(match[i+1], 10, 8)
			channels[i] = uint8(value)
		}
		colour := color.RGBA{R: channels[0], G: channels[1], B: channels[2], A: 0xff}
		if got := contrast(colour, background); got < leastContrast {
			t.Fatalf("%s has a contrast of %.2f on %v", name, got, background)
		}
	}
}

func TestEveryThemeSetsReadableColours(t *testing.T) {
	for _, name := range settings.Themes {
		if name == "terminal" || name == "mono" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			th := theme.Named(name)
			if got := contrast(th.Ink, th.Paper); got < leastContrast {
				t.Errorf("plain text has a contrast of %.2f", got)
			}
			checkReadable(t, th, th.Paper)
		})
	}
}

func TestTheDefaultIsReadableOnAnyBackground(t *testing.T) {
	backgrounds := []color.Color{color.Black, color.White, color.Gray{Y: 0x77}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		backgrounds = append(backgrounds, lipgloss.Color(fmt.Sprintf("#%06x", random.IntN(1<<24))))
	}
	for _, background := range backgrounds {
		th := theme.On(background)
		if th.Paper != nil || th.Ink != nil {
			t.Fatal("it changes the terminal's own background or text")
		}
		checkReadable(t, th, background)
	}
}

func TestMonoHasNoColour(t *testing.T) {
	colour := regexp.MustCompile(`[\[;](3\d|9[0-7])[;m]`)
	for name, letter := range painted(theme.Named("mono")) {
		if colour.MatchString(letter) {
			t.Errorf("%s is %q", name, letter)
		}
	}
}

func TestASmallTeamSharesNoColourAndANewcomerChangesNone(t *testing.T) {
	th := theme.Named("night")
	team := []string{"rin", "sam", "theo", "mia", "ana", "bo", "kai"}
	owners := map[theme.Style]string{}
	for i, name := range team {
		style := th.Person(name, team)
		if other, taken := owners[style]; taken {
			t.Errorf("%s has the colour of %s", name, other)
		}
		owners[style] = name
		if th.Person(name, team[:i+1]) != style {
			t.Errorf("those who joined later changed the colour of %s", name)
		}
	}
}
