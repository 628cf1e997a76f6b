package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// maxListed is how many files the summary of a diff names.
const maxListed = 10

// result is what a turn left in its tree.
type result struct {
	summary string
	changed int
	files   []room.File
	branch  Branch
}

// settle commits the tree, and says under the answer what is not in that commit.
// It goes on when life ends. Then, or if the turn has not answered, it asks the owner nothing.
func (t *turn) settle(life context.Context, answered bool) result {
	ctx := context.WithoutCancel(life)
	var at desk
	var message string
	var spawned bool
	err := t.agents.store.View(func(tx *store.Tx) error {
		r, _ := queue.Get(tx, t.request.key())
		at, _ = desks.Get(tx, []byte(t.desk()))
		message = Subject(t.Words(tx)) + "\n\nAsked by " + tx.Rules().Handle(t.asker) + " in teamroom."
		spawned = r.Spawned
		return nil
	})
	if err != nil {
		t.agents.log.Error("cannot read a turn's state", "ask", t.Ask.ID.Short(), "why", err)
		return result{summary: "\n\nAny work is still in the worktree, as teamroom could not read its own store."}
	}
	t.undoHalfMadeTree(ctx, at)
	if err := t.endView(ctx, at.Tree); err != nil {
		t.agents.log.Error("cannot take a turn's work from its git", "ask", t.Ask.ID.Short(), "why", err)
		return result{summary: "\n\nThe work could not be committed. It is still in the worktree, and its owner's daemon.log says why."}
	}
	if !spawned || at.Kind != driver.Yours && at.Kind != driver.Lent {
		if t.apart() && at.Tree.Dir != "" {
			t.discard(ctx, at.Tree, false)
		}
		return result{}
	}
	report, err := t.commit(ctx, &at, message)
	t.noteReport(report)
	if err == nil && answered && t.apart() && len(report.Held) > 0 && t.askToRelease(life, at.Tree, report.Held) {
		at.Since = at.Tree.Tip(ctx, t.agents.machine.git)
		report, err = t.commit(ctx, &at, message, report.Held...)
	}
	t.noteHeld(report.Held)
	var r result
	if err == nil {
		r, err = t.present(ctx, at.Tree)
	}
	unfinished, isUnfinished := errors.AsType[worktree.Unfinished](err)
	if isUnfinished {
		return result{summary: t.unfinishedNote(unfinished)}
	}
	if err != nil {
		t.agents.log.Error("cannot commit a turn's work", "ask", t.Ask.ID.Short(), "why", err)
		owner := t.agents.store.Me().Handle
		return result{summary: fmt.Sprintf("\n\nThe work could not be committed to `%s`. It is still in the worktree, and %s's daemon.log says why.", at.Tree.Branch, owner)}
	}
	if t.apart() {
		t.endTaskTree(ctx, at, report)
	}
	return r
}

// commit commits the tree, and brings its desk up to date.
func (t *turn) commit(ctx context.Context, at *desk, message string, released ...string) (worktree.Report, error) {
	g := t.git()
	if err := at.Tree.Files().ClearLocks(); err != nil {
		return worktree.Report{}, err
	}
	start := worktree.Start{Commit: at.Since, Given: at.Given, Before: at.Before, Checked: at.Checked, Secrets: t.agents.secretsOf(*at), Released: released}
	report, err := at.Tree.Commit(ctx, g, message, start)
	if t.apart() {
		return report, err
	}
	at.Uncommitted, at.Checked = nil, cmp.Or(at.Checked, at.Since)
	if err == nil {
		at.Checked = at.Tree.Tip(ctx, g)
	}
	if err != nil || len(report.Incomplete())+len(report.Held) > 0 {
		loose, looseErr := at.Tree.Files().Loose(ctx, g)
		at.Uncommitted, err = loose.NewSince(at.Before), errors.Join(err, looseErr)
	}
	at.Tree = at.Tree.Rebased(ctx, g)
	t.updateDesk(func(now *desk) {
		now.Tree, now.Uncommitted = at.Tree, at.Uncommitted
		now.Checked, now.Held = at.Checked, report.Held
		if report.Restored {
			now.Furnished = ""
		}
	})
	return report, err
}

