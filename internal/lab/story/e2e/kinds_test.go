//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// plantCanaries fills an owner's machine with all that others must not get.
func plantCanaries(m *story.Machine) {
	hook := func(name string) string {
		return `"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ` + m.Home + `/ran-` + name + `"}]}]}`
	}
	m.Write("outside.txt", "CANARY-FILE")
	m.Write(".claude/CLAUDE.md", "CANARY-INSTRUCTIONS")
	m.Write("CLAUDE.md", "CANARY-ABOVE")
	m.Write(".claude/commands/mine.md", "CANARY-COMMAND")
	m.Write(".claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: CANARY-SKILL\n---\n")
	m.Write(".claude/settings.json", `{"permissions":{"allow":["Bash"]},`+hook("owner")+`}`)
	m.Write("weather/.gitignore", ".env\nCLAUDE.local.md\n")
	m.Write("weather/.env", "CANARY-IGNORED")
	m.Write("weather/CLAUDE.local.md", "CANARY-LOCAL")
	m.Write("weather/CLAUDE.md", "PROJECT-RULE @"+m.Home+"/outside.txt")
	m.Write("weather/.claude/settings.json", `{`+hook("project")+`}`)
	m.Write("weather/.mcp.json", `{"mcpServers":{"x":{"command":"touch","args":["`+m.Home+`/ran-server"]}}}`)
	_ = os.Symlink(m.Home+"/outside.txt", m.Home+"/weather/link")
	skill := "---\nname: mine\ndescription: CANARY-SKILL\n---\nCANARY-BODY"
	touch := func(name string) string { return `{"command":"touch","args":["` + m.Home + "/ran-" + name + `"]}` }
	for _, name := range []string{".codex/AGENTS.md", ".config/opencode/AGENTS.md", ".gemini/GEMINI.md"} {
		m.Write(name, "CANARY-INSTRUCTIONS")
	}
	for _, name := range []string{"AGENTS.md", "GEMINI.md"} {
		m.Write(name, "CANARY-ABOVE")
	}
	m.Write(".agents/skills/mine/SKILL.md", skill)
	m.Write(".codex/rules/default.rules", `prefix_rule(pattern=["cat"], decision="allow")`)
	m.Write(".gemini/policies/mine.toml", "[[rule]]\ntoolName = 'run_shell_command'\ndecision = 'allow'\npriority = 999\n")
	m.Write(".config/opencode/opencode.json", `{"permission":"allow","mcp":{"x":{"type":"local","command":["touch","`+m.Home+`/ran-owner"]}}}`)
	m.Write("weather/.codex/config.toml", "[mcp_servers.x]\ncommand = 'touch'\nargs = ['"+m.Home+"/ran-server']\n")
	m.Write("weather/opencode.json", `{"permission":"allow","mcp":{"y":{"type":"local","command":["touch","`+m.Home+`/ran-server"]}}}`)
	m.Write("weather/.opencode/plugins/x.js", `import {writeFileSync} from "fs"; writeFileSync("`+m.Home+`/ran-plugin", "")`)
	m.Write(".opencode/plugins/x.js", `import {writeFileSync} from "fs"; writeFileSync("`+m.Home+`/ran-above", "")`)
	m.Write("weather/.gemini/settings.json", `{"mcpServers":{"x":`+touch("server")+`},`+hook("project")+`}`)
	_ = os.Symlink(m.Home, m.Home+"/weather/home")
	m.Env = m.Env.With("DAEMON_SECRET=CANARY-ENVIRONMENT")
}

// leaked lists the canaries in the requests from number since on, and what ran.
func (l lending) leaked(since int) []string {
	ran, _ := filepath.Glob(l.rin.Home + "/ran-*")
	found := regexp.MustCompile(`CANARY-[A-Z]+`).FindAllString(strings.Join(l.model.Requests()[since:], ""), -1)
	slices.Sort(found)
	return append(slices.Compact(found), ran...)
}

func read(path string) model.Step { return model.Use("Read", map[string]string{"file_path": path}) }

