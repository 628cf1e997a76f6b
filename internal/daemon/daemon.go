// Package daemon is the one process that owns a user's state: its lock, its
// socket, its log and its lifetime, and how a client finds or starts it.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"gopkg.in/natefinch/lumberjack.v2"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/wake"
	"teamroom/internal/features/ssh"
	"teamroom/internal/serve"
	"teamroom/internal/team"
	"teamroom/sync/tailnet"
	"teamroom/tui"
)

// lockWait outlasts a client's look at the lock, which holds it for a moment.
const lockWait = 250 * time.Millisecond

// Options are all that a daemon takes from outside.
type Options struct {
	// Program is teamroom's own, which agents are given for its tools.
	Program string
	Home    Home
	Env     proc.Env
	Build   api.Build
	// Tailnet is nil for a daemon that neither listens nor dials.
	Tailnet *tailnet.Tailnet
}

// TailnetOf returns the tailnet that an environment asks for.
func TailnetOf(env proc.Env) *tailnet.Tailnet {
	if offline := env.Get("TEAMROOM_OFFLINE"); offline != "" && offline != "0" {
		return nil
	}
	return tailnet.Local(env)
}

// Run is the daemon. It returns when ctx ends or a client stops it.
func Run(ctx context.Context, o Options) (err error) {
	if err := o.Home.create(); err != nil {
		return err
	}
	lock := flock.New(o.Home.path(lockFile))
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(waiting, pollEvery); errors.Is(err, context.DeadlineExceeded) {
		return errors.New("a daemon is running already; `teamroom daemon stop` ends it")
	} else if err != nil {
		return err
	}
	defer lock.Close()

	// At most two files of a megabyte. No message text or secret is ever logged.
	logFile := &lumberjack.Logger{Filename: o.Home.path("daemon.log"), MaxSize: 1, MaxBackups: 1}
	defer logFile.Close()
	log := slog.New(slog.NewTextHandler(logFile, nil))
	log.Info("starting", "version", o.Build.Version, "pid", os.Getpid())
	defer func() { log.Info("stopped", "error", err) }()
	return run(ctx, o, log)
}

func run(ctx context.Context, o Options, log *slog.Logger) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	home, err := filepath.EvalSymlinks(string(o.Home))
	if err != nil {
		return err
	}
	teams, err := team.Open(ctx, team.Options{
		Home: home, Program: o.Program, Env: o.Env, Build: o.Build, Tailnet: o.Tailnet, Stop: stop, RunTUI: runTUI, Log: log,
	})
	if err != nil {
		return err
	}
	listener, err := o.Home.listen()
	if err != nil {
		return errors.Join(err, teams.Close())
	}

	var workers sync.WaitGroup
	workers.Go(func() { teams.Run(ctx) })
	accept(ctx, listener, teams.Server, log)
	workers.Wait()
	return teams.Close()
}

func runTUI(ctx context.Context, client api.Client, terminal ssh.Terminal) error {
	return tui.Run(ctx, tui.Options{Client: client, Env: terminal.Env, Input: terminal, Output: terminal, Sizes: terminal.Sizes})
}

func accept(ctx context.Context, listener *net.UnixListener, server *serve.Server, log *slog.Logger) {
	var clients sync.WaitGroup
	defer clients.Wait()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for ctx.Err() == nil {
		conn, err := listener.AcceptUnix()
		if err == nil {
			clients.Go(func() { server.Answer(ctx, conn) })
		} else if wake.Sleep(ctx, 100*time.Millisecond) {
			log.Warn("cannot take a client", "why", err)
		}
	}
}
