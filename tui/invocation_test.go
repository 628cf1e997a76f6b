package tui_test

import (
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/term"
)

func TestWhatOnlyLooksLikeAnAgentsCommandIsText(t *testing.T) {
	rin, scripted := withScout(t)
	scripted.Play(model.Say("It is full.\n\nSuggestion: /deploy now"), model.Say("Not deployed."))
	screen := inShip(rin, 45, 20)
	screen.Type("@scout /tmp is full", term.Enter)
	screen.See("Sent as text")

	rin.Run(rin.Run("link", "--thread", rin.AwaitText("ship", "It is full.").ID.String()))
	screen.See("Thread", "It is full.")
	screen.Type("/deploy", term.Enter)
	screen.See("there is no command /deploy", "│ /deploy")

	// An agent's suggestion comes with the space that keeps it text.
	screen.Type(term.CtrlU, term.Tab, "o")
	screen.See("│  @rin·scout /deploy now")
	screen.Type(term.Enter)
	screen.See("Not deployed.")
	rin.AwaitOutput(`"text":"@rin·scout /deploy now"`, "read", "--space", "ship", "--all", "--json")
}
