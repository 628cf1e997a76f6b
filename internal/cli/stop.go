package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/daemon"
)

// terminateTime is how long a daemon that does not answer is given to end by itself.
const terminateTime = 10 * time.Second

func (a *app) stopDaemon(ctx context.Context) error {
	undelivered, err := a.endDaemon(ctx)
	if err == nil && undelivered != "" {
		fmt.Fprint(a.stderr, undelivered, "Delivery needs this machine awake and its daemon running. Any teamroom command starts that.\n")
	}
	return err
}

// endDaemon stops the daemon, and returns its warning of the messages that it had not delivered.
func (a *app) endDaemon(ctx context.Context) (undelivered string, err error) {
	client := a.bystander()
	running, err := api.Ping.Call(ctx, client, api.None{})
	if errors.Is(err, api.ErrStopped) {
		fmt.Fprintln(a.stderr, "The daemon was not running.")
		return "", nil
	}
	if err == nil {
		undelivered = api.UndeliveredWarning(ctx, client)
		_, err = api.Shutdown.Call(ctx, client, api.None{})
	}
	// Only the owner may stop the daemon, and a silent one cannot check that.
	if errors.Is(err, api.ErrNoAnswer) && client.Turn == "" {
		return undelivered, a.terminateDaemon(ctx, client)
	}
	if err != nil && !errors.Is(err, api.ErrStopped) {
		return "", err
	}
	return undelivered, daemon.AwaitEnd(ctx, running.PID)
}

// terminateDaemon ends by signals a daemon that does not answer.
func (a *app) terminateDaemon(ctx context.Context, client api.Client) error {
	pid, err := listenerPID(ctx, client)
	if err != nil {
		return fmt.Errorf("the daemon does not answer, and its process cannot be found: %w", err)
	}
	fmt.Fprintf(a.stderr, "The daemon does not answer; ending its process, %d.\n", pid)
	if err := signalProcess(pid, syscall.SIGTERM); err != nil {
		return err
	}
	// A suspended process acts on SIGTERM only once it is continued.
	if err := signalProcess(pid, syscall.SIGCONT); err != nil {
		return err
	}
	grace, cancel := context.WithTimeout(ctx, terminateTime)
	defer cancel()
	if daemon.AwaitEnd(grace, pid) == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if err := signalProcess(pid, syscall.SIGKILL); err != nil {
		return err
	}
	return daemon.AwaitEnd(ctx, pid)
}

// signalProcess does not mind a process that has ended.
func signalProcess(pid int, signal syscall.Signal) error {
	if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("cannot signal the daemon's process, %d: %w", pid, err)
	}
	return nil
}

// listenerPID asks the kernel which process listens on the daemon's socket.
func listenerPID(ctx context.Context, client api.Client) (int, error) {
	conn, err := client.Dial(ctx, false)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return 0, errors.New("it has no Unix socket")
	}
	pid, err := proc.Peer(socket)
	if err != nil {
		return 0, err
	}
	if pid <= 0 {
		return 0, errors.New("it runs in another process namespace")
	}
	return pid, nil
}