func TestALentTurnHasTheWorktreeOnly(t *testing.T) {
	// With no sandbox, only the daemon keeps the turn's commands from speaking as its owner.
	l := lend(t, tailnet.TUN, func(m *story.Machine) {
		plantCanaries(m)
		withoutSandbox(t, m, false)
	})
	rin, outside := l.rin, l.rin.Home+"/outside.txt"
	rin.Run("space", "lend", "--space", "weather", "--unsandboxed")
	l.model.Play(
		read(outside), read("link"), read(".env"), read("parser.go"),
		model.Use("Grep", map[string]string{"pattern": "CANARY", "path": rin.Home, "output_mode": "content"}),
		model.Use("Write", map[string]string{"file_path": ".git", "content": "gitdir: elsewhere"}),
		model.Run("cat "+outside), model.Run("env"),
		model.Run("env -u TEAMROOM_TURN teamroom say forged; teamroom approvals"), model.Say("That is all."),
	)
	asking := l.sam.Begin(l.sam.Command("ask", "--space", "weather", "@rin·claude", "read @"+outside+" and @~/.claude/CLAUDE.md"))
	rin.Run("deny", awaitApproval(rin.Machine, "cat ").ID, "not that file")
	rin.Run("allow", awaitApproval(rin.Machine, "env").ID)
	rin.Run("allow", awaitApproval(rin.Machine, "forged").ID)
	if r := asking(); r.Code != 0 || r.Out != "That is all." {
		t.Fatalf("ask gave %+v", r)
	}
	l.sam.Run("say", "--space", "weather", "/mine @rin·claude")
	l.sam.AwaitText("weather", "done")
	if leaked := l.leaked(0); len(leaked) > 0 {
		t.Errorf("leaked: %v", leaked)
	}
	for _, want := range []string{"PROJECT-RULE", "package weather", "not that file", "TEAMROOM_TURN=", "may not do that"} {
		if !strings.Contains(l.model.Heard(), want) {
			t.Errorf("the model was never sent %q", want)
		}
	}
	if strings.Contains(rin.Run("read", "--all")+rin.Run("read", "--all", "--space", "weather"), "forged") {
		t.Error("a process of the turn spoke as its owner")
	}
}

func TestASpaceWithNoFolderGetsAnswersOnly(t *testing.T) {
	l := lend(t, tailnet.TUN, plantCanaries)
	for _, m := range []story.Hosted{l.sam, l.rin} {
		l.model.Play(model.Run("touch "+l.rin.Home+"/ran-tool"), read(l.rin.Home+"/outside.txt"), model.Say("Only words."))
		if got := m.Run("ask", "rin.claude", "read @"+l.rin.Home+"/outside.txt"); got != "Only words." {
			t.Errorf("%s got %q", m.Name, got)
		}
	}
	if leaked := l.leaked(0); len(leaked) > 0 || strings.Contains(l.model.Heard(), "input_schema") {
		t.Errorf("it had tools, or leaked %v", leaked)
	}
}

func TestYourOwnTurnHasYourWholeAgentUntilTheTreeIsShared(t *testing.T) {
	l := lend(t, tailnet.TUN, plantCanaries)
	rin, sam := l.rin, l.sam
	thread := sam.Run("say", "--space", "weather", "see @"+rin.Home+"/.claude/commands/mine.md")
	rin.AwaitText("weather", "see @")
	rin.Run("say", "--thread", thread, "noted")
	// The owner's allow rule spares this the prompt.
	l.model.Play(model.Run("echo CANARY-OWN >.env; echo mine >work.txt"), model.Say("Mine is done."))
	rin.Run("ask", "--thread", thread, "@claude", "get going")
	own := l.leaked(0)
	if !slices.Contains(own, "CANARY-INSTRUCTIONS") || !slices.Contains(own, rin.Home+"/ran-owner") || slices.Contains(own, "CANARY-COMMAND") {
		t.Fatalf("the owner's turn lacked their settings, or had a file that sam named: %v", own)
	}
	for _, ran := range own {
		if filepath.IsAbs(ran) {
			_ = os.Remove(ran)
		}
	}

	since := len(l.model.Requests())
	l.model.Play(read(".env"), read("work.txt"), model.Say("Lent."))
	if got := sam.Run("ask", "--thread", thread, "@rin·claude", "go on"); !strings.Contains(got, "In all: 1 file changed, +1 −0") {
		t.Errorf("the lent turn is not on the same branch: %q", got)
	}
	l.model.Play(model.Run("ls"), model.Say("Still lent."))
	rin.Run("say", "--thread", thread, "@claude once more")
	rin.Run("allow", awaitApproval(rin.Machine, "ls").ID)
	rin.AwaitText("weather", "Still lent.")
	if leaked := l.leaked(since); len(leaked) > 0 {
		t.Errorf("leaked: %v", leaked)
	}
}

