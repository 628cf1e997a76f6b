package worktree

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// filters is the git filters of the owner's checkout, as a tree may use them.
type filters struct {
	checkout git.Repo
	config   git.Config
	byName   map[string]git.Filter
	access   Access
}

func filtersOf(ctx context.Context, g git.Runner, checkout git.Repo, access Access) (filters, error) {
	config, err := g.Config(ctx, checkout)
	return filters{checkout: checkout, config: config, byName: g.Filters(config), access: access}, err
}

func (w Files) filters(ctx context.Context, g git.Runner) (filters, error) {
	return filtersOf(ctx, g, w.Project, w.Access)
}

// withholds reports whether the tree has a filter's files as git stores them, and so cannot change them.
func (f filters) withholds(name string) bool {
	filter, defined := f.byName[name]
	if !defined {
		// Git would pass over the filter, and store a secret or a large file as it is.
		return name == "lfs" || strings.Contains(name, "crypt")
	}
	return f.access == Lent && mayDecrypt(filter) && !f.config.Bool("filter."+name+".teamroomlend")
}

// mayDecrypt reports whether a filter restores files, and is not Git LFS. There is no telling more.
func mayDecrypt(filter git.Filter) bool {
	return !filter.IsLFS() && (filter.Process != "" || filter.Smudge != "" && filter.Smudge != "cat")
}

func isGitCrypt(filterName string) bool { return strings.HasPrefix(filterName, "git-crypt") }

// matters reports whether a filter that attributes name has any effect here.
func (f filters) matters(name string) bool {
	_, defined := f.byName[name]
	return defined || f.withholds(name)
}

// runner returns a runner with the filters that are not withheld.
func (f filters) runner(g git.Runner) git.Runner {
	for name, filter := range f.byName {
		if !f.withholds(name) {
			g = g.Filtering(f.checkout, filter)
		}
	}
	return g
}

// requiring returns a copy in which the filters of some paths must succeed, if they store files.
func (f filters) requiring(filterOf map[string]string) filters {
	f.byName = maps.Clone(f.byName)
	for _, name := range filterOf {
		filter := f.byName[name]
		if filter.Clean != "" || filter.Process != "" {
			filter.Required = true
			f.byName[name] = filter
		}
	}
	return f
}

// ofPaths returns the filter that a repository's attributes give to each of some paths, where that matters.
func (f filters) ofPaths(ctx context.Context, g git.Runner, repo git.Repo, paths []string, flags ...string) (map[string]string, error) {
	found := map[string]string{}
	if len(paths) == 0 {
		return found, nil
	}
	out, err := g.FedList(paths).Run(ctx, repo, slices.Concat([]string{"check-attr", "-z", "--stdin"}, flags, []string{"filter"})...)
	for row := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(row) == 3 && f.matters(row[2]) {
			found[row[0]] = row[2]
		}
	}
	return found, err
}

// ofCommit is ofPaths by the attributes that a commit has. Without paths, it is for all of the commit's files.
func (f filters) ofCommit(ctx context.Context, g git.Runner, commit string, paths []string) (filterOf map[string]string, err error) {
	err = withIndexOf(ctx, g, f.checkout, commit, func(g git.Runner) error {
		if paths == nil {
			paths, err = g.List(ctx, f.checkout, "ls-files", "-z")
			if err != nil {
				return err
			}
		}
		filterOf, err = f.ofPaths(ctx, g, f.checkout, paths, "--cached")
		return err
	})
	return filterOf, err
}

// pathsWithFilter returns the paths of an index for which the attributes say anything of a filter.
func pathsWithFilter(ctx context.Context, g git.Runner, repo git.Repo) ([]string, error) {
	return g.List(ctx, repo, "ls-files", "-z", "--", ":(exclude,attr:!filter)")
}

func isAttributes(path string) bool { return strings.EqualFold(filepath.Base(path), ".gitattributes") }

// cryptFolder is where git-crypt keeps its keys, within a git directory.
const cryptFolder = "git-crypt"

// linkCryptKeys lets the agent's and the owner's git use git-crypt in the owner's
// own tree, as it looks for keys in each worktree's git directory. Each key is
// linked by itself, so that `git-crypt lock` there removes only the link.
func (w Files) linkCryptKeys() error {
	if w.Access != Own {
		return nil
	}
	from, to := filepath.Join(w.Project.GitDir, cryptFolder, "keys"), filepath.Join(w.GitDir, cryptFolder, "keys")
	keys, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, key := range keys {
		if err := os.Symlink(filepath.Join(from, key.Name()), filepath.Join(to, key.Name())); err != nil {
			return err
		}
	}
	return nil
}
