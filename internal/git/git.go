// Package git is the one way in which teamroom runs git: the user's own, told
// to run nothing that a work tree could have put in its way.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"teamroom/internal/proc"
)

// Why a folder cannot be a project's.
var (
	ErrMissing  = errors.New("git is not on the daemon's PATH; install it, then run `teamroom daemon stop`")
	ErrNoFolder = errors.New("does not exist; give the folder of a git checkout")
	ErrNoRepo   = errors.New("is no git repository; run `git init` and commit there, or give another folder")
	ErrNoCommit = errors.New("has no commit for an agent to start from; make one with `git commit`")
)

// Repo is a work tree and its git directory. Both are passed to every command,
// so an edited .git file in the tree leads nowhere.
type Repo struct {
	Dir, GitDir string
}

// Runner runs git in an environment.
type Runner struct {
	env   proc.Env
	input io.Reader
}

// Fed returns a runner whose next command reads an input.
func (r Runner) Fed(input io.Reader) Runner { return Runner{r.env, input} }

// New returns a runner. Variables that point git at a repository are dropped,
// as a daemon may have been started from a hook.
func New(env proc.Env) Runner {
	return Runner{env: env.Without("GIT_*").With(env.Only("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")...)}
}

// As returns a runner whose commits are by name.
func (r Runner) As(name, email string) Runner {
	return Runner{env: r.env.With("GIT_AUTHOR_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_NAME="+name, "GIT_COMMITTER_EMAIL="+email)}
}

// Setting returns one of the user's own git settings, or "".
func (r Runner) Setting(ctx context.Context, key string) string {
	value, _ := r.run(ctx, "/", nil, "config", "--get", key)
	return value
}

// Discover finds the repository that a trusted folder is in.
func (r Runner) Discover(ctx context.Context, folder string) (Repo, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoFolder)
	}
	out, err := r.run(ctx, folder, nil, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	switch {
	case errors.Is(err, ErrMissing) || err != nil && strings.Contains(err.Error(), "dubious ownership"):
		return Repo{}, err
	case err != nil:
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoRepo)
	}
	var repo Repo
	repo.Dir, repo.GitDir, _ = strings.Cut(out, "\n")
	if _, err := r.run(ctx, folder, nil, "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return Repo{}, fmt.Errorf("%s %w", folder, ErrNoCommit)
	}
	return repo, nil
}

// Run runs git on a repository with hooks, fsmonitor and all filter, merge and
// diff drivers off, and returns its output less the last line break.
func (r Runner) Run(ctx context.Context, repo Repo, args ...string) (string, error) {
	out, err := r.Read(ctx, repo, math.MaxInt, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Read is Run for output that must be exact, and may have at most some bytes.
func (r Runner) Read(ctx context.Context, repo Repo, most int, args ...string) ([]byte, error) {
	where := []string{"--git-dir=" + repo.GitDir, "--work-tree=" + repo.Dir}
	settings := [][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"commit.gpgSign", "false"},
	}
	// A driver is the owner's setting, but the tree's attributes choose it, and
	// its command may well be a script in the tree.
	drivers, _ := r.Fed(nil).run(ctx, repo.Dir, nil, append(where, "config", "-z", "--name-only", "--get-regexp",
		`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|diff\..*\.(command|textconv))$`)...)
	for key := range strings.FieldsFuncSeq(drivers, func(r rune) bool { return r == 0 }) {
		if settings = append(settings, [2]string{key, ""}); strings.HasSuffix(key, ".driver") {
			settings[len(settings)-1][1] = "git merge-file %A %O %B"
		}
	}
	return r.output(ctx, repo.Dir, settings, most, append(where, args...)...)
}

func (r Runner) run(ctx context.Context, dir string, settings [][2]string, args ...string) (string, error) {
	out, err := r.output(ctx, dir, settings, math.MaxInt, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// bounded is a buffer that refuses to grow past a size.
type bounded struct {
	data []byte
	most int
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(p) > b.most-len(b.data) {
		return 0, errors.New("its output is too large")
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

func (r Runner) output(ctx context.Context, dir string, settings [][2]string, most int, args ...string) ([]byte, error) {
	path, ok := r.env.Find("git")
	if !ok {
		return nil, ErrMissing
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = dir
	cmd.Env = r.env.With("LC_ALL=C", "GIT_TERMINAL_PROMPT=0", fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, s := range settings {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	var stderr bytes.Buffer
	stdout := &bounded{most: most}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r.input, stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.data, fmt.Errorf("git: %s (%w)", strings.Join(strings.Fields(stderr.String()), " "), err)
	}
	return stdout.data, nil
}

// Init makes a folder a repository.
func (r Runner) Init(ctx context.Context, dir string) (Repo, error) {
	_, err := r.run(ctx, dir, nil, "init", "--quiet", "--template=", "--initial-branch=main")
	return Repo{dir, filepath.Join(dir, ".git")}, err
}
