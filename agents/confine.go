package agents

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/git"
	"teamroom/internal/proc"
)

// commandTime is how long a set-up command or a check may run.
const commandTime = 15 * time.Minute

// confined returns where a turn runs, and what holds it there.
func (t *turn) confined(ctx context.Context, at desk) (driver.Turn, error) {
	m := t.agents.machine
	run := driver.Turn{Kind: at.Kind, Dir: t.dir(at), Project: at.Tree.Project.Dir, Session: at.Session, Env: proc.Env{t.token()}}
	if at.Kind == driver.AnswersOnly {
		return run, nil
	}
	if at.Kind != driver.Review && m.Program != "" {
		run.Self = driver.Self{Program: m.Program, Env: []string{"TEAMROOM_HOME=" + m.State, t.token()}}
	}
	if at.Kind == driver.Lent {
		// A sandbox keeps builds from the owner's caches, which they could poison.
		run.GitDir, run.Cache = at.Tree.Common(), filepath.Join(t.agents.trees(t.Ask.Stream.Space), ".cache")
		run.Env = run.Env.With("GOCACHE="+run.Cache+"/go", "npm_config_cache="+run.Cache+"/npm")
		if err := os.MkdirAll(run.Cache, 0o700); err != nil {
			return run, err
		}
		hidden, err := m.hiddenFrom(at.Tree)
		if err != nil {
			return run, err
		}
		run.Hidden = hidden
	}
	guard, err := at.Tree.Guard(ctx, m.git, filepath.Join(m.State, "git"), run.Cache)
	run.Env = run.Env.With(guard...)
	return run, err
}

// hiddenFrom returns the paths that a lent turn in a tree is shut out of.
func (m *Machine) hiddenFrom(tree worktree.Tree) ([]string, error) {
	secrets, err := tree.Secrets()
	if err != nil {
		return nil, err
	}
	checkouts, err := tree.Checkouts()
	if err != nil {
		return nil, err
	}
	hidden := slices.Concat(m.Hidden, secrets)
	// The owner's checkouts hold their ignored and decrypted files. One may be
	// within another, so the outer goes first, and nothing is hidden twice.
	slices.Sort(checkouts)
	for _, checkout := range checkouts {
		if within(filepath.Join(git.Real(m.State), "worktrees"), checkout) {
			continue // an agent's, which m.Hidden covers
		}
		entries, err := os.ReadDir(checkout)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(checkout, entry.Name())
			covered := slices.ContainsFunc(hidden, func(folder string) bool { return within(folder, path) })
			if !covered && !within(path, tree.Common()) && !within(path, m.State) && entry.Type()&fs.ModeSymlink == 0 {
				hidden = append(hidden, path)
			}
		}
	}
	return slices.DeleteFunc(hidden, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	}), nil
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
