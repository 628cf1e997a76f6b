package tui_test

import (
	"strings"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// withScout returns a machine whose space ship has a repository and a specialist, and that specialist's model.
func withScout(t *testing.T) (*story.Machine, *model.Model) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := rin.AddEndpoint()
	rin.Run("space", "add", "ship", rin.Repo("ship"))
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	return rin, scripted
}

func TestOneKeyInterruptsAndSends(t *testing.T) {
	rin, scripted := withScout(t)
	scripted.Play(model.Say("I will call it Option.").Until(t.Context().Done()), model.Say("It is called Choice.").If("call it Choice"))
	thread := rin.Run("say", "--space", "ship", "@scout add a type")
	await.That(t, "the turn", func() bool { return len(scripted.Requests()) == 1 })
	screen := rin.Terminal(rin.Command(rin.Run("link", "--thread", thread)), 80, 20)
	screen.See("Reply to steer · ^S interrupts", "^S interrupt ")

	screen.Type(term.Bytes("ctrl+s"))
	screen.See("Type what the agent should do")
	screen.Type("call it Choice", term.Bytes("ctrl+s"))
	screen.See("It is called Choice.", "Reply…")
	screen.Gone("^S")
	if trace := rin.Run("trace", thread); !strings.Contains(trace, "stopped") {
		t.Errorf("the first turn was not stopped:\n%s", trace)
	}
}
