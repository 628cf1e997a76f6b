// Package slash knows the commands that can be typed in the field: the TUI's own, the daemon's,
// and those that apps and scripts add. It lists and finds them, and package runner runs them.
package slash

import (
	"fmt"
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

	// Run does one of the TUI's own, with what was typed after its name. Of is what completes its first word.
	// Args, if set, says how that goes, and that it must be typed.
	Run  func(args string)
	Of   api.Subject
	Args string
	// Definition is one of the daemon's.
	Definition api.Definition
	// Extra is one that an app or a script adds.
	Extra *api.Extra
}

// Catalog is all the commands.
type Catalog struct {
	state *state.State
	// own is the TUI's own commands, but for the namesakes of the daemon's, which get only the lines that those cannot take.
	own, namesakes []Command
	// daemon is the daemon's commands by their slash names, and aliases the same by their other names.
	daemon, aliases []Command
	// recent is the names of those that were run last, the newest first.
	recent []string
}

// maxRecent is how many commands count as recent.
const maxRecent = 4

// NewCatalog returns a catalog that has none of the TUI's own commands yet.
func NewCatalog(shared *state.State) *Catalog {
	c := &Catalog{state: shared}
	for _, name := range api.SlashNames() {
		spec := name.Definition.Describe()
		command := Command{Name: name.Words, Help: spec.Help, Definition: name.Definition, Unlisted: name.Secondary}
		switch {
		case spec.Slash == "":
		case name.Secondary:
			c.aliases = append(c.aliases, command)
		default:
			c.daemon = append(c.daemon, command)
		}
	}
	return c
}

// Add adds commands of the TUI's own.
func (c *Catalog) Add(commands ...Command) {
	for _, command := range commands {
		if hasName(c.daemon, command.Name) {
			c.namesakes = append(c.namesakes, command)
		} else {
			c.own = append(c.own, command)
		}
	}
}

// All returns the commands in the order of the palette.
func (c *Catalog) All() []Command {
	var extras []Command
	for _, extra := range c.state.Overview.Extras {
		if !extra.OnMessage {
			extras = append(extras, Command{Name: extra.Name, Help: extra.Help, Extra: &extra})
		}
	}
	return slices.Concat(c.own, c.daemon, c.namesakes, extras, c.aliases)
}

// Listed returns the commands that have a row in the palette. A namesake stands for the daemon's command of its name too.
func (c *Catalog) Listed() []Command {
	return slices.DeleteFunc(c.All(), func(command Command) bool {
		return command.Unlisted || command.Definition != nil && hasName(c.namesakes, command.Name)
	})
}

// NoteUse makes a command the most recent.
func (c *Catalog) NoteUse(name string) {
	others := slices.DeleteFunc(c.recent, func(other string) bool { return other == name })
	c.recent = slices.Concat([]string{name}, others[:min(len(others), maxRecent-1)])
}

// Recent returns the names of the commands that were run last, the newest first.
func (c *Catalog) Recent() []string { return c.recent }

func hasName(commands []Command, name string) bool {
	return slices.ContainsFunc(commands, func(command Command) bool { return command.Name == name })
}

// Find returns the command that a line with a slash at its start names, and the rest of the line.
func (c *Catalog) Find(line string) (command Command, rest string, ok bool) {
	line, slashed := strings.CutPrefix(line, "/")
	if !slashed || strings.HasPrefix(line, " ") {
		return Command{}, "", false
	}
	found, rest := api.FindNamed(line, c.All())
	if len(found) == 0 {
		return Command{}, "", false
	}
	return found[0], rest, true
}

// Usages says how a command is typed. While no argument tells it from its namesakes, it says so of each.
func (c *Catalog) Usages(command Command, rest string) (usages []string) {
	for _, namesake := range c.namesakes {
		if namesake.Name == command.Name && strings.TrimSpace(rest) == "" {
			usages = append(usages, namesake.Usage())
		}
	}
	return append(usages, command.Usage())
}

// Unknown is the error for a line that begins with a slash and names no command.
func (c *Catalog) Unknown(line string) error {
	const asText = "send it as text, begin with a space"
	var names []string
	for _, command := range c.All() {
		names = append(names, "/"+command.Name)
	}
	typed := strings.Fields(line)[0]
	if suggestion := api.SuggestCommand(line, names); suggestion != "" {
		return fmt.Errorf("there is no command %.30s%s To %s", typed, suggestion, asText)
	}
	return fmt.Errorf("there is no command %.30s; to %s", typed, asText)
}

// TypedName implements api.Named.
func (c Command) TypedName() api.Name {
	return api.Name{Words: c.Name, Definition: c.Definition, Secondary: c.Unlisted}
}

// SubjectAt returns what completes the command's argument at a position.
func (c Command) SubjectAt(position int) api.Subject {
	switch {
	case c.Definition != nil:
		return api.Bind(c.Definition).Of(position)
	case position == 0:
		return c.Of
	}
	return ""
}

// Usage says how the command is typed.
func (c Command) Usage() string {
	switch {
	case c.Definition != nil:
		return UsageOf(c.Definition)
	case c.Extra != nil:
		return strings.TrimSpace("/" + c.Name + " " + c.Extra.Usage)
	}
	return strings.TrimSpace("/" + c.Name + " " + c.Args)
}

// placeFlags is the flags that name a conversation. The field needs none, as a conversation is open.
var placeFlags = []string{"space", "to", "thread"}

// timerFlags is those that change a reminder or a scheduled message. Its sheet does that without its id.
var timerFlags = []string{"edit", "at", "snooze", "done", "undone"}

// UsageOf says how one of the daemon's commands is typed in the field.
func UsageOf(definition api.Definition) string {
	binding := api.Bind(definition)
	line := strings.TrimSpace("/" + definition.Describe().Slash + " " + binding.Usage())
	if binding.Of(0) == api.OfMessage {
		// In the field, the message is the newest one.
		line = strings.Replace(line, " ID", "", 1)
	}
	changesTimers := binding.FlagOf["edit"] == api.OfTimer
	binding.Flags.VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(placeFlags, flag.Name) || changesTimers && slices.Contains(timerFlags, flag.Name) {
			return
		}
		value, _ := pflag.UnquoteUsage(flag)
		line += " [" + strings.TrimSpace("--"+flag.Name+" "+value) + "]"
	})
	return line
}
