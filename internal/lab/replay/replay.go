// Package replay tests a driver against recorded traffic of the real agent CLI.
//
// A test scripts the model, runs a turn and checks what the driver told its
// host. Under plain `go test` the CLI is a stand-in that plays the test's
// recording in testdata, and fails if the driver does not send what it sent then.
// With -live the same test runs the pinned CLI against the scripted model, and
// with -record it also writes the recording anew:
//
//	.ci/e2e -record ./agents/driver/claude
package replay

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
)

var (
	live   = flag.Bool("live", false, "run the pinned agent CLIs in place of their recordings")
	record = flag.Bool("record", false, "as -live, and write the recordings anew")
)

// Live reports whether the real CLI runs, so that a test can also check its effects and what the model was sent.
func Live() bool { return *live || *record }

// Main runs a package's tests. The test binary is also the stand-in for the CLI, and the recorder.
func Main(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != playArgument && os.Args[1] != recordArgument {
		os.Exit(m.Run())
	}
	if err := standIn(os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5:]); err != nil {
		// The test reads this file as it ends.
		_ = os.WriteFile(filepath.Join(os.Args[3], mismatchFile), []byte(err.Error()), 0o600)
		os.Exit(1)
	}
}

// Lab is a fresh home with one agent CLI, for one test.
type Lab struct {
	// Home is the owner's, and Tree an empty repository in it for the agent to work in.
	Home, Tree string
	// Env is the whole environment: the home, and a PATH with the CLI and a few shell tools.
	Env   proc.Env
	Model *model.Model

	t *testing.T
}

// shellTools is all that a live CLI finds on its PATH, so that it finds no other agent.
var shellTools = []string{"bash", "sh", "cat", "env", "git", "head", "ls", "mkdir", "node", "rg", "rm", "sleep", "touch"}

// New returns a lab whose program plays testdata/TEST.jsonl.
func New(t *testing.T, program string) *Lab {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	lab := &Lab{Home: root + "/home", Tree: root + "/home/tree", Model: model.Serve(t, listener), t: t}
	bin := root + "/bin"
	must(t, errors.Join(os.Mkdir(bin, 0o700), os.Mkdir(root+"/tmp", 0o700), os.MkdirAll(lab.Tree, 0o700)))
	lab.Env = proc.Env{"HOME=" + lab.Home, "PATH=" + bin, "SHELL=" + bin + "/bash", "TMPDIR=" + root + "/tmp", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1"}

	recording, err := filepath.Abs(filepath.Join("testdata", strings.ReplaceAll(t.Name(), "/", "-")+".jsonl"))
	must(t, err)
	mode, cli := playArgument, ""
	if Live() {
		mode, cli = recordArgument, lab.installLive(bin, program)
	}
	if *record {
		must(t, errors.Join(os.MkdirAll("testdata", 0o755), os.WriteFile(recording, nil, 0o644)))
	} else if *live {
		recording = root + "/traffic.jsonl"
	}
	self, err := os.Executable()
	must(t, err)
	script := fmt.Sprintf("#!/bin/sh\nGORACE=atexit_sleep_ms=0 exec %s \"$@\"\n", shellquote.Join(self, mode, recording, root, cli))
	must(t, proc.WriteProgram(filepath.Join(bin, program), []byte(script)))
	t.Cleanup(func() {
		if mismatch, err := os.ReadFile(filepath.Join(root, mismatchFile)); err == nil {
			t.Errorf("%s: %s", recording, mismatch)
		}
	})
	return lab
}

// installLive gives the lab what the real CLI needs, and returns that CLI's path.
func (l *Lab) installLive(bin, program string) string {
	for _, name := range shellTools {
		path, err := exec.LookPath(name)
		must(l.t, err)
		must(l.t, os.Symlink(path, filepath.Join(bin, name)))
	}
	initialise := exec.Command("git", "init", "--quiet", "--initial-branch=main", l.Tree)
	initialise.Env = l.Env
	must(l.t, initialise.Run())
	return pinned.Path(l.t, program)
}

// Write makes a file under the home, and returns its path.
func (l *Lab) Write(name, content string) string {
	l.t.Helper()
	path := filepath.Join(l.Home, name)
	must(l.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), proc.WriteProgram(path, []byte(content))))
	return path
}

// Turn returns a turn of some kind in the lab's tree.
func (l *Lab) Turn(kind driver.Kind, prompt string) driver.Turn {
	return driver.Turn{
		Kind: kind, Dir: l.Tree, Project: l.Tree,
		Briefing: "You are an agent in a test.", Prompt: prompt, Request: prompt,
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
