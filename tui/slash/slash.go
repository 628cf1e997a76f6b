// Package slash knows the commands that can be typed in the field: the TUI's own, the daemon's,
// and those that apps and scripts add. It lists and finds them, and package runner runs them.
package slash

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
	"teamroom/tui/state"
)

// Command is a command as the field knows it. Exactly one of Run, Definition and Extra is set.
type Command struct {
	Name, Help string
	// Unlisted marks a second name, which the palette leaves out.
	Unlisted bool

	// Run does one of the TUI's own, with what was typed after its name. Of is what completes that.
	Run func(args string)
	Of  api.Subject
	// Definition is one of the daemon's.
	Definition api.Definition
	// Extra is one that an app or a script adds.
	Extra *api.Extra
}

// Catalog is all the commands.
type Catalog struct {
	state *state.State
	own   []Command
	// daemon is the daemon's commands by their slash names, and aliases the same by their other names.
	daemon, aliases []Command
}

// NewCatalog returns a catalog that has none of the TUI's own commands yet.
func NewCatalog(shared *state.State) *Catalog {
	c := &Catalog{state: shared}
	for _, definition := range api.All() {
		spec := definition.Describe()
		if spec.Slash == "" {
			continue
		}
		c.daemon = append(c.daemon, Command{Name: spec.Slash, Help: spec.Help, Definition: definition})
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			c.aliases = append(c.aliases, Command{Name: name, Definition: definition, Unlisted: true})
		}
	}
	return c
}

// Add adds commands of the TUI's own.
func (c *Catalog) Add(commands ...Command) { c.own = append(c.own, commands...) }

// All returns the commands in the order of the palette.
func (c *Catalog) All() []Command {
	var extras []Command
	for _, extra := range c.state.Overview.Extras {
		if !extra.OnMessage {
			extras = append(extras, Command{Name: extra.Name, Help: extra.Help, Extra: &extra})
		}
	}
	return slices.Concat(c.own, c.daemon, extras, c.aliases)
}

// Find returns the command with the longest name that a line begins with, and the rest of the
// line. Of two with one name it is the first, unless that takes no argument and the line has one.
func (c *Catalog) Find(line string) (found Command, rest string, ok bool) {
	line, slashed := strings.CutPrefix(line, "/")
	if !slashed || strings.HasPrefix(line, " ") {
		return Command{}, "", false
	}
	for _, command := range c.All() {
		after, matches := cutName(line, command.Name)
		if !matches {
			continue
		}
		better := len(command.Name) > len(found.Name)
		if command.Name == found.Name && !command.Unlisted && found.Definition != nil {
			binding, _ := Bind(found.Definition)
			better = len(binding.Args) == 0 && strings.TrimSpace(after) != ""
		}
		if better {
			found, rest, ok = command, after, true
		}
	}
	return found, rest, ok
}

var firstWord = regexp.MustCompile(`^\s*(\S+)`)

// cutName returns what follows the words of a name in a line, if the line begins with them in any letter case.
func cutName(line, name string) (rest string, ok bool) {
	for word := range strings.FieldsSeq(name) {
		first := firstWord.FindStringSubmatch(line)
		if first == nil || !strings.EqualFold(first[1], word) {
			return "", false
		}
		line = line[len(first[0]):]
	}
	return line, true
}

// Bind returns the input of one of the daemon's commands, for one run, with flags that print nothing.
func Bind(definition api.Definition) (*api.Binding, *pflag.FlagSet) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return definition.Bind(flags), flags
}

// SubjectAt returns what completes the command's argument at a position.
func (c Command) SubjectAt(position int) api.Subject {
	if c.Definition == nil {
		return c.Of
	}
	binding, _ := Bind(c.Definition)
	return binding.Of(position)
}

// Usage says how the command is typed.
func (c Command) Usage() string {
	switch {
	case c.Definition != nil:
		return UsageOf(c.Definition)
	case c.Extra != nil:
		return strings.TrimSpace("/" + c.Name + " " + c.Extra.Usage)
	}
	return "/" + c.Name
}

// placeFlags is the flags that name a conversation. The field needs none, as a conversation is open.
var placeFlags = []string{"space", "to", "thread"}

// UsageOf says how one of the daemon's commands is typed in the field.
func UsageOf(definition api.Definition) string {
	binding, flags := Bind(definition)
	line := strings.TrimSpace("/" + definition.Describe().Slash + " " + binding.Usage())
	if binding.Of(0) == api.OfMessage {
		// In the field, the message is the newest one.
		line = strings.Replace(line, " ID", "", 1)
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(placeFlags, flag.Name) {
			return
		}
		value, _ := pflag.UnquoteUsage(flag)
		line += " [" + strings.TrimSpace("--"+flag.Name+" "+value) + "]"
	})
	return line
}