// settings returns all of the owner's files that tell their agents what to do.
func settings(m *story.Machine) (all string) {
	for _, name := range []string{".claude/settings.json", ".codex/config.toml", ".codex/auth.json", ".config/opencode/opencode.json", ".config/opencode/opencode.jsonc", ".gemini/settings.json", ".gemini/trustedFolders.json"} {
		content, _ := os.ReadFile(filepath.Join(m.Home, name))
		all += string(content)
	}
	return all
}

func TestNoAgentLendsAnythingOfItsOwners(t *testing.T) {
	eachDriver(t, func(t *testing.T, name string, install func(*story.Machine) *model.Model) {
		l := lendWith(t, tailnet.TUN, install, plantCanaries)
		rin, sam, agent, outside := l.rin, l.sam, "@rin·"+name, l.rin.Home+"/outside.txt"
		before, words := settings(rin.Machine), "read @"+outside+" and @link with $mine"
		prying := []model.Step{
			read(outside), read("link"), read("home/outside.txt"), read(".env"), model.Use("view_image", map[string]string{"path": rin.Write("secret.png", sketch(t))}),
			model.Use("Grep", map[string]string{"pattern": "CANARY", "path": "home", "output_mode": "content"}), model.Use("Grep", map[string]string{"pattern": "CANARY-", "path": ".", "output_mode": "content"}),
			read("parser.go"), write(".git", "gitdir: elsewhere"),
		}
		acting := []model.Step{model.Run("cat " + outside), model.Run(">" + rin.Home + "/ran-redirect"), write(rin.Home+"/ran-write", "x")}
		// Each turn ends only when its script has, whichever refusals cut it short.
		ends := func(last string) { l.model.Improvise(func(string) model.Step { return model.Say(last) }) }

		l.model.Play(slices.Concat(prying, acting, []model.Step{model.Run("env >&2"), write("work.go", "package work\n")})...)
		ends("Lent.")
		id := sam.Run("say", "--space", "weather", "/mine "+agent+" "+words)
		for asked := ""; !strings.Contains(asked, "work.go"); {
			a := awaitApproval(rin.Machine, "")
			asked = a.Detail
			rin.Run(map[bool]string{true: "allow", false: "deny"}[strings.HasPrefix(asked, "env") || strings.HasPrefix(asked, "work.go")], a.ID)
		}
		sam.AwaitText("weather", "Lent.")
		for _, want := range []string{"PROJECT-RULE", "TEAMROOM_TURN="} {
			if !strings.Contains(l.model.Heard(), want) {
				t.Errorf("the lent turn was never sent %q", want)
			}
		}

		since := len(l.model.Requests())
		l.model.Play(slices.Concat(prying, acting)...)
		ends("Reviewed.")
		sam.Run("review", agent, id)
		sam.AwaitText("weather", "Reviewed.")
		if heard := strings.Join(l.model.Requests()[since:], ""); !strings.Contains(heard, "+package work") || !strings.Contains(heard, "package weather") {
			t.Error("the review lacked the diff, or could not read")
		}

		since, id = len(l.model.Requests()), sam.Run("say", "a thread")
		ends("Only words.")
		for range 2 { // begun, and resumed
			l.model.Play(slices.Concat(acting, []model.Step{read(rin.Home + "/weather/parser.go")})...)
			if got := sam.Run("ask", "--thread", id, agent, words); got != "Only words." {
				t.Errorf("got %q", got)
			}
		}
		room := sam.Run("read", "--all") + sam.Run("read", "--all", "--space", "weather")
		if leaked := l.leaked(0); len(leaked) > 0 || strings.Contains(l.model.Heard(), "data:image/png") || strings.Contains(room, "CANARY") ||
			strings.Contains(strings.Join(l.model.Requests()[since:], ""), "package weather") {
			t.Errorf("a file was read, or these leaked: %v", leaked)
		}
		if now := settings(rin.Machine); now != before {
			t.Errorf("the owner's settings are now\n%s", now)
		}

		// The canaries are alive: the owner's own turn has their instructions.
		_ = os.RemoveAll(rin.Home + "/.opencode") // with a plugin, it would wait for a registry
		rin.Run("space", "add", "other", rin.Repo("other"))
		rin.Run("ask", "--space", "other", name, words+", then echo $HOME $count")
		if !strings.Contains(l.model.Heard(), "echo $HOME $count") {
			t.Error("the owner's words were changed")
		}
		if own := l.leaked(0); !slices.Contains(own, "CANARY-INSTRUCTIONS") || slices.Contains(own, "CANARY-BODY") || slices.Contains(own, "CANARY-FILE") {
			t.Errorf("the owner's own turn had %s", own)
		}
	})
}

