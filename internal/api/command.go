package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// Right is who may run a command.
type Right int

// The rights. The default is the narrowest.
const (
	// Owner is the machine's owner, and no process of an agent's turn.
	Owner Right = iota
	// OwnAgents is the owner and their agents too, each of which is held to what it may see.
	OwnAgents
	Anyone
)

// Spec describes a command.
type Spec struct {
	// Name is the subcommand, and Slash the name in the message box, if it has one.
	Name, Slash   string
	Help, Example string
	Right         Right
	// Tool, if set, is its name as a tool of the MCP server, and Reads says that it changes nothing there.
	Tool  string
	Reads bool
	// ToolHelp, if set, describes the tool to a model in place of Help.
	ToolHelp string
	// Repeatable says that a client may send it again if the daemon dies before it
	// has answered: it only reads, or writes once for the request's key, and does
	// nothing outside the store.
	Repeatable bool
	// Slow says that it may rightly be silent for minutes, as it waits for a person,
	// a program or the network. A client then waits for as long as the daemon answers pings.
	Slow bool
	// Environ sends the caller's environment with it.
	Environ bool
	// AtMachine refuses it on the daemon's own SSH port, which offers no way to run a program.
	AtMachine bool
	// TakesKeys marks one that does not ask before an input that looks like a key, as that stays on this machine or is refused.
	TakesKeys bool
	// Secret, if set, is asked for by a masked prompt, and goes with it.
	Secret string
	// Hidden commands serve the TUI and completion, and are no subcommands.
	Hidden bool
	// Table says that the rows' tabs are columns to be aligned.
	Table bool
	// Lists says that it gives a row for each of some things, though not as a Table, so that no row means that there are none.
	Lists bool
	// QuestionFormat is how a TUI draws the hints that come before a question of the command's.
	QuestionFormat Format
	// InField is what is particular about typing it in a TUI.
	InField InField
	// Aliases is other names for it in the field.
	Aliases []string
	// Sheet, if set, is shown in a TUI in place of running the command. It is of
	// the command's text.
	Sheet SheetName
	// Attends marks a command that shows its owner to be there.
	Attends bool
	// Always marks a command that works even in a team that needs a newer version.
	Always bool

	// rowEffect is the func(Out) Effect that WithEffect was given, if any. A Spec cannot name the type Out.
	rowEffect any
}

// Command is a Spec with its input and the rows that it gives.
//
// In's fields are the arguments, by their tags: `arg:"NAME"` for a positional
// one, as "[NAME]" if optional and "NAME..." if it takes all that is left;
// `flag:"name"` with `short`, `value` and `help` for a flag; and `of` for what
// completes it. An empty flag or argument is refused, which an `empty` tag
// changes as emptyRule says. A row's plain form is its String method, if it has one.
// WithEffect says what else a client does with a row.
type Command[In, Out any] struct {
	Spec
}

// Definition is a Command of whichever types.
type Definition interface {
	Describe() Spec
	// Bind adds the command's flags to a set, for one run.
	Bind(flags *pflag.FlagSet) *Binding
}

// Describe implements Definition.
func (s Spec) Describe() Spec { return s }

// Subject names what completes an argument.
type Subject string

// The subjects.
const (
	OfSpace    Subject = "space"
	OfAgent    Subject = "agent"
	OfApproval Subject = "approval"
	OfTeam     Subject = "team"
	OfFolder   Subject = "folder"
	OfFile     Subject = "file"
	OfMessage  Subject = "message"
	OfSetting  Subject = "setting"
	OfTimer    Subject = "timer"
	OfEmoji    Subject = "emoji"
	OfPerson   Subject = "person"
	OfMeeting  Subject = "meeting"
	OfSession  Subject = "session"
	OfMachine  Subject = "machine"
	OfRoutine  Subject = "routine"
	OfSwitch   Subject = "switch"
)

// Choices returns the words of a subject that is given in place, as "on|off".
func (s Subject) Choices() []string {
	if !strings.Contains(string(s), "|") {
		return nil
	}
	return strings.Split(string(s), "|")
}

// Arg is a positional argument.
type Arg struct {
	Usage string
	Of    Subject
	Help  string
	// It has a text, or else words that are kept apart.
	value *string
	words *[]string
	empty emptyRule
}

// Optional reports whether the argument may be left out.
func (a Arg) Optional() bool { return strings.HasPrefix(a.Usage, "[") }

// Rest reports whether the argument takes all the words that are left.
func (a Arg) Rest() bool {
	return strings.Contains(a.Usage, "...") && !strings.Contains(a.Usage, ",...")
}

// Row is one row of a command's result: in both its forms, and with what a client does with it.
type Row struct {
	JSON  json.RawMessage
	Plain string
	// Brief, if set, is shown in place of Plain on a terminal.
	Brief  string
	Effect Effect
}

