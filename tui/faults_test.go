package tui_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func say(m *story.Machine, where api.Where, text string) string {
	return story.Call(m, api.Say, api.SayInput{Where: where, Text: text}).ID.String()
}

// inShip opens a TUI in a space that has no cards.
func inShip(m *story.Machine, width, height int) *term.Terminal {
	screen := m.Open(width, height)
	screen.Type(term.CtrlK, "ship", term.Enter)
	screen.See("Message #ship")
	return screen
}

func withShip(t *testing.T) (*story.Machine, api.Where) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "ship")
	return rin, api.Where{Space: "ship"}
}

func TestWideAndJoinedCharactersBreakNoBorder(t *testing.T) {
	rin, ship := withShip(t)
	const wide = "👨‍👩‍👧🇯🇵日本語e\u0301❤️👍🏽"
	root := say(rin, ship, strings.Repeat(wide, 9))
	say(rin, api.Where{Thread: root}, "a"+strings.Repeat(wide, 9)+" end")
	rin.Run("topic", "--space", "ship", strings.Repeat(wide, 9))
	rin.Run("status", "set", strings.Repeat(wide, 2))
	screen := inShip(rin, 111, 30)
	screen.Type(term.Tab, "t", term.Paste(wide+"."))
	screen.See("end", "Thread", ".  ")
	if !await.Until(func() bool {
		for y := range 29 {
			if !strings.ContainsAny(screen.Cell(29, y), "│├") || !strings.ContainsAny(screen.Cell(70, y), "│┼") {
				return false
			}
		}
		return screen.Cell(109, 27) == "│"
	}) || strings.Contains(screen.Screen(), "\ufffd") {
		t.Errorf("a border is broken:\n%s", screen.Screen())
	}
}

func TestNoControlReachesTheTerminal(t *testing.T) {
	rin, ship := withShip(t)
	const evil = "\x1b]52;c;eA==\a\u009b5n\u202e&#27;]52;c;eA==&#x202e;"
	say(rin, ship, "plain "+evil)
	say(rin, ship, "*rich* ["+evil+"](http://x.invalid/&#27;[5n)\n```go\n"+evil+"\n```")
	rin.Run("poll", "--space", "ship", "poll "+evil+"|a"+evil+"|b")
	rin.Run("say", "--space", "ship", "--file", rin.Write("file"+evil, "x"))
	// What is refused cannot reach it either.
	for _, args := range [][]string{{"topic", "--space", "ship", evil}, {"status", "set", evil}, {"space", "create", evil}, {"rename", evil}, {"team", "rename", evil}} {
		if r := rin.Try(args...); strings.ContainsAny(r.Out+r.Err, "\x1b\u009b\u202e") {
			t.Errorf("%s printed %+q", args[0], r.Out+r.Err)
		}
	}
	screen := inShip(rin, 160, 40)
	screen.See("plain", "rich ", "poll", "📎 file")
	screen.Type(term.Bytes("ctrl+g"), "from:me")
	screen.See("#ship · ")
	screen.Type(term.Esc, term.Bytes("ctrl+x i"))
	screen.See("Purpose")
	screen.Type(term.Esc, term.Paste("pasted"+evil))
	screen.See("│ pasted")
	for _, raw := range []string{"\x1b]52", "\u009b", "\u202e", "\x1b[5n"} {
		if strings.Contains(screen.Raw(), raw) {
			t.Errorf("%+q reached the terminal", raw)
		}
	}
}

func TestAnySizeIsSurvivedInAnyState(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "| a | b |\n|---|---|\n| 日本 | `x` |")
	screen := inShip(rin, 80, 24)
	for _, state := range []string{"", term.Tab + "t" + strings.Repeat("draft\n", 9), term.CtrlK, term.CtrlX, term.ShiftTab, term.Tab + "d", "@"} {
		screen.Type(state)
		for _, size := range [][2]int{{1, 1}, {200, 1}, {1, 50}, {39, 12}, {40, 12}, {71, 13}, {110, 12}} {
			before := len(screen.Raw())
			screen.Resize(size[0], size[1])
			await.That(t, fmt.Sprint("a frame at ", size), func() bool { return len(screen.Raw()) > before })
		}
		screen.Type(term.Esc)
	}
	screen.Type(term.CtrlC, term.CtrlC)
	screen.Exit()
}

func TestAThreadIsAnsweredWhenNarrowAndNeverStale(t *testing.T) {
	rin, ship := withShip(t)
	root := say(rin, ship, "root")
	screen := inShip(rin, 40, 12)
	screen.Type(term.Tab, "t", term.Paste("one\ntwo\n"), "three", term.Enter)
	if reply := rin.AwaitText("ship", "three"); reply.Thread.String() != root || reply.Text != "one\ntwo\nthree" {
		t.Fatalf("sent %+v", reply)
	}
	id := say(rin, api.Where{Thread: root}, "from a script")
	screen.See("from a script")
	rin.Run("edit", id, "edited there")
	rin.Run("react", id, "tada")
	screen.See("edited there", "🎉 you")
	rin.Run("delete", id)
	screen.Gone("edited there")
}

