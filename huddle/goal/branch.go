package goal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// All that git does for a goal is done without a checkout, so it runs nothing
// that is in the branch. Each thing is done before the event that tells of it, and
// is harmless to do again.

// Branch is the name of the goal's.
func (g Goal) Branch() string {
	m, _ := room.Said.Read(g.Ask.Event) // as it was asked, whatever its edits
	return workspace.BranchName("goal", m.Text, g.Ask.ID)
}

// LocalBranch is the name that the goal's branch has or would have on this machine, where another branch may block its own.
func (gs *Goals) LocalBranch(ctx context.Context, g Goal) string {
	project, err := gs.project(ctx, g)
	if err != nil {
		return g.Branch()
	}
	branch, err := worktree.Named(ctx, gs.git, project, g.Branch(), g.Base)
	if err != nil {
		return g.Branch()
	}
	return branch.Branch
}

func (gs *Goals) project(ctx context.Context, g Goal) (git.Repo, error) {
	folder, err := store.Read(gs.store, func(tx *store.Tx) string { return workspace.Folder(tx, g.Ask.Stream.Space) })
	if folder == "" {
		return git.Repo{}, cmp.Or[error](err, driver.Failure("this machine has no folder for the space; name one with `teamroom space add`"))
	}
	return gs.agents.Projects.Open(ctx, folder)
}

// held tells the thread, once, why the goal cannot go on for now. It is tried again.
func (k keeping) held(ctx context.Context, err error) error {
	why, fit := errors.AsType[driver.Failure](err)
	if !fit {
		why = "git failed on the machine that keeps it, whose daemon.log says why"
	}
	if ctx.Err() != nil {
		return err
	}
	return errors.Join(err, k.seat.Tell("held "+string(why), "The goal is held up, and nothing is lost: "+string(why)+"."))
}

// begin fixes the goal's base, and sends it to the machines that lack it.
func (k keeping) begin(ctx context.Context) error {
	project, err := k.project(ctx, k.goal)
	if err != nil {
		return k.held(ctx, err)
	}
	onto := worktree.DefaultBranch(ctx, k.git, project)
	b := base{Commit: worktree.Bare(project, onto, "").Tip(ctx, k.git)}
	branch, err := worktree.Named(ctx, k.git, project, k.goal.Branch(), b.Commit)
	if err != nil {
		return k.held(ctx, err)
	}
	var samples [][]string
	for _, bid := range k.goal.Bids {
		samples = append(samples, bid.Has)
	}
	var files []room.File
	if err = branch.Point(ctx, k.git, b.Commit); err == nil {
		if shared := worktree.Shared(ctx, k.git, project, b.Commit, samples); shared != b.Commit {
			files = make([]room.File, 1)
			files[0], err = k.agents.Branches.Pack(ctx, branch, shared)
		}
	}
	if err != nil {
		return k.held(ctx, err)
	}
	return k.store.Update(func(tx *store.Tx) error {
		said, err := k.goal.Notice(tx, "base", fmt.Sprintf("%s plans this. It is built on `%s` as %s's machine has it, and merged there.",
			roster.NameOf(tx.Rules(), k.goal.Chosen[0].Agent), onto, tx.Me().Handle), false, files...)
		if len(files) > 0 {
			b.Bundle = said
		}
		_, failed := tx.Write(based.Draft(k.goal.Header(), b).Keyed(k.goal.Key("base")))
		return errors.Join(err, failed)
	})
}

