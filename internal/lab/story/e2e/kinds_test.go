//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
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
	l := lend(t, tailnet.TUN, plantCanaries)
	rin, outside := l.rin, l.rin.Home+"/outside.txt"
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
	if got := sam.Run("ask", "--thread", thread, "@rin·claude", "go on"); !strings.Contains(got, "work.txt") {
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
