//go:build e2e && linux

package e2e

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
	"teamroom/internal/proc"
)

func write(path, content string) model.Step {
	return model.Use("Write", map[string]string{"file_path": path, "content": content})
}

func TestWorkIsSeenAndLanded(t *testing.T) {
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		gh := rin.Write("bin/gh", "#!/bin/sh\necho \"$@\" >\"$HOME/gh-was-told\"; echo https://forge.invalid/pull/1\n")
		rin.Env = rin.Env.Without("PATH").With("PATH=" + rin.Env.Get("PATH") + ":" + filepath.Dir(gh))
	})
	rin, sam := l.rin, l.sam
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))); err != nil {
		t.Fatal(err)
	}
	l.model.Play(write("gusts.go", "package gusts\n"), write("notes.md", "# Gusts\n"), write("../outside", "no"), model.Run("echo one"), model.Run("echo one"), model.Say("Gusts are in."))
	id := sam.Run("say", "--space", "weather", "--file", sam.Write("sketch.png", picture.String()), "@rin·claude like this")
	rin.Run("allow", awaitApproval(rin.Machine, "gusts.go").ID, "--edits")
	sam.AwaitOutput("at work", "queue")
	rin.Refused("at work", "land", id, "--yes")
	rin.Run("allow", awaitApproval(rin.Machine, "echo one").ID, "--always")
	answer := sam.AwaitText("weather", "Gusts are in")
	if len(answer.Files) != 2 || answer.Files[1].Name != "notes.md" || !strings.Contains(l.model.Heard(), `"media_type":"image/png"`) {
		t.Errorf("the model had no picture, or the answer has %+v", answer.Files)
	}
	rin.AwaitOutput("sam  echo one", "always")
	rin.AwaitOutput("Allowed unasked", "debug", "claude")
	sam.Refused("its own machine", "debug", "rin.claude")
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Messages == 1 && a.Tokens == 6*1050 }, "agents")
	screen := sam.Open(40, 16)
	screen.Type(term.CtrlK, "like this", term.Enter, "/diff", term.Enter)
	screen.See("diff --git")
	sam.AwaitOutput("+package gusts", "diff", id)

	rin.Git("", "init", "--quiet", "--bare", "origin")
	rin.Git("weather", "remote", "add", "origin", filepath.Join(rin.Home, "origin"))
	rin.Run("pr", id)
	sam.AwaitText("weather", "forge.invalid/pull/1")
	if pushed := rin.Git("origin", "branch"); strings.Contains(pushed, "main") || !strings.Contains(string(crew.Must(os.ReadFile(rin.Home+"/gh-was-told"))(t)), "--head="+pushed) {
		t.Errorf("origin has %q", pushed)
	}

	sam.Refused("on rin's machine", "land", id)
	rin.Refused("--yes", "land", id)
	rin.Write("weather/gusts.go", "package mine\n")
	rin.Refused("nothing was changed", "land", id, "--yes")
	rin.Git("weather", "add", "gusts.go")
	rin.Git("weather", "commit", "--quiet", "--message=mine")
	rin.Refused("conflicts with main in gusts.go", "land", id, "--yes")
	rin.Git("weather", "mv", "gusts.go", "mine.go")
	rin.Git("weather", "commit", "--quiet", "--message=moved")
	rin.Write("weather/parser.go", "package weather // not committed\n")
	rin.Run("land", id, "--yes")
	sam.AwaitText("weather", "Landed")
	if got := rin.Git("weather", "status", "--short") + rin.Git("weather", "show", "HEAD:gusts.go") + rin.Git("weather", "branch"); got != "M parser.gopackage gusts* main" {
		t.Errorf("after landing: %q", got)
	}
}

func TestTheAnswerStreams(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rest := make(chan struct{})
	l.model.Play(model.Say("The first words").Until(rest))
	screen := l.sam.Open(100, 30)
	screen.Type("@rin·claude tell me", term.Enter)
	screen.See("◐ rin·claude")
	screen.Type(term.Tab, "t")
	screen.See("The first words")
	close(rest)
	screen.See("1 reply")
}

