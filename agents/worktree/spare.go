package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
)

const (
	// minSpareFiles is how many files a project must have for its checkout to be worth making ahead.
	minSpareFiles = 1000
	// A spare's files have at most maxSpareBytes, and at most one in freeDiskParts of the disk's free bytes.
	maxSpareBytes = 2 << 30
	freeDiskParts = 10
)

// Spare is the files of a project's default branch, written ahead so that a new tree need only move them in.
//
// It is no worktree, and git knows nothing of it. It lacks submodules, and the files that have a filter,
// so it holds nothing that is private or decrypted, and serves own and lent trees alike. Its folder has:
//
//	files       the files
//	index       git's index of them
//	spare.json  what they were made from, which is there only while they are whole
//
// Only one of its methods may run at a time. The zero Spare has no files, and can only Create.
type Spare struct {
	Dir string
	// Env is the environment in which git runs.
	Env proc.Env
}

// spareOrigin is what a spare's files were made from.
type spareOrigin struct {
	Project git.Repo
	Commit  string
	// Layout is all besides the commit that decides how git writes files.
	Layout string
	// HasFiltered says that some files were left out for their filter.
	HasFiltered bool
}

func (s Spare) filesDir() string { return filepath.Join(s.Dir, "files") }

func (s Spare) indexFile() string { return filepath.Join(s.Dir, "index") }

func (s Spare) originFile() string { return filepath.Join(s.Dir, "spare.json") }

// origin returns what the spare was made from. It reports false if the spare is not whole.
func (s Spare) origin() (spareOrigin, bool) {
	var origin spareOrigin
	data, err := os.ReadFile(s.originFile())
	if err != nil {
		return origin, false
	}
	err = json.Unmarshal(data, &origin)
	return origin, err == nil && exists(s.filesDir()) && exists(s.indexFile())
}

// Made returns when the spare was made, or the zero time if it is not whole.
func (s Spare) Made() time.Time {
	info, err := os.Stat(s.originFile())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Remove deletes whatever there is of the spare.
func (s Spare) Remove() error {
	if err := os.RemoveAll(s.originFile()); err != nil {
		return err
	}
	return os.RemoveAll(s.Dir)
}

// Fill makes the spare, unless it is ready. It makes none of a project that is small, too large, sparse or a partial clone.
func (s Spare) Fill(ctx context.Context, g git.Runner, project git.Repo) error {
	_, commit, err := defaultBranch(ctx, g, project)
	if err != nil {
		return err
	}
	config, err := g.Config(ctx, project)
	if err != nil {
		return err
	}
	source, err := objectSourceOf(ctx, g, project)
	if err != nil {
		return err
	}
	layout, err := s.layout(source.common, config)
	if err != nil {
		return err
	}
	wanted := spareOrigin{Project: project, Commit: commit, Layout: layout}
	if _, _, serves := s.serving(ctx, g, wanted); serves {
		return nil
	}
	if err := s.Remove(); err != nil {
		return err
	}
	// A partial clone would go to its remote for the files.
	partial, err := source.isPartial()
	if err != nil || partial || !s.knowsLayout(config) {
		return err
	}
	worthwhile, err := s.isWorthwhile(ctx, g, project, commit)
	if err != nil || !worthwhile {
		return err
	}
	err = s.write(ctx, g, wanted)
	if err != nil && ctx.Err() == nil {
		return errors.Join(err, s.Remove())
	}
	return err
}

// isWorthwhile reports whether a commit has enough files for a spare, and few enough bytes.
func (s Spare) isWorthwhile(ctx context.Context, g git.Runner, project git.Repo, commit string) (bool, error) {
	sizes, err := g.List(ctx, project, "ls-tree", "-r", "-z", "--format=%(objectsize)", commit)
	if err != nil || len(sizes) < minSpareFiles {
		return false, err
	}
	var total uint64
	for _, size := range sizes {
		// A submodule has a dash for its size.
		if bytes, err := strconv.ParseUint(size, 10, 64); err == nil {
			total += bytes
		}
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(filepath.Dir(s.Dir), &disk); err != nil {
		return false, err
	}
	free := disk.Bavail * uint64(disk.Bsize)
	return total <= min(maxSpareBytes, free/freeDiskParts), nil
}

// write checks a commit out with no filter, and deletes the files that have one.
func (s Spare) write(ctx context.Context, g git.Runner, origin spareOrigin) error {
	if err := os.MkdirAll(s.filesDir(), 0o777); err != nil {
		return err
	}
	repo := git.Repo{Dir: s.filesDir(), GitDir: origin.Project.GitDir}
	g = withPlainIndex(g, s.indexFile())
	if _, err := g.Run(ctx, repo, "read-tree", "--reset", "-u", origin.Commit); err != nil {
		return err
	}
	filtered, err := pathsWithFilter(ctx, g, repo)
	if err != nil {
		return err
	}
	for _, path := range filtered {
		if err := os.RemoveAll(filepath.Join(repo.Dir, path)); err != nil {
			return err
		}
	}
	origin.HasFiltered = len(filtered) > 0
	data, err := json.Marshal(origin)
	if err != nil {
		return err
	}
	return renameio.WriteFile(s.originFile(), data, 0o600, renameio.WithTempDir(s.Dir))
}

// layout returns, as one text, the settings and the attributes outside any commit by which a repository's files are written.
func (s Spare) layout(common string, config git.Config) (string, error) {
	parts := []string{config["attr.tree"]}
	for _, name := range layoutSettings {
		parts = append(parts, config["core."+name])
	}
	for _, path := range []string{"/etc/gitattributes", s.usersAttributes(config), filepath.Join(common, "info", "attributes")} {
		content, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		parts = append(parts, path, string(content))
	}
	return strconv.QuoteToASCII(strings.Join(parts, "\x00")), nil
}

// knowsLayout reports whether the text of layout covers some settings. It lacks
// the patterns of a sparse checkout, and attributes that are named relative to a tree or a commit.
func (s Spare) knowsLayout(config git.Config) bool {
	return !config.Bool("core.sparsecheckout") && config["attr.tree"] == "" && filepath.IsAbs(s.usersAttributes(config))
}

// usersAttributes returns the file that has the user's attributes for all their repositories.
func (s Spare) usersAttributes(config git.Config) string {
	home := s.Env.Get("HOME")
	named := config["core.attributesfile"]
	if rest, inHome := strings.CutPrefix(named, "~/"); inHome {
		return filepath.Join(home, rest)
	}
	if named != "" {
		return named
	}
	if folder := s.Env.Get("XDG_CONFIG_HOME"); folder != "" {
		return filepath.Join(folder, "git", "attributes")
	}
	return filepath.Join(home, ".config", "git", "attributes")
}
