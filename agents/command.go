package agents

import (
	"context"
	"errors"
	"io"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/agents/workspace"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	// commandTime is how long a set-up command or a check may run.
	commandTime = 15 * time.Minute
	// checkID is the id under which a check shows among a turn's commands.
	checkID = "check"
)

// errNotAllowed says that the owner has denied a shellCommand.
var errNotAllowed = errors.New("its owner did not allow it")

// shell runs the commands that teamroom itself runs in a turn's tree: the set-up command and a job's check.
type shell struct {
	request     *request
	machine     *Machine
	confinement *confinement
	host        driver.Host
	placement   *placement
	progress    *progress
	masker      *masker
	notes       *workspace.Notes
	log         *turnLog
}

type shellCommand struct {
	line string
	// permission, if set, is what the owner must allow first.
	permission *driver.Permission
	// downloads lets the command reach public hosts unasked.
	downloads bool
	// began is called as the command starts.
	began  func()
	output io.Writer
}

// runSetup runs a space's set-up command. It implements workspace.RunSetup.
func (s *shell) runSetup(ctx context.Context, record workspace.Record, line string) error {
	command := shellCommand{line: line, output: s.log, downloads: true, began: func() {
		s.host.Step("Setting up")
		s.log.printf("%s", line)
	}}
	// The command runs the tree's scripts, which others may have had changed.
	if record.Shared && record.Tree.Unlanded(ctx, s.machine.git) {
		command.permission = &driver.Permission{Tool: "set-up", Title: "Run your set-up command on work that has not landed", Detail: line}
		command.downloads = false
	}
	exit, err := s.run(ctx, record, command)
	switch {
	case errors.Is(err, errNotAllowed) || errors.Is(err, errNoCommands):
		s.notes.Add("The set-up command was not run.")
		return context.Cause(ctx)
	case err != nil:
		return err
	case exit != 0:
		s.log.printf("It ended with the exit code %d", exit)
		return driver.Failure("the set-up command failed; its owner sees why with `teamroom debug " + s.request.agent() + "`")
	}
	return nil
}

// runCheck runs a job's check if the owner allows it, and notes how it went. It returns the check if it ran, even with an error.
func (s *shell) runCheck(ctx context.Context, record workspace.Record, line string) (*Ran, error) {
	output := &proc.Ending{Most: maxOutput + text.LookBehind}
	exit, err := s.run(ctx, record, shellCommand{
		line:       line,
		permission: &driver.Permission{Tool: "a check", Title: driver.RunCommand, Detail: line},
		began:      func() { s.host.Began(checkID, line) },
		output:     checkOutput{host: s.host, soFar: output},
	})
	if errors.Is(err, errNotAllowed) || errors.Is(err, errNoCommands) {
		s.notes.Add("Its check was not allowed to run.")
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	s.host.Ended(checkID, exit)
	check, _ := s.progress.lastRan()
	note := "Check: " + check.String()
	if exit != 0 {
		note += "\n````\n" + s.masker.known().MaskEnd(output.String(), maxOutput) + "\n````"
	}
	s.notes.Add(note)
	return &check, context.Cause(ctx)
}

// checkOutput shows a check's output as it comes.
type checkOutput struct {
	host  driver.Host
	soFar *proc.Ending
}

func (c checkOutput) Write(more []byte) (int, error) {
	n, err := c.soFar.Write(more)
	c.host.Printed(checkID, c.soFar.String())
	return n, err
}

// run runs a command in the tree, within a sandbox unless the turn is the owner's own, and returns its exit code.
func (s *shell) run(ctx context.Context, record workspace.Record, command shellCommand) (int, error) {
	token := s.request.token()
	words := []string{"/bin/sh", "-c", command.line}
	env := s.machine.Lender.Keyless()
	var box *sandbox.Box
	if record.Kind != driver.Yours {
		var err error
		box, err = s.confinement.openSandbox(ctx, record, sandbox.Gate{Ask: s.confinement.askForHost, Public: command.downloads}, token)
		if err != nil {
			return 0, err
		}
		defer s.confinement.closeSandbox(box)
		env = driver.Plain(env)
	}
	if box != nil {
		words = append(box.Prefix(), words...)
	}
	confined := driver.Turn{Sandbox: box}
	if command.permission != nil {
		command.permission.Sandbox = confined.Held()
		if s.host.Permit(ctx, *command.permission) != nil {
			return 0, errNotAllowed
		}
	}
	command.began()
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	tail := &proc.Ending{Most: maxLog}
	cmd := proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir = record.Tree.Dir
	cmd.Env = env.With(token)
	cmd.Stdout = io.MultiWriter(command.output, tail)
	cmd.Stderr = cmd.Stdout
	cmd.Cancel = func() error {
		proc.Kill(proc.Marked(token)...)
		return nil
	}
	if err := proc.Start(cmd); err != nil {
		return 0, err
	}
	// A process that has already ended is not found, and needs no tracking.
	process, _ := proc.Of(cmd.Process.Pid)
	s.placement.setProcess(process)
	_ = cmd.Wait() // the exit code says how it ended
	confined.ExplainBlocked(s.host, tail.String())
	return cmd.ProcessState.ExitCode(), nil
}
