package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/service"
)

const (
	pollEvery = 3 * time.Millisecond
	// patience covers a daemon that is rebuilding its views, or ending turns.
	patience = time.Minute
	// serviceTime is how long a daemon that systemd starts is given to take its lock.
	serviceTime = 5 * time.Second
)

// Launcher connects to the daemon, and starts it on demand.
type Launcher struct {
	Home Home
	// Program and Env are what a new daemon runs, and with.
	Program string
	Env     proc.Env
}

// Running reports whether a daemon holds the lock.
func (h Home) Running() bool {
	lock := flock.New(h.path(lockFile))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// AwaitEnd returns once the daemon with a pid has ended.
func AwaitEnd(ctx context.Context, pid int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	process, _ := proc.Of(pid)
	for process.Alive() {
		if !wake.Sleep(ctx, pollEvery) {
			return fmt.Errorf("the daemon has not ended; end it with `kill -9 %d`", pid)
		}
	}
	return nil
}

// Dial is an api.Client's.
func (l Launcher) Dial(ctx context.Context, start bool) (net.Conn, error) {
	if conn, err := l.Home.connect(); err == nil {
		return conn, nil
	} else if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("this process may not reach the daemon in %s, as in a sandbox or under another user", l.Home)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the daemon does not answer; see %s", l.Home.path("daemon.log")))
	defer cancel()
	if start {
		if err := l.Home.create(); err != nil {
			return nil, err
		}
		// Of many clients at once, one starts the daemon while the rest wait here.
		turn := flock.New(l.Home.path(startFile))
		if _, err := turn.TryLockContext(ctx, pollEvery); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		defer turn.Close()
	}
	var exited <-chan error
	triedService := false
	for {
		conn, err := l.Home.connect()
		switch {
		case err == nil:
			return conn, nil
		case exited != nil || l.Home.Running():
		case !start:
			return nil, api.ErrStopped
		case !triedService:
			triedService = true
			l.startService(ctx)
			continue
		default:
			if exited, err = l.spawn(); err != nil {
				return nil, fmt.Errorf("cannot start the daemon: %w", err)
			}
		}
		select {
		case err := <-exited:
			// One that was stopped, killed or beaten to the lock has not failed.
			if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() && !l.Home.Running() {
				return nil, l.failure()
			}
			exited = nil
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Service returns the system's service for this daemon, installed or not.
func (l Launcher) Service() service.Service {
	return service.Service{System: runtime.GOOS, Env: l.Env, Home: string(l.Home)}
}

// startService has systemd start the daemon of an always-on machine, as one that a client started would lack the
// service's keys and might end at logout. If none comes of it, the client starts its own, which can also say what is wrong.
func (l Launcher) startService(ctx context.Context) {
	alwaysOn := l.Service()
	if !alwaysOn.Starts(l.Program) {
		return
	}
	if err := alwaysOn.Start(ctx); err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, serviceTime)
	defer cancel()
	for !l.Home.Running() {
		if !wake.Sleep(ctx, pollEvery) {
			return
		}
	}
}

func (l Launcher) spawn() (<-chan error, error) {
	// The last daemon's dying words are kept for one more start.
	if info, err := os.Stat(l.Home.path(crashFile)); err == nil && info.Size() > 0 {
		_ = os.Rename(l.Home.path(crashFile), l.Home.path(crashFile+".old"))
	}
	stderr, err := os.OpenFile(l.Home.path(crashFile), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	cmd := exec.Command(l.Program, "daemon", "run")
	cmd.Dir, cmd.Env, cmd.Stderr = "/", l.Env.With("TEAMROOM_HOME="+string(l.Home)), stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	return exited, nil
}

func (l Launcher) failure() error {
	said, _ := os.ReadFile(l.Home.path(crashFile))
	first, _, _ := strings.Cut(string(said), "\n")
	return fmt.Errorf("the daemon could not start: %s", strings.TrimPrefix(first, "teamroom: "))
}
