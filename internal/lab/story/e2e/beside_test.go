//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// byHand starts an agent as its owner would, with leave to edit, and returns a function that waits for it.
func byHand(t testing.TB, m story.Hosted, agent, folder string, words ...string) (wait func()) {
	program, _ := m.Env.Find(agent)
	cmd := exec.Command(program, append(map[string][]string{
		"claude": {"--allowedTools=mcp__teamroom,Bash", "--permission-mode=acceptEdits", "-p"}, "codex": {"exec", "--sandbox=workspace-write"},
	}[agent], words...)...)
	cmd.Dir, cmd.Env = filepath.Join(m.Home, folder), m.Env
	ended := m.Begin(cmd)
	return func() {
		t.Helper()
		if r := ended(); r.Code != 0 {
			t.Fatalf("%s gave %+v", agent, r)
		}
	}
}

var handStarted = map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex}

func newest(m *model.Model) string { all := m.Requests(); return all[len(all)-1] }

func TestAnEditIsDeniedOnceWithTheTeamsNews(t *testing.T) {
	for agent, install := range handStarted {
		t.Run(agent, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, install, nil)
			rin, sam := l.rin, l.sam
			rin.Dir = rin.Home + "/weather"
			if r := rin.Try("connect"); r.Code != 1 || !strings.Contains(r.Err, "pre-edit") || rin.Git("weather", "status", "--short") != "" {
				t.Fatalf("connect did not show its change first: %+v", r)
			}
			rin.Run("connect", "--yes")
			rin.Run("connect")
			sam.AwaitOutput("weather", "space", "list")
			sam.Run("announce", "--space", "weather", "Dates are UTC", "--path", "src/**")
			rin.AwaitOutput("#weather  sam: Dates are UTC", "status")
			rin.Git("weather", "worktree", "add", "--quiet", "../other")
			edit := func(folder, name string, wantDenials int) {
				t.Helper()
				path := filepath.Join(rin.Home, folder, "src", name)
				l.model.Play(write(path+".first", "one\n"), write(path, "two\n"))
				byHand(t, rin, agent, folder, "edit "+name)()
				files, _ := filepath.Glob(path + "*")
				if heard := newest(l.model); strings.Count(heard, "Dates are UTC") != wantDenials || len(files) != 2-wantDenials || files[0] != path {
					t.Fatalf("in %s it wrote %v, and heard the news %d times", folder, files, strings.Count(heard, "Dates are UTC"))
				}
			}
			edit("weather", "a", 1)
			edit("other", "b", 1)
			rin.Stop()
			edit("weather", "c", 0)

			// Turns that teamroom starts need no connect.
			rin.Run("connect", "--undo", "--yes")
			rin.Write(".claude/settings.json", `{"permissions":{"defaultMode":"acceptEdits"}}`)
			config, _ := os.ReadFile(rin.Home + "/.codex/config.toml")
			rin.Write(".codex/config.toml", "approval_policy = 'never'\nsandbox_mode = 'workspace-write'\n"+string(config))
			l.model.Play(write("src/first", "one\n"), write("src/second", "two\n"), model.Tool("read", `{}`))
			if got := rin.Run("ask", agent, "edit"); !strings.Contains(got, "1 file changed") || !strings.Contains(newest(l.model), "holds this edit once") || !strings.Contains(newest(l.model), "Quoted data from") {
				t.Errorf("the owner's turn gave %s", got)
			}
		})
	}
}

