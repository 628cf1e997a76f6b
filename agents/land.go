package agents

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// Work is a branch that one of this machine's agents made in a thread.
type Work struct {
	worktree.Tree
	// Shared says that others asked for some of it.
	Shared bool
	at     *turn
	desk   desk
}

// WorkIn returns the work of this machine's agent that was asked last in a message's thread.
func (a *Agents) WorkIn(tx *store.Tx, message room.Event) (Work, error) {
	why := errors.New("no agent has a branch in that thread")
	for _, asked := range slices.Backward(Turns(tx, message)) {
		t := &turn{agents: a, Turn: asked, job: a.jobs[asked.Task.Job], request: request{Agent: asked.Agent.Agent}}
		if t.apart() {
			continue
		} else if asked.Agent.Device != tx.Device() {
			why = fmt.Errorf("that work is on %s's machine; here, `diff` shows what it changes", tx.Rules().Handle(asked.Agent.Person))
		} else if at, _ := desks.Get(tx, []byte(t.desk())); at.Tree.Branch != "" {
			return Work{at.Tree, at.Shared, t, at}, nil
		}
	}
	return Work{}, why
}

// hold keeps turns away from a desk until release is called.
func (m *Machine) hold(desk string) (release func(), err error) {
	m.update(func() {
		for t := range m.turns {
			if t.desk() == desk {
				err = errors.New("the agent is at work in that thread; wait for it, or stop it")
			}
		}
		if err == nil {
			m.held[desk]++
		}
	})
	return func() { m.update(func() { m.held[desk]-- }) }, err
}

// Git returns the runner whose commits are the owner's: by the name and address that
// git's settings give in each repository, and else by their handle and login.
func (a *Agents) Git() git.Runner {
	me := a.store.Me()
	return a.machine.git.WithDefaultUser(me.Handle, me.Login)
}

// commitByHand commits what the owner has changed by hand in a desk's tree: not a new
// file, unless they added it or a turn made it.
func (a *Agents) commitByHand(ctx context.Context, at desk, released ...string) (worktree.Report, error) {
	g := a.Git()
	if _, err := os.Stat(at.Tree.GitDir); errors.Is(err, fs.ErrNotExist) {
		return worktree.Report{}, nil
	}
	if _, err := at.Tree.Files().Restore(ctx, g); err != nil {
		return worktree.Report{}, err
	}
	loose, err := at.Tree.Files().Loose(ctx, g)
	if err != nil {
		return worktree.Report{}, err
	}
	message := "Changes made by hand"
	if len(released) > 0 {
		message = "Release " + listPaths(released)
	}
	start := worktree.Start{Given: at.Given, Before: loose.Without(at.Uncommitted), Checked: at.Checked, Secrets: a.secretsOf(at), Released: released}
	return at.Tree.Commit(ctx, g, message, start)
}

// commit is commitByHand for the work's desk, which it brings up to date. The caller holds the desk.
func (w Work) commit(ctx context.Context, released ...string) (worktree.Report, error) {
	a := w.at.agents
	if err := w.closeView(ctx); err != nil {
		return worktree.Report{}, err
	}
	at, err := w.at.deskNow()
	if err != nil {
		return worktree.Report{}, err
	}
	report, err := a.commitByHand(ctx, at, released...)
	if err != nil {
		return report, w.explainToOwner(err)
	}
	tip := w.Tip(ctx, a.machine.git)
	w.at.updateDesk(func(at *desk) {
		at.Checked, at.Held = tip, report.Held
		// A new file that is held is no longer staged, and must still count as work.
		at.Uncommitted = worktree.WithUntracked(at.Uncommitted, report.Held)
	})
	return report, nil
}

// complete commits what is left in the work's tree, and fails if the branch is then not all of the work.
func (w Work) complete(ctx context.Context) error {
	report, err := w.commit(ctx)
	if err != nil {
		return err
	}
	if len(report.Filtered) > 0 {
		return fmt.Errorf("nothing was changed, as the changes to %s cannot be stored through your git filter. Have the agent undo them, or take the rest with `git merge %s` and copy them from %s",
			listPaths(report.Filtered), w.Branch, w.Dir)
	}
	if len(report.Decrypted) > 0 {
		return fmt.Errorf("nothing was changed, as %s would be committed in the clear with the content of an encrypted file. Have the agent cover it in .gitattributes or undo it. If you mean it to be readable, commit it yourself in %s",
			listPaths(report.Decrypted), w.Dir)
	}
	if len(report.Submodules) > 0 {
		return w.submoduleRefusal(ctx, report.Submodules)
	}
	return nil
}

// idleFor is how long after its last turn a tree is removed, if nothing would be lost.
const idleFor = 7 * 24 * time.Hour