// Binding is a command's input, to be filled in from words.
type Binding struct {
	Args   []Arg
	FlagOf map[string]Subject
	// Launches says that the command's row is a program for the client to run.
	Launches bool
	// Flags is the set that has the command's flags.
	Flags *pflag.FlagSet
	run   func(context.Context, Client, func(Row) error) error
}

// Bind returns a command's input for one run, with flags of its own that print nothing.
func Bind(definition Definition) *Binding {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return definition.Bind(flags)
}

// Bind implements Definition.
func (c Command[In, Out]) Bind(flags *pflag.FlagSet) *Binding {
	in := new(In)
	b := &Binding{FlagOf: map[string]Subject{}, Flags: flags}
	_, b.Launches = any(new(Out)).(*Launch)
	b.run = func(ctx context.Context, client Client, each func(Row) error) error {
		if input, ok := reflect.TypeAssert[checked](reflect.ValueOf(in)); ok && input.check() != nil {
			return input.check()
		}
		take := func(out Out, raw json.RawMessage) error {
			row := Row{JSON: raw, Effect: c.effectOfRow(out)}
			if input, ok := reflect.TypeAssert[wording[Out]](reflect.ValueOf(in)); ok {
				row.Plain = input.plain(out)
			} else if s, ok := reflect.TypeAssert[fmt.Stringer](reflect.ValueOf(out)); ok {
				row.Plain = s.String()
			}
			if b, ok := reflect.TypeAssert[abridged](reflect.ValueOf(out)); ok {
				row.Brief = b.brief()
			}
			return each(row)
		}
		if input, ok := reflect.TypeAssert[glancing](reflect.ValueOf(in)); !ok || !input.passive() {
			return c.stream(ctx, client, *in, take)
		}
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		client.NoStart, client.Build = true, Build{}
		err := c.stream(ctx, client, *in, take)
		switch {
		case errors.Is(err, ErrStopped):
			return nil
		case errors.Is(err, context.DeadlineExceeded):
			return ErrNoAnswer
		}
		return err
	}
	fields := reflect.ValueOf(in).Elem()
	for _, f := range reflect.VisibleFields(fields.Type()) {
		b.bind(flags, f.Tag, fields.FieldByIndex(f.Index).Addr())
	}
	return b
}

func (b *Binding) bind(flags *pflag.FlagSet, tag reflect.StructTag, field reflect.Value) {
	name, short, help, of := tag.Get("flag"), tag.Get("short"), tag.Get("help"), Subject(tag.Get("of"))
	if usage := tag.Get("arg"); usage != "" {
		value, _ := reflect.TypeAssert[*string](field)
		words, _ := reflect.TypeAssert[*[]string](field)
		b.Args = append(b.Args, Arg{Usage: usage, Of: of, Help: help, value: cmp.Or(value, new(string)), words: words, empty: emptyRule(tag.Get("empty"))})
	}
	if name == "" {
		return
	}
	if value := tag.Get("value"); value != "" {
		help = strings.Replace(help, value, "`"+value+"`", 1) // how pflag is told a value's name
	}
	switch p := field.Interface().(type) {
	case *string:
		flags.StringVarP(p, name, short, "", help)
	case *[]string:
		flags.StringArrayVarP(p, name, short, nil, help)
	case *bool:
		flags.BoolVarP(p, name, short, false, help)
	case **int: // nil unless given
		flags.FuncP(name, short, help, func(typed string) error {
			n, err := strconv.Atoi(typed)
			if *p = &n; err != nil {
				return errors.New("give a number")
			}
			return nil
		})
	}
	if of != "" {
		b.FlagOf[name] = of
	}
}

// Of returns what completes the word at a position.
func (b *Binding) Of(position int) Subject {
	if last := len(b.Args) - 1; position <= last || last >= 0 && b.Args[last].Rest() {
		return b.Args[min(position, last)].Of
	}
	return ""
}

// NamesSpaceByFlag reports whether the command takes its space only from --space, and has been given no conversation.
func (b *Binding) NamesSpaceByFlag() bool {
	takesSpace := func(a Arg) bool { return a.Of == OfSpace || strings.Contains(a.Usage, "#SPACE") }
	if b.FlagOf["space"] != OfSpace || slices.ContainsFunc(b.Args, takesSpace) {
		return false
	}
	return !slices.ContainsFunc([]string{"space", "to", "thread"}, b.Flags.Changed)
}

// Usage lists the positional arguments.
func (b *Binding) Usage() string {
	var usage []string
	for _, a := range b.Args {
		usage = append(usage, a.Usage)
	}
	return strings.Join(usage, " ")
}

var word = lazyregexp.New(`"([^"]*)"|'([^']*)'|(\S+)`)

