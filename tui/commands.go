package tui

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/field"
	"teamroom/tui/sheet"
)

// slash is a command as the field knows it: one of the daemon's, or the TUI's own.
type slash struct {
	name, help string
	// takes is the arguments of one that an app or a script adds.
	takes string
	def   api.Definition
	own   func(m *model, args string)
	// of completes the argument of one of the TUI's own.
	of api.Subject
	// unlisted marks a second name.
	unlisted bool
}

const themes api.Subject = "terminal|night|paper|forest|mono"

func (m *model) slashes() []slash {
	quit := func(m *model, _ string) { m.act(keymap.Quit) }
	all := []slash{
		{name: "help", help: "List the keys", own: func(m *model, _ string) { m.act(keymap.Keys) }},
		{name: "attach", help: "Attach a file", own: func(m *model, path string) {
			if path == "" {
				m.act(keymap.Attach)
			} else {
				m.attach(append(field.Paths(path), []string{path}), "")
			}
		}},
		{name: "theme", help: "Choose the colours", of: themes, own: func(m *model, name string) {
			set := func(name string) { deliver(m, api.Draft{}, api.Config, api.ConfigInput{Name: "theme", Value: name}) }
			if name == "" {
				m.ask("Which theme?", "", themes, set)
			} else {
				set(name)
			}
		}},
		{name: "copy", help: "Copy this conversation as text", own: (*model).copyConversation},
		{name: "clear", help: "Empty the view; nothing is deleted", own: func(m *model, _ string) {
			if m.space != nil {
				m.active().Clear()
			}
		}},
		{name: "quit", help: "Quit; sync and agents go on", own: quit},
		{name: "exit", own: quit, unlisted: true},
	}
	var second []slash
	for _, d := range api.All() {
		if spec := d.Describe(); spec.Slash != "" {
			all = append(all, slash{name: spec.Slash, help: spec.Help, def: d})
			for _, name := range append([]string{spec.Name}, spec.Aliases...) {
				second = append(second, slash{name: name, def: d, unlisted: true})
			}
		}
	}
	for _, extra := range m.overview.Extras {
		if !extra.OnMessage {
			all = append(all, slash{name: extra.Name, help: extra.Help, takes: extra.Usage, own: func(m *model, rest string) { m.doExtra(extra, rest) }})
		}
	}
	return append(all, second...)
}

var firstWord = regexp.MustCompile(`^\s*(\S+)`)

// findSlash returns the command with the longest name that a line begins with,
// and the rest of the line. Of two with one name, it is that which suits the rest.
func (m *model) findSlash(line string) (found slash, rest string, ok bool) {
	line, slashed := strings.CutPrefix(line, "/")
	if !slashed {
		return found, "", false
	}
	for _, s := range m.slashes() {
		left := line
		for word := range strings.FieldsSeq(s.name) {
			first := firstWord.FindStringSubmatch(left)
			if first == nil || !strings.EqualFold(first[1], word) {
				s.name = ""
				break
			}
			left = left[len(first[0]):]
		}
		better := len(s.name) > len(found.name)
		if ok && s.name == found.name && !s.unlisted && found.def != nil {
			binding, _ := bind(found.def)
			better = len(binding.Args) == 0 && strings.TrimSpace(left) != ""
		}
		if better && !strings.HasPrefix(line, " ") {
			found, rest, ok = s, left, true
		}
	}
	return found, rest, ok
}

func bind(d api.Definition) (*api.Binding, *pflag.FlagSet) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return d.Bind(flags), flags
}

// usage leaves out the flags that name a conversation, as one is open.
func usage(d api.Definition) string {
	binding, flags := bind(d)
	line := strings.TrimSpace("/" + d.Describe().Slash + " " + binding.Usage())
	if binding.Of(0) == api.OfMessage {
		line = strings.Replace(line, " ID", "", 1) // it is the newest message
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(f); f.Name != "space" && f.Name != "to" && f.Name != "thread" {
			line += " [" + strings.TrimSpace("--"+f.Name+" "+value) + "]"
		}
	})
	return line
}

var looksLikeID = regexp.MustCompile(`^[0-9a-f]{4,}\b`)

