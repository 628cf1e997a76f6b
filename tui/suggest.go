package tui

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/picker"
)

// maxSuggested is the most rows over the field.
const maxSuggested = 8

// suggestions is what the word before the cursor may become.
type suggestions struct {
	// typed is what a row's Fill takes the place of.
	typed string
	rows  []picker.Row
	// note says how the command that is being typed goes.
	note string
	// at is the row under the cursor, and moved says that an arrow put it there.
	at    int
	moved bool
	// of is the text that they are for, and dismissed says that Esc put them away.
	of        string
	dismissed bool
}

var sigil = regexp.MustCompile(`(?:^|[\s(,])(@[\pL\pN_·.-]*|#[\pL\pN_-]*|;[\pL\pN_-]*|:[a-z0-9_+-]{2,})$`)

// suggest brings the suggestions in line with the field.
func (m *model) suggest() {
	before, whole := m.field.BeforeCursor(), m.field.Text()
	if m.focus != onField {
		before, whole = "", ""
	}
	of := before + "\x00" + whole
	if of == m.offered.of {
		return
	}
	m.offered = suggestions{of: of}
	o := &m.offered
	command := strings.HasPrefix(before, "/") && strings.HasPrefix(whole, before) && m.editing.ID.IsZero()
	s, rest, known := slash{}, "", false
	if command {
		s, rest, known = m.findSlash(before)
	}
	switch match := sigil.FindStringSubmatch(before); {
	case command && (!known || rest == "" || m.namesAction(before)):
		o.typed, o.rows = before, m.palette(before[1:], func(line string) { m.write(func() { m.field.SetText(line) }) })
	case match != nil:
		o.typed, o.rows = match[1], m.named(match[1])
	case known:
		of := s.of
		if s.def != nil {
			binding, _ := bind(s.def)
			of = binding.Of(len(strings.Fields(rest+"x")) - 1)
		}
		var options []string
		if of != api.OfApproval && of != api.OfMessage {
			o.typed, options = m.argument(of, rest[strings.LastIndex(rest, " ")+1:], func() { m.offered.of = "" })
		}
		for _, option := range options {
			o.rows = append(o.rows, picker.Row{Label: option, Fill: strings.Replace(option+" ", "/ ", "/", 1)})
		}
	}
	if known && rest != "" {
		o.note = s.usage()
	}
}

// named returns the people, agents, groups, spaces, snippets or emoji that a word may be.
func (m *model) named(typed string) (rows []picker.Row) {
	add := func(name, detail string) {
		rows = append(rows, picker.Row{Label: name, Detail: detail, Fill: name + " "})
	}
	o := m.overview
	switch typed[0] {
	case ':':
		for _, name := range text.EmojiNames(typed, maxSuggested) {
			emoji, _ := text.Emoji(name)
			rows = append(rows, picker.Row{Label: emoji + " :" + name + ":", Fill: emoji + " "})
		}
		return rows
	case ';':
		for _, s := range o.Snippets {
			rows = append(rows, picker.Row{Label: ";" + s.Name, Detail: s.Text, Fill: s.Text})
		}
	case '#':
		for _, s := range o.Spaces {
			add("#"+s.Name, s.Purpose)
		}
	default:
		for _, p := range o.People {
			if p.Name != o.Team.You {
				add("@"+p.Name, cmp.Or(p.Status, string(p.Presence)))
			}
		}
		for _, a := range o.Agents {
			add("@"+a.Name, "agent, "+string(a.State))
		}
		for _, g := range o.Groups {
			add("@"+g, "group")
		}
		everyone := text.Count(len(m.spaceAt(m.here()).People), "person", "people")
		add("@here", "notifies "+everyone)
		add("@channel", "notifies "+everyone)
		crew := "wakes " + text.Count(m.spaceAt(m.here()).Crew, "agent", "agents")
		add("@agents", crew+", of which one leads")
		add("@team", crew+" for a goal, or to decide")
		if n := m.spaceAt(m.here()).Specialists; n > 0 {
			crew = "asks " + text.Count(n, "specialist", "specialists") + " separately"
		}
		add("@everyone", crew)
		if !slices.ContainsFunc(o.Agents, func(a api.Agent) bool { return a.Name == room.Speaker(o.Team.You, "coordinator") }) {
			add("@coordinator", "sets up specialists for you")
		}
	}
	begun := strings.ToLower(strings.ReplaceAll(typed[1:], ".", room.AgentMark))
	return slices.DeleteFunc(rows, func(r picker.Row) bool {
		name := strings.ToLower(r.Label[1:])
		return !strings.HasPrefix(name, begun) && !strings.Contains(name, room.AgentMark+begun)
	})
}

