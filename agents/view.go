package agents

import (
	"context"
	"os"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/worktree"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/store"
)

// A lent turn's commands have a view of the project in place of its git directory. See worktree.View.

// viewVariables keep the owner's git settings from a lent turn's commands. Git LFS keeps what it stores in a folder.
func viewVariables(lfsStorage string) proc.Env {
	return proc.Env{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=lfs.storage", "GIT_CONFIG_VALUE_0=" + lfsStorage,
	}
}

// gitDisabled makes git fail as it starts, by a setting that it cannot parse. It is for an agent's own
// process, which may run `git status` outside the sandbox. That would obey the settings of any repository
// that a command had made in the worktree. Within the sandbox, viewVariables replace it.
var gitDisabled = proc.Env{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=git runs only in the sandbox", "GIT_CONFIG_VALUE_0="}

// openView gives a lent turn its git.
func (t *turn) openView(ctx context.Context, at desk) error {
	if at.Kind != driver.Lent {
		return nil
	}
	author := room.Speaker(t.agents.store.Me().Handle, t.request.Agent)
	if err := at.Tree.View().Open(ctx, t.agents.Git(), author); err != nil {
		return explainToTeammate(err)
	}
	return nil
}

// closeView takes the work from a tree's view, if one is open, and says under the answer what is not on the branch.
func (t *turn) closeView(ctx context.Context, tree worktree.Tree) error {
	report, err := tree.View().Close(context.WithoutCancel(ctx), t.agents.Git())
	t.noteView(report)
	return err
}

// endView is closeView for the end of a turn. The view stays open while a command that the turn left to `run` needs it.
func (t *turn) endView(ctx context.Context, tree worktree.Tree) error {
	all, err := store.Read(t.agents.store, jobs.All)
	if err != nil {
		return err
	}
	needed := slices.ContainsFunc(all, func(job jobs.Job) bool {
		return job.Ended.IsZero() && job.Turn.Agent == t.request.Agent && within(tree.Dir, job.Dir)
	})
	if !needed || t.apart() {
		return t.closeView(ctx, tree)
	}
	report, err := tree.View().Sync(ctx, t.agents.Git())
	t.noteView(report)
	return err
}

func (t *turn) noteView(report worktree.ViewReport) {
	t.noteReport(worktree.Report{Aside: report.Aside, EndedOn: report.EndedOn})
	if report.Unreadable == nil {
		return
	}
	t.agents.log.Error("cannot take all of an agent's git", "kept", report.Kept, "why", report.Unreadable)
	t.footnote += "\n\nSome of the agent's own commits or stashes could not be read, so only its files were taken. Its owner's daemon.log says where its git is kept."
}

// closeView closes a view that a turn left open, and tells the thread what is not on the branch.
func (w Work) closeView(ctx context.Context) error {
	if err := w.at.closeView(ctx, w.Tree); err != nil || w.at.footnote == "" {
		return err
	}
	return w.at.agents.store.Update(func(tx *store.Tx) error {
		_, err := Notice(tx, w.at.Ask.Event, w.at.key("view "+w.Tip(ctx, w.at.agents.Git())), room.Message{Text: strings.TrimSpace(w.at.footnote)})
		return err
	})
}
