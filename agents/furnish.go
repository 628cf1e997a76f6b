package agents

import (
	"context"
	"errors"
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
	// Paths is what their commands may read besides the project and the toolchains.
	Paths []string
	// Unsandboxed lets their commands run, each with a card, on a machine where no sandbox can start.
	Unsandboxed bool
}

var setups = store.NewTable[Setup]("agents.setups")

// SetupOf returns a space's set-up.
func SetupOf(tx *store.Tx, space room.SpaceID) Setup {
	s, _ := setups.Get(tx, space[:])
	return s
}

// SetSetup changes a space's set-up, for the trees that are made from now on.
func SetSetup(tx *store.Tx, space room.SpaceID, s Setup) { setups.Put(tx, space[:], s) }

// ready furnishes a new tree, and notes what is in any before the agent is.
func (t *turn) ready(ctx context.Context, at desk) error {
	if at.Kind == driver.AnswersOnly {
		return nil
	}
	if at.Kind == driver.Review {
		return t.noteOmitted(ctx, at.Tree)
	}
	fresh := at.Furnished != at.Tree.Dir
	var work []string
	if fresh {
		var err error
		work, err = t.workBeforeSetUp(ctx, at)
		if err != nil {
			return err
		}
		if err := t.furnish(ctx, at); err != nil {
			return err
		}
	}
	loose, err := at.Tree.Files().Loose(ctx, t.agents.machine.git)
	if err != nil {
		return err
	}
	if err := at.Tree.BeginTurn(ctx, t.agents.machine.git); err != nil {
		return err
	}
	since := at.Tree.Tip(ctx, t.agents.machine.git)
	t.updateDesk(func(now *desk) {
		now.Before, now.Since = loose.Without(at.Uncommitted), since
		if fresh {
			now.Furnished, now.Given = at.Tree.Dir, loose.Without(work)
		}
	})
	return nil
}

// workBeforeSetUp returns the entries of Loose for what a tree that was used before has
// gained since. Setting it up again must not make those pass for something it was given.
func (t *turn) workBeforeSetUp(ctx context.Context, at desk) ([]string, error) {
	if at.Since == "" {
		return nil, nil
	}
	loose, err := at.Tree.Files().Loose(ctx, t.agents.machine.git)
	var work []string
	for key := range loose {
		if _, given := at.Given[key]; !given {
			work = append(work, key)
		}
	}
	return work, err
}

// furnish gives a new tree its ignored files, and runs the set-up command there.
func (t *turn) furnish(ctx context.Context, at desk) error {
	m := t.agents.machine
	setup, err := store.Read(t.agents.store, func(tx *store.Tx) Setup { return SetupOf(tx, t.Ask.Stream.Space) })
	if err != nil {
		return err
	}
	left, err := at.Tree.Files().Include(ctx, m.git, at.Kind == driver.Yours, setup.Lent)
	if err != nil {
		return fmt.Errorf("%w: %w", driver.Failure("the files of .worktreeinclude could not be copied; its owner's daemon.log says why"), err)
	}
	t.notePaths("Left out, as they are not lent", left.NotLent)
	t.notePaths("Left out, as .worktreeinclude copies no repository", left.Uncopyable)
	if err := t.noteOmitted(ctx, at.Tree); err != nil {
		return err
	}
	if setup.Command == "" {
		return nil
	}
	if err := t.openView(ctx, at); err != nil {
		return err
	}
	if err := t.setUp(ctx, at, setup.Command); err != nil {
		return err
	}
	// The turn gets a new view, which knows of the ignored files that the command made.
	return t.closeView(ctx, at.Tree)
}

// noteOmitted says under the answer what a new tree lacks of the project.
func (t *turn) noteOmitted(ctx context.Context, tree worktree.Tree) error {
	omitted, err := tree.Files().Omitted(ctx, t.agents.machine.git)
	t.notePaths("Not decrypted, as their git filter is not lent or does not work here", omitted.Withheld)
	t.notePaths("Left as LFS pointers, as their content could not be had", omitted.Pointers)
	t.notePaths("Submodules left empty or out of date, as the owner's checkout lacks them or their commit", omitted.Submodules)
	return err
}

func (t *turn) setUp(ctx context.Context, at desk, line string) error {
	command := ownCommand{line: line, output: t, downloads: true, began: func() {
		t.Step("Setting up")
		t.logf("%s", line)
	}}
	// The command runs the tree's scripts, which others may have had changed.
	if at.Shared && at.Tree.Unlanded(ctx, t.agents.machine.git) {
		command.asked = &driver.Permission{Tool: "set-up", Title: "Run your set-up command on work that has not landed", Detail: line}
		command.downloads = false
	}
	exit, err := t.shell(ctx, at, command)
	switch {
	case errors.Is(err, errNotAllowed) || errors.Is(err, errNoCommands):
		t.footnote += "\n\nThe set-up command was not run."
		return context.Cause(ctx)
	case err != nil:
		return err
	case exit != 0:
		t.logf("It ended with the exit code %d", exit)
		return driver.Failure("the set-up command failed; its owner sees why with `teamroom debug " + t.request.Agent + "`")
	}
	return nil
}