// runSlash runs a line that is a command.
func (m *model) runSlash(line string) {
	s, rest, ok := m.findSlash(line)
	if rest = strings.TrimSpace(rest); !ok {
		m.complain(fmt.Errorf("there is no command %.30s; to send that as text, begin with a space", strings.Fields(line)[0]))
		return
	}
	if s.own != nil {
		s.own(m, rest)
		return
	}
	spec := s.def.Describe()
	binding, flags := bind(s.def)
	switch first := binding.Of(0); {
	case spec.Sheet != "" && (rest != "" || spec.Sheet != api.GIFSheet):
		m.showSheet(spec.Sheet, rest)
		return
	case spec.Name == api.Later.Name && len(m.attached) > 0:
		m.complain(errors.New("a scheduled message cannot have files; take them off with Backspace"))
		m.giveBack(api.Draft{Place: m.here(), Text: line})
		return
	case m.space == nil || looksLikeID.MatchString(rest):
	case spec.Name == api.Allow.Name && rest == "--turn" && m.thread != nil:
		rest += " " + m.here().Thread.String()
	case first == api.OfApproval:
		// No short word may stand for an id, or a sentence could approve something.
		m.answerCard()
		return
	case first == api.OfMessage && rest == "" && m.actions[keymap.Action(spec.Slash)] != nil:
		m.act(keymap.Action(spec.Slash))
		return
	case first == api.OfMessage:
		if spec.Name == api.Delete.Name {
			m.act(keymap.Delete)
			return
		}
		// With no id before it, the first word would be taken for the start of one.
		message, found := m.active().Last(spec.Name == api.Edit.Name)
		if !found {
			m.complain(errors.New("there is no message here to do that to"))
			m.giveBack(api.Draft{Place: m.here(), Text: line})
			return
		}
		rest = message.ID.String() + " " + rest
	}
	m.run(m.client(), s.def, binding.Split(flags, rest), line)
}

// doExtra does what an app or a script adds, with what was typed after it or a message's id.
func (m *model) doExtra(extra api.Extra, given string) {
	action := extra.Do
	action.Args = withAnswer(action.Args, given)
	if d := api.Find(action.Command); d != nil && !extra.OnMessage {
		m.run(m.client(), d, action.Args, strings.TrimSpace("/"+extra.Name+" "+given))
	} else {
		m.do(action)
	}
}

// withAnswer puts a text in the place of api.Asked. An empty one is left out, with the flag that it would be the value of.
func withAnswer(args []string, answer string) []string {
	args = slices.Clone(args)
	at := slices.Index(args, api.Asked)
	switch {
	case at < 0:
		return args
	case answer != "":
		args[at] = answer
		return args
	case at > 0 && !slices.Contains(args[:at], "--") && strings.HasPrefix(args[at-1], "--"):
		return slices.Delete(args, at-1, at+1)
	}
	return slices.Delete(args, at, at+1)
}

// runAction runs the command of a row or a card, once any question of it is answered.
func (m *model) runAction(action room.Action) {
	d := api.Find(action.Command)
	switch {
	case d == nil:
		m.complain(errors.New("this TUI is older than the daemon; leave it and open it again"))
	case action.Ask == "":
		m.run(m.client(), d, action.Args, "")
	default:
		m.ask(action.Ask, action.Given, api.Subject(action.Of), func(typed string) {
			args := slices.Clone(action.Args)
			if i := slices.Index(args, api.Asked); i >= 0 {
				args[i] = typed
			} else {
				args = append(args, "--", typed)
			}
			m.run(m.client(), d, args, "")
		})
	}
}

// run runs a command and shows what comes of it. If it fails, what was typed
// for it goes back to the field.
func (m *model) run(client api.Client, d api.Definition, args []string, typed string) {
	if prompt := d.Describe().Secret; prompt != "" && client.Secret == "" {
		m.askSecret(prompt, func(secret string) {
			client.Secret = secret
			m.run(client, d, args, "")
		})
		return
	}
	release, before := m.hold(), m.link.last
	m.link.aside(func(ctx context.Context) later {
		<-before // what was sent before it goes first
		var rows []api.Row
		var hints []string
		told := client
		told.Hint = func(hint string) {
			hints = append(hints, hint)
			m.link.post(later(func() { m.tell(hint) }))
		}
		binding, flags := bind(d)
		err := flags.Parse(args)
		if err != nil {
			err = api.UsageError(err.Error())
		} else {
			err = binding.Run(ctx, told, flags.Args(), func(row api.Row) error {
				rows = append(rows, row)
				return nil
			})
		}
		if _, misused := errors.AsType[api.UsageError](err); misused {
			err = fmt.Errorf("%w; it goes %s", err, usage(d))
		}
		return func() {
			release()
			if question, asks := errors.AsType[api.Question](err); asks {
				client.Answers = question.Agreeing
				m.tell("")
				m.question(sheet.Sheet{Title: "Go ahead?", Body: strings.Join(hints, "\n"), Diff: d.Describe().Name == api.Connect.Name, Prose: d.Describe().Name == api.SendSession.Name, Note: question.Text, Choices: []sheet.Choice{
					{Label: "Yes", Do: func() { m.run(client, d, args, typed) }}, {Label: "No"},
				}})
				return
			}
			if err == nil || len(rows) > 0 && !d.Describe().Launches {
				m.showResult(d.Describe(), rows, hints)
			} else {
				m.giveBack(api.Draft{Place: client.Here, Text: typed})
			}
			m.complain(err)
		}
	})
}