// merge takes a step's approved commit into the goal's branch, or sends it back.
func (k keeping) merge(ctx context.Context, p Progress) error {
	project, err := k.project(ctx, k.goal)
	if err != nil {
		return k.held(ctx, err)
	}
	branch, err := worktree.Named(ctx, k.git, project, k.goal.Branch(), k.goal.Base)
	if err != nil {
		return k.held(ctx, err)
	}
	attempt := p.Attempt()
	m := merge{Attempt: attempt.Ask.ID, Work: Work(attempt)}
	var files []room.File
	err = k.agents.Branches.Bring(ctx, project, k.goal.Ask.Stream, last(p.Reviews).Task.Bundles, k.goal.Tip, m.Work)
	if why, fit := errors.AsType[driver.Failure](err); fit && ctx.Err() == nil {
		m.Refusal, m.Unusable, err = string(why), true, nil
	} else if err == nil && !worktree.Within(ctx, k.git, project, attempt.Task.Base, m.Work) {
		m.Refusal, m.Unusable, err = "it was not built on the commit that it was given", true, ctx.Err()
	} else if err == nil {
		files, err = k.join(ctx, branch, p, &m)
	}
	if err != nil {
		return k.held(ctx, err)
	}
	return k.store.Update(func(tx *store.Tx) (err error) {
		words := fmt.Sprintf("Step %d is merged: %s", p.Number, text.Clip(p.Title, 100))
		if m.Refusal != "" {
			words = fmt.Sprintf("Step %d goes back, as %s.", p.Number, m.Refusal)
		}
		said, err := k.goal.Notice(tx, "merge "+m.Attempt.String(), words, false, files...)
		if len(files) > 0 {
			m.Bundle = said
		}
		_, failed := tx.Write(merged.Draft(k.goal.Header(), m).Keyed(k.goal.Key("merge " + m.Attempt.String())))
		return errors.Join(err, failed)
	})
}

