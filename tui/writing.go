package tui

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/field"
	"teamroom/tui/sheet"
)

// draftDelay is how long after a key its draft is on disk.
const draftDelay = 500 * time.Millisecond

// writing is the field, and all that goes with it.
type writing struct {
	field    *field.Model
	attached []api.SavedFile
	// notFile is the last text that looked like a path and was no file.
	notFile string
	offered suggestions
	names   names

	drafts    map[api.Place]api.Draft // as last saved
	editing   api.Message             // the message that the field holds, if any
	saving    bool
	lastTyped time.Time
}

// write goes to the field and changes it.
func (m *model) write(change func()) {
	m.toField()
	change()
	m.typed()
}

// typed is called when the field's text may have changed.
func (m *model) typed() {
	if m.lastTyped = time.Now(); !m.saving {
		m.saving = true
		m.after(draftDelay, func() {
			m.saving = false
			m.keepDraft()
		})
	}
}

func (m *model) clearField() {
	if !m.editing.ID.IsZero() {
		m.stopEditing()
	} else {
		m.write(func() { m.field.SetText("") })
		m.attached = nil
	}
	m.leaving = true
	m.tell("Press Ctrl+C again to leave.")
}

func (m *model) paste(msg tea.PasteMsg) {
	if m.toOverlay(msg) {
		return
	}
	// A path after a command or within a sentence is meant as text.
	before := m.field.BeforeCursor()
	if readings := field.Paths(msg.Content); readings != nil && m.editing.ID.IsZero() && !strings.HasPrefix(before, "/") && !strings.HasSuffix(before, "`") {
		m.attach(readings, msg.Content)
		return
	}
	m.write(func() { m.complain(m.field.Paste(msg.Content)) })
}

// attach adds the files of the first reading that are all there. If none is,
// what was pasted goes into the field as text.
func (m *model) attach(readings [][]string, pasted string) {
	m.findFiles(readings, func(files []api.SavedFile, err error) { m.takeFiles(files, err, pasted) })
}

// findFiles looks for the first reading whose files are all there. Input waits for it.
func (m *model) findFiles(readings [][]string, then func([]api.SavedFile, error)) {
	client, release := m.client(), m.hold()
	m.link.aside(func(ctx context.Context) later {
		var files []api.SavedFile
		var err error
		for _, paths := range readings {
			files, err = nil, nil
			for i := 0; i < len(paths) && err == nil; i++ {
				var f api.SavedFile
				f, err = api.Attachable.Call(ctx, client, api.FileInput{File: paths[i]})
				files = append(files, f)
			}
			if err == nil || !strings.HasPrefix(err.Error(), "there is no file") {
				break
			}
		}
		return func() {
			release()
			then(files, err)
		}
	})
}

// takeFiles attaches the files that were found, or else puts the text that named them in the field.
func (m *model) takeFiles(files []api.SavedFile, err error, named string) {
	m.write(func() {
		if err == nil {
			m.attached = append(m.attached, files...)
			m.tell("Attached. Backspace in the empty field takes it off.")
			return
		}
		m.notFile = named
		m.field.Insert(named)
		if named == "" || !isNoFile(err) {
			m.complain(err)
		}
	})
}

// isNoFile reports whether a path was refused for naming nothing, or a folder.
func isNoFile(err error) bool {
	return err != nil && (strings.HasPrefix(err.Error(), "there is no file") || strings.Contains(err.Error(), "no ordinary file"))
}

// sendOrAttach takes a line that looks like a path, as some terminals type a dragged
// file's and do not paste it. If it names no file, it is sent like any other.
func (m *model) sendOrAttach(d api.Draft) {
	m.field.SetText("")
	m.findFiles(field.Paths(d.Text), func(files []api.SavedFile, err error) {
		switch {
		case m.here() != d.Place:
			m.giveBack(api.Draft{Place: d.Place, Text: d.Text})
		case isNoFile(err):
			typedSince := m.field.Text()
			m.say(d, api.SayInput{Text: text.Emojize(d.Text)})
			m.field.SetText(typedSince)
		default:
			m.takeFiles(files, err, d.Text)
		}
	})
}

