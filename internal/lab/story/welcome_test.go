package story_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

const welcomeTitle = "Welcome to teamroom"

func openWelcome(m *story.Machine, width, height int) *term.Terminal {
	screen := m.Terminal(m.Command(), width, height)
	screen.See(welcomeTitle, "What should your team call you?")
	return screen
}

// seeNoWelcome opens the room as it comes, and says something there, which the welcome would take for a name.
func seeNoWelcome(m *story.Machine) {
	screen := m.Terminal(m.Command(), 80, 24)
	screen.See("Message #general")
	screen.Type("straight in", term.Enter)
	m.AwaitText("general", "straight in")
}

func TestTheWelcomeSetsUpANameATeamAndAProject(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Dir = rin.Repo("weather")
	screen := openWelcome(rin, 80, 24)
	screen.Type("everyone", term.Enter)
	screen.See("@everyone is reserved")
	screen.Type("Kit Lee", term.Enter)
	screen.See("Start a team, or join one?")
	screen.Type(term.Down, term.Enter, "Acme", term.Enter)
	screen.See("Use this repository for #weather?")
	screen.Click("Use it for #weather", 0)
	screen.See("Bring your coding agent")
	screen.Type(term.Enter)
	screen.See("acme", "kit-lee (you)", "Message #weather", "Invite a teammate")
	story.Await(rin, func(space api.Space) bool { return space.Folder == rin.Dir }, "space", "list")
}

func TestTheWelcomeIsSkippedWithAPhonesKeysAndShowsOnce(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{
		"step by step":         "\r\r\r\r",
		"at once":              "/close\r",
		"by ordinary typing":   "\rstart me up 1\ruse it? 1\ryes\r",
		"back from a question": "\rjoin\r\r/close\r",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rin := story.Alone(t, "rin")
			rin.Dir = rin.Repo("weather")
			rin.Try("doctor")
			screen := openWelcome(rin, 45, 20)
			if shown := screen.Screen(); strings.Contains(shown, "esc") {
				t.Errorf("it names a key that a phone lacks:\n%s", shown)
			}
			screen.Type(keys)
			screen.See("Message #general", "Use this repository")
			screen.Type("/answer\r")
			screen.See("1 Use it for #weather")
			screen.Type("/close\r/quit\r")
			screen.Exit()
			if spaces := story.Rows[api.Space](rin, "space", "list"); len(spaces) != 1 {
				t.Errorf("the spaces are %+v", spaces)
			}
		})
	}

	rin := story.Alone(t, "rin")
	screen := openWelcome(rin, 40, 12)
	screen.Type(term.Esc, "/quit\r")
	screen.Exit()
	rin.Stop()
	seeNoWelcome(rin)
}

func TestWhoeverBeganWithACommandGetsNoWelcome(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("config", "theme", "night")
	seeNoWelcome(rin)
}

func TestJoiningInTheWelcomeTellsTheInviter(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	all[0].Run("init", "--team-name", "acme")
	code := all[0].Run("invite", "sam")
	all[1].Dir = all[1].Repo("weather")
	rin, sam := all[0].Open(80, 24), openWelcome(all[1], 45, 20)
	sam.Type("sammy\rjoin\rno code\r")
	sam.See("Paste your invite code", "That is no")
	sam.Type(term.Paste(code), term.Enter)
	rin.See("sammy joined acme")
	rin.Wrote(" joined acme: ")
	sam.See("You have joined the team.", "✓ Team", "Use this repository for #weather?")
	sam.Type("use\r")
	sam.See("Bring your coding agent")
	sam.Type("\r")
	sam.See("Message #weather")
	story.Await(all[0], func(space api.Space) bool { return space.Name == "weather" }, "space", "list")
}

func TestTheWelcomeWritesAFirstRequestAndDoesNotSendIt(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Write("bin/codex", "#!/bin/sh\nexit 1\n")
	rin.Write("bin/claude", "#!/bin/sh\nexit 0\n")
	rin.Env = rin.Env.Without("PATH").With("PATH=" + rin.Env.Get("PATH") + ":" + rin.Home + "/bin")
	screen := openWelcome(rin, 100, 30)
	screen.Type("\r\r")
	screen.See("Try your agent?", "1 Ask @rin·claude")
	screen.Type("1\r")
	screen.See("│ @rin·claude Say hello", "Codex is not signed in")
	if said := rin.Run("read"); said != "" {
		t.Errorf("it sent %q", said)
	}
}