func (k keeping) join(ctx context.Context, branch worktree.Tree, p Progress, m *merge) ([]room.File, error) {
	// The branch is ahead after a crash, or if its owner has added to it.
	tip := k.goal.Tip
	if now := branch.Tip(ctx, k.git); now != "" && worktree.Within(ctx, k.git, branch.Project, tip, now) {
		tip = now
	}
	err := worktree.Verify(ctx, k.git, branch.Project, tip, m.Work)
	unfiltered, isUnfiltered := errors.AsType[worktree.Unfiltered](err)
	if isUnfiltered {
		m.Refusal, m.Unusable = text.Clip(unfiltered.Error(), 400), true
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	message := fmt.Sprintf("Merge step %d: %s", p.Number, text.Clip(p.Title, 60))
	commit, err := worktree.Join(ctx, k.agents.Projects.Git(), branch.Project, tip, m.Work, message)
	if files, conflicts := errors.AsType[worktree.Conflict](err); conflicts {
		m.Refusal = "it conflicts with what was merged meanwhile, in " + text.Clip(strings.Join(files, ", "), 300)
		return nil, nil
	}
	if m.Commit = commit; err != nil || commit == k.goal.Tip {
		return nil, err
	}
	// Its owner may have added commits of their own.
	if err := worktree.Verify(ctx, k.git, branch.Project, k.goal.Tip, tip); err != nil {
		return nil, errors.Join(driver.Failure("a commit that was added to its branch got round a git filter"), err)
	}
	if err := branch.Point(ctx, k.git, commit); err != nil {
		return nil, errors.Join(driver.Failure("its branch cannot be moved while it is checked out"), err)
	}
	bundle, err := k.agents.Branches.Pack(ctx, branch, k.goal.Base)
	return []room.File{bundle}, err
}

// branch returns the goal's branch on this machine, which is made if it is another's goal.
func (gs *Goals) branch(ctx context.Context, g Goal) (worktree.Tree, error) {
	project, err := gs.project(ctx, g)
	if err == nil {
		err = gs.agents.Branches.Bring(ctx, project, g.Ask.Stream, g.Bundles, g.Base, g.Tip)
	}
	var branch worktree.Tree
	if err == nil {
		branch, err = worktree.Named(ctx, gs.git, project, g.Branch(), g.Base)
	}
	if err == nil && branch.Tip(ctx, gs.git) == "" {
		err = branch.Point(ctx, gs.git, g.Tip)
	} else if err == nil && !worktree.Within(ctx, gs.git, project, g.Tip, branch.Tip(ctx, gs.git)) {
		err = driver.Failure(branch.Branch + " was moved away from what the goal built; delete that branch, and it is made again")
	}
	if why, fit := errors.AsType[driver.Failure](err); fit {
		return branch, why
	}
	return branch, err
}

// finish says that all steps are merged.
func (k keeping) finish(ctx context.Context) error {
	branch, err := k.branch(ctx, k.goal)
	if err != nil {
		return k.held(ctx, err)
	}
	changes, err := branch.History().Changes(ctx, k.git)
	if err != nil {
		return k.held(ctx, err)
	}
	words := "Every step is merged. `/land` by " + k.store.Me().Handle +
		" brings it to the default branch, and an agent that is asked here goes on from it." + workspace.Summary(branch.Branch, changes)
	if k.goal.Tip == k.goal.Base {
		words = "Every step has ended, but none changed a file, so there is nothing to land."
	}
	if k.options.Settings().Push {
		words += k.push(ctx, branch)
	}
	var files []room.File
	diff, err := k.diffOf(ctx, branch)
	if err != nil {
		words += "\n\nIts diff is not attached, as it is too large or has a file that a git filter should have stored."
	} else {
		files = append(files, diff)
	}
	return k.store.Update(func(tx *store.Tx) error {
		said, err := agents.Notice(tx, k.goal.Ask.Event, k.goal.Key("notice ready"), room.Message{
			Text: words, Files: files, Mentions: []room.Mention{{Person: k.goal.Ask.Person}},
			Revision: workspace.RevisionOf(branch, k.goal.Tip, changes),
		})
		_, failed := tx.Write(finished.Draft(k.goal.Header(), said).Keyed(k.goal.Key("ready")))
		return errors.Join(err, failed, ctx.Err())
	})
}

// push sends the goal's branch to origin, and returns a paragraph that says how that went.
func (k keeping) push(ctx context.Context, branch worktree.Tree) string {
	if err := branch.Push(ctx, k.agents.Projects.Git()); err != nil {
		return "\n\nIt could not be pushed to `origin`; `/pr` tries again, and says why."
	}
	return "\n\nIt is pushed to `origin`."
}

func (k keeping) diffOf(ctx context.Context, branch worktree.Tree) (room.File, error) {
	if err := worktree.Verify(ctx, k.git, branch.Project, branch.Base, branch.Tip(ctx, k.git)); err != nil {
		return room.File{}, err
	}
	return k.agents.Branches.Diff(ctx, branch)
}

// Result returns the branch of a goal that is ready.
func (gs *Goals) Result(ctx context.Context, g Goal) (worktree.Tree, error) {
	if !g.Ready {
		return worktree.Tree{}, errors.New("not every step of that goal is merged; `teamroom goals` shows how it stands")
	}
	if err := gs.refuseIfLandedHere(ctx, g); err != nil {
		return worktree.Tree{}, err
	}
	return gs.branch(ctx, g)
}

// refuseIfLandedHere fails if a goal has landed and this machine's default branch has its changes. After a squash git cannot tell.
func (gs *Goals) refuseIfLandedHere(ctx context.Context, g Goal) error {
	if !g.Landed {
		return nil
	}
	project, err := gs.project(ctx, g)
	if err != nil {
		return err
	}
	if !worktree.Has(ctx, gs.git, project, g.Tip) {
		return nil
	}
	main, err := worktree.DefaultWith(ctx, gs.git, project, g.Tip)
	if err != nil || main == "" {
		return err
	}
	return errors.New("that goal has landed already")
}

// Land merges a goal into this machine's default branch. On
// the machine that keeps the goal, that ends it.
func (gs *Goals) Land(ctx context.Context, g Goal, how worktree.How) (worktree.Landing, error) {
	branch, err := gs.Result(ctx, g)
	if err != nil {
		return worktree.Landing{}, err
	}
	done, err := branch.MergeInto(ctx, gs.agents.Projects.Git(), worktree.DefaultBranch(ctx, gs.git, branch.Project), how)
	if err != nil {
		return worktree.Landing{}, err
	}
	return done, gs.store.Update(func(tx *store.Tx) error {
		words := fmt.Sprintf("Landed `%s` on %s's `%s`.", branch.Branch, tx.Me().Handle, done.Onto)
		_, err := g.Notice(tx, "landed", words+workspace.LandingNotes(done)+elsewhere(tx, g), false)
		if g.Keeper == tx.Device() {
			err = errors.Join(err, g.endAsLanded(tx, landing{}))
		}
		return err
	})
}

func elsewhere(tx *store.Tx, g Goal) string {
	if keeper, _ := tx.Rules().Device(g.Keeper); g.Keeper != tx.Device() && !g.Landed {
		return " The goal stays open until " + tx.Rules().Handle(keeper.Person) + " lands it too."
	}
	return ""
}

// landUnasked is tried once.
func (k keeping) landUnasked(ctx context.Context) error {
	const key = "not landed"
	told, err := k.seat.Told(key)
	if err != nil || told {
		return err
	}
	if _, err := k.Land(ctx, k.goal, worktree.How{}); err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return k.seat.Tell(key, "It could not be landed by itself, and nothing was changed. `/land` tries again, and says why.")
}