// Had steps been queued or animated, the view would move on after the last key's effect.
func TestAHeldKeyStopsWhenLetGoAndThePlaceHolds(t *testing.T) {
	rin, ship := withShip(t)
	for n := range 150 {
		say(rin, ship, fmt.Sprintf("line %d.", n))
	}
	screen := inShip(rin, 80, 24)
	screen.Type(term.Tab, strings.Repeat("k", 60), term.Esc, "let go")
	screen.See("│ let go")
	top := func() string { return strings.Join(strings.Split(screen.Screen(), "\n")[2:4], "\n") }
	was := top()
	rin.Run("mark-unread", say(rin, ship, "an arrival"))
	screen.Wrote("(1) ")
	if !strings.Contains(was, "line 89.") || top() != was {
		t.Errorf("the top line was %q, and is %q", was, top())
	}
}

func TestAConversationIsAsItWasLeft(t *testing.T) {
	rin, ship := withShip(t)
	for n := range 150 {
		say(rin, ship, fmt.Sprintf("line %d.", n))
	}
	screen := inShip(rin, 80, 24)
	screen.Type(term.Up, " EDITED", term.PageUp, term.PageUp, term.CtrlX, "1")
	screen.See("Message #general")
	screen.Type(term.CtrlX, "2")
	screen.See("Editing", "│ line 149. EDITED", "line 128.", " newer: ")
}

func TestAnyTerminalStarts(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "hello `there`")
	inShip(rin, 80, 24).Type(term.CtrlX, "w")
	for _, env := range []string{"TERM=", "TERM=dumb", "TERM=vt100", "TERM=no-such-thing", "LANG=C", "NO_COLOR=1"} {
		cmd := rin.Command()
		cmd.Env = rin.Env.With(env)
		screen := term.Start(t, cmd, 80, 24, func(start func() error) error { return start() })
		screen.Type(term.CtrlK, "ship", term.Enter)
		screen.See("hello ", "there")
		ascii := env == "TERM=dumb" || env == "TERM=vt100" || env == "LANG=C"
		if strings.ContainsFunc(screen.Screen(), func(r rune) bool { return r > '~' }) == ascii {
			t.Errorf("with %s:\n%s", env, screen.Screen())
		}
		if env == "NO_COLOR=1" && regexp.MustCompile(`\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]`).MatchString(screen.Raw()) {
			t.Error("NO_COLOR had colour")
		}
		screen.Kill()
	}
}

func TestTheMouseLosesNoDraft(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "oldest"+strings.Repeat("\nmore", 22))
	say(rin, ship, "click me")
	screen := inShip(rin, 120, 24)
	screen.Type("a draft", "\x1b[<64;60;9M")
	screen.See(" newer: ")
	screen.Type("\x1b[<65;60;9M")
	screen.Gone(" newer: ")
	screen.Click("click me", 8)
	story.Await(rin, func(m api.Message) bool { return m.Text == "click me" && m.Unread }, "read", "--space", "ship")
	screen.See("new ──")
	screen.Click("click me", 0)
	screen.Click("click me", 0)
	screen.See("Reply…")
	screen.Click("# general", 0)
	screen.See("Message #general")
	screen.Click("# ship", 0)
	screen.See("│ a draft")
	screen.Click("⚑", 0)
	screen.See(" LATER ")
}

func TestTheCursorIsWhereTheNextCharacterGoes(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 120, 24)
	for _, keys := range []string{"日本語 a", term.CtrlJ + "é b" + term.Bytes("left") + "c", term.CtrlK + "語d"} {
		screen.Type(keys)
		if !await.Until(func() bool { x, y := screen.Cursor(); return x > 0 && screen.Cell(x-1, y) == keys[len(keys)-1:] }) {
			t.Errorf("after %q the cursor is astray:\n%s", keys, screen.Screen())
		}
	}
}

func TestReadingFollowsAttentionAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	story.Team(all...)
	rin, sam := all[0], all[1]
	unread := func(n int) {
		t.Helper()
		story.Await(rin, func(s api.Space) bool { return s.Name == "general" && s.Unread == n }, "space", "list")
	}
	desk, phone, sams := rin.Open(100, 30), rin.Open(40, 12), sam.Open(80, 24)
	for _, screen := range []*term.Terminal{desk, phone} {
		screen.Type("x", term.CtrlU, "y", term.Blur)
		screen.See("│ y")
	}
	sams.Type("are you th")
	desk.See("sam is typing")
	sams.Type("ere?", term.Enter)
	for _, screen := range []*term.Terminal{desk, phone} {
		screen.See("are you there?")
		screen.Wrote(ansi.SetWindowTitle("(1) acme · teamroom"))
	}
	unread(1)
	phone.Type(term.Focus)
	unread(0)
	desk.Gone("general          1")
	phone.Type("es", term.Enter)
	desk.See("│ yes")

	desk.Kill()
	phone.Kill()
	rin.Stop()
	sam.Run("say", "while you were out")
	rin.Start()
	rin.AwaitText("general", "while you were out")
	unread(1)
}

func TestKeysAndThemesApplyAtOnce(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 100, 24)
	rin.Write(".teamroom/self/keys.yaml", "jump: ctrl+g\n")
	screen.See("clashes with search")
	rin.Write(".teamroom/self/keys.yaml", "jump: ctrl+o\n/topic lunch: ctrl+y\n")
	screen.See("^O jump")
	screen.Type(term.Bytes("ctrl+y"))
	screen.See("# ship  lunch")
	screen.Type("/theme paper", term.Enter)
	screen.Wrote("\x1b]11;#")
	screen.Type("kept", term.Enter, "/copy", term.Enter)
	screen.See("to copy 1 message")
	screen.Type("/clear", term.Enter)
	screen.Gone("kept")
	rin.AwaitText("ship", "kept")
	screen.Type("/exit", term.Enter)
	screen.Exit()
}
