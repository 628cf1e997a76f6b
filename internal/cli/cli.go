// Package cli is the command line: a subcommand for each command of package
// api, the few that need no daemon, and the TUI when there is none.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/daemon"
	"teamroom/room"
)

// Version is this release's. .ci/release sets it.
var Version = "v0.2.0"

// The exit codes.
const (
	exitFailed      = 1
	exitMisused     = 2
	exitInterrupted = 130
)

// app is one run of the program.
type app struct {
	env            proc.Env
	stdin          io.Reader
	stdout, stderr io.Writer
	program        string

	team, link string
	json       bool
	answers    api.Answers
	// parsed is set once cobra has accepted the words, so that any error
	// before it is one of usage.
	parsed bool
}

// Main runs the program and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := &app{env: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	a.program, _ = os.Executable()
	args := shield(os.Args[1:])
	if len(args) > 0 && room.IsLink(args[0]) {
		a.link, args = args[0], args[1:]
	}
	root := a.root(append(args, "")[0])
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	_, misused := errors.AsType[api.UsageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		return exitInterrupted
	case misused || !a.parsed:
		if _, _, notFound := root.Find(args); notFound != nil {
			err = unknownCommand(root, commandWord(args))
		}
		fmt.Fprintln(a.stderr, "teamroom:", withHelpHint(text.Line(err.Error()), cmd))
		return exitMisused
	}
	fmt.Fprintln(a.stderr, "teamroom:", text.Line(err.Error()))
	return exitFailed
}

// root has the commands that begin with a word, or all if none does. Making them all takes a millisecond or two.
func (a *app) root(first string) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:     "teamroom",
		Short:   "A chat room in your terminal for a few people and their coding agents",
		Version: Version, DisableSuggestions: true,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.parsed = true
			if err := unshield(cmd.Flags()); err != nil {
				return err
			}
			return api.RefuseEmptyFlags(cmd.Flags())
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.openRoom(cmd.Context()) },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetHelpCommand(helpCommand())
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), helpOf(cmd)) })
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVar(&a.team, "team", "", "the `NAME` of the team, if you are in several")
	flags.BoolVar(&a.json, "json", false, "print one JSON object per line")
	a.answers.BindYes(flags)
	_ = root.RegisterFlagCompletionFunc("team", a.completer(api.OfTeam))
	own := append(a.agentCommands(), a.versionCommand())
	begins := func(d api.Definition) bool {
		return !d.Describe().Hidden && strings.HasPrefix(d.Describe().Name+" ", first+" ")
	}
	known := first == "" || slices.ContainsFunc(api.All(), begins) || slices.ContainsFunc(own, func(c *cobra.Command) bool { return c.Name() == first })
	for _, d := range api.All() {
		if begins(d) || !known && !d.Describe().Hidden {
			a.add(root, d)
		}
	}
	if root.AddCommand(own...); first == "daemon" || !known {
		group, _, _ := root.Find([]string{"daemon"})
		group.AddCommand(a.daemonCommands()...)
	}
	return root
}

func (a *app) build() api.Build {
	b := api.Build{Version: Version}
	if info, err := os.Stat(a.program); err == nil {
		b.Stamp = info.ModTime().Unix()
	}
	return b
}

func (a *app) client() api.Client {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	turn := a.env.Get(proc.TurnVariable)
	return api.Client{
		Caller: api.Caller{Build: a.build(), Team: a.team, Dir: dir, Turn: turn, Answers: a.answers},
		// A daemon started from within a turn would belong to that turn.
		NoStart: turn != "",
		Hint:    func(hint string) { fmt.Fprintln(a.stderr, text.Clean(hint)) },
		Dial: func(ctx context.Context, start bool) (net.Conn, error) {
			home, err := daemon.HomeOf(a.env)
			if err != nil {
				return nil, err
			}
			return daemon.Launcher{Home: home, Program: a.program, Env: a.env}.Dial(ctx, start)
		},
	}
}
