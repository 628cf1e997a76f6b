package tui_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

var numberedLine = regexp.MustCompile(`line (\d+)\.`)

// linesOn returns the numbers of the messages "line N." that are on the screen.
func linesOn(screen *term.Terminal) (numbers []int) {
	for _, match := range numberedLine.FindAllStringSubmatch(screen.Screen(), -1) {
		number, _ := strconv.Atoi(match[1]) // the pattern takes only digits
		numbers = append(numbers, number)
	}
	return numbers
}

// sayLines says "line 0." and so on.
func sayLines(m *story.Machine, where api.Where, count int) {
	for n := range count {
		say(m, where, fmt.Sprintf("line %d.", n))
	}
}

func awaitUnread(m *story.Machine, name string, count int) {
	story.Await(m, func(space api.Space) bool { return space.Name == name && space.Unread == count }, "space", "list")
}

// settle waits until all that was typed has been dealt with.
func settle(screen *term.Terminal) {
	screen.Type("settled")
	screen.See("│ settled")
	screen.Type(term.Bytes("ctrl+u"))
	screen.Gone("settled")
}

// withUnreadLines returns a machine on which #ship has some unread messages.
func withUnreadLines(t *testing.T, count int) *story.Machine {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	sam.Run("space", "create", "ship")
	sayLines(sam, api.Where{Space: "ship"}, count)
	awaitUnread(rin, "ship", count)
	return rin
}

func TestOnlyWhatWasInSightIsReadAndYourPlaceOutlivesARestart(t *testing.T) {
	rin := withUnreadLines(t, 90)
	screen := inShip(rin, 80, 24)
	screen.See("90 new", "line 0.")
	screen.Type(strings.Repeat(term.Bytes("pgdown"), 8))
	settle(screen)
	last := slices.Max(linesOn(screen))
	left := 89 - last
	screen.See(fmt.Sprintf("↓ %d newer", left))
	screen.Type(term.CtrlC, term.CtrlC)
	screen.Exit()
	awaitUnread(rin, "ship", left)

	rin.Stop()
	screen = rin.Open(80, 24)
	screen.See(fmt.Sprintf("%d new", left), fmt.Sprintf("line %d.", last+1))
	if first := slices.Min(linesOn(screen)); left == 0 || first < last-1 {
		t.Errorf("with %d left after line %d, the view begins at line %d", left, last, first)
	}
}

func TestWhatAReplySkipsStaysUnreadAndOneKeyGoesBackToIt(t *testing.T) {
	rin := withUnreadLines(t, 250)
	screen := inShip(rin, 80, 24)
	screen.See("250 new", "line 0.")
	readFirst := len(linesOn(screen))
	screen.Type("my reply", term.Enter)
	screen.See("line 249.", "my reply", " unread: ^N")
	await.That(t, "the hint to count what is unread", func() bool {
		ship := story.Await(rin, func(space api.Space) bool { return space.Name == "ship" }, "space", "list")
		return ship.Unread > 200 && strings.Contains(screen.Screen(), fmt.Sprintf("↑ %d unread", ship.Unread))
	})

	screen.Type(term.Bytes("ctrl+n"))
	screen.See(fmt.Sprintf("line %d.", readFirst), " newer: ")
	screen.Type(term.Esc)
	awaitUnread(rin, "ship", 0)
}

func TestQuickPagesFromAnOldMessageGoAsFarAsTheyShouldWithACardAtTheFoot(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Start()
	sayLines(rin, api.Where{Space: "general"}, 600)
	screen := rin.Open(80, 24)
	screen.See("line 599.", "Invite a teammate")
	screen.Type(term.Bytes("ctrl+g"), `"line 1"`, term.Enter, term.Enter)
	screen.See("line 1.", "line 7.")
	screen.Type(strings.Repeat(term.Bytes("pgdown"), 20))
	settle(screen)
	// A page is 15 lines, and each message takes two.
	if last := slices.Max(linesOn(screen)); last < 153 || last > 161 {
		t.Errorf("twenty pages went to line %d:\n%s", last, screen.Screen())
	}
}
