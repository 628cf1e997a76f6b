package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/git"
)

// sharedRefs is what the git of an own turn shares with the owner's, as the turn began.
// It is kept in the tree's git directory until the turn's work is committed.
type sharedRefs struct {
	// Branches is the commit of each, by name.
	Branches map[string]string
	// Stashes is the owner's entries, and Taken the commits of those that the agent popped, dropped or applied.
	Stashes []stash
	Taken   []string
	// Applied says that the agent's git was seen to apply one.
	Applied bool
}

// take notes that an entry's changes must be kept out of the work.
func (refs *sharedRefs) take(stashed stash) {
	if !slices.Contains(refs.Taken, stashed.Commit) {
		refs.Taken = append(refs.Taken, stashed.Commit)
	}
}

// sharedRefsName is that of the file which holds them.
const sharedRefsName = "teamroom-refs.json"

func sharedRefsFile(repo git.Repo) string { return filepath.Join(repo.GitDir, sharedRefsName) }

// BeginTurn notes the owner's refs, so that Commit can tell what the agent did to them.
func (t Tree) BeginTurn(ctx context.Context, g git.Runner) error {
	refs, err := readSharedRefs(t.Repo)
	if err != nil {
		return err
	}
	// An earlier turn's note stands while its work is not committed.
	if refs.Branches == nil {
		refs.Branches, err = branchTips(ctx, g, t.Repo)
		if err != nil {
			return err
		}
	}
	if t.Access == Own && refs.Stashes == nil {
		refs.Stashes, err = ownersStashes(ctx, g, t.Repo)
		if err != nil {
			return err
		}
	}
	return writeSharedRefs(t.Repo, refs)
}

func writeSharedRefs(repo git.Repo, refs sharedRefs) error {
	data, err := json.Marshal(refs)
	if err != nil {
		return err
	}
	return renameio.WriteFile(sharedRefsFile(repo), data, 0o600)
}

func readSharedRefs(repo git.Repo) (sharedRefs, error) {
	var refs sharedRefs
	data, err := os.ReadFile(sharedRefsFile(repo))
	if errors.Is(err, fs.ErrNotExist) {
		return refs, nil
	}
	if err != nil {
		return refs, err
	}
	err = json.Unmarshal(data, &refs)
	return refs, err
}

func branchTips(ctx context.Context, g git.Runner, repo git.Repo) (map[string]string, error) {
	out, err := g.Run(ctx, repo, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
	tips := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(out), 2) {
		tips[pair[0]] = pair[1]
	}
	return tips, err
}

// endTurn reports the other branches that the agent made or committed to, and drops the note of BeginTurn.
func (c *committer) endTurn(ctx context.Context) error {
	before, err := readSharedRefs(c.files.Repo)
	if err != nil || before.Branches == nil {
		return err
	}
	tips, err := branchTips(ctx, c.g, c.files.Repo)
	if err != nil {
		return err
	}
	log, err := readHeadLog(ctx, c.g, c.files.Repo)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		was, existed := before.Branches[name]
		// The owner and other agents make and move branches meanwhile.
		byAgent := log.made[tips[name]] || !existed && log.visited[name]
		if name != c.branch && tips[name] != was && byAgent {
			c.report.Branches = append(c.report.Branches, name)
		}
	}
	return os.Remove(sharedRefsFile(c.files.Repo))
}
