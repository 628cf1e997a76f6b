// Package jobs runs long commands in the daemon, keeps their output, and says when they end.
//
// A Caller makes a Plan of an Order, which is where a lent turn is held to its worktree. An agent's plan is then confined and
// put before the owner (plan.go). Jobs runs it (this file).
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/paths"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	maxRunning = 8
	// The newest maxKept are kept, each with up to maxOutput: its start and its end.
	maxKept, maxOutput, tailSize = 50, 50 << 20, 4 << 10
	// variable marks a job's processes.
	variable = "TEAMROOM_JOB"
)

// Job is a command, and who is to hear of its end.
type Job struct {
	ID, Dir string
	Command []string
	// Wake is what to do then. It is for a coding session, or an agent's turn, or else the owner.
	Wake, Session string
	Turn          Turn
	// By names the agent's conversation that asked for it, if one did.
	By string

	Began, Ended time.Time
	Exit         int
	// Cut says that it was stopped, and so has no exit code of its own.
	Cut    bool
	Output string
}

// Turn is an agent's, by the message that it was for.
type Turn struct {
	Message room.ID
	Agent   string
}

// Words returns a command as a program and its arguments. One text that is more than a name is a shell's line.
func Words(command []string) []string {
	if len(command) == 1 && strings.ContainsAny(command[0], " \t\n;|&<>") {
		return []string{"/bin/sh", "-c", command[0]}
	}
	return command
}

// Line is its command as a shell would take it.
func (j Job) Line() string {
	if len(j.Command) == 1 {
		return j.Command[0]
	}
	return shellquote.Join(j.Command...)
}

// Outcome says how it ended, and after how long.
func (j Job) Outcome() string {
	took := room.Duration(max(time.Second, j.Ended.Sub(j.Began).Round(time.Second)))
	if j.Cut {
		return "was stopped after " + took
	}
	return fmt.Sprintf("ended with exit code %d after %s", j.Exit, took)
}

// Report is all that its agent is told.
func (j Job) Report() string {
	return strings.TrimSpace(fmt.Sprintf("The command %q %s. Its output is in %s. %s", j.Line(), j.Outcome(), j.Output, j.Wake))
}

// Tail is the end of its output.
func (j Job) Tail() string {
	file, err := os.Open(j.Output)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := make([]byte, tailSize)
	info, _ := file.Stat()
	n, _ := file.ReadAt(tail, max(0, info.Size()-tailSize))
	return strings.ToValidUTF8(string(tail[:n]), "")
}

var table = store.NewTable[Job](store.Bound + "jobs")

// All returns the jobs, oldest first.
func All(tx *store.Tx) []Job {
	return slices.SortedFunc(slices.Values(table.All(tx)), func(a, b Job) int { return a.Began.Compare(b.Began) })
}

// Get returns a job, if it is kept.
func Get(tx *store.Tx, id string) (Job, bool) { return table.Get(tx, []byte(id)) }

// Jobs is one team's on this machine.
type Jobs struct {
	Log    *slog.Logger
	Store  *store.Store
	Folder string
	// Ended is given each job that has ended. It may wait, until ctx ends.
	Ended func(ctx context.Context, j Job)

	mu      sync.Mutex
	life    context.Context
	running map[string]context.CancelFunc
	tasks   sync.WaitGroup
}

// Busy reports whether any runs.
func (js *Jobs) Busy() bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	return len(js.running) > 0
}

// Run takes jobs until ctx ends, and then stops them. It first tells of those that the last daemon left.
func (js *Jobs) Run(ctx context.Context) error {
	left, err := store.Read(js.Store, All)
	js.mu.Lock()
	js.life, js.running = ctx, map[string]context.CancelFunc{}
	js.mu.Unlock()
	for _, j := range left {
		if j.Cut = true; j.Ended.IsZero() {
			js.tasks.Go(func() { js.end(ctx, j) })
		}
	}
	<-ctx.Done()
	js.mu.Lock()
	js.life = nil
	js.mu.Unlock()
	js.tasks.Wait()
	return err
}

func (js *Jobs) end(ctx context.Context, j Job) {
	proc.Kill(proc.Marked(j.Mark())...)
	js.mu.Lock()
	delete(js.running, j.ID)
	js.mu.Unlock()
	if j.Ended = time.Now(); ctx.Err() != nil {
		return // the next daemon tells
	}
	if err := js.Store.Update(func(tx *store.Tx) error { table.Put(tx, []byte(j.ID), j); return nil }); err != nil {
		js.Log.Warn("cannot record that a command has ended, so the next daemon tells of it again", "why", err)
	}
	js.Ended(ctx, j)
}

