package agents

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// commandTime is how long a set-up command or a check may run.
const commandTime = 15 * time.Minute

// password is one in a repository's settings: in a remote's address, or a header.
var password = regexp.MustCompile(`(?i)https?://[^/\s]+@|extraheader`)

// confined returns where a turn runs, and what holds it there.
func (t *turn) confined(at desk) (run driver.Turn, err error) {
	m := t.agents.machine
	run = driver.Turn{Kind: at.Kind, Dir: t.dir(at), Project: at.Tree.Project.Dir, Session: at.Session, Env: proc.Env{t.token()}}
	if at.Kind == driver.AnswersOnly {
		return run, nil
	}
	if at.Kind != driver.Review && m.Program != "" {
		run.Self = driver.Self{Program: m.Program, Env: []string{"TEAMROOM_HOME=" + m.State, t.token()}}
	}
	guard, err := at.Tree.Guard(filepath.Join(m.State, "git"))
	if run.Env = run.Env.With(guard...); at.Kind != driver.Lent {
		return run, err
	}
	// A sandbox keeps builds from the owner's caches, which they could poison.
	run.GitDir, run.Cache = at.Tree.Common(), filepath.Join(t.agents.trees(t.Ask.Stream.Space), ".cache")
	run.Env = run.Env.With("GOCACHE="+run.Cache+"/go", "npm_config_cache="+run.Cache+"/npm")
	run.Hidden = slices.Clone(m.Hidden)
	// The owner's checkout holds their ignored files.
	entries, _ := os.ReadDir(run.Project)
	for _, entry := range entries {
		if path := filepath.Join(run.Project, entry.Name()); !within(path, run.GitDir) && !within(path, m.State) && entry.Type()&os.ModeSymlink == 0 {
			run.Hidden = append(run.Hidden, path)
		}
	}
	if config, _ := os.ReadFile(run.GitDir + "/config"); password.Match(config) {
		run.Hidden = append(run.Hidden, run.GitDir+"/config")
	}
	run.Hidden = slices.DeleteFunc(run.Hidden, func(path string) bool { _, err := os.Stat(path); return err != nil })
	return run, errors.Join(err, os.MkdirAll(run.Cache, 0o700))
}

// shell runs a command of teamroom's own asking in the tree, and returns its exit code.
func (t *turn) shell(ctx context.Context, at desk, command string, output io.Writer) int {
	env := t.agents.machine.Keyless()
	if at.Kind != driver.Yours {
		env = driver.Plain(env)
	}
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	cmd := proc.Command(ctx, "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = at.Tree.Dir, env.With(t.token()), output, output
	cmd.Cancel = func() error {
		proc.Kill(proc.Marked(t.token())...)
		return nil
	}
	if cmd.Start() == nil {
		p, _ := proc.Of(cmd.Process.Pid)
		t.agents.machine.update(func() { t.process = p })
		_ = cmd.Wait() // the exit code tells
	}
	return cmd.ProcessState.ExitCode()
}
