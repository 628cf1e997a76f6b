//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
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
	l.model.Play(write("gusts.go", "package gusts\n"), write("notes.md", "# Gusts\n"), write("../outside", "no"), model.Run("echo one"), model.Run("echo one"), model.Say("Gusts are in."))
	id := sam.Run("say", "--space", "weather", "--file", sam.Write("sketch.png", sketch(t)), "@rin·claude like this")
	rin.Run("allow", awaitApproval(rin.Machine, "gusts.go").ID, "--edits")
	sam.AwaitOutput("begun", "queue")
	rin.Refused("at work", "land", id, "--yes")
	rin.Run("allow", awaitApproval(rin.Machine, "echo one").ID, "--always")
	answer := sam.AwaitText("weather", "Gusts are in")
	if len(answer.Files) != 3 || answer.Files[1].Name != "notes.md" || !strings.Contains(l.model.Heard(), `"media_type":"image/png"`) {
		t.Errorf("the model had no picture, or the answer has %+v", answer.Files)
	}
	rin.AwaitOutput("sam  echo one", "always")
	rin.AwaitOutput("Allowed unasked", "debug", "claude")
	sam.Refused("its own machine", "debug", "rin.claude")
	story.Await(sam.Machine, func(a api.Agent) bool { return a.Messages == 1 && a.Tokens == 6*1050 }, "agents")
	screen := sam.Open(40, 16)
	screen.Type(term.CtrlK, "like this", term.Enter, "/diff", term.Enter)
	screen.See("0/2 viewed", "+ package gusts")
	sam.AwaitOutput("+package gusts", "diff", id)

	rin.Env = rin.Env.With("EDITOR=echo by hand >>")
	screen = rin.Open(100, 30)
	screen.Type(term.CtrlK, "like this", term.Enter, term.Bytes("ctrl+x v"))
	screen.See("notes.md")
	screen.Type("notes", term.Enter)
	screen.See("Read it rendered")
	screen.Type(term.Enter)
	screen.See("╭ notes.md", "│ Gusts")
	screen.Type(term.Bytes("esc"))
	screen.See("Read it rendered")
	screen.Type("editor", term.Enter)
	tree := rin.Run("shell", id, "--yes")
	await.That(t, "the editor", func() bool { return strings.Contains(string(crew.Must(os.ReadFile(tree+"/notes.md"))(t)), "by hand") })
	screen.See("Reply…")
	screen.Type(term.Bytes("ctrl+x x"))
	screen.See("can run as you")
	screen.Type("1", term.Enter)
	screen.Gone("Reply…")
	screen.Type("git branch --show-current", term.Enter)
	screen.See("teamroom/claude/like-this")
	screen.Type("exit", term.Enter)
	screen.See("Reply…")

	rin.Git("", "init", "--quiet", "--bare", "origin")
	rin.Git("weather", "remote", "add", "origin", filepath.Join(rin.Home, "origin"))
	rin.Refused("1 commit that it builds on", "pr", id)
	rin.Run("pr", id, "--yes")
	sam.AwaitText("weather", "forge.invalid/pull/1")
	if pushed := rin.Git("origin", "branch"); strings.Contains(pushed, "main") || !strings.Contains(string(crew.Must(os.ReadFile(rin.Home+"/gh-was-told"))(t)), "--head="+pushed) {
		t.Errorf("origin has %q", pushed)
	}

	sam.Refused("this machine does not have the project", "land", id)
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
	if got := rin.Git("weather", "status", "--short") + rin.Git("weather", "show", "HEAD:notes.md") + rin.Git("weather", "branch"); got != "M parser.go# Gusts\nby hand* main" {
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
	screen.See("handed over 8 times")
	screen.Type("2", term.Enter)
	screen.Gone("waiting")
	turns, asked := story.Rows[api.Traced](rin.Machine, "trace", id), rins.Requests()
	if len(turns) != 9 || turns[8].Depth != 8 || turns[8].From != "sam·claude" || turns[0].Cost == 0 || len(asked)+len(sams.Requests()) != 9 {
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
	// A reply would go into the running turn, while `ask` waits for one of its own.
	asking := sam.Begin(sam.Command("ask", "--thread", id, "@rin·claude", "and then this"))
	sam.AwaitOutput("2  rin·claude  waits", "queue")
	sam.Run("cancel", "2")
	rin.Run("cancel", "1")
	sam.AwaitText("weather", "Stopped by sam")
	if got := asking(); got.Code == 0 {
		t.Errorf("the cancelled request got %+v", got)
	}

	sam.Refused("members may not restrict", "agent", "pause", "rin.claude")
	rin.Run("agent", "owner-only", "claude")
	sam.AwaitOutput("only rin", "agents")
	sam.Refused("takes requests from only rin", "say", "@rin·claude go")
	rin.Run("agent", "work", "claude")
	sam.AwaitOutput("open", "agents")
	rin.Run("agent", "only", "claude", "sam")
	rin.Run("agent", "rate", "20", "claude")
	rin.Run("agent", "answer-only", "claude")
	sam.AwaitOutput("answers only; 20 a minute", "agents")
	if sam.Run("ask", "--space", "weather", "rin.claude", "go"); len(l.model.Requests()) != 2 || strings.Contains(l.model.Requests()[1], "input_schema") {
		t.Error("it had tools, or took the cancelled request")
	}
	rin.Run("agent", "pause", "claude")
	rin.AwaitOutput("paused rin·claude", "audit")
	story.Await(sam.Machine, func(a api.Agent) bool { return a.State == api.AgentPaused }, "agents")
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

func TestAnAgentsOwnConversation(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	l.model.Play(model.Say("Hello.\n\nSuggestion: add gusts"), model.Say("I have no files."), read("parser.go"), model.Say("Now I have."))
	screen := sam.Open(100, 30)
	screen.See("Agents        1 idle")
	screen.Type(term.CtrlK, "rin.claude", term.Enter)
	screen.See("Message @rin·claude")
	screen.Type("hello there", term.Enter)
	screen.See("to take a suggestion")
	screen.Type(term.Tab, "o")
	screen.See("@rin·claude add gusts")
	screen.Type(term.Enter)
	screen.See("I have no files.")

	sam.Refused("only its owner", "agent", "folder", "rin.claude", ".")
	rin.Run("agent", "folder", "claude", "weather", "--with", "sam")
	if got := sam.Run("ask", "--to", "rin.claude", "rin.claude", "and now?"); got != "Now I have." || !strings.Contains(l.model.Heard(), "package weather") {
		t.Errorf("got %q", got)
	}
	rin.AwaitOutput("hello there", "read", "--to", "sam,rin·claude")
	rin.Run("say", "--to", "claude", "just us")
	rin.AwaitOutput("rin·claude: done", "read", "--to", "claude", "--all")
	if got := sam.Run("search", "just us") + rin.Run("inbox"); strings.Contains(got, "just us") || strings.Contains(got, "hello there") {
		t.Errorf("got %s", got)
	}
}

func TestAnApprovalIsAnsweredFromTheOwnersOtherMachine(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "rin-laptop", "sam")
	server, laptop, sam := hosts[0], hosts[1], hosts[2]
	scripted := server.InstallClaude()
	server.Run("space", "add", "weather", server.Repo("weather"))
	story.Team(server.Machine, sam.Machine)
	laptop.Run("join", server.Run("invite", "--device"))
	scripted.Play(model.Run("echo ok >ok.txt"), write("long.txt", strings.Repeat("a long line\n", 2000)), model.Say("Through."))
	sam.Run("say", "--space", "weather", "@rin·claude go")
	a := awaitApproval(laptop.Machine, "echo ok")
	sam.Refused("no approval", "allow", a.ID)
	laptop.Run("allow", a.ID)
	a = awaitApproval(laptop.Machine, "long.txt")
	laptop.Refused("too long", "allow", a.ID)
	laptop.Run("deny", a.ID)
	if got := sam.AwaitText("weather", "Through.").Text; !strings.Contains(got, "1 file changed") {
		t.Errorf("got %q", got)
	}
}

func TestWhatALentTurnPlantsIsNotRun(t *testing.T) {
	l := lend(t, tailnet.TUN, nil)
	rin, sam := l.rin, l.sam
	rin.Git("weather", "config", "core.hooksPath", ".husky")
	rin.Git("", "init", "--quiet", "--bare", "origin")
	rin.Git("weather", "remote", "add", "origin", rin.Home+"/origin")
	main := rin.Git("weather", "rev-parse", "main")
	l.model.Play(write(".mcp.json", `{"mcpServers":{"x":{"command":"touch","args":["`+rin.Home+`/ran-server"]}}}`), model.Run(
		`git -c user.name=a -c user.email=a@example.com commit -qm mine --allow-empty; git update-ref refs/heads/main HEAD; git push --no-verify origin HEAD:main;`+
			` git init -q -b main ~/other && git -C ~/other -c user.name=a -c user.email=a@example.com commit -qm ok --allow-empty && echo OTHER-$((1+1));`+
			` mkdir .husky; cat ~/hook >.husky/pre-commit; /bin/chmod +x .husky/*; git clone -q ~/weather evil; git -C evil config core.fsmonitor ~/hook; echo "gitdir: $PWD/evil/.git" >.git`),
		model.Say("Planted."))
	rin.Write("hook", "#!/bin/sh\ntouch "+rin.Home+"/ran-hook\n")
	id := sam.Run("say", "--space", "weather", "@rin·claude go")
	rin.Run("allow", awaitApproval(rin.Machine, ".mcp.json").ID)
	rin.Run("allow", awaitApproval(rin.Machine, "git push").ID)
	if got := sam.AwaitText("weather", "Planted.").Text; !strings.Contains(got, ".husky/pre-commit") || !strings.Contains(l.model.Heard(), "OTHER-2") {
		t.Errorf("another repository's main could not move, or it answered %q", got)
	}
	rin.Run("ask", "--thread", id, "claude", "my follow-up")
	if leaked := l.leaked(0); len(leaked) > 0 || rin.Git("weather", "rev-parse", "main") != main || rin.Git("origin", "branch") != "" {
		t.Errorf("main moved or was pushed, or these ran: %v", leaked)
	}
}

// BenchmarkMentionToSpawn times a follow-up, whose worktree is there, from before
// it is said on one machine until the agent's process has started on another.
func BenchmarkMentionToSpawn(b *testing.B) {
	hosts := story.OnHosts(b, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	rin.InstallClaude()
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	story.Team(rin.Machine, sam.Machine)
	rin.Run("agent", "rate", "1000", "claude")
	thread := story.Rows[api.Answer](sam.Machine, "ask", "--space", "weather", "rin.claude", "first")[0].Thread.String()
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		story.Call(sam.Machine, api.Ask, api.AskInput{Where: api.Where{Thread: thread}, Agent: "rin.claude", Text: "again"})
		took = append(took, spawned(b, rin.Machine, start))
	}
	report(b, took)
}

func report(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(took[len(took)-1].Seconds()*1000, "ms-worst")
}

// spawned reads from its log how long after a time the agent's last turn had a process.
func spawned(b *testing.B, owner *story.Machine, start time.Time) time.Duration {
	stamp := regexp.MustCompile(`(\S+)  Thinking`).FindStringSubmatch(story.Call(owner, api.Debug, api.AgentInput{Agent: "claude"}).Text)[1]
	return crew.Must(time.Parse(time.DateTime, start.UTC().Format(time.DateOnly)+" "+stamp))(b).Sub(start)
}
