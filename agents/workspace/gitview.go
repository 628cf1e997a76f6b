package workspace

import (
	"context"
	"slices"

	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/worktree"
	"teamroom/room/store"
)

// OpenView gives a lent turn's commands a view of the project in place of its git directory. Other turns need none.
func (w *Workspace) OpenView(ctx context.Context, record Record) error {
	if record.Kind != driver.Lent {
		return nil
	}
	if err := record.Tree.View().Open(ctx, w.projects.Git(), w.agentName()); err != nil {
		return explainToTeammate(err)
	}
	return nil
}

// closeView takes the work from a tree's view, if one is open, and notes what is not on the branch.
func (w *Workspace) closeView(ctx context.Context, tree worktree.Tree) error {
	report, err := tree.View().Close(context.WithoutCancel(ctx), w.projects.Git())
	w.noteView(report)
	return err
}

// endView is closeView for the end of a turn. The view stays open while a command that the turn left to `run` needs it.
func (w *Workspace) endView(ctx context.Context, tree worktree.Tree) error {
	all, err := store.Read(w.store, jobs.All)
	if err != nil {
		return err
	}
	needed := slices.ContainsFunc(all, func(job jobs.Job) bool {
		return job.Ended.IsZero() && job.Turn.Agent == w.spec.Agent && Within(tree.Dir, job.Dir)
	})
	if !needed || w.spec.Isolated {
		return w.closeView(ctx, tree)
	}
	report, err := tree.View().Sync(ctx, w.projects.Git())
	w.noteView(report)
	return err
}

func (w *Workspace) noteView(report worktree.ViewReport) {
	w.Notes.addReport(worktree.Report{Aside: report.Aside, EndedOn: report.EndedOn})
	if report.Unreadable == nil {
		return
	}
	w.daemonLog.Error("cannot take all of an agent's git", "kept", report.Kept, "why", report.Unreadable)
	w.Notes.Add("Some of the agent's own commits or stashes could not be read, so only its files were taken. " +
		"Its owner's daemon.log says where its git is kept.")
}
