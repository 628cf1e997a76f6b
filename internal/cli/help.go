package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
)

const (
	helpWidth = 80
	// allTopics is what `help` takes to list every command.
	allTopics = "all"
)

// everyday is the commands of the first page of help.
func everyday() []api.Definition {
	return []api.Definition{
		api.Say, api.Read, api.Ask, api.Inbox, api.Search, api.ListWork, api.Diff, api.Land, api.SpaceAdd, api.Invite, api.Join, api.Doctor,
	}
}

// localCommands names, by topic, the commands that package api does not define.
var localCommands = map[string][]string{
	"sessions":    {"mcp", "pre-edit", "session-event"},
	"maintenance": {"daemon status", "daemon stop", "daemon run", "completion", "version"},
}

// entry is a line of a list in the help.
type entry struct{ name, help string }

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [TOPIC|COMMAND|all]", Short: "Show help for a topic or a command",
		Example: "  teamroom help agents\n  teamroom help space add\n  teamroom help all",
		RunE: func(cmd *cobra.Command, words []string) error {
			page, err := helpFor(cmd.Root(), words)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), page)
			return err
		},
		ValidArgsFunction: func(cmd *cobra.Command, words []string, _ string) ([]string, cobra.ShellCompDirective) {
			parent, rest, err := cmd.Root().Find(words)
			if err != nil || len(rest) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return helpWords(parent), cobra.ShellCompDirectiveNoFileComp
		},
	}
}

// helpWords lists what may follow a command's name after `help`.
func helpWords(parent *cobra.Command) []string {
	if parent.HasParent() {
		return subcommandNames(parent)
	}
	var words []string
	for _, chapter := range api.Chapters() {
		words = append(words, chapter.Topic)
	}
	commands := slices.DeleteFunc(subcommandNames(parent), func(name string) bool { return slices.Contains(words, name) })
	return slices.Concat(words, []string{allTopics}, commands)
}

// helpFor returns the page for the words after `help`. A word that names both a topic and a command gets both.
func helpFor(root *cobra.Command, words []string) (string, error) {
	asked := strings.Join(words, " ")
	var pages []string
	for _, chapter := range api.Chapters() {
		if asked == chapter.Topic || asked == allTopics {
			pages = append(pages, chapter.Title+":\n"+list(entriesOf(root, chapter)))
		}
	}
	cmd, rest, err := root.Find(words)
	switch {
	case err != nil && len(pages) == 0:
		suggestion := suggestWord(words[0], helpWords(root), "help ")
		return "", api.UsageError(fmt.Sprintf("there is no help topic or command %.40q%s", words[0], suggestion))
	case err != nil:
		pages = append(pages, "Run `teamroom help COMMAND` for a command's flags and examples.\n")
	case len(rest) > 0 && cmd.HasSubCommands():
		return "", unknownCommand(cmd, rest[0])
	case len(pages) > 0:
		pages = append(pages, "The command `teamroom "+cmd.Name()+"`:\n"+helpOf(cmd))
	default:
		pages = append(pages, helpOf(cmd))
	}
	return strings.Join(pages, "\n"), nil
}

func entriesOf(root *cobra.Command, chapter api.Chapter) []entry {
	entries := describe(chapter.Commands)
	for _, name := range localCommands[chapter.Topic] {
		if cmd, _, err := root.Find(strings.Fields(name)); err == nil {
			entries = append(entries, entry{name, cmd.Short})
		}
	}
	return entries
}

func describe(commands []api.Definition) []entry {
	var entries []entry
	for _, definition := range commands {
		if spec := definition.Describe(); !spec.Hidden {
			entries = append(entries, entry{spec.Name, spec.Help})
		}
	}
	return entries
}

// firstPage is what `teamroom --help` prints.
func firstPage(root *cobra.Command) string {
	var topics []entry
	for _, chapter := range api.Chapters() {
		topics = append(topics, entry{chapter.Topic, chapter.Title})
	}
	usage := []entry{{"teamroom [LINK]", "Open the room, at a teamroom:// link if you give one"}, {"teamroom COMMAND", "Run one command"}}
	flags := []entry{
		{"--team NAME", "Choose a team, if you are in several"},
		{"--json", "Print one JSON object per line"},
		{"--yes", "Answer yes to every question"},
		{"--version", "Print the version"},
	}
	return strings.Join([]string{
		root.Short + ".\n",
		"Usage:\n" + list(usage),
		"Everyday commands:\n" + list(describe(everyday())),
		"More commands, with `teamroom help TOPIC`:\n" + list(topics),
		"Flags:\n" + list(flags),
		"`teamroom help COMMAND` explains a command. `teamroom help all` lists them all.\n",
	}, "\n")
}

// helpOf is what --help prints for a command.
func helpOf(cmd *cobra.Command) string {
	if !cmd.HasParent() {
		return firstPage(cmd)
	}
	about := wrapWords(cmd.Short+".", helpWidth)
	if cmd.Long != "" {
		about = strings.TrimSpace(cmd.Long)
	}
	parts := []string{about + "\n", "Usage:\n" + usageOf(cmd)}
	if cmd.HasAvailableSubCommands() {
		var subcommands []entry
		for _, sub := range cmd.Commands() {
			subcommands = append(subcommands, entry{sub.Name(), sub.Short})
		}
		parts = append(parts, "Subcommands:\n"+list(subcommands))
	}
	if cmd.Example != "" {
		parts = append(parts, "Examples:\n"+cmd.Example+"\n")
	}
	if own := flagsOf(cmd.LocalFlags()); len(own) > 0 {
		parts = append(parts, "Flags:\n"+list(own))
	}
	return strings.Join(append(parts, "Global flags:\n"+list(flagsOf(cmd.InheritedFlags()))), "\n")
}

func usageOf(cmd *cobra.Command) string {
	definition := api.Find(strings.TrimPrefix(cmd.CommandPath(), "teamroom "))
	var usage string
	if definition != nil || !cmd.HasSubCommands() {
		usage = "  " + cmd.Parent().CommandPath() + " " + cmd.Use + "\n"
	}
	if cmd.HasSubCommands() {
		usage += "  " + cmd.CommandPath() + " SUBCOMMAND\n"
	}
	if definition != nil && definition.Describe().Slash != "" {
		usage += "  /" + definition.Describe().Slash + " in the message box\n"
	}
	return usage
}

// flagsOf leaves out --help, which the reader has found.
func flagsOf(flags *pflag.FlagSet) []entry {
	var entries []entry
	flags.VisitAll(func(flag *pflag.Flag) {
		value, help := pflag.UnquoteUsage(flag)
		name := text.When(flag.Shorthand != "", "-"+flag.Shorthand+", ") + "--" + flag.Name + text.When(flag.NoOptDefVal == "", " "+value)
		if flag.Name != "help" {
			entries = append(entries, entry{name, help})
		}
	})
	return entries
}

// list aligns some entries. Help that is too long for its line goes on below, under itself.
func list(entries []entry) string {
	const indent, gap = 2, 2
	column := 0
	for _, e := range entries {
		column = max(column, indent+len(e.name)+gap)
	}
	var lines strings.Builder
	for _, e := range entries {
		help := strings.ReplaceAll(wrapWords(e.help, helpWidth-column), "\n", "\n"+strings.Repeat(" ", column))
		fmt.Fprintf(&lines, "%*s%-*s%s\n", indent, "", column-indent, e.name, help)
	}
	return lines.String()
}

// wrapWords breaks a line only at spaces, so that a flag or a command's name stays whole.
func wrapWords(line string, width int) string {
	var lines []string
	for word := range strings.FieldsSeq(line) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
