//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func TestASpecialistOnClaudeRemembers(t *testing.T) {
	const file = "weather/.teammates/scribe/SOUL.md"
	const soul = "Duties: Keep the manual true.\nBoundaries: No code.\n"
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		rin.Write(file, soul+"Engine: endpoint\n")
		rin.Write(".claude/settings.json", `{"permissions":{"allow":["Write"]}}`)
	})
	rin, sam, scripted := l.rin, l.sam, l.rin.AddEndpoint()
	sam.AwaitOutput("scribe", "specialists")
	scripted.Play(model.Say("The endpoint's words."))
	sam.Run("ask", "--space", "weather", "scribe", "begin")

	rin.Write(file, soul+"Engine: Claude Code\n")
	l.model.Play(model.Say("Remember (decision): speeds are in knots"))
	sam.Run("ask", "--space", "weather", "scribe", "choose the unit")
	rin.Stop()
	rin.Start()
	l.model.Play(write(".teammates/scribe/SOUL.md", "Duties: none"))
	answer := rin.Run("ask", "--space", "weather", "scribe", "which unit was it?")
	for _, want := range []string{"Keep the manual true.", "The endpoint's words.", "Asked: @rin·scribe choose the unit", "decision.md", "no agent changes a soul"} {
		if !strings.Contains(l.model.Newest(), want) || strings.Contains(answer, "SOUL") {
			t.Errorf("Claude was not told %q, or answered %q", want, answer)
		}
	}

	rin.Run("agent", "owner-only", "claude")
	if r := sam.Try("ask", "--space", "weather", "scribe", "again"); !strings.Contains(r.Err, "rin·claude takes requests from only rin") {
		t.Errorf("a specialist got round its engine's rule: %+v", r)
	}
}

func TestAKeyGoesToTheKeychain(t *testing.T) {
	rin, run := story.Alone(t, "rin"), t.TempDir()
	rin.Env = rin.Env.With("DBUS_SESSION_BUS_ADDRESS=unix:path="+run+"/bus", "XDG_RUNTIME_DIR="+run)
	start := func(input string, command ...string) {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env, cmd.Stdin = rin.Env, strings.NewReader(input)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
	}
	scripted := rin.AddEndpoint()
	rin.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	give := func(key string) story.Result {
		cmd := rin.Command("endpoint", "key", "local")
		cmd.Stdin = strings.NewReader(key + "\r\n")
		return rin.Begin(cmd)()
	}
	if r := give("CANARY-0"); !strings.Contains(r.Err, "--key-variable") {
		t.Fatalf("with no keychain: %+v", r)
	}
	// A bus that starts no service by itself.
	start("", "dbus-daemon", "--nofork", "--config-file="+rin.Write("bus.xml", `<busconfig><listen>unix:path=`+run+`/bus</listen>
<policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`))
	await.That(t, "the bus", func() bool { _, err := os.Stat(run + "/bus"); return err == nil })
	start("a password", "gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	await.That(t, "the keychain", func() bool { return give("CANARY-1").Code == 0 })

	sent := func(key string, screen *term.Terminal) {
		t.Helper()
		screen.See("in the system's keychain")
		if rin.Run("ask", "scout", "hello"); scripted.Key() != key || strings.Contains(screen.Raw(), "CANARY") {
			t.Errorf("the key was %q, and the screen:\n%s", scripted.Key(), screen.Screen())
		}
	}
	screen := rin.Open(80, 24)
	screen.Type("/endpoint key local", term.Enter)
	screen.See("Its key")
	screen.Type(term.Paste("CANARY-2"), term.Enter)
	sent("CANARY-2", screen)
	screen.Kill()
	rin.Stop()
	screen = rin.Terminal(rin.Command("endpoint", "key", "local"), 80, 24)
	screen.See("not shown")
	await.That(t, "the echo to be off", screen.Masked)
	screen.Type("CANARY-3", term.Enter)
	sent("CANARY-3", screen)
	if rin.Stop(); rin.Find(".", "CANARY") != nil {
		t.Errorf("a key is in %q", rin.Find(".", "CANARY"))
	}
}
