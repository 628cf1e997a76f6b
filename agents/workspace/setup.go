package workspace

import (
	"context"
	"fmt"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/room"
	"teamroom/room/store"
)

// Setup is how this machine makes a space's new worktrees ready. It is never sent.
type Setup struct {
	Command string
	// Lent is the patterns of the ignored files that lent turns get.
	Lent []string
	// Paths is what lent turns' commands may read besides the project and the toolchains.
	Paths []string
	// Unsandboxed lets lent turns' commands run, each with a card, on a machine where no sandbox can start.
	Unsandboxed bool
	// Localhost lets lent turns' commands, on macOS, reach the machine's localhost and its certificate service.
	Localhost bool
}

var setups = store.NewTable[Setup]("agents.setups")

// SetupsTable returns the name of the table of the spaces' set-ups.
func SetupsTable() string { return setups.Name() }

const errNotIncluded driver.Failure = "the files of .worktreeinclude could not be copied; its owner's daemon.log says why"

// SetupOf returns a space's set-up.
func SetupOf(tx *store.Tx, space room.SpaceID) Setup {
	setup, _ := setups.Get(tx, space[:])
	return setup
}

// SetSetup changes a space's set-up, for the trees that are made from now on.
func SetSetup(tx *store.Tx, space room.SpaceID, setup Setup) { setups.Put(tx, space[:], setup) }

// Setup returns the set-up of the workspace's space.
func (w *Workspace) Setup() (Setup, error) {
	return store.Read(w.store, func(tx *store.Tx) Setup { return SetupOf(tx, w.spec.Ask.Stream.Space) })
}

// RunSetup runs a space's set-up command in a workspace's tree.
type RunSetup func(ctx context.Context, record Record, command string) error

// Prepare sets up a new tree, records what is in any tree before the agent is, and opens a lent turn's view.
func (w *Workspace) Prepare(ctx context.Context, record Record, run RunSetup) error {
	if record.Kind == driver.AnswersOnly {
		return nil
	}
	if record.Kind == driver.Review {
		return w.noteOmitted(ctx, record.Tree)
	}
	needsSetup := record.Furnished != record.Tree.Dir
	pristine, err := w.staysPristine(ctx, record)
	if err != nil {
		return err
	}
	var earlierWork []string
	if needsSetup && !pristine {
		earlierWork, err = w.workBeforeSetup(ctx, record)
		if err != nil {
			return err
		}
		if err := w.setUpTree(ctx, record, run); err != nil {
			return err
		}
	}
	loose := worktree.Loose{}
	if !pristine {
		loose, err = record.Tree.Files().Loose(ctx, w.git)
		if err != nil {
			return err
		}
	}
	if err := record.Tree.BeginTurn(ctx, w.git); err != nil {
		return err
	}
	tip := record.Tree.Tip(ctx, w.git)
	w.stored.tryUpdate(func(stored *Record) {
		stored.Before = loose.Without(record.Uncommitted)
		stored.Since = tip
		if needsSetup {
			stored.Furnished = record.Tree.Dir
			stored.Given = loose.Without(earlierWork)
		}
	})
	return w.openView(ctx, record, loose)
}

// staysPristine reports whether the tree was just seen to be exactly its commit, and has no set-up that could change that.
func (w *Workspace) staysPristine(ctx context.Context, record Record) (bool, error) {
	tree := record.Tree
	if w.made.pristineAt == "" || w.made.dir != tree.Dir || tree.Files().HasIncludes() {
		return false, nil
	}
	setup, err := w.Setup()
	if err != nil || setup.Command != "" {
		return false, err
	}
	return tree.Tip(ctx, w.git) == w.made.pristineAt, nil
}

// workBeforeSetup returns the entries of Loose for what a tree that was used before has
// gained since. Setting it up again must not make those pass for something it was given.
func (w *Workspace) workBeforeSetup(ctx context.Context, record Record) ([]string, error) {
	if record.Since == "" {
		return nil, nil
	}
	loose, err := record.Tree.Files().Loose(ctx, w.git)
	if err != nil {
		return nil, err
	}
	var work []string
	for entry := range loose {
		if _, given := record.Given[entry]; !given {
			work = append(work, entry)
		}
	}
	return work, nil
}

// setUpTree gives a new tree its ignored files, and runs the set-up command there.
func (w *Workspace) setUpTree(ctx context.Context, record Record, run RunSetup) error {
	setup, err := w.Setup()
	if err != nil {
		return err
	}
	leftOut, err := record.Tree.Files().Include(ctx, w.git, record.Kind == driver.Yours, setup.Lent)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotIncluded, err)
	}
	w.Notes.addPaths("Left out, as they are not lent", leftOut.NotLent)
	w.Notes.addPaths("Left out, as .worktreeinclude copies no repository", leftOut.Uncopyable)
	if err := w.noteOmitted(ctx, record.Tree); err != nil {
		return err
	}
	if setup.Command == "" {
		return nil
	}
	if record.Kind == driver.Lent {
		loose, err := record.Tree.Files().Loose(ctx, w.git)
		if err != nil {
			return err
		}
		if err := w.openView(ctx, record, loose); err != nil {
			return err
		}
	}
	if err := run(ctx, record, setup.Command); err != nil {
		return err
	}
	// The turn gets a new view, which knows of the ignored files that the command made.
	return w.view.close(ctx, record.Tree)
}

// noteOmitted notes what a new tree lacks of the project.
func (w *Workspace) noteOmitted(ctx context.Context, tree worktree.Tree) error {
	omitted, err := tree.Files().Omitted(ctx, w.git)
	w.Notes.addPaths("Not decrypted, as their git filter is not lent or does not work here", omitted.Withheld)
	w.Notes.addPaths("Left as LFS pointers, as their content could not be had", omitted.Pointers)
	w.Notes.addPaths("Submodules left empty or out of date, as the owner's checkout lacks them or their commit", omitted.Submodules)
	return err
}
