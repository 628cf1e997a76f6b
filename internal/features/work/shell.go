package work

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"teamroom/agents/driver"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/serve"
)

// shell says what the client is to run in a thread's worktree.
func (d Deps) shell(req *serve.Request, in api.ShellInput) (api.Launch, error) {
	work, err := d.findWork(req, in.ID)
	if err != nil {
		return api.Launch{}, err
	}
	tree := work.Tree
	if _, err := os.Stat(tree.Dir); err != nil {
		return api.Launch{}, errors.New("the worktree was deleted; the agent's next turn there makes it again")
	}
	switch {
	case in.Edit != "":
		file := filepath.Join(tree.Dir, in.Edit)
		if !driver.Inside(tree.Dir, file) {
			return api.Launch{}, errors.New("that file is not in the worktree")
		}
		// The editor starts outside the tree, whose settings for it may be anyone's.
		return api.Launch{Dir: tree.Project.Dir, File: file}, nil
	case in.Agent:
		return d.agentScreen(req, work)
	}
	return api.Launch{Dir: tree.Dir}, confirmShared(req, work)
}

func confirmShared(req *serve.Request, work threadWork) error {
	if !work.Shared {
		return nil
	}
	return req.Confirm("Others asked for the work there. Its hooks, settings and scripts can run as you, " +
		"and they can have the agent read what you leave there. Open the worktree?")
}

// agentScreen returns the agent's own screen, and reserves the work for it. A command in a shell becomes that screen and
// keeps its pid, which is how the daemon knows for how long it is open. So a TUI is given that very command to run.
func (d Deps) agentScreen(req *serve.Request, work threadWork) (api.Launch, error) {
	command, err := d.Drivers.Interactive(work.Session())
	if err != nil {
		return api.Launch{}, err
	}
	if err := reserveForScreen(req, work, proc.Process{}); err != nil {
		return api.Launch{}, err
	}
	if err := confirmShared(req, work); err != nil {
		return api.Launch{}, err
	}
	if req.InTUI() {
		return api.Launch{Dir: work.Tree.Dir, Command: d.screenCommand(work)}, nil
	}
	client, _ := proc.Of(req.PID) // a client that has gone opens no screen
	return api.Launch{Dir: work.Tree.Dir, Command: command}, reserveForScreen(req, work, client)
}

func reserveForScreen(req *serve.Request, work threadWork, screen proc.Process) error {
	err := work.ReserveForScreen(req.Context, screen)
	if !errors.Is(err, workspace.ErrAtWork) {
		return err
	}
	if req.InTUI() {
		return errors.New("the agent is at work here; reply to steer it, or /stop it and then open its screen")
	}
	return fmt.Errorf("the agent is at work in that thread; steer it with `teamroom say --thread %s TEXT`, "+
		"or run `teamroom stop %[1]s` and then open its screen", work.message.Root().Short())
}

// screenCommand is `teamroom shell --agent` for some work, once any question has been answered. It names teamroom's
// folder, as a new pane of tmux does not have the TUI's environment.
func (d Deps) screenCommand(work threadWork) []string {
	command := []string{
		"/usr/bin/env", "TEAMROOM_HOME=" + d.State, d.Program,
		api.Shell.Name, work.message.ID.String(), "--agent", "--team", d.Store.Rules().Team.String(),
	}
	if work.Shared {
		command = append(command, "--yes")
	}
	return command
}
