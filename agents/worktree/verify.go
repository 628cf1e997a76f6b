package worktree

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/base/git"
)

// How the stored forms of Git LFS and git-crypt begin.
const (
	pointerStart = "version https://git-lfs.github.com/spec/"
	maxPointer   = 1024
	cryptStart   = "\x00GITCRYPT\x00"
)

// Unfiltered is the files that a branch's commits have in a form that the owner's git would not have stored.
type Unfiltered []string

func (u Unfiltered) Error() string {
	return "its commits have " + strings.Join(u[:min(len(u), 10)], ", ") + " without the git filter, such as LFS or git-crypt, that the checkout stores it through"
}

// Verify returns Unfiltered unless each commit since base has its files as the
// checkout's attributes and filters would store them, in submodules too. What the
// commits' own attributes say does not count. It must pass before they leave the machine.
func Verify(ctx context.Context, g git.Runner, project git.Repo, base, tip string) error {
	// What is sent is the objects themselves, whatever `git replace` shows in their place.
	paths, err := unfilteredSince(ctx, g.WithEnv("GIT_NO_REPLACE_OBJECTS=1"), project, base, tip)
	if err != nil {
		return err
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		return Unfiltered(slices.Compact(paths))
	}
	return nil
}

func unfilteredSince(ctx context.Context, g git.Runner, project git.Repo, base, tip string) ([]string, error) {
	edits, err := editsIn(ctx, g, project, tip, base, "HEAD", "--remotes")
	if err != nil {
		return nil, err
	}
	paths, err := unfiltered(ctx, g, project, project, edits)
	if err != nil {
		return nil, err
	}
	moves, err := submoduleMoves(ctx, g, project, tip, edits)
	if err != nil {
		return nil, err
	}
	for _, move := range moves {
		if !move.isKnown {
			continue
		}
		inner, err := unfilteredSince(ctx, g, move.checkout, move.old.id, move.new.id)
		if err != nil {
			return nil, err
		}
		paths = append(paths, under(move.path, inner)...)
	}
	return paths, nil
}

// unfiltered returns the paths that some edits in a repository store otherwise than a checkout would.
func unfiltered(ctx context.Context, g git.Runner, checkout, repo git.Repo, edits []edit) ([]string, error) {
	filters, err := filtersOf(ctx, g, checkout, Own)
	if err != nil {
		return nil, err
	}
	filterOf, err := filters.ofPaths(ctx, g, checkout, pathsOf(edits))
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool {
		return filterOf[e.path] == "" || !e.new.isFile() || e.new.id == e.old.id
	})
	small, err := readSmallBlobs(ctx, g, repo, edits)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range edits {
		name := filterOf[e.path]
		content, isSmall := small[e.new.id]
		stored := isSmall && (len(content) == 0 || bytes.HasPrefix(content, []byte(pointerStart)))
		if name != "lfs" && !filters.byName[name].IsLFS() {
			stored, err = filters.isStoredForm(ctx, g, repo, name, e)
		}
		if err != nil {
			return nil, err
		}
		if !stored {
			paths = append(paths, e.path)
		}
	}
	return paths, nil
}

// readSmallBlobs returns, by id, the new contents of some edits that are small enough to be LFS pointers.
func readSmallBlobs(ctx context.Context, g git.Runner, repo git.Repo, edits []edit) (map[string][]byte, error) {
	if len(edits) == 0 {
		return nil, nil
	}
	var all, small bytes.Buffer
	for _, e := range edits {
		all.WriteString(e.new.id + "\n")
	}
	out, err := g.Fed(&all).Run(ctx, repo, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	var ids []string
	sizes := map[string]int{}
	for pair := range slices.Chunk(strings.Fields(out), 2) {
		size, err := strconv.Atoi(pair[1])
		if err != nil {
			return nil, fmt.Errorf("the object %s is %s", pair[0], pair[1])
		}
		if size <= maxPointer {
			ids, sizes[pair[0]] = append(ids, pair[0]), size
			small.WriteString(pair[0] + "\n")
		}
	}
	rest, err := g.Fed(&small).Read(ctx, repo, math.MaxInt, "cat-file", "--batch=%(objectname)")
	if err != nil {
		return nil, err
	}
	// Each comes as its id and its content, each followed by a line break.
	contents := map[string][]byte{}
	for _, id := range ids {
		start := len(id) + 1
		contents[id], rest = rest[start:start+sizes[id]], rest[start+sizes[id]+1:]
	}
	return contents, nil
}

// isStoredForm reports whether the content that an edit leaves has been through a filter other than Git LFS.
func (f filters) isStoredForm(ctx context.Context, g git.Runner, repo git.Repo, name string, e edit) (bool, error) {
	content, err := g.Read(ctx, repo, math.MaxInt, "cat-file", "blob", e.new.id)
	if err != nil {
		return false, err
	}
	filter, defined := f.byName[name]
	switch {
	case len(content) == 0:
		return true, nil
	case isGitCrypt(name):
		return bytes.HasPrefix(content, []byte(cryptStart)), nil
	case !defined:
		return false, nil
	}
	return f.roundTrips(ctx, g, filter, e, content)
}

// roundTrips reports whether content is in a filter's stored form: the filter
// can restore something from it, or else would store it as it is.
func (f filters) roundTrips(ctx context.Context, g git.Runner, filter git.Filter, e edit, content []byte) (bool, error) {
	// The content may be in a submodule's repository alone, and the filter's attributes are in the checkout.
	id, err := g.Fed(bytes.NewReader(content)).Run(ctx, f.checkout, "hash-object", "-w", "--stdin", "--no-filters")
	if err != nil {
		return false, err
	}
	// Git would pass content through a failing filter that is not required.
	filter.Required = true
	filtering := g.Filtering(f.checkout, filter)
	if filter.Smudge != "" || filter.Process != "" {
		plain, err := g.Read(ctx, f.checkout, math.MaxInt, "cat-file", "--filters", "--path="+e.path, id)
		if err != nil {
			return false, err
		}
		restored, err := filtering.Read(ctx, f.checkout, math.MaxInt, "cat-file", "--filters", "--path="+e.path, id)
		if err != nil || !bytes.Equal(restored, plain) {
			return err == nil, ctx.Err()
		}
	}
	if filter.Clean == "" && filter.Process == "" {
		return true, nil
	}
	again, err := filtering.Fed(bytes.NewReader(content)).Run(ctx, f.checkout, "hash-object", "--stdin", "--path="+e.path)
	return err == nil && again == id, ctx.Err()
}
