package tools

import (
	"context"
	"fmt"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

const (
	commandTime = 15 * time.Minute
	// commandID is how the host knows the one command that runs.
	commandID = "run"
)

func (s *Set) run(ctx context.Context, in map[string]string) (string, error) {
	s.running.Lock()
	defer s.running.Unlock()
	line := in["command"]
	if s.turn.Plan && !s.turn.TreeIsReadOnly() && !approval.OnlyReads(line) {
		s.host.Did(driver.Action{Kind: driver.Denied, Subject: line, Failure: approval.OnlyReadsAdvice})
		return "", driver.Failure(approval.OnlyReadsAdvice)
	}
	if err := s.host.Permit(ctx, driver.Permission{Tool: "run", Title: driver.RunCommand, Detail: line, Sandbox: s.turn.Held()}); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	words := []string{s.options.Shell, "-c", line}
	if s.turn.Sandbox != nil {
		words = append(s.turn.Sandbox.Prefix(), words...)
	}
	out := &output{set: s, kept: proc.Ending{Most: driver.MaxResult / 2}}
	cmd := proc.Command(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.turn.Dir, s.options.Env, out, out
	if err := proc.Start(cmd); err != nil {
		return "", err
	}
	process, _ := proc.Of(cmd.Process.Pid) // one that has already ended needs no ending
	s.host.Spawned(process)
	s.host.Began(commandID, line)
	_ = cmd.Wait() // the exit code tells
	exit, printed := cmd.ProcessState.ExitCode(), out.kept.String()
	s.show(printed)
	if ctx.Err() != nil && exit < 0 {
		s.host.Ended(commandID, driver.Killed)
		return fmt.Sprintf("It was ended before it had finished; a command may take %.0f minutes\n%s", commandTime.Minutes(), printed), nil
	}
	s.host.Ended(commandID, exit)
	return fmt.Sprintf("Exit code %d\n%s%s", exit, printed, s.turn.ExplainBlocked(s.host, printed)), nil
}

func (s *Set) show(printed string) {
	if s.options.Mask != nil {
		printed = s.options.Mask(printed)
	}
	s.host.Printed(commandID, printed)
}

// output keeps the end of what a command prints, and shows it as it comes.
type output struct {
	set  *Set
	kept proc.Ending
}

func (o *output) Write(more []byte) (int, error) {
	n, err := o.kept.Write(more)
	o.set.show(o.kept.String())
	return n, err
}