// Split reads a command's arguments as they are typed in the field. A quote
// groups words only where it begins one, so "don't" stays as it is, and a last
// argument that is free text is taken just as it was typed, up to any flags that end the line.
func (b *Binding) Split(line string) []string {
	var named, words []string
	all, ended := word.FindAllStringIndex(line, -1), false
	for len(all) > 0 {
		typed := line[all[0][0]:all[0][1]]
		switch flag, n := flagAt(b.Flags, line, all), len(words); {
		case typed == "--" && !ended:
			all, ended = all[1:], true
		case flag != nil && !ended:
			named, all = append(named, flag...), all[len(flag):]
		case n < len(b.Args) && b.Args[n].Rest() && b.Args[n].Of == "":
			// The flags after a program's name are its own.
			if !ended && b.Args[n].words == nil {
				var last []string
				all, last = lastFlags(b.Flags, line, all)
				named = append(named, last...)
			}
			if typed = line[all[0][0]:all[len(all)-1][1]]; len(all) == 1 && named != nil {
				typed = unquoted(typed)
			}
			words, all = append(words, typed), nil
		default:
			words, all = append(words, unquoted(typed)), all[1:]
		}
	}
	return slices.Concat(named, []string{"--"}, words)
}

func unquoted(typed string) string { return word.ReplaceAllString(typed, "$1$2$3") }

// flagAt returns the flag that the first of a line's words is, if it is one, with its value if that follows.
func flagAt(flags *pflag.FlagSet, line string, words [][]int) []string {
	typed := line[words[0][0]:words[0][1]]
	name, _, hasValue := strings.Cut(strings.TrimLeft(typed, "-"), "=")
	flag := flags.Lookup(name)
	if len(name) == 1 {
		flag = flags.ShorthandLookup(name)
	}
	switch {
	case typed[0] != '-' || flag == nil:
		return nil
	case hasValue || flag.NoOptDefVal != "" || len(words) == 1:
		return []string{typed}
	}
	return []string{typed, unquoted(line[words[1][0]:words[1][1]])}
}

// lastFlags parts a free text from the long flags that follow it to the line's end.
func lastFlags(flags *pflag.FlagSet, line string, words [][]int) (free [][]int, named []string) {
	end := len(words)
	for i := 1; i < len(words); i++ {
		flag := flagAt(flags, line, words[i:])
		if flag == nil || !strings.HasPrefix(flag[0], "--") {
			end, named = len(words), nil
			continue
		}
		end, named, i = min(end, i), append(named, flag...), i+len(flag)-1
	}
	return words[:end], named
}

// wording is an input on which the plain form of its command's rows depends.
type wording[Out any] interface{ plain(Out) string }

// abridged is a row that has a shorter form for a person at a terminal.
type abridged interface{ brief() string }

// checked is an input with a rule of usage that its tags cannot say.
type checked interface{ check() error }

// glancing is an input that may ask for a look which starts no daemon, replaces none, and has nothing to say if none runs.
type glancing interface{ passive() bool }

// Run fills in the positional arguments, once the flags have been parsed, and
// runs the command.
func (b *Binding) Run(ctx context.Context, client Client, words []string, each func(Row) error) error {
	if err := b.fill(words); err != nil {
		return err
	}
	return b.run(ctx, client, each)
}

// RunArgs runs the command with its flags and arguments.
func (b *Binding) RunArgs(ctx context.Context, client Client, args []string, each func(Row) error) error {
	if err := b.parse(args); err != nil {
		return err
	}
	return b.run(ctx, client, each)
}

// parse fills in the input from its flags and arguments.
func (b *Binding) parse(args []string) error {
	if err := b.Flags.Parse(args); err != nil {
		return FlagError(b.Flags, err)
	}
	return b.fill(b.Flags.Args())
}

// FlagError makes a UsageError of a failure to parse flags. For a mistyped flag it suggests the nearest.
func FlagError(flags *pflag.FlagSet, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return UsageError(err.Error())
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	typed := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = "-" + letters
	}
	return UsageError(fmt.Sprintf("unknown flag %.40s%s", typed, text.Suggest(typed, names, "")))
}

func (b *Binding) fill(words []string) error {
	if err := RefuseEmptyFlags(b.Flags); err != nil {
		return err
	}
	for _, a := range b.Args {
		if len(words) == 0 && !a.Optional() {
			return UsageError("missing " + strings.TrimSuffix(a.Usage, "..."))
		}
		given := words[:min(1, len(words))]
		if a.Rest() {
			given = words
		}
		words = words[len(given):]
		if err := a.refuseEmpty(given, b.Flags); err != nil {
			return err
		}
		if a.words != nil {
			*a.words = given
		}
		*a.value = strings.Join(given, " ")
		// JSON would change such bytes without a word.
		if !utf8.ValidString(*a.value) {
			return room.ErrNotUTF8
		}
	}
	if len(words) > 0 {
		return UsageError(fmt.Sprintf("unexpected argument %.40q", words[0]))
	}
	return nil
}
