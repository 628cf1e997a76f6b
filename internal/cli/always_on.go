package cli

import (
	"context"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/daemon"
)

// handOver replaces the running daemon by one of systemd's, if the service that was just installed is always on.
// A client does this, so that the next command of a script finds the new daemon.
func (a *app) handOver(ctx context.Context) error {
	home, err := daemon.HomeOf(a.env)
	if err != nil {
		return err
	}
	alwaysOn := daemon.Launcher{Home: home, Env: a.env}.Service()
	if !alwaysOn.InstalledAlwaysOn() {
		return nil
	}
	if _, err := a.endDaemon(ctx); err != nil {
		return err
	}
	running, err := api.Ping.Call(ctx, a.client(), api.None{})
	if err != nil {
		return err
	}
	if err := alwaysOn.CheckRuns(ctx, running.PID); err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "systemd now runs the daemon.")
	return nil
}