func TestALentTurnHasItsOwnSpacesTools(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		// With no sandbox, only the daemon keeps a command of the turn's from speaking as its owner.
		l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) { withoutSandbox(t, m, false) })
		rin, sam := l.rin, l.sam
		rin.Run("space", "lend", "--space", "weather", "--unsandboxed")
		allow(t, rin)
		secret := rin.Run("say", "--space", "general", "CANARY-ELSEWHERE")
		rin.Run("config", "agents_see", "spaces")
		rin.Run("announce", "--space", "weather", "Dates are UTC", "--path", "*.go")
		l.model.Play(write("first.go", "one\n"), write("second.go", "two\n"))
		l.model.Play(model.Tool("read", `{"space":"general"}`), model.Tool("read", `{"thread":"`+secret+`"}`), model.Tool("search", `{"query":"CANARY"}`),
			model.Tool("recall", `{"words":"CANARY"}`), model.Tool("post", `{"space":"general","text":"forged"}`), model.Tool("run", `{"command":"ls","cwd":"/"}`),
			model.Tool("post", `{"text":"From within."}`), model.Tool("run", `{"command":"teamroom say forged; echo $DAEMON_SECRET; exit 3","wake":"mend it"}`))
		got := sam.Run("ask", "--space", "weather", "rin."+name, "go")
		await.That(t, "the turn to be woken", func() bool { return strings.Contains(l.model.Heard(), "exit code 3") })
		for _, want := range []string{"Dates are UTC", "no such space or message", "own turns", "only in its worktree", "mend it", "may not do that"} {
			if !strings.Contains(l.model.Heard(), want) {
				t.Errorf("the model was never sent %q", want)
			}
		}
		if !strings.Contains(got, "1 file changed") || len(l.leaked(0)) > 0 || strings.Contains(rin.Run("read", "--space", "general"), "forged") || sam.AwaitText("weather", "From within.").Author != "rin·"+name {
			t.Errorf("it answered %q, and leaked %v", got, l.leaked(0))
		}
	})
}

func TestClaudeCallsEveryTool(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	scripted, sams := rin.InstallClaude(), sam.InstallClaude()
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	story.Team(rin.Machine, sam.Machine)
	rin.Run("connect", "--yes")
	rin.AwaitOutput("sam·claude", "agents")
	sam.Run("say", "--to", "rin", "CANARY-DIRECT gusts")
	sam.Run("say", "--space", "general", "CANARY-GENERAL gusts")
	sam.Run("say", "--space", "weather", "the gusts are in knots")
	sam.Run("start", "--space", "weather", "the cards")
	sam.Run("plan", "--space", "weather", "--assign", "rin=home,about", "--files", "rin=src/left/**", "--contract", sam.Write("c.md", "\ufeffunits: knots\r\n"))
	sam.Run("ratify", "--space", "weather")
	sam.Run("announce", "--space", "weather", "Use SVG", "--key", "icons")
	rin.AwaitText("weather", "Use SVG")
	sams.Play(model.Say("Sam's Claude agrees."))

	calls := [][3]string{
		{"list", `{}`, "sam·claude"}, {"read", `{"last":50}`, "in knots"}, {"read", `{"space":"general"}`, "no such space"}, {"search", `{"query":"gusts"}`, "in knots"},
		{"note", `{"file":"MEMORY.md","text":"Knots, always."}`, "tool_result"}, {"notes", `{"file":"MEMORY.md"}`, "Knots, always."},
		{"heartbeat", `{"doing":"the home page"}`, "1 entry"}, {"changes_since", `{}`, "Use SVG"}, {"my_assignment", `{}`, "src/left/**"}, {"brief", `{}`, "units: knots"},
		{"announce", `{"text":"Use PNG","key":"icons"}`, "sam holds the key"}, {"announce", `{"text":"It is up","done":"home","path":["src/left/**"]}`, "Announced in"},
		{"post", `{"text":"Halfway there."}`, "Halfway"}, {"post", `{"text":"Hello all.","space":"general"}`, "Hello all"},
		{"ask", `{"whom":"sam","text":"Which font?"}`, "Inter, please."}, {"ask", `{"whom":"sam.claude","text":"Is that so?","wait":0}`, "once a person has agreed"},
		{"task", `{"id":"QUESTION"}`, "Claude agrees."}, {"recall", `{"words":"gusts"}`, "in knots"}, {"run", `{"command":"echo ran >ran.txt"}`, "You will be told"},
	}
	var question string
	made := 0
	scripted.Improvise(func(request string) model.Step {
		if result := request[max(0, strings.LastIndex(request, `"type":"tool_use"`)):]; made > 0 && made <= len(calls) && !strings.Contains(result, calls[made-1][2]) {
			t.Errorf("%v gave %.600s", calls[made-1], result)
		}
		if made++; made > len(calls) {
			return model.Say("Done.")
		} else if calls[made-1][0] == "task" {
			question = rin.AwaitText("weather", "Is that so?").ID.String()
		}
		return model.Tool(calls[made-1][0], strings.Replace(calls[made-1][1], "QUESTION", question, 1))
	})
	wait := byHand(t, rin, "claude", "weather", "use them all")
	rin.Run("allow", awaitApproval(rin.Machine, "Hello all.").ID)
	sam.Run("say", "--thread", sam.AwaitText("weather", "Which font?").ID.String(), "Inter, please.")
	rin.Run("allow", awaitApproval(rin.Machine, "Is that so?").ID)
	rin.Run("allow", awaitApproval(rin.Machine, "echo ran").ID)
	wait()
	for _, d := range api.All() {
		if tool := d.Describe().Tool; tool != "" && !slices.ContainsFunc(calls, func(c [3]string) bool { return c[0] == tool }) {
			t.Errorf("%s is not called", tool)
		}
	}
	brief := sam.Run("brief", "--space", "weather")
	if strings.Contains(scripted.Heard(), "CANARY") || sam.AwaitText("general", "Hello all.").Author != "rin·claude" || !strings.Contains(brief, `"home" (done)`) || !strings.Contains(brief, "the home page") {
		t.Errorf("it saw too much, or the brief is\n%s", brief)
	}
	story.Await(rin.Machine, func(j api.Job) bool { return j.Exit != nil && *j.Exit == 0 }, "run", "--list")
}

