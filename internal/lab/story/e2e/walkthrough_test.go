//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// installFrom runs a script in a folder, and has the machines use the teamroom that it installs.
func installFrom(t *testing.T, dir, script string, machines []story.Hosted) {
	t.Helper()
	bin := t.TempDir()
	install := exec.Command("/bin/sh", "-ec", script)
	install.Dir = dir
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("cannot install teamroom: %v\n%s", err, out)
	}
	for _, machine := range machines {
		machine.Program = filepath.Join(bin, "teamroom")
		machine.Env = machine.Env.Without("PATH").With("PATH=" + bin + ":" + machine.Env.Get("PATH"))
	}
}

func expectScriptPrints(t *testing.T, machine story.Hosted, script string, wants ...string) {
	t.Helper()
	got := machine.Shell(script)
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s ran\n%sand the output lacks %q:\n%s", machine.Name, script, want, got)
		}
	}
}

func TestTheWalkthroughLandsATeammatesChange(t *testing.T) {
	const (
		draft = "package weather\n\nfunc Gust() int { return 40 }\n"
		fixed = "package weather\n\n// Gust is in knots.\nfunc Gust() int { return 40 }\n"
	)
	page := story.Blocks(t, "walkthrough.md", "sh", 10)
	install, invite, join, addProject, ask := page[0], page[1], page[2], page[3], page[4]
	allowTask, review, allowFix, approve, land := page[5], page[6], page[7], page[8], page[9]

	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	installFrom(t, story.Source("."), install, hosts)
	claude := rin.InstallClaude()
	project := rin.Repo("code/weather")
	rin.Git("code/weather", "config", "user.name", "Rin")
	rin.Git("code/weather", "config", "user.email", "rin@example.com")

	invited := strings.Split(rin.Shell(invite), "\n")
	code := invited[len(invited)-1]
	sam.Shell(strings.Replace(join, "CODE", code, 1))
	rin.Shell(addProject)
	rin.Dir = project
	story.Await(sam.Machine, func(space api.Space) bool { return space.Name == "weather" }, "space", "list")
	sam.AwaitOutput("rin·claude", "agents")

	claude.Play(write("gust.go", draft), model.Say("I added Gust."))
	id := sam.Shell(ask)
	withID := strings.NewReplacer("ID", id).Replace
	awaitApproval(rin.Machine, "func Gust")
	expectScriptPrints(t, rin, withID(allowTask), "func Gust")
	thread := sam.AwaitText("weather", "I added Gust.").Thread.String()
	awaitWork(sam, thread, api.WorkReady, 1)

	edit := model.Run("printf '" + strings.ReplaceAll(fixed, "\n", `\n`) + "' >gust.go")
	claude.Play(edit.If("Say which unit it returns"), model.Say("It names the unit now."))
	expectScriptPrints(t, sam, withID(review), "I added Gust.", "+func Gust()")
	awaitApproval(rin.Machine, "knots")
	rin.Shell(withID(allowFix))
	awaitWords(sam, thread, "It names the unit now.")
	awaitWork(sam, thread, api.WorkReady, 1)
	expectScriptPrints(t, sam, withID(approve), "+// Gust is in knots.")

	awaitWork(rin, thread, api.WorkReady, 1)
	if files := rin.Sh("code/weather", "ls"); files != "parser.go" {
		t.Errorf("before the landing, the checkout has %q", files)
	}
	expectScriptPrints(t, rin, withID(land), "Add Gust")
	if got := rin.Git("code/weather", "log", "--format=%s", "main"); got != "Add Gust\nfirst" {
		t.Errorf("main has the commits\n%s", got)
	}
	if got := rin.Read("code/weather/gust.go"); got != fixed {
		t.Errorf("the landed file is\n%s", got)
	}
	awaitWork(sam, thread, api.WorkLanded, 1)
}
