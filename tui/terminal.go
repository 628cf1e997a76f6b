package tui

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/render"
	"teamroom/tui/theme"
	"teamroom/tui/viewer"
)

// attendEvery is how often, at most, the daemon is told that you are there.
const attendEvery = 3 * time.Second

// terminal is what is known of the terminal, and of the person before it.
type terminal struct {
	env           []string
	host          Host
	width, height int
	look          api.Look
	ascii         bool

	richKeys  bool // it can pass ⌘ and Ctrl+Shift
	graphemes bool // it measures a joined emoji as one
	colours   bool // enough for pictures
	graphics  viewer.Graphics

	blurred           bool
	lastKey, lastTold time.Time
	toldTyping        api.Place
}

func (t *terminal) getenv(names ...string) string {
	for _, name := range names {
		for _, v := range slices.Backward(t.env) {
			if value, ok := strings.CutPrefix(v, name+"="); ok && value != "" {
				return value
			}
		}
	}
	return ""
}

func (t *terminal) remote() bool { return t.getenv("SSH_CONNECTION", "SSH_TTY") != "" }

// plain reports whether the terminal has said that it lacks Unicode. With no
// locale at all, as in a container, it very likely has it.
func (t *terminal) plain() bool {
	locale := strings.ToLower(t.getenv("LC_ALL", "LC_CTYPE", "LANG"))
	name := t.getenv("TERM")
	return locale != "" && !strings.Contains(locale, "utf") || name == "linux" || name == "dumb" || strings.HasPrefix(name, "vt")
}

// dress puts the settings in force.
func (m *model) dress(look api.Look) {
	if reflect.DeepEqual(look, m.look) {
		return
	}
	if len(look.Problems) > 0 {
		m.complain(errors.New(look.Problems[0]))
	} else if len(m.look.Problems) > 0 {
		m.tell("The settings are in force.")
	}
	m.look, m.ascii = look, look.Glyphs == "ascii" || look.Glyphs == "auto" && m.plain()
	if m.kit.Theme = theme.Named(look.Theme); m.getenv("NO_COLOR") != "" {
		m.kit.Theme = theme.Named("mono")
	}
	if keys, err := keymap.Default().With(look.Keys); err == nil {
		m.kit.Keys = keys
	}
	m.texts.SetTheme(m.kit.Theme)
	m.redraw()
}

// finish makes a line fit for this terminal, at the same width.
func (t *terminal) finish(line string) string {
	if !t.graphemes {
		line = render.Steady(line)
	}
	if t.ascii {
		line = render.ASCII(line)
	}
	return line
}

// touch notes that the person is there.
func (m *model) touch() { m.blurred, m.lastKey = false, time.Now() }

// announce tells the daemon that you are there, and where you are typing.
func (m *model) announce() {
	var typing api.Place
	if words := m.field.Text(); words != "" && words[0] != '/' && m.editing.ID.IsZero() && m.focus == onField && m.lastTyped.After(m.lastTold) {
		typing = m.here()
	}
	stopped := m.field.Text() == "" && m.toldTyping != typing
	if !m.lastKey.After(m.lastTold) && !m.lastTyped.After(m.lastTold) || time.Since(m.lastTold) < attendEvery && !stopped && (typing == m.toldTyping || typing.Space.IsZero()) {
		return
	}
	m.lastTold, m.toldTyping = time.Now(), typing
	client := m.quietly()
	m.link.queue(func(ctx context.Context) later {
		_, _ = api.Attend.Call(ctx, client, typing) // the next key tells again
		return nil
	})
}

func (m *model) raw(sequence string) { m.cmds = append(m.cmds, tea.Raw(sequence)) }

func (m *model) watchAlerts() {
	client := m.link.client
	client.NoStart, client.Team = true, ""
	watch(m.link, client, api.WatchAlerts, api.None{}, func(a api.Alert) {
		title, body := strings.ReplaceAll(text.Line(a.Title), ";", ","), text.Line(a.Body)
		// A text that began with a number would be taken for another of OSC 9's uses.
		sequence := ansi.Notify("teamroom: " + title + ": " + body)
		if name := m.getenv("TERM"); strings.HasPrefix(name, "foot") || strings.HasPrefix(name, "rxvt") || m.getenv("VTE_VERSION") != "" {
			sequence = "\x1b]777;notify;" + title + ";" + body + "\a"
		}
		if m.getenv("TMUX") != "" {
			sequence = ansi.TmuxPassthrough(sequence)
		}
		m.raw(sequence + "\a")
	}, func(error) {})
}

func (m *model) copy(text string) {
	m.cmds = append(m.cmds, tea.SetClipboard(text))
	m.tell("Copied.")
}

// browse opens a link, or copies it where this machine's browser is of no use.
func (m *model) browse(link string) {
	if room.IsLink(link) {
		m.follow(link)
		return
	} else if m.host.Browse == nil || m.remote() {
		m.copy(link)
		m.tell("Copied the link, to open where you are.")
		return
	}
	m.link.aside(func(context.Context) later {
		err := m.host.Browse(link)
		return func() {
			if m.tell("Opened " + link); err != nil {
				m.copy(link)
				m.tell("No browser opened, so the link is copied.")
			}
		}
	})
}

func (m *model) launch(l api.Launch) {
	if m.host.Launch == nil {
		m.complain(errors.New("no program can be opened on this connection"))
		return
	}
	m.link.aside(func(context.Context) later {
		cmd := m.host.Launch(l)
		return func() {
			if cmd != nil {
				// How a shell ends is how its last command did, and no news.
				m.cmds = append(m.cmds, tea.Exec(cmd, nil))
			}
		}
	})
}

func (m *model) openEditor() {
	if m.host.Edit == nil {
		m.complain(errors.New("there is no editor on this connection"))
		return
	}
	cmd, result, err := m.host.Edit(m.field.Text())
	if m.complain(err); err != nil {
		return
	}
	m.cmds = append(m.cmds, tea.Exec(cmd, func(failed error) tea.Msg {
		words, err := result()
		return later(func() {
			if m.complain(cmp.Or(failed, err)); failed == nil && err == nil {
				m.field.SetText(words)
				m.typed()
			}
		})
	}))
}
