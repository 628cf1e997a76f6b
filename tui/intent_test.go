package tui_test

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

const ctrlP = "\x10"

func TestEnterRunsOnlyACommandThatTheWordsBegin(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 100, 30)
	for _, word := range []string{"/revert", "/merge"} {
		screen.Type(word, term.Enter)
		screen.See("there is no command " + word)
		screen.Type(term.CtrlU)
	}
	screen.Type(ctrlP, "show as away", term.Enter)
	screen.See("╭ Commands", "/away", "Pick a row")
	screen.Type(term.Down, term.Enter)
	rin.AwaitPresence("rin", api.Away)
	screen.Type("/show as here again", term.Down, term.Enter)
	rin.AwaitPresence("rin", api.Here)
	screen.Type("/remind li", term.CtrlU, "/grou", term.Enter)
	screen.See("│ /group ")
	screen.Type(term.CtrlU, "/quit", term.Enter)
	screen.Exit()
}

func TestLandingShowsWhatItWillDoFirst(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := rin.AddEndpoint()
	rin.Run("space", "add", "ship", rin.Repo("ship"))
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	scripted.Play(model.Raw("write", `{"path":"notes.txt","content":"knots\n"}`), model.Say("Noted."))
	answer := story.Rows[api.Message](rin, "ask", "--space", "ship", "scout", "look")[0]
	screen := rin.Terminal(rin.Command(rin.Run("link", "--thread", answer.ID.String())), 160, 40)
	screen.See("Noted.")
	screen.Type("/land", term.Enter)
	screen.See("add notes.txt", "notes.txt  +1 −0", "on main", "1 Squash and land")
	if rin.Read("ship/notes.txt") != "" {
		t.Fatal("it was landed before the answer")
	}
	screen.Type("2", term.Enter)
	screen.See("Commit message", "Asked by rin")
	screen.Type(term.Bytes("ctrl+j"), "For sailors.", term.Enter)
	screen.See("Landed on main")
	if got := rin.Git("ship", "log", "-1", "--format=%B"); got != "add notes.txt\n\nAsked by rin in teamroom.\nFor sailors." {
		t.Errorf("the commit's message is %q", got)
	}
}

func TestTheTUIAsksEachQuestionOfACommand(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "pay", "--private")
	rin.Run("say", "--space", "pay", "salary numbers")
	screen := rin.Open(140, 30)
	screen.Type(term.CtrlK, "pay", term.Enter)
	screen.See("salary numbers")
	screen.Type("/forward #general sk-ant-api03-"+strings.Repeat("aB3xQ9", 8), term.Enter)
	screen.See("holds a key")
	screen.Type("1", term.Enter)
	screen.See("It was said in private")
	if said := rin.Run("read"); said != "" {
		t.Fatalf("#general has %q", said)
	}
	screen.Type("1", term.Enter)
	rin.AwaitText("general", "salary numbers")
}

func TestOpeningAMessagePutsYouInTheField(t *testing.T) {
	rin, ship := withShip(t)
	sought := say(rin, ship, "shall I merge")
	say(rin, ship, "a later message")
	screen := rin.Open(100, 30)
	rin.Run(rin.Run("link", sought))
	screen.See("▌shall I merge")
	screen.Type("please do", term.Enter)
	rin.AwaitText("ship", "please do")

	// Tab takes up the message that was opened, and not the newest.
	rin.Run(rin.Run("link", sought))
	screen.See("▌shall I merge")
	screen.Type(term.Tab, "p")
	rin.AwaitOutput("shall I merge", "pins", "--space", "ship")
}

func TestAnActionLeavesFocusOnTheMessages(t *testing.T) {
	rin, ship := withShip(t)
	first := say(rin, ship, "first")
	say(rin, ship, "second")
	say(rin, ship, "third")
	screen := inShip(rin, 120, 30)
	screen.Type(term.Tab, "k", "k", "r", "tada", term.Enter)
	screen.See("🎉 you")
	screen.Type("f", "general", term.Enter)
	screen.See("Forward without a comment")
	screen.Type(term.Enter)
	screen.See("Said in #general")
	screen.Type("j", "d", "1", term.Enter)
	screen.Gone("second")
	screen.See("▌third")
	screen.Type("k", "t", "a reply", term.Enter)
	rin.AwaitOutput("a reply", "read", "--thread", first)
}

func TestOneEnterSendsALineThatBeginsWithAPath(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 100, 30)
	for _, line := range []string{"/opt/no-such-tool/run is missing", "~/"} {
		screen.Type(line, term.Enter)
		rin.AwaitText("ship", line)
	}
	rin.Write("plan.txt", "plan")
	screen.Type("~/plan.txt", term.Enter)
	screen.See("Attached.")
}

func TestEnterOnAPollVotes(t *testing.T) {
	rin, _ := withShip(t)
	rin.Run("poll", "--space", "ship", "Lunch? | not now | no | soup")
	screen := inShip(rin, 100, 30)
	screen.Type(term.Tab, term.Enter, "3", term.Enter)
	rin.AwaitOutput("soup: 1 vote", "read", "--space", "ship")
	screen.Gone("Vote: Lunch?")
	screen.Type(term.Enter, "no", term.Enter)
	rin.AwaitOutput("2. no: 1 vote", "read", "--space", "ship")
	screen.Type("t")
	screen.See("Reply…")
}

func TestAPollOfSeveralVotesStaysOpen(t *testing.T) {
	rin, _ := withShip(t)
	rin.Run("poll", "--space", "ship", "Lunch? | pizza | soup | multi")
	screen := inShip(rin, 100, 30)
	screen.See("to vote: tab, ↑ to it, then o")
	screen.Type(term.Tab, "o", "soup", term.Enter)
	screen.See("╭ Vote: Lunch?", "✓ 2. soup")
}

func TestWordOfASilentDaemonGoesOnceOneAnswers(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	screen := rin.Open(160, 30)
	screen.See("# general")
	daemon := story.Call(rin, api.Ping, api.None{}).PID
	if err := syscall.Kill(daemon, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	resume := func() { _ = syscall.Kill(daemon, syscall.SIGCONT) } // it may have ended
	context.AfterFunc(t.Context(), resume)
	screen.Type("a careful message")
	screen.See("a careful message")
	screen.Type(term.Enter)
	screen.Gone("a careful message")
	screen.See("a careful message", "does not answer")
	resume()
	rin.Run("space", "create", "afterwards")
	screen.See("afterwards")
	screen.Gone("does not answer")
}

func TestASecondClickOnAPollVotes(t *testing.T) {
	rin, _ := withShip(t)
	rin.Run("poll", "--space", "ship", "Lunch? | pizza | soup")
	screen := inShip(rin, 100, 30)
	screen.Click("Lunch?", 0)
	screen.See("MESSAGES")
	screen.Click("Lunch?", 0)
	screen.See("╭ Vote: Lunch?")
}
