// Package tui is the room on the screen. All that it knows comes through package api,
// and it is given its terminal and environment, so it can be served over any connection.
//
// This package only routes input and lays the screen out. The rest is components, each a package that
// owns its state and is given only what it uses; assemble has the list. They are built on four small
// packages: state has the facts that all read, route carries their messages to each other, link does
// their I/O, and loop brings its results back to Bubble Tea's update loop.
//
// A feature of the daemon's needs nothing here: its commands, cards and sheets are data, and what is done
// with a result is an api.Effect. A new component binds its keys, handles its effects and adds its slash
// commands and its bar when it is made.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/term"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/call"
	"teamroom/tui/composer"
)

const framesPerSecond = 120

// Options are all that the TUI takes from outside.
type Options struct {
	Client api.Client
	Env    []string
	Input  io.Reader
	Output io.Writer
	Host   Host
	// Link, if set, is opened first.
	Link string
	// Sizes is for an Output that is no terminal of this machine's. It gives the width and height, at once and at each change.
	Sizes <-chan [2]int
}

// Host is what the TUI may ask of the machine that it runs on. Any may be unset.
type Host struct {
	// Edit returns the command that edits a text, and a function to call after it.
	Edit func(text string) (cmd tea.ExecCommand, result func() (string, error), err error)
	// Launch opens a program beside the TUI, or else returns it to take the screen.
	Launch func(api.Launch) tea.ExecCommand
	// Clipboard gives use what is on the clipboard. A picture's file lasts only until use returns.
	Clipboard func(ctx context.Context, use func(Pasted) error) error
	// Copy puts a text on the clipboard. Its error completes "Asked your terminal to copy it, as …".
	Copy func(ctx context.Context, words string) error
	// Browse opens a web address.
	Browse func(link string) error
	// Pane says how a terminal multiplexer has this pane, as one may report no focus.
	Pane func(context.Context) (active, attached bool)
	// TmuxShowsSixel reports whether the terminal in which tmux shows this pane has sixels.
	TmuxShowsSixel func(context.Context) bool
	// Suspends says that there is a shell for Ctrl+Z to return to.
	Suspends bool
}

// Pasted is what Host.Clipboard gives.
type Pasted = composer.Pasted

// ErrRemoteClipboard is the refusal of a Host.Clipboard that knows the person to be at another machine.
var ErrRemoteClipboard = composer.ErrRemoteClipboard

// Run shows the room until the person leaves or ctx ends.
func Run(ctx context.Context, o Options) error {
	// A daemon that cannot start says so before the screen is taken.
	if _, err := api.Ping.Call(ctx, o.Client, api.None{}); err != nil {
		return err
	}
	size, colours, err := describeTerminal(o)
	if err != nil {
		return err
	}
	root := &opening{known: []tea.Msg{size, tea.ColorProfileMsg{Profile: colours}}, steps: make(chan tea.Msg), done: make(chan struct{})}
	root.model = assemble(context.WithoutCancel(ctx), o, root.send)
	root.program = tea.NewProgram(root,
		tea.WithContext(ctx),
		tea.WithInput(o.Input),
		tea.WithOutput(o.Output),
		tea.WithEnvironment(o.Env),
		tea.WithWindowSize(size.Width, size.Height),
		tea.WithColorProfile(colours),
		tea.WithFPS(framesPerSecond),
		tea.WithoutSignalHandler(),
	)
	if o.Sizes != nil {
		go func() {
			for size := range o.Sizes {
				root.program.Send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			}
		}()
	}
	_, err = root.program.Run()
	root.composer.SaveDraft()
	for _, unsent := range root.link.Close() {
		fmt.Fprintf(o.Output, "This was not sent:\n%s\n", text.Clean(unsent))
	}
	if warning := api.UndeliveredWarning(ctx, o.Client); warning != "" {
		fmt.Fprint(o.Output, warning, "Delivery needs this machine awake. The daemon keeps trying.\n")
	}
	fmt.Fprint(o.Output, call.ExitWarning(root.state.Overview.Call))
	return err
}

// describeTerminal returns the terminal's size and colours. It waits for the first of o.Sizes, if that is set.
func describeTerminal(o Options) (tea.WindowSizeMsg, colorprofile.Profile, error) {
	if o.Sizes != nil {
		size := <-o.Sizes
		return tea.WindowSizeMsg{Width: size[0], Height: size[1]}, colorprofile.Env(o.Env), nil
	}
	file, isFile := o.Output.(term.File)
	if !isFile {
		return tea.WindowSizeMsg{}, 0, errors.New("the room needs a terminal, or the size of one")
	}
	width, height, err := term.GetSize(file.Fd())
	if err != nil {
		return tea.WindowSizeMsg{}, 0, fmt.Errorf("cannot read the terminal's size: %w", err)
	}
	return tea.WindowSizeMsg{Width: width, Height: height}, colorprofile.Detect(file, o.Env), nil
}
