package tui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// These tests compare whole screens, colours included, with the files in testdata/screens, which cat shows.
// UPDATE_SCREENS=1 rewrites the files, and SCREENSHOTS=FOLDER also writes each screen there as a picture.

// settleTime is given to a screen before it is written down. A comparison waits for its screen, and not for a time.
const settleTime = 700 * time.Millisecond

var (
	screenSizes = [][2]int{{160, 36}, {80, 24}, {45, 20}}
	// clockTime may be cut short by the edge of a popup.
	clockTime    = regexp.MustCompile(`\d\d:\d{0,2}| 1[23]\x1b`)
	turnDuration = regexp.MustCompile(`· \d+s`)
	lineEnd      = regexp.MustCompile(`(?m) +((?:\x1b\[m)?)$`)
	// dayRule is the end of a rule with a date. The rule is one longer when the day has one digit.
	dayRule = regexp.MustCompile(`(─?)((?:\x1b\[[\d;]*m| )+)\w{3} (\d\d?) \w{3} \d{4}`)
)

// timeless returns a screen with the same date and times, whenever it was drawn.
func timeless(screen string) string {
	screen = clockTime.ReplaceAllStringFunc(screen, func(clock string) string {
		if clock[0] == ' ' {
			return " 09\x1b"
		}
		return "09:41"[:len(clock)]
	})
	screen = turnDuration.ReplaceAllString(screen, "· 1s")
	screen = lineEnd.ReplaceAllString(screen, "$1")
	return dayRule.ReplaceAllStringFunc(screen, func(rule string) string {
		parts := dayRule.FindStringSubmatch(rule)
		if len(parts[3]) == 1 {
			parts[1] = ""
		}
		return parts[1] + parts[2] + "Mon 11 Jan 2027"
	})
}

// inTrueColour has a machine's TUI draw in all colours, and in a zone where midnight is far off.
func inTrueColour(m *story.Machine) {
	m.Env = append(m.Env, "COLORTERM=truecolor", fmt.Sprintf("TZ=Etc/GMT%+d", time.Now().UTC().Hour()-12))
}

// compareScreens shows what is open at each size, on a dark terminal and on a light one.
func compareScreens(t *testing.T, screen *term.Terminal, scene string) {
	t.Helper()
	for _, size := range screenSizes {
		screen.Resize(size[0], size[1])
		show := func(name string, colours term.Colours) {
			screen.SetColours(colours)
			screen.Type(term.Focus)
			compareScreen(t, screen, fmt.Sprintf("%s-%d-%s", scene, size[0], name))
		}
		show("light", term.Light)
		show("dark", term.Dark)
	}
	screen.Resize(screenSizes[0][0], screenSizes[0][1])
}

func compareScreen(t *testing.T, screen *term.Terminal, name string) {
	t.Helper()
	path := filepath.Join("testdata", "screens", name+".ansi")
	shown := func() string { return timeless(screen.Styled()) + "\n" }
	if os.Getenv("UPDATE_SCREENS") != "" {
		time.Sleep(settleTime)
		save(t, path, shown())
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !await.Until(func() bool { return shown() == string(want) }) {
		t.Fatalf("the screen is\n%s\nand %s has\n%s", shown(), path, want)
	}
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		save(t, filepath.Join(folder, name+".svg"), screen.SVG())
	}
}

func save(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestTheScreensOfTheFirstRun(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	inTrueColour(rin)
	screen := rin.Terminal(rin.Command(), 160, 36)
	screen.See("Welcome")
	compareScreens(t, screen, "first-run")
}

const windCode = "```go\nfunc Wind(speed, gust int, from string) string {\n" +
	"\t// Gusts are left out when they equal the wind.\n" +
	"\treturn fmt.Sprintf(\"%d km/h from the %s, with gusts of up to %d km/h\", speed, from, gust)\n}\n```"

// busyTeam is rin's machine after a morning in #weather. It returns the thread in which an agent has answered.
func busyTeam(t *testing.T) (rin *story.Machine, thread string) {
	t.Helper()
	machines := story.Networked(t, "rin", "sam", "theo")
	story.Team(machines...)
	rin, sam, theo := machines[0], machines[1], machines[2]
	inTrueColour(rin)
	rin.Run("config", "previews", "off")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("topic", "--space", "weather", "Forecast cards")
	// Each message is with everyone before the next is written, which fixes their order.
	say := func(writer *story.Machine, words string) string {
		id := writer.Run("say", "--space", "weather", words)
		for _, m := range machines {
			m.AwaitOutput(id[:8], "read", "--space", "weather", "--all")
		}
		return id
	}

	answer := "Gusts now show beside the wind, in `card.go`:\n\n" + windCode + "\n\n1. **Wind** takes the gust.\n2. The tests pass."
	rin.AddEndpoint().Play(model.Say(answer))
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	thread = say(rin, "@scout show gusts too")
	for _, m := range machines {
		m.AwaitOutput("The tests pass", "read", "--thread", thread)
	}
	first := say(rin, "The card looks bare on a phone. This is all that it has:\n```go\nreturn card{Temp: f.Temp, Sky: f.Sky}\n```")
	sam.Run("react", first, "eyes")
	theo.AwaitOutput("👀", "read", "--space", "weather")
	theo.Run("react", first, "eyes")
	rin.AwaitOutput("👀 2", "read", "--space", "weather")
	poll := theo.Run("poll", "--space", "weather", "What goes in next? | pollen | tides")
	sam.AwaitText("weather", "What goes in next")
	sam.Run("vote", poll, "pollen")
	rin.AwaitOutput("1 vote", "read", "--space", "weather")
	story.Call(rin, api.MarkRead, api.MarkReadInput{All: true})
	say(sam, "> bare on a phone\nThe design is at https://example.com/cards, see #general :tada:")
	say(sam, "@rin can you look before lunch?")
	say(theo, "On it.")
	say(theo, "Back at two.")
	return rin, thread
}

func TestTheScreensOfARoom(t *testing.T) {
	t.Parallel()
	rin, thread := busyTeam(t)
	screen := rin.Open(160, 36)
	screen.Type(term.CtrlK, "weather", term.Enter)
	screen.See("Message #weather", "4 new")
	compareScreens(t, screen, "space")

	screen.Type(term.Bytes("ctrl+x i"))
	screen.See("Purpose")
	compareScreens(t, screen, "sheet")
	screen.Type(term.Esc, term.Bytes("ctrl+p"))
	screen.See("Commands")
	compareScreens(t, screen, "palette")
	screen.Kill()

	screen = rin.Terminal(rin.Command(strings.TrimSpace(rin.Run("link", "--thread", thread))), 160, 36)
	screen.See("Reply…", "The tests pass")
	compareScreens(t, screen, "thread")
}
