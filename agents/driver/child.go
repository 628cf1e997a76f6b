package driver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"teamroom/internal/base/proc"
)

const (
	maxLine = 64 << 20
	// exitTime is how long an agent gets to save its conversation and leave.
	exitTime = 3 * time.Second
)

// Child is an agent's program, which talks in lines of JSON.
type Child struct {
	process proc.Process
	stdout  io.Reader
	exited  chan struct{}
	state   string

	writing sync.Mutex
	stdin   io.WriteCloser
}

// Supervisor is the part of a Host that is told of a program, and takes what it says beside its protocol.
type Supervisor interface {
	io.Writer
	Spawned(proc.Process)
}

// Unwatched is the Supervisor of a program that runs outside any turn, as for a Lister.
type Unwatched struct{}

func (Unwatched) Write(p []byte) (int, error) { return len(p), nil }

// Spawned implements Supervisor.
func (Unwatched) Spawned(proc.Process) {}

// Spawn starts a program in a session of its own. Converse must follow.
func Spawn(path string, args []string, dir string, env proc.Env, host Supervisor) (*Child, error) {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, env, &syscall.SysProcAttr{Setsid: true}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	stderr, errErr := cmd.StderrPipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	if err := proc.Start(cmd); err != nil {
		return nil, err
	}
	c := &Child{stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	c.process, _ = proc.Of(cmd.Process.Pid)
	host.Spawned(c.process)
	go func() { _, _ = io.Copy(host, stderr) }()
	go func() {
		defer close(c.exited)
		// Unlike cmd.Wait, this leaves the last lines in the pipe to be read.
		exit, _ := cmd.Process.Wait()
		c.state = exit.String()
		// A process that it left behind may hold the pipes open.
		time.AfterFunc(exitTime, func() { _, _ = stdout.Close(), stderr.Close() })
	}()
	return c, nil
}

// Pipes returns its input and output, for a library that speaks its protocol.
func (c *Child) Pipes() (io.Writer, io.Reader) { return c.stdin, c.stdout }

// Receive returns its lines, until its output or ctx ends.
func (c *Child) Receive(ctx context.Context) <-chan []byte {
	lines := make(chan []byte)
	go func() {
		defer close(lines)
		scanner := bufio.NewScanner(c.stdout)
		scanner.Buffer(nil, maxLine)
		for scanner.Scan() {
			select {
			case lines <- bytes.Clone(scanner.Bytes()):
			case <-ctx.Done():
				return
			}
		}
	}()
	return lines
}

// Send writes a line. It ignores a failure: the process has gone, and its output will say so.
func Send[Line any](c *Child, line Line) {
	c.writing.Lock()
	defer c.writing.Unlock()
	_ = json.NewEncoder(c.stdin).Encode(line)
}

// Converse runs talk, which returns io.EOF if the output ends early, and then
// ends the program and all that it started. So does the end of ctx. Either way
// interrupt is called first.
func (c *Child) Converse(ctx context.Context, name string, talk func() error, interrupt func()) error {
	leave := sync.OnceFunc(func() {
		tree := c.process.Tree()
		deadline := time.AfterFunc(exitTime, func() { proc.Kill(c.process) })
		defer deadline.Stop()
		interrupt()
		_ = c.stdin.Close()
		<-c.exited
		proc.Kill(tree...)
		awaitEnd(tree)
	})
	defer context.AfterFunc(ctx, leave)()
	err := talk()
	go func() { _, _ = io.Copy(io.Discard, c.stdout) }()
	switch leave(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF):
		return DetailedFailure{Cause: Failure(fmt.Sprintf("%s ended without an answer (%s)", name, c.state)), Details: "what it printed is above"}
	}
	return err
}

// awaitEnd gives killed processes a moment to go, so that they write nothing more.
func awaitEnd(killed []proc.Process) {
	deadline := time.Now().Add(exitTime)
	for slices.ContainsFunc(killed, proc.Process.Alive) && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
}

// SignedIn runs a program's command that ends with 1 if nobody is signed in.
func SignedIn(ctx context.Context, env proc.Env, program string, args ...string) error {
	path, ok := env.Find(program)
	if !ok {
		return ErrNotInstalled
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = "/", env
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return ErrSignedOut
	}
	return err
}
