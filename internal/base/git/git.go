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
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// ErrMissing says that git is not installed.
var ErrMissing = errors.New("git is not on the daemon's PATH; install it, then run `teamroom daemon stop`")

// Repo is a work tree and its git directory. Both are passed to every command,
// so an edited .git file in the tree leads nowhere.
type Repo struct {
	Dir, GitDir string
}

// location is the flags that point git at the repository.
func (repo Repo) location() []string {
	return []string{"--git-dir=" + repo.GitDir, "--work-tree=" + repo.Dir}
}

// Runner runs git in an environment.
type Runner struct {
	env   proc.Env
	input io.Reader
	// defaults yield to the repository's settings, and overrides replace them.
	defaults, overrides [][2]string
}

// New returns a runner. Variables that point git at a repository are dropped,
// as a daemon may have been started from a hook. So are relative folders on
// the PATH, through which a work tree could supply a program.
func New(env proc.Env) Runner {
	folders := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	kept := env.Only("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
	return Runner{env: env.Without("GIT_*", "PATH").With(kept...).With("PATH=" + strings.Join(folders, ":"))}
}

// Fed returns a runner whose next command reads an input.
func (r Runner) Fed(input io.Reader) Runner {
	r.input = input
	return r
}

// FedList is Fed with a list, each item of which is ended by a zero byte.
func (r Runner) FedList(items []string) Runner {
	var list bytes.Buffer
	for _, item := range items {
		list.WriteString(item + "\x00")
	}
	return r.Fed(&list)
}

// WithEnv returns a runner that has more variables, each as NAME=value.
func (r Runner) WithEnv(variables ...string) Runner {
	r.env = r.env.With(variables...)
	return r
}

// WithSetting returns a runner that overrides one of git's settings.
func (r Runner) WithSetting(key, value string) Runner {
	r.overrides = append(slices.Clip(r.overrides), [2]string{key, value})
	return r
}

// As returns a runner whose commits have a name and an address, whatever git's settings say.
func (r Runner) As(name, email string) Runner {
	return r.Named(name).WithEnv("GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_EMAIL="+email)
}

// Named returns a runner whose commits have a name, and the address that git's settings give.
func (r Runner) Named(name string) Runner {
	return r.WithEnv("GIT_AUTHOR_NAME="+name, "GIT_COMMITTER_NAME="+name)
}

// WithDefaultUser returns a runner that has a name and an address for where git's settings give none.
func (r Runner) WithDefaultUser(name, email string) Runner {
	r.defaults = [][2]string{{"user.name", name}, {"user.email", email}}
	return r
}

// Setting returns one of the user's own git settings, or "".
func (r Runner) Setting(ctx context.Context, key string) string {
	value, _ := r.run(ctx, "/", nil, "config", "--get", key)
	return value
}

// Run runs git on a repository with hooks, fsmonitor, merge and diff drivers off,
// and returns its output less the last line break. Filters are off too, but for
// those given to Filtering.
func (r Runner) Run(ctx context.Context, repo Repo, args ...string) (string, error) {
	out, err := r.Read(ctx, repo, math.MaxInt, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// List is Run for output whose items are ended by zero bytes.
func (r Runner) List(ctx context.Context, repo Repo, args ...string) ([]string, error) {
	out, err := r.Read(ctx, repo, math.MaxInt, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// Read is Run for output that must be exact, and may have at most some bytes.
func (r Runner) Read(ctx context.Context, repo Repo, most int, args ...string) ([]byte, error) {
	var config Config
	if !slices.Contains(lookups, args[0]) {
		var err error
		config, err = r.Config(ctx, repo)
		if err != nil {
			return nil, err
		}
	}
	return r.output(ctx, repo.Dir, r.settings(config), most, append(repo.location(), args...)...)
}

// lookups are the commands that use no driver and no user's name, so the settings need not be read first.
var lookups = []string{"check-attr", "check-ignore", "config", "for-each-ref", "merge-base", "rev-list", "rev-parse", "show-ref"}

// driverKey matches the settings of filter, merge and diff drivers.
var driverKey = lazyregexp.New(`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|diff\..*\.(command|textconv))$`)

// settings returns what is laid over a repository's own settings.
func (r Runner) settings(config Config) [][2]string {
	settings := [][2]string{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"}, {"submodule.recurse", "false"},
		{"gc.auto", "0"}, {"maintenance.auto", "false"}, {"commit.gpgSign", "false"},
		// With these on, git would overlook files that have changed.
		{"core.ignoreStat", "false"}, {"sparse.expectFilesOutsideOfPatterns", "false"},
	}
	// A driver is the owner's setting, but the tree's attributes choose it, and
	// its command may well be a script in the tree.
	for key := range config {
		if !driverKey.MatchString(key) {
			continue
		}
		command := ""
		if strings.HasSuffix(key, ".driver") {
			command = "git merge-file %A %O %B"
		}
		settings = append(settings, [2]string{key, command})
	}
	for _, setting := range r.defaults {
		if config[setting[0]] == "" {
			settings = append(settings, setting)
		}
	}
	return append(settings, r.overrides...)
}

// FoundNothing reports whether git ended with the code by which a query says that nothing matched.
func FoundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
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

// Clone copies a repository of this machine to a new one, and checks out no file.
// Their objects are hard links where that is possible.
func (r Runner) Clone(ctx context.Context, from, to Repo) error {
	if err := os.MkdirAll(filepath.Dir(to.GitDir), 0o755); err != nil {
		return err
	}
	settings := append(r.settings(nil), [2]string{"protocol.file.allow", "always"})
	_, err := r.run(ctx, "/", settings, "clone", "--quiet", "--no-checkout", "--no-reject-shallow", "--template=", "--origin=origin",
		"--separate-git-dir="+to.GitDir, "--", from.GitDir, to.Dir)
	return err
}