func (t *turn) noteReport(report worktree.Report) {
	if report.Restored {
		t.footnote += "\n\nThe worktree lost its `.git` during the turn, so its missing files were written again, and not committed as deleted."
	}
	if report.Squashed {
		t.footnote += "\n\nThe agent's own commits were replaced by one, so that their files go through the owner's git filters."
	}
	if report.SquashedSecret {
		t.footnote += "\n\nThe agent's own commits were replaced by one, as they may have had a secret."
	}
	t.notePaths("Not on the branch, as the agent put them aside in the repository", report.Aside)
	if report.EndedOn != "" {
		t.footnote += "\n\nThe agent ended on " + report.EndedOn + ". The worktree is back on its own branch, which got only what the agent changed."
	}
	if report.StashRestored {
		t.footnote += "\n\nAn entry of the owner's was popped or dropped from `git stash` during the turn, and is back there. " +
			"Its changes were taken out of the worktree, and any commits that the agent made were replaced by one."
	}
	if report.StashApplied && !report.StashRestored {
		t.footnote += "\n\nAn entry of the owner's was applied from `git stash` during the turn, and is no part of the work. " +
			"Its changes were taken out of the worktree, and any commits that the agent made were replaced by one."
	}
	t.notePaths("Not committed, as they have the content of an encrypted file and would not be encrypted", report.Decrypted)
	t.notePaths("Deleted, as they are empty and read-only, like the files that a sandbox leaves behind", report.Removed)
	t.notePaths("The agent also made or committed to these branches, which stay in the owner's repository", report.Branches)
	t.notePaths("Not committed, as git or the owner's checkout ignores them", report.Ignored)
	t.notePaths("Not committed, as they are repositories of their own", report.Repositories)
	t.notePaths("Not committed, as git must store them through a filter, such as git-crypt or LFS, that this turn cannot use or that the branch turns off", report.Filtered)
	t.notePaths("Not committed, as the owner's checkout has no up-to-date copy of these submodules to keep the changes in", report.Submodules)
}

// notePaths names some paths under the answer, if there are any.
func (t *turn) notePaths(what string, paths []string) {
	if len(paths) > 0 {
		t.footnote += "\n\n" + what + ": " + listPaths(paths)
	}
}

// listPaths names the first of some paths, and counts the rest.
func listPaths(paths []string) string {
	list := text.Clip(strings.Join(paths[:min(len(paths), maxListed)], ", "), 600)
	if len(paths) > maxListed {
		list += fmt.Sprintf(" and %d more", len(paths)-maxListed)
	}
	return list
}

// present returns what the thread is shown of a tree's branch.
func (t *turn) present(ctx context.Context, tree worktree.Tree) (result, error) {
	g := t.agents.machine.git
	changes, err := tree.History().Changes(ctx, g)
	if err != nil {
		return result{}, err
	}
	r := result{summary: Summary(tree.Branch, changes), changed: len(changes)}
	tip := tree.Tip(ctx, g)
	if tip == t.since || tip == tree.Base {
		return r, nil
	}
	err = worktree.Verify(ctx, g, tree.Project, tree.Base, tip)
	unfiltered, isUnfiltered := errors.AsType[worktree.Unfiltered](err)
	if isUnfiltered {
		t.notePaths("The branch and its diff are not attached, as its commits have these without the owner's git filter", unfiltered)
		return r, nil
	}
	if err != nil {
		return result{}, err
	}
	r.files = t.attach(ctx, tree, cmp.Or(t.since, tree.Base))
	r.branch = Branch{tree.Branch, tree.Base, tip}
	return r, nil
}

// endTaskTree deletes a task's tree, unless it holds work that is nowhere else.
func (t *turn) endTaskTree(ctx context.Context, at desk, report worktree.Report) {
	g := t.agents.machine.git
	if len(report.Incomplete())+len(report.Repositories)+len(report.Held) > 0 || at.Tree.Files().HasUnsavedSubmodule(ctx, g) {
		t.footnote += "\n\nIts worktree stays, as it has work that is in no commit of the branch; `git worktree list` shows it."
		return
	}
	if len(report.Ignored) > 0 {
		t.footnote += "\n\nThe ignored files were deleted with its worktree."
	}
	t.discard(ctx, at.Tree, at.Tree.Tip(ctx, g) != at.Tree.Base)
}

func (t *turn) discard(ctx context.Context, tree worktree.Tree, keepBranch bool) {
	if err := tree.Discard(ctx, t.agents.machine.git, keepBranch); err != nil {
		t.logf("Its tree stays: %v", err)
	}
}

// Subject is a request's first line, less the name that it begins with.
func Subject(words string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(words), "\n")
	if strings.HasPrefix(line, "@") {
		_, line, _ = strings.Cut(line, " ")
	}
	return cmp.Or(text.Clip(text.Secrets{}.MaskFile(line), 72), "Work from a teamroom thread")
}

// Summary names a branch, and lists what it changes.
func Summary(branch string, changes []worktree.Change) string {
	if len(changes) == 0 {
		return ""
	}
	var list strings.Builder
	var added, removed int
	for i, c := range changes {
		added, removed = added+c.Added, removed+c.Removed
		if i < maxListed {
			fmt.Fprintf(&list, "\n- `%s` +%d −%d", strings.ReplaceAll(text.Line(c.Path), "`", "'"), c.Added, c.Removed)
		} else if i == maxListed {
			fmt.Fprintf(&list, "\n- and %d more", len(changes)-maxListed)
		}
	}
	return fmt.Sprintf("\n\nBranch `%s`\n%s changed, +%d −%d%s", branch, text.Count(len(changes), "file", "files"), added, removed, &list)
}
