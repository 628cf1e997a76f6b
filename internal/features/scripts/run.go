package scripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	runTime   = 10 * time.Minute
	maxOutput = 1 << 20
	// maxReason is the most of a script's output that goes in the error of its failure.
	maxReason = 300
)

// run runs the script with no shell between, and returns what its mode shows.
func (s Script) run(ctx context.Context, env proc.Env, args []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, runTime, fmt.Errorf("%s was stopped after %s", s.Name, room.Duration(runTime)))
	defer cancel()
	dir := s.workingDir(env.Get("HOME"))
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("%s is to run in %s, which is not there", s.Name, dir)
	}

	stdout := &proc.Ending{Most: maxOutput}
	stderr := &proc.Ending{Most: maxOutput}
	cmd := proc.Command(ctx, s.Path, args...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if s.Mode == FullOutput {
		cmd.Stderr = stdout
	}
	err := cmd.Run()

	lines := linesOf(stdout)
	shown := s.Mode.pick(lines)
	switch {
	case ctx.Err() != nil:
		return shown, context.Cause(ctx)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the interpreter on the first line of %s is not there", s.Path)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		reason := cmp.Or(last(linesOf(stderr)), last(lines))
		return shown, fmt.Errorf("%s failed (%w) %s", s.Name, err, text.Clip(reason, maxReason))
	}
	return shown, nil
}

// workingDir returns the folder that the header names, which is taken from the script's own if it is relative.
func (s Script) workingDir(home string) string {
	switch {
	case s.Dir == "~" || strings.HasPrefix(s.Dir, "~/"):
		return home + s.Dir[1:]
	case filepath.IsAbs(s.Dir):
		return s.Dir
	}
	return filepath.Join(filepath.Dir(s.Path), s.Dir)
}

// pick returns what the mode shows of an output's lines.
func (m Mode) pick(lines []string) string {
	switch m {
	case FullOutput:
		return strings.Join(lines, "\n")
	case Inline:
		return lines[0]
	default:
		return last(lines)
	}
}

// linesOf returns at least one line, with no escape codes. Of a line that was drawn again and again, the last form stays.
func linesOf(output *proc.Ending) []string {
	lines := strings.Split(strings.TrimRight(ansi.Strip(output.String()), "\r\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndex(line, "\r")+1:]
	}
	return lines
}

func last(lines []string) string { return lines[len(lines)-1] }
