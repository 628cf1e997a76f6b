package codex

import (
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
)

// Codex's own sandbox lets a command out once it is approved, if the model has asked for that,
// and the request for approval does not say so. So a lent turn runs Codex's exec-server, which
// carries out all of its commands and edits, within teamroom's sandbox. The part of Codex that
// holds the model's key stays outside.

const (
	sandboxEnvironment = "sandbox"
	// executorVariable holds the command that starts a turn's exec-server, as all lent turns share one home.
	executorVariable = "TEAMROOM_EXECUTOR"
	environmentsFile = `default = "` + sandboxEnvironment + `"
[[environments]]
id = "` + sandboxEnvironment + `"
program = "/bin/sh"
args = ["-c", 'eval "$` + executorVariable + `"']
`
)

// executorFor returns the variable that starts Codex's exec-server in a turn's sandbox.
func (d Driver) executorFor(t driver.Turn, program string) (string, error) {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		return "", err
	}
	installation := sandbox.Installation(resolved, d.env.Get("HOME"))
	// Outside npm, its helper programs are in a folder beside its bin folder.
	helpers := filepath.Join(filepath.Dir(filepath.Dir(resolved)), "codex-path")
	home := filepath.Join(t.Sandbox.Temp, "codex")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	words := append(t.Sandbox.Prefix(installation, helpers), "/usr/bin/env", "CODEX_HOME="+home, resolved, "exec-server", "--listen", "stdio")
	return executorVariable + "=cd " + shellquote.Join(t.Dir) + " && exec " + shellquote.Join(words...), nil
}
