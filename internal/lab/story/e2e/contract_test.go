//go:build e2e && linux

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func sketch(t *testing.T) string {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
		t.Fatal(err)
	}
	return picture.String()
}

// eachDriver runs a test for every agent.
func eachDriver(t *testing.T, test func(t *testing.T, name string, install func(*story.Machine) *model.Model)) {
	for name, install := range map[string]func(*story.Machine) *model.Model{
		"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex, "opencode": (*story.Machine).InstallOpenCode, "gemini": (*story.Machine).InstallGemini,
	} {
		t.Run(name, func(t *testing.T) { test(t, name, install) })
	}
}

// Every driver does all of this alike, in lent turns.
func TestTheDriversContract(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, nil)
		rin, sam, agent := l.rin, l.sam, "@rin·"+name

		l.model.Play(write("a.txt", "edited\n"), model.Run("touch denied"), model.Run("echo ran >b.txt"))
		l.model.Improvise(func(string) model.Step { return model.Say("First answer.") })
		id := sam.Run("say", "--space", "weather", "--file", sam.Write("sketch.png", sketch(t)), agent+" go")
		rin.Run("allow", awaitApproval(rin.Machine, "edited").ID)
		rin.Run("deny", awaitApproval(rin.Machine, "touch denied").ID, "not that one")
		rin.Run("allow", awaitApproval(rin.Machine, "echo ran").ID)
		if got := sam.AwaitText("weather", "First answer.").Text; !strings.Contains(got, "2 files changed") || strings.Contains(got, "denied") {
			t.Errorf("answered %q", got)
		}
		if !strings.Contains(l.model.Newest(), "not that one") || !strings.Contains(l.model.Newest(), "image/png") {
			t.Error("the model lacked the reason or the picture")
		}
		story.Await(sam.Machine, func(a api.Agent) bool { return a.Tokens > 0 && a.Tokens%1050 == 0 }, "agents")
		l.model.Improvise(nil)
		if got := sam.Run("trace", id); !strings.Contains(got, "echo ran >b.txt") || strings.Contains(got, "denied") {
			t.Errorf("the trace is %s", got)
		}

		// A tool's call is in no quotation, so only a resumed conversation has it.
		if got := sam.Run("ask", "--thread", id, agent, "again"); !strings.Contains(l.model.Newest(), "touch denied") || !strings.HasPrefix(got, "done\n") {
			t.Errorf("the conversation was not resumed, or it answered %q", got)
		}

		hang := func(seconds int) (command, cli proc.Process) {
			sleep := "sleep " + strconv.Itoa(seconds)
			l.model.Play(model.Run("export HANGS=" + strconv.Itoa(seconds) + "; " + sleep))
			sam.Run("say", "--thread", id, agent+" wait")
			rin.Run("allow", awaitApproval(rin.Machine, sleep).ID)
			await.That(t, "the command", func() bool { return len(proc.Marked("HANGS="+strconv.Itoa(seconds))) > 0 })
			command = proc.Marked("HANGS=" + strconv.Itoa(seconds))[0]
			return command, agentOf(t, rin.Machine, name)
		}
		command, cli := hang(601)
		sam.Run("stop", id)
		sam.AwaitText("weather", "Stopped by sam")
		awaitEnd(t, command, cli)
		command, cli = hang(602)
		_ = syscall.Kill(cli.PID, syscall.SIGKILL)
		sam.AwaitText("weather", "ended without an answer")
		awaitEnd(t, command)

		// Some wait and try again, and some give up.
		l.model.Play(model.Fail(429))
		if r := sam.Try("ask", "--thread", id, agent, "limited"); !strings.HasPrefix(r.Out, "done") && !strings.Contains(r.Err, "429") {
			t.Errorf("rate limited: %+v", r)
		}
		for range 9 {
			l.model.Play(model.Fail(401))
		}
		if r := sam.Try("ask", "--thread", id, agent, "refused"); !strings.Contains(r.Err, "is signed out") {
			t.Errorf("signed out: %+v", r)
		}
		rin.Run("config", "agents", "none")
		await.That(t, "it to be left off", func() bool { return rin.Run("agents") == "" })
	})
}

// agentOf returns the process that a machine's daemon has started for an agent.
func agentOf(t *testing.T, m *story.Machine, name string) proc.Process {
	t.Helper()
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", story.Call(m, api.Ping, api.None{}).PID)) // the pattern is well formed
	for _, list := range lists {
		children, _ := os.ReadFile(list) // its thread may have ended
		for pid := range strings.FieldsSeq(string(children)) {
			line, _ := os.ReadFile("/proc/" + pid + "/cmdline") // and so may this
			words := strings.Split(string(line), "\x00")
			if slices.ContainsFunc(words[:min(len(words), 3)], func(word string) bool { return filepath.Base(word) == name }) {
				process, _ := proc.Of(crew.Must(strconv.Atoi(pid))(t))
				return process
			}
		}
	}
	t.Fatalf("%s does not run", name)
	return proc.Process{}
}