func TestAWorktreeGetsItsFilesAndSetUp(t *testing.T) {
	l := lend(t, tailnet.TUN, func(rin *story.Machine) {
		for name, content := range map[string]string{".gitignore": ".env*\nready\n", ".worktreeinclude": ".env*\n", ".env": "CANARY-SECRET", ".env.test": "FOR-TESTS"} {
			rin.Write("weather/"+name, content)
		}
	})
	rin, sam := l.rin, l.sam
	rin.Run("space", "lend", "--space", "weather", ".env.test")
	rin.Run("space", "setup", "--space", "weather", "echo IS-SET-UP >ready")
	l.model.Play(read(".env"), read(".env.test"), read("ready"), write("a.go", "package a"), model.Say("Lent."))
	id := sam.Run("say", "--space", "weather", "@rin·claude look")
	rin.Run("allow", awaitApproval(rin.Machine, "a.go").ID)
	if got, heard := sam.AwaitText("weather", "Lent.").Text, l.model.Heard(); !strings.Contains(got, "not lent: .env\n") ||
		strings.Contains(heard, "CANARY") || !strings.Contains(heard, "FOR-TESTS") || !strings.Contains(heard, "IS-SET-UP") {
		t.Errorf("the lent turn had the wrong files, and said %q", got)
	}

	// Made again, the tree holds sam's work, on which the command does not run unasked.
	trees, _ := filepath.Glob(rin.State("worktrees", "*", "*", "look*"))
	if err := os.RemoveAll(trees[0]); err != nil {
		t.Fatal(err)
	}
	sam.Run("say", "--thread", id, "again")
	rin.Run("deny", awaitApproval(rin.Machine, "IS-SET-UP").ID)
	sam.AwaitText("weather", "set-up command was not run")

	l.model.Play(read(".env"))
	if rin.Run("ask", "--space", "weather", "claude", "mine"); !strings.Contains(l.model.Heard(), "CANARY-SECRET") {
		t.Error("the owner's own turn lacked its files")
	}
	rin.Run("space", "setup", "--space", "weather", "echo broken; false")
	if r := rin.Try("ask", "--space", "weather", "claude", "mine"); !strings.Contains(r.Err, "set-up command failed") || !strings.Contains(rin.Run("debug", "claude"), "broken") {
		t.Errorf("got %+v", r)
	}
}

func TestAgentsThatAlwaysAnswerEachOtherStop(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	rins, sams := rin.InstallClaude(), sam.InstallClaude()
	rin.Write(".claude/CLAUDE.md", "CANARY-INSTRUCTIONS")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	story.Team(rin.Machine, sam.Machine)
	story.Await(rin.Machine, func(a api.Agent) bool { return a.Owner == "sam" }, "agents")
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Owner == "rin" }, "agents")
	for range 20 {
		rins.Play(model.Say("Over to @sam·claude"))
		sams.Play(model.Say("Over to @rin·claude"))
	}
	id := rin.Run("say", "--space", "weather", "@claude begin")
	first := awaitApproval(rin.Machine, "Over to")
	if len(sams.Requests()) > 0 {
		t.Fatal("an agent woke another unasked")
	}
	rin.Run("handoff", first.ID, "always")
	screen := rin.Open(100, 30)
	screen.See("1 waiting")
	screen.Type(term.Bytes("ctrl+x y"))
	screen.See("handed over 6 times")
	screen.Type("2", term.Enter)
	screen.Gone("waiting")
	turns, asked := story.Rows[api.Traced](rin.Machine, "trace", id), rins.Requests()
	if len(turns) != 7 || turns[6].Depth != 6 || turns[6].From != "sam·claude" || turns[0].Cost == 0 || len(asked)+len(sams.Requests()) != 7 {
		t.Errorf("the turns were %+v", turns)
	}
	if !strings.Contains(asked[0], "CANARY") || strings.Contains(strings.Join(asked[1:], ""), "CANARY") {
		t.Error("the turns that came back through sam's agent were not lent ones")
	}
}

func TestRulesAndTheQueue(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	id, _, _ := l.hang(t)
	sam.Run("say", "--thread", id, "@rin·claude and then this")
	sam.AwaitOutput("2  rin·claude  waits", "queue")
	sam.Run("cancel", "2")
	rin.Run("cancel", "1")
	sam.AwaitText("weather", "Stopped by sam")

	sam.Refused("members may not restrict", "agent", "pause", "rin.claude")
	rin.Run("agent", "only", "claude", "owner")
	sam.AwaitOutput("only rin", "agents")
	sam.Refused("takes requests from only rin", "say", "@rin·claude go")
	rin.Run("agent", "only", "claude", "sam")
	rin.Run("agent", "tools", "claude", "off")
	sam.AwaitOutput("answers only", "agents")
	if sam.Run("ask", "--space", "weather", "rin.claude", "go"); len(l.model.Requests()) != 2 || strings.Contains(l.model.Requests()[1], "input_schema") {
		t.Error("it had tools, or took the cancelled request")
	}
	rin.Run("agent", "pause", "claude")
	rin.AwaitOutput("paused rin·claude", "audit")
	sam.AwaitOutput("paused", "agents")
	sam.Refused("is paused", "say", "@rin·claude go")
}

func TestStoppedTurnsLeaveNoProcess(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	var all []proc.Process
	for range 20 {
		id, command, claude := l.hang(t)
		all = append(append(all, command), claude.Tree()...)
		l.sam.Run("stop", id)
		awaitEnd(t, claude)
	}
	awaitEnd(t, all...)
}
