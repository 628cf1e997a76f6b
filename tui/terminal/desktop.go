package terminal

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/route"
	"teamroom/tui/status"
)

// Desktop carries out the effects that reach out of the TUI.
type Desktop struct {
	Loop   *loop.Loop
	Link   *link.Link
	Notice *status.Notice
	Env    Env
	// Copy puts a text on this machine's clipboard. It is nil where the TUI is served over a connection.
	Copy func(ctx context.Context, words string) error
	// Browse opens a web address. It is nil where there is no browser.
	Browse func(address string) error
	// Launch opens a program beside the TUI, or else returns it to take the screen. It is nil where no program may be run.
	Launch func(api.Launch) tea.ExecCommand
}

// Register has the desktop handle copying, browsing and launching.
func (d Desktop) Register(router *route.Router) {
	route.Handle(router, func(effect api.CopyEffect) { d.copy(effect, "") })
	route.Handle(router, func(effect api.BrowseEffect) { d.browse(effect.Address) })
	route.Handle(router, func(effect api.LaunchEffect) { d.launch(effect.Launch) })
}

// WatchAlerts passes the daemon's notifications on to the terminal, until the link is closed.
func (d Desktop) WatchAlerts() {
	client := d.Link.TeamClient("")
	client.NoStart = true
	link.Watch(d.Link, client, api.WatchAlerts, api.None{}, d.alert, nil)
}

func (d Desktop) alert(alert api.Alert) {
	title := strings.ReplaceAll(text.Line(alert.Title), ";", ",")
	body := text.Line(alert.Body)
	// A text that began with a number would be taken for another of OSC 9's uses.
	sequence := ansi.Notify("teamroom: " + title + ": " + body)
	if d.Env.notifiesByOSC777() {
		sequence = "\x1b]777;notify;" + title + ";" + body + "\a"
	}
	if d.Env.InTmux() {
		sequence = ansi.TmuxPassthrough(sequence)
	}
	d.Loop.Run(tea.Raw(sequence + "\a"))
}

// browse opens a web address, or copies it where this machine's browser is of no use.
func (d Desktop) browse(address string) {
	theLink := api.CopyEffect{Text: address, What: "the link"}
	if d.Browse == nil || d.Env.Remote() {
		d.copy(theLink, "")
		return
	}
	d.Link.Aside(func(context.Context) loop.Step {
		if err := d.Browse(address); err != nil {
			return func() { d.copy(theLink, "No browser opened. ") }
		}
		return func() { d.Notice.Show("Opened " + address) }
	})
}

func (d Desktop) launch(program api.Launch) {
	if d.Launch == nil {
		d.Notice.Fail(errors.New("no program can be opened on this connection"))
		return
	}
	d.Link.Aside(func(context.Context) loop.Step {
		command := d.Launch(program)
		if command == nil {
			return nil
		}
		// A shell ends as its last command did, so how it ends is not reported.
		return func() { d.Loop.Run(tea.Exec(command, nil)) }
	})
}