func (m *model) showResult(spec api.Spec, rows []api.Row, hints []string) {
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.Plain)
	}
	out := strings.Join(lines, "\n")
	if spec.Table {
		out = text.Table(lines)
	}
	var space api.Space
	var sent api.Sent
	var launch api.Launch
	var file api.Text
	var call api.Call
	switch {
	case spec.Calls && json.Unmarshal(rows[0].JSON, &call) == nil:
		m.showCall(call)
	case spec.Then != "" && json.Unmarshal(rows[0].JSON, &call.Place) == nil:
		m.tell("")
		m.showSheet(spec.Then, call.Thread.String())
	case spec.Name == api.MakeLink.Name:
		m.copy(out)
		m.tell("Copied " + out)
	case spec.Launches && json.Unmarshal(rows[0].JSON, &launch) == nil:
		m.launch(launch)
	case len(rows) == 1 && json.Unmarshal(rows[0].JSON, &file) == nil && file.Title != "" && file.Markdown:
		m.question(sheet.Sheet{Title: file.Title, Draw: func(width int) []string { return m.text(file.Text, width) }})
	case file.Title != "" && spec.Hidden:
		m.question(sheet.Sheet{Title: file.Title, Body: file.Text})
	case spec.Name == api.Diff.Name:
		m.question(sheet.Sheet{Title: "Diff", Body: out, Diff: true})
	case spec.OpensTeam:
		m.watchTeam("")
		m.tell(out)
	case spec.Opens && json.Unmarshal(rows[0].JSON, &space) == nil:
		m.closeOverlays()
		m.open(api.Place{Space: space.ID}, room.ID{})
	case len(rows) == 0 && len(hints) == 0 && (spec.Table || spec.Name == api.Approvals.Name || spec.Name == api.Pins.Name || spec.Name == api.Goals.Name):
		m.tell("There are none.")
	case len(rows) == 0:
	case json.Unmarshal(rows[0].JSON, &sent) == nil && out == sent.ID.String() && out != "":
		if m.focus == onField {
			m.toNewest()
		}
	case len(rows) == 1 && !strings.Contains(out, "\n") && len(out) < 2*m.width && !spec.Copies:
		m.tell(cmp.Or(out, "It is not set."))
	default:
		m.tell("")
		if !spec.Copies && spec.Name != api.ScriptAdd.Name {
			hints = nil // they were its progress
		}
		m.question(sheet.Sheet{Title: cmp.Or(file.Title, "/"+spec.Slash), Body: out, Prose: strings.Contains(out, " "), Note: strings.Join(hints, "\n"), Choices: []sheet.Choice{{Label: "Copy", Do: func() { m.copy(out) }}, {Label: "Close"}}})
	}
}

// maxCopied is the most messages that /copy takes, as terminals limit a clipboard.
const maxCopied = 500

func (m *model) copyConversation(string) {
	client := m.client()
	m.link.queue(func(ctx context.Context) later {
		messages, err := api.Read.List(ctx, client, api.ReadInput{Last: new(maxCopied)})
		var b strings.Builder
		for _, message := range messages {
			fmt.Fprintf(&b, "%s  %s\n%s\n\n", message.Author, message.Time.Local().Format("2006-01-02 15:04"), message.Text)
		}
		return func() {
			if m.complain(err); err == nil {
				m.copy(strings.TrimSuffix(b.String(), "\n"))
				m.tell("Copied " + text.Count(len(messages), "message", "messages") + ".")
			}
		}
	})
}
