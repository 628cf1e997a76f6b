package worktree

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// Why a bundle is not taken.
var (
	ErrLacksBase = errors.New("its bundle builds on a commit that this checkout lacks")
	ErrOtherRefs = errors.New("its bundle names other refs than one branch of teamroom's")
	ErrUnsound   = errors.New("its bundle is damaged")
)

var (
	wholeHash = lazyregexp.New(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	ownBranch = lazyregexp.New(`^refs/heads/(teamroom(/[\w-][\w.-]*)+)$`)
	notInRef  = lazyregexp.New(`[^\w@+.-]|^\.|\.\.|\.lock$`)
)

// Has reports whether a project has a commit. A teammate's word for one must
// pass here before git is given it: only a whole hash does.
func Has(ctx context.Context, g git.Runner, project git.Repo, commit string) bool {
	if !wholeHash.MatchString(commit) {
		return false
	}
	kind, _ := g.Run(ctx, project, "cat-file", "-t", commit)
	return kind == "commit"
}

// Bundle returns the branch's history, less that of some commits. The caller must Verify it first.
func (h History) Bundle(ctx context.Context, g git.Runner, less ...string) (io.ReadCloser, error) {
	dir, err := os.MkdirTemp("", "teamroom-bundle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "bundle")
	create := []string{"bundle", "create", "--quiet", path, refOf(h.branch), "--not"}
	if _, err := g.Run(ctx, h.project, append(create, less...)...); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	renamed, err := h.underOwnName(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{renamed, file}, nil
}

// underOwnName returns a bundle in which the branch is under teamroom/, as Unbundle
// takes no other. It is elsewhere if one of the project's branches blocked that name.
func (h History) underOwnName(bundle io.Reader) (io.Reader, error) {
	if ownBranch.MatchString(refOf(h.branch)) {
		return bundle, nil
	}
	rest := bufio.NewReader(bundle)
	var header strings.Builder
	for {
		line, err := rest.ReadString('\n')
		if err != nil {
			return nil, err
		}
		header.WriteString(strings.Replace(line, " "+refOf(h.branch)+"\n", " refs/heads/teamroom/"+h.branch+"\n", 1))
		if line == "\n" {
			return io.MultiReader(strings.NewReader(header.String()), rest), nil
		}
	}
}

// Unbundle takes a teammate's branch in under refs/team/LOGIN. Before git 2.46 a
// fetch from a bundle checks no object, so its pack is indexed here, strictly.
func Unbundle(ctx context.Context, g git.Runner, project git.Repo, bundle io.Reader, login string) error {
	r := bufio.NewReader(bundle)
	var commit, branch string
	for n := 0; ; n++ {
		raw, err := r.ReadSlice('\n')
		line := strings.TrimSuffix(string(raw), "\n")
		hash, ref, _ := strings.Cut(line, " ")
		if err != nil || n > 1000 || n == 0 && !strings.HasSuffix(line, " git bundle") {
			return ErrUnsound
		} else if line == "" {
			break
		}
		switch m := ownBranch.FindStringSubmatch(ref); {
		case n == 0 || strings.HasPrefix(line, "@object-format="):
		case strings.HasPrefix(hash, "-") && !Has(ctx, g, project, hash[1:]):
			return ErrLacksBase
		case strings.HasPrefix(hash, "-"):
		case m == nil || commit != "":
			return ErrOtherRefs
		default:
			commit, branch = hash, m[1]
		}
	}
	if _, err := g.Fed(r).Run(ctx, project, "index-pack", "--stdin", "--fix-thin", "--strict"); err != nil || !Has(ctx, g, project, commit) {
		return errors.Join(ErrUnsound, err)
	}
	_, err := g.Run(ctx, project, "update-ref", fmt.Sprintf("refs/team/%s/%s", notInRef.ReplaceAllString(login, "_"), branch), commit)
	return err
}

// Sample returns some of a branch's commits, ever further apart, by which another
// machine can tell what a bundle for this one may leave out.
func Sample(ctx context.Context, g git.Runner, project git.Repo, branch string) (sample []string) {
	out, _ := g.Run(ctx, project, "rev-list", "--first-parent", "--max-count=4096", "refs/heads/"+branch, "--")
	history := strings.Fields(out)
	for n := 1; n < len(history); n *= 2 {
		sample = append(sample, history[n-1])
	}
	return append(sample, history[max(0, len(history)-1):]...)
}

// Shared returns the newest of a commit's history that is in each of some samples' too.
// One that has nothing in common with the project is passed over.
func Shared(ctx context.Context, g git.Runner, project git.Repo, commit string, samples [][]string) string {
	for _, sample := range samples {
		if i := slices.IndexFunc(sample[:min(len(sample), 16)], func(c string) bool { return Has(ctx, g, project, c) }); i >= 0 {
			common, _ := g.Run(ctx, project, "merge-base", commit, sample[i])
			commit = cmp.Or(common, commit)
		}
	}
	return commit
}
