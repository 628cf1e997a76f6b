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
	"teamroom/internal/text"
	"teamroom/keymap"
	"teamroom/tui/picker"
	"teamroom/tui/sheet"
)

// A quote groups words only where it begins one, so "don't" stays as it is.
var word = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

// findSlash returns the command that a line such as "/space add x" begins with.
func findSlash(line string) (found api.Definition, args []string) {
	line, slashed := strings.CutPrefix(strings.TrimSpace(line), "/")
	var words []string
	for _, m := range word.FindAllStringSubmatch(line, -1) {
		words = append(words, m[1]+m[2]+m[3])
	}
	for _, d := range api.All() {
		name := d.Describe().Slash
		n := len(strings.Fields(name))
		if slashed && n > 0 && n <= len(words) && strings.EqualFold(name, strings.Join(words[:n], " ")) && (found == nil || len(words)-n < len(args)) {
			found, args = d, words[n:]
		}
	}
	return found, args
}

func bind(d api.Definition) (*api.Binding, *pflag.FlagSet) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return d.Bind(flags), flags
}

func usage(d api.Definition) string {
	binding, flags := bind(d)
	line := strings.TrimSpace("/" + d.Describe().Slash + " " + binding.Usage())
	flags.VisitAll(func(f *pflag.Flag) {
		value, _ := pflag.UnquoteUsage(f)
		line += " [" + strings.TrimSpace("--"+f.Name+" "+value) + "]"
	})
	return line
}

// runSlash runs a line if it is a command.
func (m *model) runSlash(line string) bool {
	d, args := findSlash(line)
	if d != nil {
		m.run(d, args, line)
	}
	return d != nil
}

// run runs a command and shows what comes of it. If it fails, what was typed
// for it goes back to the field.
func (m *model) run(d api.Definition, args []string, typed string) {
	m.runAs(m.client(), d, args, typed)
}

func (m *model) runAs(client api.Client, d api.Definition, args []string, typed string) {
	m.link.aside(func(ctx context.Context) later {
		var rows []api.Row
		var hints []string
		client.Hint = func(hint string) { hints = append(hints, hint) }
		binding, flags := bind(d)
		given := args
		var err error
		if flags.HasFlags() {
			if err = flags.Parse(args); err != nil {
				err = api.UsageError(err.Error())
			}
			args = flags.Args()
		}
		if err == nil {
			err = binding.Run(ctx, client, args, func(row api.Row) error {
				rows = append(rows, row)
				return nil
			})
		}
		if _, misused := errors.AsType[api.UsageError](err); misused {
			err = fmt.Errorf("%w; it goes %s", err, usage(d))
		}
		return func() {
			if question, asks := errors.AsType[api.Question](err); asks {
				client.Yes = true
				m.showSheet(sheet.Sheet{Title: "/" + d.Describe().Slash, Note: string(question), Choices: []sheet.Choice{
					{Label: "Yes", Do: func() { m.runAs(client, d, given, typed) }}, {Label: "No"},
				}})
			} else if m.complain(err); err != nil {
				m.giveBack(client.Here, typed)
			} else {
				m.showResult(d.Describe(), rows, strings.Join(hints, "\n"))
			}
		}
	})
}

func (m *model) showResult(spec api.Spec, rows []api.Row, hints string) {
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.Plain)
	}
	out := strings.Join(lines, "\n")
	if spec.Table {
		out = text.Table(lines)
	}
	var space api.Space
	switch {
	case spec.Name == api.Join.Name:
		m.watchTeam("")
		m.tell(out)
	case (spec.Name == api.SpaceAdd.Name || spec.Name == api.SpaceCreate.Name) && json.Unmarshal(rows[0].JSON, &space) == nil:
		m.open(api.Place{Space: space.ID})
	case len(rows) == 0 && spec.Name == api.Approvals.Name:
		m.tell("Nothing waits for you.")
	case len(rows) == 0 || spec.Name == api.Init.Name:
		m.tell(cmp.Or(hints, out))
	default:
		m.showSheet(sheet.Sheet{Title: "/" + spec.Slash, Body: out, Note: hints, Choices: []sheet.Choice{{Label: "Copy", Do: func() { m.copy(out) }}}})
	}
}

// showPalette offers every command and action. What is typed after a command's
// name is its arguments.
func (m *model) showPalette() {
	var all []picker.Row
	for _, d := range api.All() {
		if spec := d.Describe(); spec.Slash != "" {
			all = append(all, picker.Row{Label: "/" + spec.Slash, Detail: spec.Help, Do: func() { m.begin(d) }})
		}
	}
	scopes := []keymap.Scope{keymap.Anywhere, keymap.InHand}
	for _, b := range m.keys {
		if slices.Contains(scopes, b.Scope) && !slices.Contains([]keymap.Action{keymap.Palette, keymap.Row, keymap.Clear}, b.Action) {
			all = append(all, picker.Row{Label: b.Help, Detail: b.Labels(false)[0], Do: func() { m.actFromPalette(b) }})
		}
	}
	m.showPicker("Commands", "/", func(query string) []picker.Row {
		line := "/" + query
		if d, args := findSlash(line); len(args) > 0 {
			return []picker.Row{{Label: usage(d), Detail: d.Describe().Help, Do: func() { m.runSlash(line) }}}
		}
		return append(picker.Filter(all, query), picker.Row{Label: line, Detail: "No command: put it in the field as text", Do: func() {
			m.toField()
			m.field.Insert(line)
		}})
	})
}

// actFromPalette takes the newest message in hand for an action that needs one.
func (m *model) actFromPalette(b keymap.Binding) {
	if b.Scope == keymap.InHand && m.focus != onMessages && m.space != nil {
		m.browse()
	}
	m.act(b.Action)
}

// begin runs a command, or asks for its arguments first if it needs any.
func (m *model) begin(d api.Definition) {
	name := "/" + d.Describe().Slash
	binding, flags := bind(d)
	if len(binding.Args) > 0 && !binding.Args[0].Optional() || len(binding.Args) == 0 && flags.HasFlags() {
		m.showPicker(d.Describe().Help, name+" ", func(args string) []picker.Row {
			return []picker.Row{{Label: usage(d), Do: func() { m.runSlash(name + " " + args) }}}
		})
	} else {
		m.run(d, nil, "")
	}
}
