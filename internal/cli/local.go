package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/daemon"
	"teamroom/tui"
)

func (a *app) openRoom(ctx context.Context) error {
	if a.link != "" {
		if passed, err := api.PassLink.Call(ctx, a.client(), api.NameInput{Name: a.link}); err != nil {
			return err
		} else if passed {
			fmt.Fprintln(a.stderr, "Opened the link in the teamroom that is already running.")
			return nil
		}
	}
	if !term.IsTerminal(os.Stdin.Fd()) || !term.IsTerminal(os.Stdout.Fd()) {
		return api.UsageError("the room needs a terminal; scripts use commands such as `teamroom say` and `teamroom read`")
	}
	// A closed pane still gets its draft saved.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	return tui.Run(ctx, tui.Options{Client: a.client(), Env: a.env, Input: os.Stdin, Output: os.Stdout, Host: a.host(), Link: a.link})
}

func local(name, help string, run func(context.Context) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: help, Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) },
	}
}

func (a *app) versionCommand() *cobra.Command {
	cmd := local("version", "Print the version", func(context.Context) error {
		if a.json {
			return json.NewEncoder(a.stdout).Encode(map[string]string{"version": Version})
		}
		_, err := fmt.Fprintln(a.stdout, "teamroom", Version)
		return err
	})
	cmd.Example = "  teamroom version"
	return cmd
}

func (a *app) daemonCommands() []*cobra.Command {
	all := []*cobra.Command{
		local("run", "Run the daemon in the foreground", a.runDaemon),
		local("stop", "Stop the daemon, and wait until it has exited", a.stopDaemon),
		local("status", "Show whether the daemon is running; exit 1 if not", a.daemonStatus),
	}
	for _, sub := range all {
		sub.Example = "  teamroom daemon " + sub.Name()
	}
	return all
}

func (a *app) runDaemon(ctx context.Context) error {
	home, err := daemon.HomeOf(a.env)
	if err != nil {
		return err
	}
	return daemon.Run(ctx, daemon.Options{Home: home, Env: a.env, Program: a.program, Build: a.build(), Tailnet: daemon.TailnetOf(a.env)})
}

// bystander is a client that leaves a stopped daemon stopped.
func (a *app) bystander() api.Client {
	client := a.client()
	client.NoStart, client.Team = true, ""
	return client
}

func (a *app) daemonStatus(ctx context.Context) error {
	running, err := api.Ping.Call(ctx, a.bystander(), api.None{})
	switch {
	case err != nil:
		return err
	case a.json:
		return json.NewEncoder(a.stdout).Encode(running)
	}
	_, err = fmt.Fprintf(a.stdout, "The daemon is running: %s, pid %d.\n", running.Version, running.PID)
	return err
}
