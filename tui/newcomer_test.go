package tui_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestInvitingAStrangerToASpaceOffersTheTeam(t *testing.T) {
	t.Parallel()
	rin := story.Networked(t, "rin")[0]
	screen := rin.Open(100, 30)
	screen.Type("/invite rinn", term.Enter)
	screen.See("Did you mean @rin?")
	screen.Type(term.CtrlU, "/invite sam", term.Enter)
	screen.See("Invite sam to the team?")
	screen.Type("1", term.Enter)
	screen.See("admits one person, as sam")
}

func TestAskingAnAgentSaysHowToOpenItsAnswer(t *testing.T) {
	rin, scripted := withScout(t)
	scripted.Play(model.Say("It parses forecasts."))
	screen := inShip(rin, 100, 24)
	screen.Type("@scout what is this?", term.Enter)
	screen.See("To open it: tab, then enter.", "↳ 1 reply · rin·scout · ")
	screen.Type(term.Tab, term.Enter)
	screen.See("Thread  # ship · what is this?", "It parses forecasts.")
}

func TestEnterInsideAFenceMakesANewLine(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 80, 24)
	screen.Type("```go", term.Enter, "x := 1", term.Enter)
	screen.See("enter adds a line")
	screen.Type("```", term.Enter)
	sent := rin.AwaitText("ship", "x := 1")
	if sent.Text != "```go\nx := 1\n```" {
		t.Errorf("sent %q", sent.Text)
	}
	rin.Run("edit", sent.ID.String(), "```go\nx := 2\n```")
	screen.See("│ x := 2", "│ (edited)")
	screen.Gone("2 (edited)")
}

func TestJoinsAndTopicsAreQuietLines(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	screen := rin.Open(80, 24)
	screen.See("→ sam joined the team")
	sam.Run("topic", "--space", "general", "**Say** :tada: \x1b[8mhello")
	screen.See("→ sam set the topic: Say 🎉", "# general  Say 🎉")
	sam.Run("say", "--space", "general", "@rin hello")
	screen.See("┃@rin hello", "→ sam joined the team")
	if len(story.Rows[struct{}](rin, "read", "--space", "general")) != 1 {
		t.Error("a quiet line is read as a message")
	}
}

func TestOnAPhoneCloseGivesUpWhateverWasBegun(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "mine")
	screen := inShip(rin, 45, 20)
	for begun, shown := range map[string]string{
		"/xyzzy\r": "there is no command", "/remind\r": "│ /remind", "/edit\r": "Editing", "/work\r": "No work is open",
	} {
		screen.Type(begun)
		screen.See(shown)
		screen.Type("/close\r")
		screen.Gone(shown)
		screen.See("Message #ship")
	}
	screen.Type("done\r")
	rin.AwaitText("ship", "done")
	if said := story.Rows[api.Message](rin, "read", "--space", "ship"); len(said) != 2 || said[0].Text != "mine" {
		t.Errorf("the space has %v", said)
	}
}

func TestATeamInviteWithNoNameAsksForOne(t *testing.T) {
	t.Parallel()
	screen := story.Networked(t, "rin")[0].Open(100, 30)
	screen.Type("/team invite ", term.Enter)
	screen.See("Whom do you want to invite?")
	screen.Type("sam", term.Enter)
	screen.See("╭ Invite code", "admits one person, as sam")
}

func TestSomeoneWhoIsRemovedIsToldSoInAnOpenThread(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	sam.Run("say", "--space", "general", "a thread")
	screen := sam.Open(45, 20)
	screen.Type("/reply\r")
	screen.See("Reply…")
	rin.Run("kick", "sam", "--yes")
	screen.See("You are no longer in this team")
}
