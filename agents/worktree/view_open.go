package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// build makes the repository's given objects and the agent's git directory.
func (r *viewRepo) build(ctx context.Context, g git.Runner, stores, defaultName, author string, loose Loose) error {
	source, err := objectSourceOf(ctx, g, r.Tree.Repo)
	if err != nil {
		return err
	}
	filters, err := r.Tree.Files().filters(ctx, g)
	if err != nil {
		return err
	}
	if err := r.copyIndex(ctx, g); err != nil {
		return err
	}
	shallow, err := r.giveObjects(ctx, g, stores, source)
	if err != nil {
		return err
	}
	if filters.byName["lfs"].IsLFS() {
		if err := r.giveLFSContent(ctx, g, filters); err != nil {
			return err
		}
	}
	if err := initRepo(r.Agent, source.format, shallow); err != nil {
		return err
	}
	settings, err := r.settings(ctx, g, filters, author)
	if err != nil {
		return err
	}
	sparse, err := os.ReadFile(filepath.Join(r.Tree.GitDir, "info", "sparse-checkout"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	files := map[string]string{
		"HEAD":   r.Head + "\n",
		"config": formatSettings(source.format) + settings,
		"hooks/": "",
		// Git would take its settings from the folder that this file names, so it must be there to be read-only.
		"commondir":               ".\n",
		"objects/info/alternates": r.alternates(),
		"info/exclude":            r.excludes(loose),
		"info/sparse-checkout":    string(sparse),
	}
	if r.Tree.Branch != "" {
		files["HEAD"] = "ref: " + r.Tree.ref() + "\n"
		if defaultName != "" {
			files["refs/heads/"+defaultName] = r.Default + "\n"
		}
		files[r.Tree.ref()] = r.Head + "\n"
	}
	return writeFilesIn(r.Agent, files)
}

func (r viewRepo) alternates() string { return filepath.Join(r.Given, "objects") + "\n" }

// copyIndex gives the agent the real index, whose record of the files' times spares its git from reading them all.
func (r *viewRepo) copyIndex(ctx context.Context, g git.Runner) error {
	path := filepath.Join(r.Agent, "index")
	if err := copyPath(filepath.Join(r.Tree.GitDir, "index"), path); err != nil {
		return err
	}
	g = withPlainIndex(g, path)
	if _, err := g.Run(ctx, r.Tree.Repo, "update-index", "--no-split-index", "--no-untracked-cache"); err != nil {
		return err
	}
	var err error
	r.Index, err = indexTree(ctx, g, r.Tree.Repo)
	return err
}

// indexTree writes the index as a tree. A file that is in conflict is first set to the side of HEAD.
func indexTree(ctx context.Context, g git.Runner, repo git.Repo) (string, error) {
	unmerged, err := g.List(ctx, repo, "ls-files", "-z", "--unmerged")
	if err != nil {
		return "", err
	}
	entries := map[string]entry{}
	for _, line := range unmerged {
		info, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(info)
		if fields[2] == "2" {
			entries[path] = entry{fields[0], fields[1]}
		} else if entries[path].isAbsent() {
			entries[path] = entry{modeAbsent, fields[1]}
		}
	}
	if err := setEntries(ctx, g, repo, entries); err != nil {
		return "", err
	}
	return g.Run(ctx, repo, "write-tree", "--missing-ok")
}

// layoutSettings are the settings that say how the tree's files were written. Without them git would call those changed.
var layoutSettings = []string{"filemode", "symlinks", "ignorecase", "precomposeunicode", "autocrlf", "eol", "sparsecheckout", "sparsecheckoutcone"}

const (
	viewSettings = "[core]\n\tlogAllRefUpdates = true\n\texcludesFile = /dev/null\n\tattributesFile = /dev/null\n[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n" +
		"[url \"only-its-owner-pushes://\"]\n\tpushInsteadOf = \"\"\n"
	lfsSettings = "[filter \"lfs\"]\n\tprocess = git-lfs filter-process\n\trequired = true\n[lfs]\n\trepositoryformatversion = 0\n\tskipDownloadErrors = true\n"
)

// settings returns the agent's git settings. Of the owner's they have only layoutSettings, and the address for commits.
func (r viewRepo) settings(ctx context.Context, g git.Runner, filters filters, author string) (string, error) {
	config, err := g.Config(ctx, r.Tree.Repo)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	for _, name := range layoutSettings {
		value, isSet := config["core."+name]
		if isSet {
			fmt.Fprintf(&b, "\t%s = %s\n", name, quoteValue(value))
		}
	}
	identity, err := g.Named(author).WithUserOf(filters.config).Run(ctx, r.Tree.Repo, "var", "GIT_AUTHOR_IDENT")
	if err != nil {
		return "", err
	}
	_, address, _ := strings.Cut(identity, "<")
	address, _, _ = strings.Cut(address, ">")
	fmt.Fprintf(&b, "[user]\n\tname = %s\n\temail = %s\n", quoteValue(author), quoteValue(address))
	if filters.byName["lfs"].IsLFS() {
		b.WriteString(lfsSettings)
	}
	submodules, err := r.submoduleSettings(ctx, g)
	return viewSettings + "[core]\n" + b.String() + submodules, err
}

// submoduleSettings returns what `git submodule init` would write, as the agent's settings are read-only.
func (r viewRepo) submoduleSettings(ctx context.Context, g git.Runner) (string, error) {
	path := r.Tree.Files().path(".gitmodules")
	if !isRegular(path) {
		return "", nil
	}
	out, err := g.Run(ctx, r.Tree.Repo, "config", "-z", "--list", "--no-includes", "--file="+path)
	if err != nil {
		return "", err
	}
	config := git.ParseConfig(out)
	var b strings.Builder
	for _, name := range config.Subsections("submodule") {
		fmt.Fprintf(&b, "[submodule %s]\n\tactive = true\n\turl = %s\n", quoteValue(name), quoteValue(config["submodule."+name+".url"]))
	}
	return b.String(), nil
}

var valueEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// quoteValue quotes a text as git's settings do.
func quoteValue(text string) string { return `"` + valueEscapes.Replace(text) + `"` }

// excludes names the ignored files among those that are loose in the outermost tree.
// The owner's own rules may be all that ignores them, and the agent is not given those.
func (r viewRepo) excludes(loose Loose) string {
	if r.Folder != "" {
		loose = loose.within(r.Folder)
	}
	var patterns []string
	for _, key := range slices.Sorted(maps.Keys(loose)) {
		mark, path := splitLooseKey(key)
		if mark == ignored {
			patterns = append(patterns, "/"+strings.ReplaceAll(globMark.ReplaceAllString(path, `\$0`), "\n", "?"))
		}
	}
	return joinLines(patterns...)
}
