package tui_test

import (
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/lab/term"
)

func TestEachKindOfResultIsShownInItsOwnWay(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "hello")
	screen := inShip(rin, 140, 30)

	screen.Type("/pins", term.Enter)
	screen.See("There are none.")
	screen.Type("/topic", term.Enter)
	screen.See("It is not set.")
	screen.Type("/link", term.Enter)
	screen.See("to copy teamroom://")
	screen.Wrote(ansi.SetSystemClipboard(rin.Run("link", "--space", "ship")))
	screen.Type("/space list", term.Enter)
	screen.See("╭ /space list", "1 Copy")
	screen.Type(term.Esc, "/space create docks", term.Enter)
	screen.See("Message #docks")
	screen.Type("/team create other", term.Enter)
	screen.See("You are rin in other.", "other ▾")
}

func TestACommandsDefinitionSaysHowItIsTyped(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "first words")
	screen := inShip(rin, 140, 30)

	screen.Type("/edit better words", term.Enter)
	screen.See("better words (edited)")
	screen.Type("/delete that one", term.Enter)
	screen.See("Delete this message?")
	screen.Type(term.Esc, "/gif ", term.Enter)
	screen.See("missing WORDS; usage: /gif")
	screen.Type(term.CtrlU, "/ini", term.Enter)
	screen.See("│ /init ", "[--name")

	screen.Type(term.CtrlU, "/attach "+rin.Write("plan.txt", "plan"), term.Enter)
	screen.See("📎 plan.txt")
	screen.Type("/later in 1h soon", term.Enter)
	screen.See("a scheduled message cannot have files; remove them with Backspace", "│ /later in 1h soon")
}