// argument returns the end of a text that is being completed, and what it may
// become. Names come from the daemon, and again is called once they have.
func (m *model) argument(of api.Subject, typed string, again func()) (begun string, options []string) {
	in := api.CompleteInput{Of: of}
	switch options, begun = of.Choices(), typed; {
	case of == "":
		return "", nil
	case of == api.OfFile || of == api.OfFolder:
		in.Typed = typed[:strings.LastIndex(typed, "/")+1]
	case of == api.OfEmoji:
		return typed, text.EmojiNames(typed, maxSuggested)
	case options == nil:
		begun = typed[strings.LastIndexAny(typed, ", ")+1:]
	}
	if options == nil {
		if m.names.of != in || time.Since(m.names.since) > 2*time.Second {
			m.fetchNames(in, again)
		}
		options = m.names.all
	}
	return begun, slices.DeleteFunc(slices.Clone(options), func(o string) bool { return !strings.Contains(strings.ToLower(o), strings.ToLower(room.Bare(begun))) })
}

// names is the daemon's last answer about what completes an argument.
type names struct {
	of    api.CompleteInput
	all   []string
	since time.Time
}

func (m *model) fetchNames(in api.CompleteInput, again func()) {
	if m.names.of != in {
		m.names.all = nil
	}
	m.names.of, m.names.since = in, time.Now()
	client, release := m.quietly(), m.hold()
	m.link.aside(func(ctx context.Context) later {
		all, _ := api.Complete.List(ctx, client, in)
		return func() {
			if release(); m.names.of == in {
				m.names.all = all
				again()
			}
		}
	})
}

// toSuggestions gives a key to the suggestions, and reports whether they took it.
// Enter sends what was typed, unless an arrow has chosen a row or what was typed
// is only the start of a command's name or an action's title.
func (m *model) toSuggestions(key string) bool {
	o := &m.offered
	if len(o.rows) == 0 || o.dismissed {
		return false
	}
	row := o.rows[o.at]
	action, _ := m.kit.Keys.Find(key, keymap.Filtering)
	switch {
	case key == "esc":
		o.dismissed = true
	case action == keymap.NextChoice && o.unpicked():
		o.moved = true
	case action == keymap.NextChoice:
		o.at, o.moved = (o.at+1)%len(o.rows), true
	case action == keymap.PreviousChoice:
		o.at, o.moved = (o.at+len(o.rows)-1)%len(o.rows), true
	case action == keymap.Choose && m.enterRuns(row):
		m.write(func() { m.field.SetText("") })
		row.Do()
	case row.Fill != "" && (key == "tab" || action == keymap.Choose && o.moved):
		m.write(func() { m.field.Replace(o.typed, row.Fill) })
	default:
		return key == "tab"
	}
	return true
}

// enterRuns reports whether Enter runs the row under the cursor, and not the text as it was typed.
func (m *model) enterRuns(row picker.Row) bool {
	o := m.offered
	if row.Do == nil || o.unpicked() {
		return false
	}
	_, _, isCommand := m.findSlash(o.typed)
	return o.moved || !isCommand || m.namesAction(o.typed) || row.Label == o.typed
}

// unpicked reports whether the row under the cursor waits for an arrow.
func (o suggestions) unpicked() bool { return o.rows[o.at].NeedsPick && !o.moved }

// suggested draws the rows over the field.
func (m *model) suggested(width int) (lines []string) {
	o, th := m.offered, m.kit.Theme
	if o.dismissed {
		return nil
	}
	shown := min(maxSuggested, m.height/2-1)
	for i := max(0, o.at+1-shown); i < len(o.rows) && len(lines) < shown; i++ {
		lines = append(lines, picker.Draw(th, o.rows[i], i == o.at && !o.unpicked(), width)...)
	}
	if o.note != "" {
		lines = append(lines, th.Dim.Paint("  "+o.note))
	}
	return lines
}
