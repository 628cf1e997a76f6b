package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestASummaryIsReadAndItsLinksAreFollowed(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]int{{120, 36}, {45, 20}} {
		t.Run(fmt.Sprint(size[0]), func(t *testing.T) {
			t.Parallel()
			machines := story.Networked(t, "rin", "sam")
			story.Team(machines...)
			rin, sam := machines[0], machines[1]
			scripted := rin.AddEndpoint()
			sam.Run("space", "create", "weather")
			root := sam.Run("say", "--space", "weather", "We ship on Friday.")
			asked := sam.Run("say", "--thread", root, "@rin can you look?")
			rin.AwaitOutput("can you look", "read", "--thread", root)
			point := func(words, id string) string { return fmt.Sprintf(`{"text":%q,"messages":[%q]}`, words, id[:8]) }
			filler := strings.Repeat(point(strings.Repeat("More was said about the cards. ", 6), "made up!")+",", 9)
			answer := `{"asks":[` + point("sam wants your review.", asked) + `],"points":[` + filler + point("The day is set.", root) + `]}`
			scripted.Play(model.Say("never finished").Until(t.Context().Done()), model.Say(answer))

			screen := rin.Open(size[0], size[1])
			screen.See("Message #general")
			screen.Type("/summary", term.Enter)
			screen.See("Nothing has been said in #general.")
			screen.Type("q", "/summary everywhere", term.Enter)
			screen.See("Reading 2 messages", "cancels")
			awaitRequests(t, scripted, 1)
			screen.Type("q", "/summary everywhere", term.Enter)
			screen.See("Asked of you", "sam wants your review.", "› ↳ #weather · sam: @rin can you look?")
			screen.Type(term.Enter)
			screen.See("Reply…", "can you look?", "/summary last")

			screen.Type("/summary last", term.Enter, strings.Repeat("j", 40))
			screen.See("The day is set.", "› ↳ #weather · sam: We ship")
			screen.Type(term.Enter)
			screen.See("Message #weather")
			awaitRequests(t, scripted, 2)
		})
	}
}

func awaitRequests(t *testing.T, scripted *model.Model, count int) {
	t.Helper()
	await.That(t, fmt.Sprint(count, " requests to the model"), func() bool { return len(scripted.Requests()) == count })
}