func (m *model) detach() {
	m.write(func() { m.attached = m.attached[:len(m.attached)-1] })
	m.tell("Taken off. To paste a path as text, type a backtick first.")
}

func (m *model) keepDraft() {
	if m.space != nil && m.editing.ID.IsZero() {
		m.saveDraft(api.Draft{Place: m.here(), Text: m.field.Text(), Files: m.attached})
	}
}

func (m *model) saveDraft(d api.Draft) {
	if was := m.drafts[d.Place]; was.Text == d.Text && slices.Equal(was.Files, d.Files) {
		return
	}
	d.Files = slices.Clone(d.Files)
	if m.drafts[d.Place] = d; strings.Contains(d.Text, "join ") && strings.HasPrefix(d.Text, "/") || strings.HasPrefix(d.Text, "/config") {
		d.Text = "" // it may hold a secret
	}
	m.keep(d)
}

func (m *model) keep(d api.Draft) {
	client := m.client()
	client.NoStart = d.Open
	m.link.queue(func(ctx context.Context) later {
		// The field still has the draft. But a daemon that hangs holds up all that is queued behind this.
		if _, err := api.KeepDraft.Call(ctx, client, d); errors.Is(err, api.ErrNoAnswer) {
			return func() { m.complain(err) }
		}
		return nil
	})
}

// loadDrafts takes up where the team was left.
func (m *model) loadDrafts() {
	client, team := m.quietly(), m.overview.Team.ID
	m.link.queue(func(ctx context.Context) later {
		saved, _ := api.Drafts.List(ctx, client, api.None{})
		return func() {
			if team != m.overview.Team.ID {
				return
			}
			m.opened = true
			last := api.Place{Space: m.overview.Home}
			for _, d := range saved {
				if d.Open {
					last = d.Place
				} else {
					m.drafts[d.Place] = d
				}
			}
			if !last.Space.IsZero() {
				m.enter(last, room.ID{})
			}
			if m.arrived != nil {
				m.arrived()
			}
		}
	})
}

// send takes what is in the field: an edit, a command or a message.
func (m *model) send() {
	d := api.Draft{Place: m.here(), Text: m.field.Text(), Files: m.attached}
	blank := strings.TrimSpace(d.Text) == ""
	_, _, command := m.findSlash(d.Text)
	switch {
	case m.field.Continue() || blank && m.editing.ID.IsZero() && len(d.Files) == 0:
	case !m.editing.ID.IsZero():
		m.saveEdit(d.Text)
	case command:
		m.field.SetText("")
		m.runSlash(d.Text)
	case unknownCommand.MatchString(d.Text):
		m.runSlash(d.Text)
	case m.space == nil:
		m.tell("You are in no space yet.")
	case d.Text[:min(1, len(d.Text))] != " " && d.Text != m.notFile && field.Paths(d.Text) != nil:
		m.sendOrAttach(d)
	case len(d.Text) > room.MaxText:
		m.question(sheet.Sheet{Title: "Send it as a file?", Note: text.Capital(room.ErrTooLong.Error()) + ".", Choices: []sheet.Choice{
			{Label: "Send it as a file", Do: func() { m.say(d, api.SayInput{Long: d.Text}) }}, {Label: "Keep it in the field"},
		}})
	default:
		words := d.Text
		if strings.HasPrefix(words, " /") {
			words = words[1:]
		}
		m.say(d, api.SayInput{Text: text.Emojize(words)})
	}
	m.keepDraft()
}

// unknownCommand is a word after a slash that is no path.
var unknownCommand = regexp.MustCompile(`^/[\pL-]+(\s|$)`)

