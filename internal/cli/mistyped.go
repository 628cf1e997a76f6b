package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
)

// otherNames has the commands that people look for under a word of Slack's or git's.
var otherNames = map[string]string{
	"send": "say", "post": "say", "history": "read", "channel": "space", "channels": "space", "merge": "land", "settings": "config",
}

func subcommandNames(parent *cobra.Command) []string {
	var names []string
	for _, sub := range parent.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return names
}

// onlySubcommands refuses any word after a command that takes none but its subcommands' names.
func onlySubcommands(cmd *cobra.Command, words []string) error {
	if len(words) == 0 {
		return nil
	}
	return unknownCommand(cmd, words[0])
}

func unknownCommand(parent *cobra.Command, word string) error {
	word = strings.TrimPrefix(word, shieldMark)
	prefix := strings.TrimPrefix(parent.CommandPath()+" ", "teamroom ")
	suggestion := suggestWord(word, subcommandNames(parent), prefix)
	return api.UsageError(fmt.Sprintf("unknown command %.40q%s", prefix+word, suggestion))
}

// suggestWord is the end of an error about a mistyped command or topic. The name that it suggests comes after a prefix.
func suggestWord(typed string, names []string, prefix string) string {
	name := otherNames[typed]
	if !slices.Contains(names, name) {
		name = text.Nearest(typed, names)
	}
	if name == "" {
		return ""
	}
	return text.DidYouMean("`" + prefix + name + "`")
}

// commandWord returns the first of the program's arguments that is neither a flag nor the value of --team.
func commandWord(args []string) string {
	for i, arg := range args {
		if arg != "" && !strings.HasPrefix(arg, "-") && (i == 0 || args[i-1] != "--team") {
			return arg
		}
	}
	return ""
}

// flagError blames a mistyped subcommand before the flags that follow it, which would be that one's own.
func flagError(cmd *cobra.Command, err error) error {
	if cmd.HasSubCommands() {
		if mistyped := cmd.ValidateArgs(cmd.Flags().Args()); mistyped != nil {
			return mistyped
		}
	}
	return api.FlagError(cmd.Flags(), err)
}

// withHelpHint ends the message of a usage error with where to read more.
func withHelpHint(message string, cmd *cobra.Command) string {
	help := "`" + cmd.CommandPath() + " --help`"
	if cmd.Name() == "help" {
		help = "`teamroom --help`"
	}
	if strings.HasSuffix(message, "?") {
		return message + " See " + help + "."
	}
	return message + "; see " + help
}