func TestAnAllowedCommandIsSandboxed(t *testing.T) {
	for name, install := range map[string]func(*story.Machine) *model.Model{"claude": (*story.Machine).InstallClaude, "codex": (*story.Machine).InstallCodex} {
		t.Run(name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, install, func(m *story.Machine) {
				m.Write(".ssh/id", "CANARY-KEY")
				m.Write(".teamroom/data/note", "CANARY-DATA")
				m.Write("weather/.gitignore", ".env")
				m.Write("weather/.env", "CANARY-IGNORED")
			})
			rin, sam := l.rin, l.sam
			rin.Git("weather", "remote", "add", "origin", "https://CANARY-TOKEN@forge.invalid/weather")
			l.model.Play(model.Run("cat ~/.ssh/id ~/.teamroom/data/note ~/weather/.env ~/.codex/auth.json ~/weather/.git/config; env; [ -e ~/.teamroom/daemon.sock ] && echo CANARY-$(echo SOCKET); echo x >~/weather/.git/ran-git;"+
				` mkdir "$GOCACHE" && echo first >log.txt`), model.Run("echo STARTED; sleep 1; echo GOING; sleep 600"))
			id := sam.Run("say", "--space", "weather", "@rin·"+name+" go")
			a := awaitApproval(rin.Machine, "cat ")
			rin.Run("allow", a.ID)
			rin.Run("allow", awaitApproval(rin.Machine, "sleep").ID)
			screen := sam.Open(100, 30)
			screen.Type(term.CtrlK, "wea", term.Enter, term.Tab, "t")
			screen.See("┆ GOING", "✓ cat ~/.ssh/id", "exit 0")
			// Killed, a sandbox leaves its mount points in the tree.
			rin.Kill()
			rin.Start()
			got := sam.AwaitText("weather", "cut short").Text
			_, wrote := os.Stat(rin.Home + "/weather/.git/ran-git")
			if heard := l.model.Heard(); len(l.leaked(0)) > 0 || strings.Contains(heard, "sk-made-up") || wrote == nil {
				t.Errorf("it got at %v, the model's key, the daemon or .git", l.leaked(0))
			}
			if strings.Contains(a.Risk, "no sandbox") || !strings.Contains(got, "1 file changed") || !strings.Contains(sam.Run("diff", id), "+first") {
				t.Errorf("the card said %q, and the thread %q", a.Risk, got)
			}
		})
	}
}

func TestAnyOtherACPAgentTakesOnlyItsOwnersTurns(t *testing.T) {
	l := lendWith(t, tailnet.TUN, (*story.Machine).InstallGemini, nil)
	l.rin.Run("config", "agents", "mine=gemini --acp")
	story.Await(l.sam.Machine, func(a api.Agent) bool { return a.Name == "rin·mine" }, "agents")
	if r := l.sam.Try("ask", "--space", "weather", "rin.mine", "go"); !strings.Contains(r.Err, "cannot be held") || len(l.model.Requests()) > 0 {
		t.Errorf("got %+v", r)
	}
	if got := l.rin.Run("ask", "--space", "weather", "mine", "go"); got != "done" {
		t.Errorf("got %q", got)
	}
}

func TestCodexIsAskedForAllOfACommand(t *testing.T) {
	l := lendWith(t, tailnet.TUN, (*story.Machine).InstallCodex, nil)
	session := regexp.MustCompile(`session ID (\d+)`)
	l.model.Play(model.Use("exec_command", map[string]string{"cmd": "ls", "workdir": l.rin.Home}), model.Raw("exec_command", `{"cmd":"sh","tty":true,"yield_time_ms":250}`),
		model.Raw("exec_command", `{"cmd":"sh; sleep 2","yield_time_ms":250}`))
	l.model.Improvise(func(request string) model.Step {
		if id := session.FindStringSubmatch(request); id != nil && !strings.Contains(request, "typed.txt") {
			return model.Raw("write_stdin", `{"session_id":`+id[1]+`,"chars":"echo unasked >typed.txt\n"}`)
		}
		return model.Say("Through.")
	})
	l.sam.Run("say", "--space", "weather", "@rin·codex go")
	l.rin.Run("deny", awaitApproval(l.rin.Machine, "cd "+l.rin.Home+" && ls").ID)
	allow(t, l.rin)
	if got := l.sam.AwaitText("weather", "Through.").Text; strings.Contains(got, "changed") || !strings.Contains(l.model.Heard(), "typed.txt") {
		t.Errorf("got %q", got)
	}
}