// Mark is the variable that all of a job's processes must have.
func (j Job) Mark() string { return variable + "=" + j.ID }

// Start starts a job, once for its ID: within a sandbox, if box is not nil. It closes that when it is done with it.
func (js *Jobs) Start(j Job, env proc.Env, box *sandbox.Box) (Job, error) {
	closeBox := func() {
		if box != nil {
			_ = box.Close() // at worst a temporary folder stays
		}
	}
	started := false
	defer func() {
		if !started {
			closeBox()
		}
	}()
	js.mu.Lock()
	defer js.mu.Unlock()
	known, err := store.Read(js.Store, func(tx *store.Tx) Job { known, _ := Get(tx, j.ID); return known })
	if err != nil {
		return j, err
	}
	if known.ID != "" {
		return known, nil
	}
	if js.life == nil {
		return j, errors.New("the team is turned off here")
	}
	if len(js.running) >= maxRunning {
		return j, fmt.Errorf("%d commands are already running; `teamroom run --list` shows them", maxRunning)
	}
	words := Words(j.Command)
	if box != nil {
		words = append(box.Prefix(), words...)
	}
	program, found := env.Find(words[0])
	if strings.Contains(words[0], "/") && !filepath.IsAbs(words[0]) {
		program, found = env.Find(filepath.Join(j.Dir, words[0]))
	}
	if err := paths.Refusal(j.Dir); err != nil {
		return j, err
	}
	if info, err := os.Stat(j.Dir); err != nil || !info.IsDir() {
		return j, fmt.Errorf("there is no folder %s", j.Dir)
	} else if !found {
		return j, fmt.Errorf("there is no program %.60q to run", words[0])
	}
	j.Began, j.Output = time.Now(), filepath.Join(js.Folder, j.ID+".log")
	if err := os.MkdirAll(js.Folder, 0o700); err != nil {
		return j, err
	}
	file, err := os.OpenFile(j.Output, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return j, err
	}
	ctx, stop := context.WithCancel(js.life)
	cmd, out := proc.Command(ctx, program, words[1:]...), &bounded{file: file}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.Dir, env.With(j.Mark()), out, out
	if err = js.Store.Update(func(tx *store.Tx) error { js.keep(tx, j); return proc.Start(cmd) }); err != nil {
		stop()
		return j, errors.Join(err, file.Close(), os.Remove(j.Output))
	}
	js.running[j.ID], started = stop, true
	ended, life := j, js.life
	js.tasks.Go(func() {
		defer stop()
		_ = cmd.Wait() // the exit code tells
		if box != nil {
			for _, sentence := range box.ExplainOutput(ended.Tail()) {
				fmt.Fprintf(out, "[teamroom: %s]\n", sentence)
			}
		}
		closeBox()
		out.close()
		ended.Exit, ended.Cut = cmd.ProcessState.ExitCode(), !cmd.ProcessState.Exited()
		js.end(life, ended)
	})
	return j, nil
}

func (js *Jobs) keep(tx *store.Tx, j Job) {
	all := slices.DeleteFunc(All(tx), func(j Job) bool { return j.Ended.IsZero() })
	for _, old := range all[:max(0, len(all)-maxKept)] {
		table.Delete(tx, []byte(old.ID))
		tx.After(func() { _ = os.Remove(old.Output) })
	}
	table.Put(tx, []byte(j.ID), j)
}

// Stop stops the job with an id.
func (js *Jobs) Stop(id string) error {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.running[id] == nil {
		return fmt.Errorf("no command with the id %.20q runs; `teamroom run --list` shows those that do", id)
	}
	js.running[id]()
	return nil
}

// bounded keeps the start and the end of an output.
type bounded struct {
	file    *os.File
	written int
	tail    []byte
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.written += len(p); b.written <= maxOutput {
		_, _ = b.file.Write(p) // a full disk must not end the command
	} else {
		b.tail = append(b.tail[max(0, len(b.tail)-1<<20):], p...)
	}
	return len(p), nil
}

func (b *bounded) close() {
	if b.tail != nil {
		_, _ = fmt.Fprintf(b.file, "\n[teamroom: of %d MB, only the start and the end are kept]\n%s", b.written>>20, b.tail)
	}
	_ = b.file.Close()
}
