//go:build e2e && linux

// Package e2e tells the stories that need the real tailscaled and agents.
package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func TestMain(m *testing.M) { story.Main(m) }

// lending is rin, who has Claude Code and the project, and sam, who has neither.
type lending struct {
	rin, sam story.Hosted
	model    *model.Model
}

func lend(t *testing.T, mode tailnet.Mode, prepare func(rin *story.Machine)) lending {
	t.Helper()
	return lendWith(t, mode, (*story.Machine).InstallClaude, prepare)
}

func lendWith(t *testing.T, mode tailnet.Mode, install func(*story.Machine) *model.Model, prepare func(rin *story.Machine)) lending {
	t.Helper()
	hosts := story.OnHosts(t, mode, "rin", "sam")
	l := lending{rin: hosts[0], sam: hosts[1], model: install(hosts[0].Machine)}
	if prepare != nil {
		prepare(l.rin.Machine)
	}
	l.rin.Run("space", "add", "weather", l.rin.Repo("weather"))
	story.Team(l.rin.Machine, l.sam.Machine)
	return l
}

func awaitApproval(m *story.Machine, detail string) api.Approval {
	return story.Await(m, func(a api.Approval) bool { return strings.Contains(a.Detail, detail) }, "approvals")
}

func TestTheMainJob(t *testing.T) {
	for _, mode := range []tailnet.Mode{tailnet.TUN, tailnet.Userspace} {
		t.Run(string(mode), func(t *testing.T) {
			l := lend(t, mode, nil)
			rin, sam := l.rin, l.sam
			rin.Write("weather/parser.go", "package weather // not committed\n")
			checkout := func() string {
				return rin.Git("weather", "status", "--short", "--branch", "--ignored") + rin.Git("weather", "diff") + rin.Git("weather", "rev-parse", "HEAD")
			}
			before := checkout()
			rin.Dir = filepath.Join(rin.Home, "weather")
			rins, sams := rin.Open(120, 40), sam.Open(50, 20)

			sams.Type(term.CtrlK, "wea", term.Enter, "hello from the TUI", term.Enter)
			rins.See("hello from the TUI")
			rin.Run("say", "hello from a script")
			sams.See("hello from a script")

			gate := filepath.Dir(rin.Write("gate/shut", "")) + "/go-on"
			rin.Run("space", "lend", "--space", "weather", "--path", filepath.Dir(gate))
			command := "echo 'func TestParser() {}' >parser_test.go; until [ -e " + gate + " ]; do sleep 0.05; done"
			l.model.Play(model.Run(command), model.Say("I added **TestParser**."))
			sams.Type("@rin·claude add a test for the parser", term.Enter)
			sams.See("Waiting for rin's approval")
			rins.See("rin·claude is waiting for you")
			if got := sam.Run("approvals"); got != "" {
				t.Errorf("the asker was sent the approval: %s", got)
			}
			rins.Type(term.CtrlX, "y")
			rins.See("sam asks · Run a command", "1 Allow", "runs in a sandbox")
			rins.Type("1", term.Enter, term.Tab, "t")
			rins.See("Running echo")
			sams.See("Running echo")
			rin.Write("gate/go-on", "")

			sams.See("↳ 1 reply")
			sams.Type(term.Tab, "t")
			for _, screen := range []*term.Terminal{rins, sams} {
				screen.See("I added TestParser.", "teamroom/claude/add-a-test", "1 file changed, +1 −0", "parser_test.go")
			}
			answer := sam.AwaitText("weather", "I added")
			branch := rin.Git("weather", "branch", "--list", "teamroom/*", "--format=%(refname:short)")
			if answer.Author != "rin·claude" || answer.Thread.IsZero() || !strings.Contains(answer.Text, "`"+branch+"`") {
				t.Errorf("the answer is %+v, and the branch %q", answer, branch)
			}
			if got := rin.Git("weather", "show", branch+":parser_test.go"); got != "func TestParser() {}" {
				t.Errorf("the branch has %q", got)
			}

			// A plain reply goes on in the same conversation, tree and branch.
			rin.Run("say", "--thread", answer.ID.String(), "mind the \"quotes\"")
			sam.AwaitText("weather", "mind the")
			l.model.Play(model.Use("Write", map[string]string{"file_path": "more_test.go", "content": "package weather\n"}), model.Say("One more."))
			sams.Type("@rin.claude and another", term.Enter)
			rin.Run("allow", awaitApproval(rin.Machine, "+package weather").ID)
			sams.See("2 files changed")
			l.model.Play(model.Say("You are welcome."))
			sams.Type("thanks", term.Enter)
			sams.See("You are welcome.")
			requests := l.model.Requests()
			last := requests[len(requests)-1]
			if !strings.Contains(last, "I added **TestParser**.") || strings.Count(last, `{\"from\":\"rin\",\"text\":\"mind the`) != 1 || len(requests) != 5 {
				t.Errorf("after %d requests, the conversation was not resumed with the thread quoted once", len(requests))
			}
			if trees := rin.Git("weather", "worktree", "list"); strings.Count(trees, "\n") != 1 || checkout() != before {
				t.Errorf("worktrees:\n%s\nthe checkout was\n%s\nand is\n%s", trees, before, checkout())
			}
		})
	}
}
