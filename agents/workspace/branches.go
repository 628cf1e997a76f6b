package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// BundleFile is the name under which a message has a branch as a git bundle.
	BundleFile = "branch.bundle"
	// DiffFile is the name under which a message has all that its branch changes.
	DiffFile = "changes.diff"

	// MaxAttached is how many pictures and documents go into or out of a turn.
	MaxAttached = 5
	// MaxAttachedSize is how many bytes such a file, or a diff, may have.
	MaxAttachedSize = 20 << 20
)

// Branch is where a turn left its work.
type Branch struct {
	Name   string `cbor:"1,keyasint"`
	Base   string `cbor:"2,keyasint"`
	Commit string `cbor:"3,keyasint"`
}

// Branches takes branches off this machine, and brings others' in. A branch travels as a git bundle that is a file of
// a message, so it reaches only those who may read that, through any of them, and goes when that is deleted.
type Branches struct {
	store   *store.Store
	files   *blob.Files
	git     git.Runner
	secrets func() text.Secrets
}

// Pack returns a branch as a file, less the history of some commits.
func (b *Branches) Pack(ctx context.Context, tree worktree.Tree, less ...string) (room.File, error) {
	bundle, err := tree.History().Bundle(ctx, b.git, less...)
	if err != nil {
		return room.File{}, err
	}
	defer bundle.Close()
	return b.files.Add(b.store.Device(), BundleFile, bundle)
}

// Diff returns a branch's diff as a file, with its secrets masked. It fails if that is too large.
func (b *Branches) Diff(ctx context.Context, tree worktree.Tree) (room.File, error) {
	diff, err := tree.History().Diff(ctx, b.git, MaxAttachedSize)
	if err != nil {
		return room.File{}, err
	}
	return b.files.Add(b.store.Device(), DiffFile, strings.NewReader(maskDiff(b.secrets(), string(diff))))
}

// RevisionOf returns the state of a branch that has some changes at a commit.
func RevisionOf(tree worktree.Tree, commit string, changes []worktree.Change) *room.Revision {
	revision := &room.Revision{Branch: tree.Branch, Base: tree.Base, Commit: commit, Files: len(changes)}
	for _, change := range changes {
		revision.Added += change.Added
		revision.Removed += change.Removed
	}
	return revision
}

// Post returns a message with no text yet, which has a branch's revision, and its diff and bundle if it has commits.
func (b *Branches) Post(ctx context.Context, tree worktree.Tree) (room.Message, error) {
	tip := tree.Tip(ctx, b.git)
	if err := worktree.Verify(ctx, b.git, tree.Project, tree.Base, tip); err != nil {
		return room.Message{}, err
	}
	changes, err := tree.History().Changes(ctx, b.git)
	if err != nil {
		return room.Message{}, err
	}
	diff, err := b.Diff(ctx, tree)
	if err != nil {
		return room.Message{}, err
	}
	message := room.Message{Revision: RevisionOf(tree, tip, changes), Files: []room.File{diff}}
	if tip == tree.Base {
		return message, nil
	}
	bundle, err := b.Pack(ctx, tree, tree.Base)
	message.Files = append(message.Files, bundle)
	return message, err
}

// document returns one of a branch's files, with its secrets masked. It is read from the commit, so a link leads nowhere.
func (b *Branches) document(ctx context.Context, tree worktree.Tree, name string, secrets text.Secrets) (room.File, error) {
	content, err := tree.History().Read(ctx, b.git, name, MaxAttachedSize)
	if err != nil {
		return room.File{}, err
	}
	if utf8.Valid(content) {
		content = []byte(secrets.MaskFile(string(content)))
	}
	return b.files.Add(b.store.Device(), path.Base(name), bytes.NewReader(content))
}

// AttachedDiff returns the diff that one of a stream's messages has.
func (b *Branches) AttachedDiff(ctx context.Context, in room.Stream, id room.ID) ([]byte, error) {
	_, file, err := b.fetch(ctx, in, id, DiffFile)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

// errUnreachable says that a message's bundle or diff could not be fetched.
const errUnreachable = driver.Failure("no machine that has the branch can be reached")

// fetch returns one of a stream's messages, and the path of its file of some name.
func (b *Branches) fetch(ctx context.Context, in room.Stream, id room.ID, name string) (talk.Message, string, error) {
	message, err := store.Read(b.store, func(tx *store.Tx) talk.Message {
		message, _ := talk.Get(tx, id)
		return message
	})
	index := slices.IndexFunc(message.Files, func(f room.File) bool { return f.Name == name })
	if err != nil || index < 0 || message.Stream != in || !message.Shown() {
		return talk.Message{}, "", errors.Join(err, driver.Failure("the message that carries the branch is deleted or held back"))
	}
	file, err := b.files.Fetch(ctx, message, index, func(int64) {})
	if err != nil {
		return talk.Message{}, "", fmt.Errorf("%w: %w", errUnreachable, err)
	}
	return message, file, nil
}

// Bring gets commits into a project, from the bundles of some of a stream's messages.
func (b *Branches) Bring(ctx context.Context, project git.Repo, in room.Stream, bundles []room.ID, commits ...string) error {
	missing := func(commit string) bool { return commit != "" && !worktree.Has(ctx, b.git, project, commit) }
	var failures error
	for _, id := range bundles[:min(len(bundles), room.MaxFiles)] {
		if !slices.ContainsFunc(commits, missing) {
			break
		}
		failures = errors.Join(failures, b.unpack(ctx, project, in, id))
	}
	if !slices.ContainsFunc(commits, missing) {
		return nil
	}
	for _, known := range []error{worktree.ErrLacksBase, worktree.ErrOtherRefs, worktree.ErrUnsound} {
		if errors.Is(failures, known) {
			return fmt.Errorf("%w: %w", driver.Failure("the branch was not taken, as "+known.Error()), failures)
		}
	}
	if errors.Is(failures, errUnreachable) {
		return failures
	}
	return errors.Join(failures, driver.Failure("this checkout lacks the commit that the work builds on; its owner can pull it"))
}

func (b *Branches) unpack(ctx context.Context, project git.Repo, in room.Stream, id room.ID) error {
	message, file, err := b.fetch(ctx, in, id, BundleFile)
	if err != nil {
		return err
	}
	bundle, err := os.Open(file)
	if err != nil {
		return err
	}
	defer bundle.Close()
	writer := b.store.Rules().Person(message.Person)
	return worktree.Unbundle(ctx, b.git, project, bundle, cmp.Or(writer.Login, writer.Handle))
}
