// Package tui is the room on the screen. This package only routes messages and
// lays the screen out; each column, picker and sheet is a component that owns
// its state. All that it knows comes through package api, and it is given its
// terminal and environment, so it can be served over any connection.
package tui

import (
	"context"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/conversation"
	"teamroom/tui/field"
	"teamroom/tui/list"
	"teamroom/tui/theme"
)

// Options are all that the TUI takes from outside.
type Options struct {
	Client api.Client
	Env    []string
	Input  io.Reader
	Output io.Writer
}

// Run shows the room until the person leaves or ctx ends.
func Run(ctx context.Context, o Options) error {
	// A daemon that cannot start says so before the screen is taken.
	if _, err := api.Ping.Call(ctx, o.Client, api.None{}); err != nil {
		return err
	}
	th := theme.Terminal()
	m := &model{theme: th, keys: keymap.Default(), list: list.New(th), field: field.New(th), drafts: map[api.Place]string{}}
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(o.Input), tea.WithOutput(o.Output),
		tea.WithEnvironment(o.Env), tea.WithFPS(120), tea.WithoutSignalHandler())
	m.link = newLink(context.WithoutCancel(ctx), o.Client, program.Send)
	_, err := program.Run()
	m.keepDraft()
	for _, lost := range m.link.close() {
		fmt.Fprintf(o.Output, "This was not sent:\n%s\n", text.Clean(lost))
	}
	return err
}

// focus is which part takes the keys.
type focus int

const (
	onField focus = iota
	onMessages
	onList
)

// overlay is a picker or a sheet.
type overlay interface {
	Update(tea.Msg) (closed bool, chosen func())
	View(width, height int) ([]string, *tea.Cursor)
}

// pane is an open conversation and the watch that feeds it.
type pane struct {
	*conversation.Model
	stop    func()
	seen    uint64
	marking bool
	fetched room.ID // the message before which a page was last asked for
}

type model struct {
	theme theme.Theme
	keys  keymap.Map
	link  *link

	overview      api.Overview
	stopOverview  func()
	list          *list.Model
	space, thread *pane
	field         *field.Model
	overlays      []overlay

	drafts  map[api.Place]string // as last saved
	editing api.Message          // the message that the field holds, if any
	saving  bool

	width, height int
	focus         focus
	prefixed      bool // the last key was the prefix
	leaving       bool // the last key was Ctrl+C
	blurred       bool
	commandKey    bool // the terminal can pass ⌘
	notice        string
	noticeIsError bool
	offline       error // why the daemon cannot be reached

	cmds []tea.Cmd
}

// later is a message that runs on the update loop. Results of I/O come as these.
type later func()

func (m *model) Init() tea.Cmd {
	m.watchTeam(m.link.client.Team)
	return nil
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case later:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.FocusMsg:
		m.blurred = false
	case tea.BlurMsg:
		m.blurred = true
	case tea.KeyboardEnhancementsMsg:
		m.commandKey = msg.SupportsKeyDisambiguation()
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.paste(msg)
	}
	m.arrange()
	m.attend()
	cmds := m.cmds
	m.cmds = nil
	return m, tea.Batch(cmds...)
}

// after runs f on the update loop, some time from now.
func (m *model) after(d time.Duration, f func()) {
	m.cmds = append(m.cmds, tea.Tick(d, func(time.Time) tea.Msg { return later(f) }))
}

func (m *model) tell(notice string) { m.notice, m.noticeIsError = notice, false }

func (m *model) complain(err error) {
	if err != nil {
		m.notice, m.noticeIsError = err.Error(), true
	}
}