func (m *model) say(d api.Draft, in api.SayInput) {
	for _, f := range d.Files {
		in.Files = append(in.Files, f.Path)
	}
	m.field.SetText("")
	m.attached = nil
	m.toNewest()
	deliver(m, d, api.Say, in, func(sent api.Sent) {
		// In an agent's own conversation, a message begins a thread that is gone on with.
		if len(sent.Asked) == 1 && m.here() == d.Place && d.Thread.IsZero() && m.spaceAt(d.Place).Name == "@"+sent.Asked[0] && m.field.Text() == "" {
			m.open(api.Place{Space: d.Space, Thread: sent.ID}, room.ID{})
		}
	})
	m.keepDraft()
}

// deliver runs a command in its turn. If it fails, the draft goes back to the field.
func deliver[In, Out any](m *model, d api.Draft, cmd api.Command[In, Out], in In, then ...func(Out)) {
	deliverBy(m, m.client(), d, cmd, in, then)
}

func deliverBy[In, Out any](m *model, client api.Client, d api.Draft, cmd api.Command[In, Out], in In, then []func(Out)) {
	release := m.link.hold(d.Text)
	m.link.queue(func(ctx context.Context) later {
		var hint string
		client.Hint = func(h string) { hint = h }
		out, err := cmd.Call(ctx, client, in)
		if err == nil {
			release()
		}
		return func() {
			if err != nil {
				m.giveBack(d)
				release()
				question, asks := errors.AsType[api.Question](err)
				if !asks {
					m.complain(err)
					return
				}
				client.Answers = question.Agreeing
				m.question(sheet.Sheet{Title: "Send it?", Note: question.Text, Choices: []sheet.Choice{{Label: "Keep it in the field"}, {Label: "Send it", Do: func() {
					if rest, given := strings.CutPrefix(m.field.Text(), d.Text); given && m.here() == d.Place {
						m.write(func() { m.field.SetText(strings.TrimPrefix(rest, "\n")) })
						m.attached = m.attached[min(len(d.Files), len(m.attached)):]
					}
					deliverBy(m, client, d, cmd, in, then)
				}}}})
				return
			} else if hint != "" {
				m.tell(hint)
			}
			for _, do := range then {
				do(out)
			}
		}
	})
}

// giveBack puts what was not taken before its conversation's draft.
func (m *model) giveBack(d api.Draft) {
	if d.Text == "" && len(d.Files) == 0 {
		return
	}
	m.keepDraft()
	now := m.drafts[d.Place]
	if d.Text != "" && now.Text != "" {
		d.Text += "\n"
	}
	d.Text, d.Files = d.Text+now.Text, slices.Concat(d.Files, now.Files)
	if m.saveDraft(d); d.Place == m.here() && m.editing.ID.IsZero() {
		m.attached = d.Files
		m.field.SetText(d.Text)
	}
}

func (m *model) startEditing(message api.Message) {
	if message.Author != m.overview.Team.You || message.Deleted || message.ImportedBy != "" {
		m.complain(errors.New("you can edit only your own messages"))
		return
	} else if message.Kind == api.Notice {
		m.complain(errors.New("a notice can be deleted, but not edited"))
		return
	}
	m.keepDraft()
	m.toField()
	m.field.SetText(message.Text)
	// As the field holds it, so that an edit with no change is seen to be none.
	m.editing, m.editing.Text = message, m.field.Text()
}

func (m *model) saveEdit(words string) {
	was := m.editing
	switch err := room.CheckText(words); {
	case strings.TrimSpace(words) == "":
		m.stopEditing()
		m.confirmDelete(was)
	case err != nil:
		m.complain(err)
	default:
		if m.stopEditing(); words != was.Text {
			deliver(m, api.Draft{Place: m.here(), Text: words}, api.Edit, api.EditInput{MessageInput: api.MessageInput{ID: was.ID.String()}, Text: text.Emojize(words)})
		}
	}
}

func (m *model) stopEditing() {
	m.editing = api.Message{}
	m.field.SetText(m.drafts[m.here()].Text)
}
