package agents

import (
	"context"
	"errors"
	"io"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
)

// commandTime is how long a set-up command or a check may run.
const commandTime = 15 * time.Minute

// ownCommand is a command that teamroom itself runs in a tree: a set-up command or a check.
type ownCommand struct {
	line string
	// asked, if set, is what the owner must allow first.
	asked *driver.Permission
	// downloads lets it reach public hosts unasked.
	downloads bool
	// began is called as it starts.
	began  func()
	output io.Writer
}

// errNotAllowed says that the owner has denied an ownCommand.
var errNotAllowed = errors.New("its owner did not allow it")

// shell runs a command in the tree, in a lent turn within a sandbox, and returns its exit code.
func (t *turn) shell(ctx context.Context, at desk, c ownCommand) (int, error) {
	m := t.agents.machine
	words, env := []string{"/bin/sh", "-c", c.line}, m.Keyless()
	var box *sandbox.Box
	if at.Kind != driver.Yours {
		var err error
		box, err = t.openSandbox(ctx, at, sandbox.Gate{Ask: t.askForHost, Public: c.downloads}, t.token())
		if err != nil {
			return 0, err
		}
		defer t.closeSandbox(box)
		env = driver.Plain(env)
	}
	if box != nil {
		words = append(box.Prefix(), words...)
	}
	if c.asked != nil {
		c.asked.Sandbox = driver.Turn{Sandbox: box}.Held()
		if t.Permit(ctx, *c.asked) != nil {
			return 0, errNotAllowed
		}
	}
	c.began()
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	end := &proc.Ending{Most: maxLog}
	output := io.MultiWriter(c.output, end)
	cmd := proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = at.Tree.Dir, env.With(t.token()), output, output
	cmd.Cancel = func() error {
		proc.Kill(proc.Marked(t.token())...)
		return nil
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	p, _ := proc.Of(cmd.Process.Pid)
	m.update(func() { t.process = p })
	_ = cmd.Wait() // the exit code tells
	driver.Turn{Sandbox: box}.ExplainBlocked(t, end.String())
	return cmd.ProcessState.ExitCode(), nil
}