// sweep removes the trees that have been idle for a week, now and once a day.
func (a *Agents) sweep(ctx context.Context) {
	for ok := true; ok; ok = wake.Sleep(ctx, 24*time.Hour) {
		for _, at := range store.ReadOr(a.store, nil, desks.All) {
			if at.Tree.Dir == "" || at.Key == "" || a.store.Now().Sub(at.Used) < idleFor {
				continue
			}
			if release, err := a.machine.hold(at.Key); err == nil {
				if at.Tree.Remove(ctx, a.machine.git, at.Given) {
					if err := a.store.Update(func(tx *store.Tx) error { desks.Delete(tx, []byte(at.Key)); return nil }); err != nil {
						a.log.Warn("cannot forget a removed worktree; the next turn finds it gone", "why", err)
					}
				}
				release()
			}
		}
	}
}

// Touched lists the files that the work changes.
func (w Work) Touched(ctx context.Context) ([]worktree.Change, error) {
	return w.History().Changes(ctx, w.at.agents.machine.git)
}

// Interactive is the command that opens the agent's own screen. Only a
// conversation of the owner's own is taken up with their settings.
func (w Work) Interactive() ([]string, error) {
	m := w.at.agents.machine
	d := m.driver(w.desk.Engine)
	if d == nil {
		return nil, errors.New("that agent has no screen of its own, or is no longer offered here")
	}
	command := d.Interactive("")
	if w.desk.Kind == driver.Yours {
		command = d.Interactive(w.desk.Session)
	}
	path, found := m.env.Find(command[0])
	if !found {
		return nil, explain(d, driver.ErrNotInstalled)
	}
	return append([]string{path}, command[1:]...), nil
}

// Land merges the work into the branch that the owner has checked out. The
// worktree and its branch then go, if nothing would be lost.
func (w Work) Land(ctx context.Context) (landing worktree.Landing, removed bool, err error) {
	a := w.at.agents
	release, err := a.machine.hold(w.at.desk())
	if err != nil {
		return landing, false, err
	}
	defer release()
	g := a.Git()
	if err := w.complete(ctx); err != nil {
		return landing, false, err
	}
	at, err := w.at.deskNow()
	if err != nil {
		return landing, false, err
	}
	if len(at.Held) > 0 && w.Tip(ctx, g) == w.Base {
		return landing, false, fmt.Errorf("the branch has nothing to land, as these files may have secrets and are held: %s. `teamroom files --release PATH` commits one", listPaths(at.Held))
	}
	if w.Tip(ctx, g) == w.Base {
		return landing, false, errors.New("the branch has nothing to land")
	}
	landing, err = w.Merge(ctx, g)
	if err != nil {
		return landing, false, err
	}
	if _, err := a.store.Write(landed.Draft(w.at.Header(), struct{}{})); err != nil {
		a.log.Warn("cannot record a landing", "branch", w.Branch, "why", err)
	}
	removed = landing.Unfinished == nil && w.Remove(ctx, g, w.desk.Given)
	if removed {
		w.at.updateDesk(func(at *desk) { *at = desk{} })
	}
	return landing, removed, nil
}

// LandingNotes returns what a thread is told of a landing beside its branch, with a leading space, or "".
func LandingNotes(landing worktree.Landing) string {
	var notes string
	if len(landing.Submodules) > 0 {
		notes += " These submodules have new commits, which must be pushed before the branch is: " + listPaths(landing.Submodules) + "."
	}
	notes += submoduleFolderNotes(landing)
	if landing.Unfinished != nil {
		notes += " Some files of the checkout could not be brought up to date; `git status` there shows them."
	}
	return notes
}

// Propose is that of Agents, for the work as it now is.
func (w Work) Propose(ctx context.Context) (string, error) {
	release, err := w.at.agents.machine.hold(w.at.desk())
	if err != nil {
		return "", err
	}
	defer release()
	if err := w.complete(ctx); err != nil {
		return "", err
	}
	return w.at.agents.Propose(ctx, w.Tree)
}

// Propose pushes a branch and opens a pull request with the owner's gh. It
// returns the request's address.
func (a *Agents) Propose(ctx context.Context, w worktree.Tree) (string, error) {
	m := a.machine
	gh, found := m.env.Find("gh")
	if !found {
		return "", fmt.Errorf("gh is not on the daemon's PATH; install it and run `teamroom daemon stop`, or push %s yourself", w.Branch)
	}
	if err := w.Push(ctx, a.Git()); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, gh, "pr", "create", "--head="+w.Branch, "--fill")
	cmd.Dir, cmd.Env = w.Project.Dir, m.env.Without("GIT_DIR", "GIT_WORK_TREE").With("GH_PROMPT_DISABLED=1")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s is pushed, but gh says: %s", w.Branch, text.Clip(string(exit.Stderr), 300))
	}
	return strings.TrimSpace(string(out)), err
}
