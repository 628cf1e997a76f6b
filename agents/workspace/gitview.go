package workspace

import (
	"context"
	"log/slog"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/paths"
	"teamroom/room/store"
)

// openView gives a lent turn's commands a view of the project in place of its git directory. Other turns need none.
func (w *Workspace) openView(ctx context.Context, record Record, loose worktree.Loose) error {
	if record.Kind != driver.Lent {
		return nil
	}
	if err := record.Tree.View().Open(ctx, w.projects.Git(), w.agentName(), loose); err != nil {
		return explainToTeammate(err)
	}
	return nil
}

// gitView takes a lent turn's work out of its view and onto its branch.
type gitView struct {
	spec     Spec
	store    *store.Store
	ownerGit func() git.Runner
	notes    *Notes
	log      *slog.Logger
}

// close takes the work from a tree's view, if one is open, and notes what is not on the branch.
func (v gitView) close(ctx context.Context, tree worktree.Tree) error {
	report, err := tree.View().Close(context.WithoutCancel(ctx), v.ownerGit())
	v.note(report)
	return err
}

// closeUnlessNeeded is close for the end of a turn. The view stays open
// while a command that the turn left to `run` needs it.
func (v gitView) closeUnlessNeeded(ctx context.Context, tree worktree.Tree) error {
	all, err := store.Read(v.store, jobs.All)
	if err != nil {
		return err
	}
	needed := slices.ContainsFunc(all, func(job jobs.Job) bool {
		return job.Ended.IsZero() && job.Turn.Agent == v.spec.Agent && paths.Within(tree.Dir, job.Dir)
	})
	if !needed || v.spec.Isolated {
		return v.close(ctx, tree)
	}
	report, err := tree.View().Sync(ctx, v.ownerGit())
	v.note(report)
	return err
}

func (v gitView) note(report worktree.ViewReport) {
	v.notes.addReport(worktree.Report{Aside: report.Aside, EndedOn: report.EndedOn})
	if report.Unreadable == nil {
		return
	}
	v.log.Error("cannot take all of an agent's git", "kept", report.Kept, "why", report.Unreadable)
	v.notes.Add("Some of the agent's own commits or stashes could not be read, so only its files were taken. " +
		"Its owner's daemon.log says where its git is kept.")
}
