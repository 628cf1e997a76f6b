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
	// Stashes is the owner's entries, and Taken the commits of those that had to be put back.
	Stashes []stash
	Taken   []string
}

func (t Tree) sharedRefsFile() string { return filepath.Join(t.GitDir, "teamroom-refs.json") }

// BeginTurn notes the owner's refs, so that Commit can tell what the agent did to them.
func (t Tree) BeginTurn(ctx context.Context, g git.Runner) error {
	refs, err := t.readSharedRefs()
	if err != nil {
		return err
	}
	// An earlier turn's note stands while its work is not committed.
	if refs.Branches == nil {
		refs.Branches, err = t.branchTips(ctx, g)
		if err != nil {
			return err
		}
	}
	if t.Access == Own && refs.Stashes == nil {
		refs.Stashes, err = t.ownersStashes(ctx, g)
		if err != nil {
			return err
		}
	}
	return t.writeSharedRefs(refs)
}

func (t Tree) writeSharedRefs(refs sharedRefs) error {
	data, err := json.Marshal(refs)
	if err != nil {
		return err
	}
	return renameio.WriteFile(t.sharedRefsFile(), data, 0o600)
}

func (t Tree) readSharedRefs() (sharedRefs, error) {
	var refs sharedRefs
	data, err := os.ReadFile(t.sharedRefsFile())
	if errors.Is(err, fs.ErrNotExist) {
		return refs, nil
	}
	if err != nil {
		return refs, err
	}
	err = json.Unmarshal(data, &refs)
	return refs, err
}

func (t Tree) branchTips(ctx context.Context, g git.Runner) (map[string]string, error) {
	out, err := g.Run(ctx, t.Repo, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
	tips := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(out), 2) {
		tips[pair[0]] = pair[1]
	}
	return tips, err
}

// endTurn reports the other branches that the agent made or committed to, and drops the note of BeginTurn.
func (c *committing) endTurn(ctx context.Context) error {
	before, err := c.readSharedRefs()
	if err != nil || before.Branches == nil {
		return err
	}
	tips, err := c.branchTips(ctx, c.g)
	if err != nil {
		return err
	}
	log, err := c.readHeadLog(ctx, c.g)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		was, existed := before.Branches[name]
		// The owner and other agents make and move branches meanwhile.
		byAgent := log.made[tips[name]] || !existed && log.visited[name]
		if name != c.Branch && tips[name] != was && byAgent {
			c.report.Branches = append(c.report.Branches, name)
		}
	}
	return os.Remove(c.sharedRefsFile())
}
