// Package desktop gives a test an X server of its own, with a clipboard.
package desktop

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
)

// Desktop is a running Xvfb.
type Desktop struct {
	// Variable is the one that names it to its clients, as NAME=value.
	Variable string
	t        testing.TB
}

// Start starts one, which only this network namespace can reach. It skips the test if Xvfb or xclip is missing.
func Start(t testing.TB) Desktop {
	t.Helper()
	for _, program := range []string{"Xvfb", "xclip"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("there is no " + program + "; .ci/tools installs it")
		}
	}
	server := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix", "-noreset", "-screen", "0", "64x64x8")
	printed := crew.Must(server.StdoutPipe())(t)
	runUntilCleanup(t, server)
	number := crew.Must(bufio.NewReader(printed).ReadString('\n'))(t)
	return Desktop{Variable: "DISPLAY=:" + strings.TrimSpace(number), t: t}
}

// Copy puts something on the clipboard, as a type such as image/png or UTF8_STRING.
func (d Desktop) Copy(kind, content string) {
	d.t.Helper()
	owner := d.xclip("-in", "-quiet", "-target", kind)
	owner.Stdin = strings.NewReader(content)
	runUntilCleanup(d.t, owner)
	await.That(d.t, "the clipboard", func() bool {
		types, _ := d.xclip("-out", "-target", "TARGETS").Output()
		held, _ := d.xclip("-out", "-target", kind).Output()
		return strings.Contains(string(types), kind) && string(held) == content
	})
}

// AwaitText waits until the clipboard has a text.
func (d Desktop) AwaitText(want string) {
	d.t.Helper()
	await.That(d.t, "the text on the clipboard", func() bool {
		held, err := d.xclip("-out").Output()
		return err == nil && string(held) == want
	})
}

func (d Desktop) xclip(args ...string) *exec.Cmd {
	command := exec.Command("xclip", append([]string{"-selection", "clipboard"}, args...)...)
	command.Env = []string{d.Variable}
	return command
}

func runUntilCleanup(t testing.TB, command *exec.Cmd) {
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
}
