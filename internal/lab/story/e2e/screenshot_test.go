//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

const (
	cardWithWind = `package weather

import "fmt"

// Wind describes the wind on a forecast card.
func Wind(speed int) string {
	return fmt.Sprintf("%d km/h", speed)
}
`
	cardWithGusts = `package weather

import "fmt"

// Wind describes the wind on a forecast card.
func Wind(speed, gust int) string {
	return fmt.Sprintf("%d km/h, gusts of %d", speed, gust)
}
`
	testOfGusts = `package weather

import "fmt"

func ExampleWind() {
	fmt.Println(Wind(20, 45))
	// Output: 20 km/h, gusts of 45
}
`
)

// stackedSVG draws some screens one above the other.
func stackedSVG(t *testing.T, screens ...*term.Terminal) string {
	t.Helper()
	const gap = 10
	var body strings.Builder
	widest, top := 0, 0
	for _, screen := range screens {
		picture := screen.SVG()
		_, box, _ := strings.Cut(picture, `viewBox="`)
		var x, y, width, height int
		if _, err := fmt.Sscanf(box, "%d %d %d %d", &x, &y, &width, &height); err != nil {
			t.Fatalf("cannot read a screen's size: %v", err)
		}
		fmt.Fprintf(&body, `<svg y="%d" width="%d" height="%d"%s`, top, width, height, strings.TrimPrefix(picture, "<svg"))
		widest = max(widest, width)
		top += height + gap
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d">`+"\n%s</svg>\n", widest, top-gap, body.String())
}

// With UPDATE_DOCS set, this makes the README's picture: sam's thread with an agent, above rin's review of its work.
// The handles are made up.
func TestScreenshot(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	rin, sam := l.rin, l.sam
	rin.Write("weather/card.go", cardWithWind)
	rin.Git("weather", "add", "card.go")
	rin.Git("weather", "commit", "-qm", "Show the wind")
	rin.Run("topic", "--space", "weather", "Forecast cards")
	rin.Run("say", "--space", "weather", "The card looks bare on a phone.")
	poll := rin.Run("poll", "--space", "weather", "What goes in first? | gusts | pollen")
	sam.AwaitText("weather", "What goes in first?")
	sam.Run("vote", poll, "gusts")

	l.model.Play(
		model.Use("Read", map[string]string{"file_path": "card.go"}),
		write("card.go", cardWithGusts),
		write("card_test.go", testOfGusts),
		model.Say("Gusts now show beside the wind.\n\nCommit: Show gusts on the card"),
	)
	request := sam.Run("say", "--space", "weather", "@rin·claude show gusts too")
	rin.Run("allow", awaitApproval(rin.Machine, "gusts of").ID, "--turn")
	thread := sam.AwaitText("weather", "Gusts now show").Thread.String()
	awaitWork(rin, thread, api.WorkReady, 2)

	review := rin.Terminal(rin.Command(rin.Run("link", "--thread", request)), 132, 16)
	review.See("Ready to review")
	review.Type(term.Bytes("ctrl+x d"))
	review.See("whole branch")
	rin.Run("comment", request, "card.go:7", "Leave out gusts that equal the wind.")
	review.See("func Wind(speed, gust int)", "Leave out gusts", "1 comment")

	awaitComments(sam, thread, 1)
	room := sam.Terminal(sam.Command(sam.Run("link", "--thread", request)), 132, 25)
	room.See("looks bare", "Leave out gusts", "Ready to review")

	picture := stackedSVG(t, room, review)
	if os.Getenv("UPDATE_DOCS") == "" {
		return
	}
	if err := os.WriteFile(story.Source("docs/screen.svg"), []byte(picture), 0o644); err != nil {
		t.Fatal(err)
	}
}
