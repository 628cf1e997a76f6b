package tui_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// withWork returns a machine whose specialist has written gust.txt and knots.txt, each in a thread of its own.
func withWork(t *testing.T) (*story.Machine, *model.Model) {
	rin := story.Alone(t, "rin")
	scripted := rin.AddEndpoint()
	rin.Dir = rin.Repo("weather")
	rin.Run("space", "add", "weather", ".")
	rin.Run("specialist", "add", "scribe", "--duties", "Write", "--boundaries", "None", "--engine", "small")
	for _, name := range []string{"gust", "knots"} {
		scripted.Play(model.Use("write", map[string]string{"path": name + ".txt", "content": "all about " + name + "\n"}), model.Say("Written."))
		rin.Run("ask", "scribe", "show "+name)
	}
	return rin, scripted
}

func TestEachKeyOfTheBoard(t *testing.T) {
	t.Parallel()
	rin, scripted := withWork(t)
	scripted.Play(model.Say("Thinking it over").Until(t.Context().Done()))
	rin.Run("say", "@scribe think")
	screen := rin.Open(45, 25)
	screen.See("Ready to review · 1 file")
	screen.Type("/work", term.Enter)
	screen.See("3 open", "Working", "▌◐ think", "● show knots", "1 file +1 −0")

	screen.Type("s")
	screen.See("2 open", "▌● show knots")
	screen.Type("jr")
	screen.See("all about gust")
	screen.Type("q", "l")
	screen.See("gust.txt")
	screen.Type("1", term.Enter)
	screen.See("1 open", "▌● show knots")

	screen.Type("m", "k", "d")
	screen.See("Discard “show knots”?")
	screen.Type("1", term.Enter)
	screen.See("No work is open")
	screen.Type("q")
	screen.See("Landed", "Discarded", "Stopped")

	discarded := story.Await(rin, func(work api.Work) bool { return work.State == api.WorkDiscarded }, "work", "--all")
	story.Call(rin, api.Undo, api.ThreadInput{ID: discarded.ID.String()})
	screen.Type(term.Bytes("ctrl+x j"))
	screen.See("1 open")
	screen.Type(term.Enter)
	screen.See("Got the discarded work back.")
}

func TestJumpFindsAThreadThatIsNotInTheList(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	old := rin.Run("say", "why is the forecast late?")
	rin.Run("say", "--thread", old, "the cache is cold")
	rin.Run("unfollow", old)
	rin.Run("say", "the forecast has no thread")
	screen := rin.Open(100, 20)
	screen.See("has no thread")
	screen.Gone("↳ why")
	screen.Type(term.CtrlK, "forecast: la", term.Enter)
	screen.See("the cache is cold")
}