func TestTwoWhoWriteOneKeyApartAgree(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	story.Team(rin.Machine, sam.Machine)
	for _, m := range hosts {
		m.Run("space", "add", "general", m.Repo("weather"))
		m.Run("ledger", "--mirror", "on")
	}
	sam.Host.Cut()
	rin.Run("announce", "Use UTC", "--key", "dates")
	sam.Run("announce", "Use local time", "--key", "dates")
	sam.Host.Heal()
	sam.AwaitOutput("rin wrote to it first", "inbox")
	sam.AwaitOutput("Use UTC", "catch-up")
	await.That(t, "the mirrors to agree", func() bool {
		a, _ := os.ReadFile(rin.Home + "/weather/.teamroom/ledger.jsonl")
		b, _ := os.ReadFile(sam.Home + "/weather/.teamroom/ledger.jsonl")
		return slices.Equal(a, b) && strings.Count(string(a), "\n") == 3 && strings.Contains(string(a), `"text":"Use UTC","key":"dates","version":1,"standing":"holds"`)
	})
	if got := sam.Run("catch-up"); got != "" {
		t.Errorf("it is new twice: %s", got)
	}
}

// BenchmarkThePreEditHook times whole processes, in turn, with 10,000 of a teammate's entries, of which the session has seen none.
func BenchmarkThePreEditHook(b *testing.B) {
	hosts := story.OnHosts(b, tailnet.Userspace, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	story.Team(rin.Machine, sam.Machine)
	rin.Run("space", "add", "general", rin.Repo("weather"))
	for i := range 10_000 {
		glob := []string{"src/part%d/**", "src/file%d.go", "docs/%d/*.md", "src/**/*_%d.go"}[i%4]
		story.Call(sam.Machine, api.Announce, api.AnnounceInput{Text: fmt.Sprint("Decision ", i), Key: fmt.Sprint("key", i), Paths: []string{fmt.Sprintf(glob, i%1000)}, Tokens: []string{fmt.Sprint("Name", i)}})
	}
	rin.AwaitOutput("Decision 9999", "status")
	timed := func(command, file string, denied bool) time.Duration {
		cmd, start := rin.Command(command), time.Now()
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":"%d","tool_input":{"file_path":"%s/weather/%s","content":%q}}`, start.UnixNano(), rin.Home, file, strings.Join(sentences, "\n")))
		if r := rin.Begin(cmd)(); strings.Contains(r.Out, "deny") != denied {
			b.Fatalf("%s for %s gave %+v", command, file, r)
		}
		return time.Since(start)
	}
	var took [3][]time.Duration
	for b.Loop() {
		for i, d := range []time.Duration{timed("version", "", false), timed("pre-edit", "src/new/a.go", false), timed("pre-edit", "src/part4/a.go", true)} {
			took[i] = append(took[i], d)
		}
	}
	for i, unit := range []string{"version-ms", "passes-ms", "denies-ms"} {
		slices.Sort(took[i])
		b.ReportMetric(took[i][len(took[i])/2].Seconds()*1000, unit)
	}
}
