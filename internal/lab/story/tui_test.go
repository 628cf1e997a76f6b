package story_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
	"teamroom/room"
)

func TestAFirstRunNeedsNoSettings(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Write(".gitconfig", "[user]\nname = Kit Lee\n")
	rin.Dir = rin.Repo("weather")
	screen := rin.Open(120, 40)
	screen.See("kit (you)", "Use this repository for #weather?")
	screen.Type(term.CtrlX, "y")
	screen.See("1 Use it for #weather")
	screen.Type("1", term.Enter)
	screen.See("Message #weather")
	screen.Gone("Use this repository")
	screen.See("Invite a teammate")
	screen.Type(term.CtrlX, "y")
	screen.See("No Tailscale is running here", "/team invite")
	screen.Type(term.Esc)
	screen.Type("just hello", term.Enter)
	rin.AwaitText("weather", "just hello")
	screen.Type(term.CtrlC, term.CtrlC)
	screen.Exit()
}

func TestInvitingAndJoiningInTheTUI(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0].Open(120, 40), all[1].Open(50, 20)
	rin.Type("/team invite sam", term.Enter)
	rin.See("admits one person", "tr1")
	code := regexp.MustCompile(`tr1\w+`).FindString(rin.Screen())
	rin.Type(term.Esc)
	sam.Type("/team join", term.Enter, term.Paste(code[:30]+"\n"+code[30:]), term.Enter)
	sam.See("2 of 2 connected")
	rin.See("sam joined rin")

	all[0].Run("space", "create", "ship")
	all[0].Run("say", "--space", "ship", "ready to **ship**?")
	sam.See("1 unread")
	sam.Type(term.CtrlN)
	sam.See("new ──", "ready to ship?")
	sam.Type(term.Tab, "t", "yes @r", term.Tab, "go", term.Enter)
	sam.See("Thread", "1 reply")
	rin.See("↳ ready to")
	rin.Type(term.CtrlK, "ready", term.Enter)
	rin.See("yes @rin go")
	story.Await(all[1], func(s api.Space) bool { return s.Name == "ship" && s.Unread == 0 }, "space", "list")
}

func TestEditingReactingAndDeleting(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "ship")
	screen := rin.Open(80, 24)
	screen.Type(term.CtrlX, "2", "frist", term.CtrlJ, `two\`, term.Enter, term.Paste("three\r\tfour"), term.Enter)
	if got := rin.AwaitText("ship", "four").Text; got != "frist\ntwo\nthree\n\tfour" {
		t.Fatalf("sent %q", got)
	}
	screen.See("│ rin ", "│     four")
	screen.Type(term.Up, "!", term.Enter)
	screen.See("four! (edited)")
	screen.Type(term.Tab, "r", "tada", term.Enter)
	screen.See("🎉 you")
	screen.Type("d", term.Enter)
	screen.See("Delete this message?")
	screen.Type("1", term.Enter)
	screen.See("Nothing has been said")
	screen.Type("the field has the keys again", term.Enter)
	rin.AwaitText("ship", "the field has the keys again")
}

func TestNothingTypedIsLost(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "ship")
	screen := rin.Open(80, 24)
	screen.Type("@rin·nobody please", term.Enter)
	screen.See("has no agent called nobody", "│ @rin·nobody please")
	screen.Type(term.CtrlX, "2")
	screen.See("Message #ship")
	screen.Type("/space add x /no/such/folder", term.Enter)
	screen.See("does not exist", "│ /space add x /no/such/folder")
	screen.Type(term.CtrlU, term.Paste(strings.Repeat("long text\n", room.MaxText/10+1)+"the end"), term.Enter)
	screen.See("at most 64 KiB")
	screen.Type("2", term.Enter)
	screen.Gone("at most 64 KiB")
	screen.See("│ the end")
	screen.Type(term.CtrlC, "sent just before leaving", term.Enter, "a draft", term.CtrlX, "w")
	screen.Exit()
	rin.AwaitText("ship", "sent just before leaving")

	screen = rin.Open(80, 24)
	screen.See("│ a draft")
	screen.Type(term.CtrlX, "1")
	screen.See("│ @rin·nobody please")
}

func TestTheTUISurvivesTheDaemonsRestart(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	screen := rin.Open(80, 30)
	screen.Type("half a ")
	screen.See("half a")
	rin.Kill()
	screen.Type("thought", term.Enter)
	rin.AwaitText("general", "half a thought")
	rin.Run("say", "after the crash")
	screen.See("after the crash")

	rin.Stop()
	screen.See("the daemon is stopped")
	rin.Refused("stopped", "daemon", "status")
	rin.Run("say", "after the stop")
	screen.See("after the stop")
	screen.Gone("the daemon is stopped")
}

func TestScrollingBackAndResizing(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("say", "the oldest \x1b]52;c;eA==\a &#27;]52;c;eA== *x*")
	var want []string
	for n := range 250 {
		want = append(want, fmt.Sprint("line ", n))
		if _, err := api.Say.Call(t.Context(), rin.Client(), api.SayInput{Text: want[n]}); err != nil {
			t.Fatal(err)
		}
	}
	screen := rin.Open(120, 40)
	screen.See("line 249")
	await.That(t, "the oldest message", func() bool {
		screen.Type(term.PageUp)
		return strings.Contains(screen.Screen(), "the oldest")
	})
	if strings.Contains(screen.Raw(), "\x1b]52") {
		t.Error("a message wrote to the clipboard")
	}
	screen.Type("quick", term.Enter, "in", term.Enter, "order", term.Enter)
	rin.AwaitText("general", "order")
	if got := texts(story.Rows[api.Message](rin, "read", "-n", "3")); !slices.Equal(got, []string{"quick", "in", "order"}) {
		t.Errorf("sent as %q", got)
	}
	screen.Resize(30, 8)
	screen.See("needs 40×12")
	screen.Resize(40, 12)
	screen.See("Message #general")
	screen.Type(term.ShiftTab)
	screen.See("Spaces", "People")
}
