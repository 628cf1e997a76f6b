package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// bareRepo is a git directory that has no work tree.
func bareRepo(dir string) git.Repo { return git.Repo{Dir: dir, GitDir: dir} }

// objectSource is a real repository, from which a view gets objects.
type objectSource struct {
	common string // its common git directory
	format string // sha1 or sha256
	// shallow is the commits at which a shallow clone's history ends.
	shallow []string
}

func objectSourceOf(ctx context.Context, g git.Runner, repo git.Repo) (objectSource, error) {
	out, err := g.Run(ctx, repo, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return objectSource{}, err
	}
	format, common, _ := strings.Cut(out, "\n")
	shallow, err := os.ReadFile(filepath.Join(common, "shallow"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return objectSource{}, err
	}
	return objectSource{common: common, format: format, shallow: strings.Fields(string(shallow))}, nil
}

// initRepo makes a folder a git directory, with no settings but its object format.
func initRepo(dir, format string, shallow []string) error {
	files := map[string]string{"HEAD": "ref: refs/heads/none\n", "config": formatSettings(format), "objects/pack/": "", "refs/": ""}
	if len(shallow) > 0 {
		files["shallow"] = joinLines(shallow...)
	}
	return writeFilesIn(dir, files)
}

func formatSettings(format string) string {
	if format == "sha1" {
		return "[core]\n\trepositoryformatversion = 0\n"
	}
	return "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = " + format + "\n"
}

// pack adds to a git directory the objects that some revisions reach. It runs there, and
// borrows the source's objects, so a partial clone fetches nothing and the source is not written to.
func (s objectSource) pack(ctx context.Context, g git.Runner, into string, revisions ...string) error {
	g = g.WithEnv("GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quoteValue(filepath.Join(s.common, "objects")))
	_, err := g.Fed(strings.NewReader(joinLines(revisions...))).Run(ctx, bareRepo(into),
		"pack-objects", "--quiet", "--revs", "--non-empty", "--delta-base-offset", "--missing=allow-any", filepath.Join(into, "objects", "pack", "pack"))
	return err
}

func (s objectSource) isPartial() (bool, error) {
	packs, err := os.ReadDir(filepath.Join(s.common, "objects", "pack"))
	return slices.ContainsFunc(packs, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == ".promisor" }), err
}

// storing is held while a history store is changed or linked to.
var storing sync.Mutex

// maxIncrements is how many times a history store is added to before it is packed anew.
const maxIncrements = 50

// linkHistory gives a git directory the history of the default branch's commit, as hard links to
// the packs of a store under a folder. That store is only added to while the branch moves forward.
func (s objectSource) linkHistory(ctx context.Context, g git.Runner, stores string, project git.Repo, commit, into string) error {
	store := filepath.Join(stores, fmt.Sprintf("%.8x", sha256.Sum256([]byte(s.common))))
	storing.Lock()
	defer storing.Unlock()
	if err := s.updateHistory(ctx, g, store, project, commit); err != nil {
		return err
	}
	packs, err := os.ReadDir(filepath.Join(store, "objects", "pack"))
	if err != nil {
		return err
	}
	for _, pack := range packs {
		path := filepath.Join("objects", "pack", pack.Name())
		if err := linkOrCopy(filepath.Join(store, path), filepath.Join(into, path)); err != nil {
			return err
		}
	}
	return nil
}

// updateHistory makes a store hold a commit's history and nothing else. Its file
// "stored" lists the commits that it was brought to, and is absent while it changes.
func (s objectSource) updateHistory(ctx context.Context, g git.Runner, store string, project git.Repo, commit string) error {
	record := filepath.Join(store, "stored")
	data, err := os.ReadFile(record)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	depth := fmt.Sprintf("%x", sha256.Sum256([]byte(joinLines(s.shallow...))))
	earlier, sameDepth := strings.CutPrefix(string(data), depth+"\n")
	stored, last := strings.Fields(earlier), ""
	if sameDepth && len(stored) > 0 {
		last = stored[len(stored)-1]
	}
	if last == commit {
		return nil
	}
	if err := os.RemoveAll(record); err != nil {
		return err
	}
	revisions := []string{commit, "^" + last}
	// What the owner has rewritten out of the branch must leave the store too.
	if last == "" || len(stored) >= maxIncrements || !Within(ctx, g, project, last, commit) {
		stored, revisions = nil, []string{commit}
		if err := os.RemoveAll(store); err != nil {
			return err
		}
		if err := initRepo(store, s.format, s.shallow); err != nil {
			return err
		}
	}
	if err := s.pack(ctx, g, store, revisions...); err != nil {
		return err
	}
	return os.WriteFile(record, []byte(joinLines(slices.Concat([]string{depth}, stored, []string{commit})...)), 0o600)
}

func linkOrCopy(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if os.Link(from, to) == nil || exists(to) {
		return nil
	}
	return copyPath(from, to)
}

func copyPath(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	return writeCopy(file, to)
}

// giveObjects fills r.Given, and returns the commits at which its history ends if it is shallow.
func (r viewRepo) giveObjects(ctx context.Context, g git.Runner, stores string, source objectSource) (shallow []string, err error) {
	var history objectSource
	if r.Default != "" {
		history, err = objectSourceOf(ctx, g, r.Tree.Project)
		if err != nil {
			return nil, err
		}
	}
	shallow, err = r.shallowCommits(ctx, g, slices.Concat(source.shallow, history.shallow))
	if err != nil {
		return nil, err
	}
	if err := initRepo(r.Given, source.format, shallow); err != nil {
		return nil, err
	}
	revisions, refs := []string{r.Head}, map[string]string{"refs/given/head": r.Head + "\n"}
	if r.Default != "" {
		if err := history.linkHistory(ctx, g, stores, r.Tree.Project, r.Default, r.Given); err != nil {
			return nil, err
		}
		revisions = append(revisions, "^"+r.Default)
		refs["refs/given/default"] = r.Default + "\n"
	}
	if r.Head != r.Default {
		if err := source.pack(ctx, g, r.Given, revisions...); err != nil {
			return nil, err
		}
	}
	if err := r.giveStaged(ctx, g, source); err != nil {
		return nil, err
	}
	return shallow, writeFilesIn(r.Given, refs)
}

// giveStaged adds to r.Given the objects of the index that its history lacks.
func (r viewRepo) giveStaged(ctx context.Context, g git.Runner, source objectSource) error {
	committed, err := resolve(ctx, g, r.Tree.Repo, r.Head+"^{tree}")
	if err != nil {
		return err
	}
	partial, err := source.isPartial()
	if err != nil {
		return err
	}
	if partial {
		// It may have fetched the tree's files after the history was stored.
		return source.pack(ctx, g, r.Given, r.Index, committed)
	}
	if r.Index == committed {
		return nil
	}
	return source.pack(ctx, g, r.Given, r.Index, "^"+committed)
}

// shallowCommits returns those of some commits at which the view's history ends.
func (r viewRepo) shallowCommits(ctx context.Context, g git.Runner, all []string) ([]string, error) {
	if len(all) == 0 {
		return nil, nil
	}
	roots, err := g.Run(ctx, r.Tree.Repo, "rev-list", "--max-parents=0", r.Head)
	if err != nil {
		return nil, err
	}
	if r.Default != "" {
		more, err := g.Run(ctx, r.Tree.Project, "rev-list", "--max-parents=0", r.Default)
		if err != nil {
			return nil, err
		}
		roots += "\n" + more
	}
	return slices.DeleteFunc(strings.Fields(roots), func(root string) bool { return !slices.Contains(all, root) }), nil
}

var pointerID = lazyregexp.New(`(?m)^oid sha256:([0-9a-f]{64})$`)

// giveLFSContent puts the content of the tree's LFS files beside the given objects,
// where Git LFS finds it as it does that of any alternate.
func (r viewRepo) giveLFSContent(ctx context.Context, g git.Runner, filters filters) error {
	entries, err := g.List(ctx, r.Tree.Repo, "ls-files", "-z", "--stage", "--", ":(attr:filter=lfs)")
	if err != nil || len(entries) == 0 {
		return err
	}
	var files []edit
	for _, line := range entries {
		fields := strings.Fields(line)
		file := entry{fields[0], fields[1]}
		if file.isFile() {
			files = append(files, edit{new: file})
		}
	}
	pointers, err := readSmallBlobs(ctx, g, r.Tree.Repo, files)
	if err != nil {
		return err
	}
	storage, err := lfsStorage(ctx, g, filters)
	if err != nil {
		return err
	}
	for _, pointer := range pointers {
		match := pointerID.FindSubmatch(pointer)
		if match == nil {
			continue
		}
		id := string(match[1])
		path := filepath.Join("objects", id[:2], id[2:4], id)
		err := linkOrCopy(filepath.Join(storage, path), filepath.Join(r.Given, "lfs", path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// lfsStorage returns the folder in which the owner's checkout keeps LFS content.
func lfsStorage(ctx context.Context, g git.Runner, filters filters) (string, error) {
	storage := filters.config["lfs.storage"]
	if filepath.IsAbs(storage) {
		return storage, nil
	}
	if storage == "" {
		storage = "lfs"
	}
	source, err := objectSourceOf(ctx, g, filters.checkout)
	return filepath.Join(source.common, storage), err
}
