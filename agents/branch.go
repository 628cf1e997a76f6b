package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A branch travels as a git bundle that is a file of a message, so it reaches
// only those who may read that, through any of them, and goes when that is deleted.

// BundleFile is its name there.
const BundleFile = "branch.bundle"

// Branch is where a turn left its work.
type Branch struct {
	Name   string `cbor:"1,keyasint"`
	Base   string `cbor:"2,keyasint"`
	Commit string `cbor:"3,keyasint"`
}

// Pack returns a branch as a file, less the history of some commits.
func (a *Agents) Pack(ctx context.Context, tree worktree.Tree, less ...string) (room.File, error) {
	bundle, err := tree.History().Bundle(ctx, a.machine.git, less...)
	if err != nil {
		return room.File{}, err
	}
	defer bundle.Close()
	return a.files.Add(a.store.Device(), BundleFile, bundle)
}

// fetch returns the path of a file of one of a stream's messages.
func (a *Agents) fetch(ctx context.Context, in room.Stream, message room.ID, name string) (talk.Message, string, error) {
	m, err := store.Read(a.store, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, message); return m })
	i := slices.IndexFunc(m.Files, func(f room.File) bool { return f.Name == name })
	if err != nil || i < 0 || m.Stream != in || !m.Shown() {
		return m, "", errors.Join(err, driver.Failure("the message that carries the branch is deleted or held back"))
	}
	path, err := a.files.Fetch(ctx, m, i, func(int64) {})
	if err != nil {
		err = errors.Join(driver.Failure("no machine that has the branch can be reached"), err)
	}
	return m, path, err
}

// Bring gets commits into a project, from the bundles of some of a stream's messages.
func (a *Agents) Bring(ctx context.Context, project git.Repo, in room.Stream, bundles []room.ID, commits ...string) (why error) {
	lacks := func(commit string) bool { return commit != "" && !worktree.Has(ctx, a.machine.git, project, commit) }
	for _, id := range bundles[:min(len(bundles), room.MaxFiles)] {
		if !slices.ContainsFunc(commits, lacks) {
			break
		}
		why = errors.Join(why, a.unpack(ctx, project, in, id))
	}
	if !slices.ContainsFunc(commits, lacks) {
		return nil
	}
	for _, known := range []error{worktree.ErrLacksBase, worktree.ErrOtherRefs, worktree.ErrUnsound} {
		if errors.Is(why, known) {
			return fmt.Errorf("%w: %w", driver.Failure("the branch was not taken, as "+known.Error()), why)
		}
	}
	return errors.Join(why, driver.Failure("this checkout lacks the commit that the work builds on; its owner can pull it"))
}

func (a *Agents) unpack(ctx context.Context, project git.Repo, in room.Stream, message room.ID) error {
	m, path, err := a.fetch(ctx, in, message, BundleFile)
	if err != nil {
		return err
	}
	bundle, err := os.Open(path)
	if err != nil {
		return err
	}
	defer bundle.Close()
	writer := a.store.Rules().Person(m.Person)
	return worktree.Unbundle(ctx, a.machine.git, project, bundle, cmp.Or(writer.Login, writer.Handle))
}
