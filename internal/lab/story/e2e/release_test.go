//go:build e2e && linux

package e2e

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func TestTheReleaseRunsTheMainJob(t *testing.T) {
	out, name := t.TempDir(), "teamroom_9.8.7_linux_"+runtime.GOARCH
	run := func(script string) string {
		t.Helper()
		cmd := exec.Command("bash", "-ec", script, "bash", story.Source(".ci/release"))
		cmd.Dir = out
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v: %s", script, err, said)
		}
		return string(said)
	}
	run(`"$1" v9.8.7 . linux/` + runtime.GOARCH + "; shasum -c SHA256SUMS; dpkg-deb -x *.deb root; tar -xf *.tar.gz; diff -r -x copyright root/usr " + name)
	if got := run("zcat root/usr/share/man/man1/teamroom.1.gz; cat root/usr/share/{bash-completion,zsh,fish}/*/*"); !strings.Contains(got, ".SS invite") || strings.Contains(got, "\n.TS") || !strings.Contains(got, "#compdef teamroom") { // go-md2man's tables do not wrap
		t.Errorf("the manual and the completions are:\n%.500s", got)
	}

	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	rin.Program, sam.Program = filepath.Join(out, "root/usr/bin/teamroom"), filepath.Join(out, name, "bin/teamroom")
	if got := rin.Run("version"); got != "teamroom v9.8.7" {
		t.Errorf("it says %q", got)
	}
	runMainJobWithoutRoot(t, rin, sam)
}

// A clone has only what is committed, so this fails if the build needs a file that git ignores.
func TestACloneRunsTheMainJob(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	address := url.URL{Scheme: "file", Path: story.Source(".")}
	installFrom(t, t.TempDir(), "git clone --quiet "+shellquote.Join(address.String())+" . && go install .", hosts)
	runMainJobWithoutRoot(t, hosts[0], hosts[1])
}

// runMainJobWithoutRoot has sam ask rin's agent, and rin allow and land the work, each as an ordinary user.
func runMainJobWithoutRoot(t *testing.T, rin, sam story.Hosted) {
	rin.InstallClaude().Play(model.Run("echo gusts >wind.txt"), model.Say("I added the wind."))
	project := rin.Repo("weather")
	rin.DropRoot()
	sam.DropRoot()
	rin.Run("space", "add", "weather", project)
	story.Team(rin.Machine, sam.Machine)
	sam.AwaitOutput("claude", "agents")
	id := sam.Run("say", "--space", "weather", "@rin.claude add the wind")
	rin.Run("allow", awaitApproval(rin.Machine, "gusts").ID)
	sam.AwaitText("weather", "I added the wind.")
	rin.Run("land", id, "--yes")
	if rin.Read("weather/wind.txt") != "gusts\n" || rin.Sh("weather", "git branch --list 'teamroom/*'") != "" {
		t.Error("the work did not land, or its branch stayed")
	}
}
