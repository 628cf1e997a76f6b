// Package tui is the room on the screen. This package only routes messages and
// lays the screen out; each column, picker and sheet is a component that owns
// its state. All that it knows comes through package api, and it is given its
// terminal and environment, so it can be served over any connection.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/conversation"
	"teamroom/tui/field"
	"teamroom/tui/list"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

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
	// Browse opens a web address.
	Browse func(link string) error
	// Pane says how a terminal multiplexer has this pane, as one may report no focus.
	Pane func(context.Context) (active, attached bool)
	// Suspends says that there is a shell for Ctrl+Z to return to.
	Suspends bool
}

// Run shows the room until the person leaves or ctx ends.
func Run(ctx context.Context, o Options) error {
	// A daemon that cannot start says so before the screen is taken.
	if _, err := api.Ping.Call(ctx, o.Client, api.None{}); err != nil {
		return err
	}
	var program *tea.Program
	m := newModel(context.WithoutCancel(ctx), o, func(msg tea.Msg) { program.Send(msg) })
	options := []tea.ProgramOption{tea.WithContext(ctx), tea.WithInput(o.Input), tea.WithOutput(o.Output), tea.WithEnvironment(o.Env), tea.WithFPS(120), tea.WithoutSignalHandler()}
	if o.Sizes != nil {
		size := <-o.Sizes
		options = append(options, tea.WithWindowSize(size[0], size[1]), tea.WithColorProfile(colorprofile.Env(o.Env)))
	}
	if program = tea.NewProgram(m, options...); o.Sizes != nil {
		go func() {
			for size := range o.Sizes {
				program.Send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			}
		}()
	}
	_, err := program.Run()
	m.keepDraft()
	for _, lost := range m.link.close() {
		fmt.Fprintf(o.Output, "This was not sent:\n%s\n", text.Clean(lost))
	}
	fmt.Fprint(o.Output, m.parting())
	return err
}

// focus is which part takes the keys.
type focus int

const (
	onField focus = iota
	onMessages
	onList
)

// overlay is a picker, a sheet or the viewer.
type overlay interface {
	Update(tea.Msg) (closed bool, chosen func())
	Click(y int) (closed bool, chosen func())
	View(width, height int) ([]string, *tea.Cursor)
	Close()
}

type model struct {
	terminal
	writing
	places
	link *link
	kit  *conversation.Kit
	// texts and media are what is drawn or fetched aside.
	texts *render.Press
	media media

	overview api.Overview
	list     *list.Model
	overlays []overlay
	actions  map[keymap.Action]func()

	focus       focus
	listHidden  bool
	chord       string // the keys of a binding that is not yet whole
	leaving     bool   // the last key was Ctrl+C
	ticking     bool   // the call's bar is due to be drawn again
	notice      string
	noticeError error // what the notice tells of, if that is a failure
	offline     error // why the daemon cannot be reached

	// first is the link to open, and arrived what is to be done once a team's first conversation is.
	first   string
	arrived func()

	early []tea.Msg // input that waits
	holds int
	cmds  []tea.Cmd
}

func newModel(ctx context.Context, o Options, post func(tea.Msg)) *model {
	m := &model{link: newLink(ctx, o.Client, post), list: list.New(), terminal: terminal{env: o.Env, host: o.Host, lastKey: time.Now()}}
	m.link.client.Remote, m.first = m.remote(), o.Link
	m.field, m.drafts = field.New(), map[api.Place]api.Draft{}
	m.texts = &render.Press{Done: func() { post(later(m.redraw)) }}
	m.kit = &conversation.Kit{Theme: theme.Named(""), Keys: keymap.Default(), Text: m.text, Picture: m.picture, Preview: m.preview}
	m.texts.SetTheme(m.kit.Theme)
	m.actions = m.actionTable()
	m.list.Set(m.kit.Theme, m.overview, api.Place{})
	return m
}

// later is a message that runs on the update loop. Results of I/O come as these.
type later func()

func (m *model) Init() tea.Cmd {
	m.watchTeam(m.link.client.Team)
	m.watchAlerts()
	m.watchLinks()
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case later:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.turnPicture()
	case tea.FocusMsg:
		m.touch()
	case tea.BlurMsg:
		m.blurred = true
	case tea.KeyboardEnhancementsMsg:
		m.richKeys = msg.SupportsKeyDisambiguation()
	case tea.ColorProfileMsg:
		m.colours = msg.Profile >= colorprofile.ANSI256
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && !msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset() {
			m.graphemes = true
			m.redraw()
		}
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		m.touch()
		m.early = append(m.early, msg)
	default:
		if m.graphics.Learn(msg) {
			m.turnPicture()
		}
	}
	// Input waits for the room to open, and for what an earlier key must first find out.
	for len(m.early) > 0 && m.ready() {
		m.arrange()
		msg, m.early = m.early[0], m.early[1:]
		m.input(msg)
	}
	m.arrange()
	m.attend()
	cmds := m.cmds
	m.cmds = nil
	return m, tea.Batch(cmds...)
}

func (m *model) ready() bool {
	last, _ := m.early[len(m.early)-1].(tea.KeyPressMsg)
	loading := !m.opened || slices.ContainsFunc(m.panes(), func(p *pane) bool { return !p.Loaded() })
	// A hold ends by itself, but loading may not, and Ctrl+C must still leave.
	return m.holds == 0 && (!loading || last.String() == "ctrl+c") || m.offline != nil
}

func (m *model) input(msg tea.Msg) {
	if _, key := msg.(tea.KeyPressMsg); !key {
		m.leaving = false
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg)
	case tea.MouseClickMsg:
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.wheel(msg)
	}
}

// hold keeps input waiting until release is called, or at most a moment.
func (m *model) hold() (release func()) {
	m.holds++
	release = sync.OnceFunc(func() { m.holds-- })
	m.after(time.Second, release)
	return release
}

// after runs f on the update loop, some time from now.
func (m *model) after(d time.Duration, f func()) {
	time.AfterFunc(d, func() { m.link.post(later(f)) })
}

func (m *model) tell(notice string) { m.notice, m.noticeError = notice, nil }

func (m *model) complain(err error) {
	if err != nil {
		m.notice, m.noticeError = err.Error(), err
	}
}

// daemonAnswered takes back a notice that says that the daemon does not.
func (m *model) daemonAnswered() {
	switch {
	case m.notice == "":
	case errors.Is(m.noticeError, api.ErrOutcomeUnknown):
		m.complain(api.ErrOutcomeUnknown)
	case errors.Is(m.noticeError, api.ErrNoAnswer) || errors.Is(m.noticeError, api.ErrStopped):
		m.tell("")
	}
}
