// Package awake keeps an idle machine from going to sleep. It does not keep the screen on, or stop a closed lid.
//
// It runs the platform's own programs: caffeinate on macOS, and on Linux systemd-inhibit, with gnome-session-inhibit
// for GNOME, which has an idle timer of its own. Each holds its lock while a shell reads a pipe from this process. So the
// lock is released however this process ends.
package awake

import (
	"context"
	"io"
	"log/slog"
	"os/exec"
	"sync"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
)

const reason = "An agent's turn or a call is under way"

// Keeper holds the machine awake while something needs that.
type Keeper struct {
	Env proc.Env
	// Platform is a value of runtime.GOOS.
	Platform string
	// Needed is asked again each time that Changed fires.
	Needed  func() bool
	Changed *wake.Signal
	Log     *slog.Logger
}

// Run keeps the machine awake whenever that is needed, until ctx ends.
func (k Keeper) Run(ctx context.Context) error {
	for k.await(ctx, true) {
		release := k.hold()
		k.await(ctx, false)
		release()
	}
	return nil
}

// await returns true once the need is as wanted, or false once ctx has ended.
func (k Keeper) await(ctx context.Context, wanted bool) bool {
	err := k.Changed.Until(ctx, func() (bool, error) { return k.Needed() == wanted, nil })
	return err == nil && ctx.Err() == nil
}

// inhibitors returns the commands that keep a platform awake while the command after them runs.
func inhibitors(platform string) [][]string {
	if platform == "darwin" {
		return [][]string{{"caffeinate", "-i"}}
	}
	// systemd's lock is on idleness, as one on sleep would also refuse the person who asks for it. GNOME's must be on sleep,
	// as its lock on idleness keeps the screen on and unlocked.
	return [][]string{
		{"systemd-inhibit", "--what=idle", "--who=teamroom", "--why=" + reason},
		{"gnome-session-inhibit", "--inhibit", "suspend", "--app-id", "teamroom", "--reason", reason},
	}
}

// hold starts each inhibitor that this machine has.
func (k Keeper) hold() (release func()) {
	var pipes []io.Closer
	var running sync.WaitGroup
	for _, words := range inhibitors(k.Platform) {
		path, found := k.Env.Find(words[0])
		if !found {
			continue
		}
		command := exec.Command(path, append(words[1:], "/bin/sh", "-c", "read -r nothing; exit 0")...)
		command.Env = k.Env.With()
		pipe, err := command.StdinPipe()
		if err != nil {
			k.Log.Warn("cannot keep the machine awake", "program", words[0], "why", err)
			continue
		}
		pipes = append(pipes, pipe)
		running.Go(func() {
			if err := command.Run(); err != nil {
				k.Log.Warn("cannot keep the machine awake", "program", words[0], "why", err)
			}
		})
	}
	return func() {
		for _, pipe := range pipes {
			_ = pipe.Close() // it is closed already if its program has ended
		}
		running.Wait()
	}
}
