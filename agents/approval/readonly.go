package approval

import (
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

var (
	// readers are the programs that write no file and run no other program, whatever their arguments.
	readers = strings.Fields(`basename cat cd cmp comm cut df diff dirname du echo egrep fgrep grep head jq ls nl pwd
		readlink realpath stat tac tail test tr true uname wc which whoami`)
	// writingArguments has the programs that only read unless one of their arguments matches.
	writingArguments = map[string]*lazyregexp.Regexp{
		"find": lazyregexp.New(`^-(delete|exec|ok|fprint|fls)`),
		"rg":   lazyregexp.New(`^--(pre|hostname-bin)(=|$)`),
		"sort": lazyregexp.New(`^(-\w*[oT]|--(o|co|t))`),
		"tree": lazyregexp.New(`^-\w*[oR]`),
		"uniq": lazyregexp.New(`^([^-]|--?$)`),
		"git":  lazyregexp.New(`^(--(ou|op|ext)|-\w*O)`),
	}
	// gitReaders are the subcommands of git that change no file of a worktree, and no ref.
	gitReaders = strings.Fields(`blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show status`)
	// printedLines is a script of sed's that prints a range of lines.
	printedLines = lazyregexp.New(`^\d+(,(\d+|\$))?p$`)
	// braceExpansion could make any argument of one that looks harmless.
	braceExpansion = lazyregexp.New(`\{.*(,|\.\.).*\}`)
)

// OnlyReadsAdvice tells an agent that plans why its command was refused.
const OnlyReadsAdvice = "Until the plan is approved, only plain commands that read can run, such as ls, cat, grep, rg, find, " +
	"sed -n 1,20p and git log, with no variables, loops or redirection to a file. Put anything else in the plan."

// OnlyReads reports whether a shell line is known to change no file: it is plain, and each of its commands only reads.
func OnlyReads(line string) bool {
	commands := plainCommands(line)
	for _, words := range commands {
		if !commandOnlyReads(words[0], words[1:]) {
			return false
		}
	}
	return len(commands) > 0
}

func commandOnlyReads(program string, arguments []string) bool {
	if slices.Contains(readers, program) {
		return true
	}
	if slices.ContainsFunc(arguments, braceExpansion.MatchString) {
		return false
	}
	if program == "sed" {
		return sedOnlyPrints(arguments)
	}
	if program == "git" && !slices.Contains(gitReaders, gitSubcommand(arguments)) {
		return false
	}
	writing, known := writingArguments[program]
	return known && !slices.ContainsFunc(arguments, func(argument string) bool { return writing.MatchString(unescaped(argument)) })
}

// sedOnlyPrints reports whether sed's arguments have the form -n 10,20p FILES.
func sedOnlyPrints(arguments []string) bool {
	if len(arguments) < 2 || arguments[0] != "-n" || !printedLines.MatchString(arguments[1]) {
		return false
	}
	return !slices.ContainsFunc(arguments[2:], func(argument string) bool { return strings.HasPrefix(unescaped(argument), "-") })
}

// gitSubcommand returns git's first argument after the options that only pick a folder or turn the pager off.
func gitSubcommand(arguments []string) string {
	switch {
	case len(arguments) == 0:
		return ""
	case arguments[0] == "--no-pager":
		return gitSubcommand(arguments[1:])
	case arguments[0] == "-C" && len(arguments) > 1:
		return gitSubcommand(arguments[2:])
	}
	return arguments[0]
}

// unescaped returns a word without the backslashes that the shell would drop.
func unescaped(word string) string { return strings.ReplaceAll(word, `\`, "") }
