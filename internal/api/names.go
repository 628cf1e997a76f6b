package api

import (
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// Name is one of the names that a typed line can give a command.
type Name struct {
	// Words is the name, without a slash.
	Words string
	// Definition is nil for a command that a client or an app adds.
	Definition Definition
	// Secondary marks a name that works after a slash, though it is not the command's slash name.
	Secondary bool
}

// Named is a command that FindNamed can look for.
type Named interface{ TypedName() Name }

// TypedName implements Named.
func (n Name) TypedName() Name { return n }

// ShellNames returns the name that each command has in a shell.
func ShellNames() (names []Name) {
	for _, definition := range All() {
		names = append(names, Name{Words: definition.Describe().Name, Definition: definition, Secondary: true})
	}
	return names
}

// SlashNames returns all that may follow a slash, in order of precedence: slash names, names in a shell, and aliases.
func SlashNames() []Name {
	var slashNames, aliases []Name
	for _, definition := range All() {
		spec := definition.Describe()
		if spec.Slash != "" {
			slashNames = append(slashNames, Name{Words: spec.Slash, Definition: definition})
		}
		for _, alias := range spec.Aliases {
			aliases = append(aliases, Name{Words: alias, Definition: definition, Secondary: true})
		}
	}
	return slices.Concat(slashNames, ShellNames(), aliases)
}

// FindNamed returns the commands with the longest name that a line begins with, and the rest of the line.
// So "model add x" is the command "model add", and "model opus" the command "model".
//
// Those that share the name stay in their given order, but for one rule: a command that takes no argument
// goes behind the next one if the line has an argument. So "status" shows a status, and "status away" sets one.
func FindNamed[T Named](line string, commands []T) (found []T, rest string) {
	longest := 0
	for _, command := range commands {
		name := command.TypedName()
		after, matches := cutName(line, name.Words)
		if !matches || len(name.Words) < longest {
			continue
		}
		if len(name.Words) > longest {
			found = nil
			longest = len(name.Words)
			rest = after
		}
		if len(found) > 0 && !name.Secondary && found[0].TypedName().cannotTake(rest) {
			found = slices.Insert(found, 0, command)
		} else {
			found = append(found, command)
		}
	}
	return found, rest
}

// cannotTake reports whether the command has no arguments, and a text begins with something other than one of its flags.
func (n Name) cannotTake(typed string) bool {
	words := word.FindAllStringIndex(typed, -1)
	if n.Definition == nil || len(words) == 0 {
		return false
	}
	binding := Bind(n.Definition)
	return len(binding.Args) == 0 && flagAt(binding.Flags, typed, words) == nil
}

// SuggestCommand is text.Suggest for a line that begins with none of some commands' names, which may have two words.
func SuggestCommand(line string, names []string) string {
	words := strings.Fields(line)
	if len(words) == 0 {
		return ""
	}
	if len(words) > 1 {
		nested := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(name, " ") })
		if suggestion := text.Suggest(words[0]+" "+words[1], nested, ""); suggestion != "" {
			return suggestion
		}
	}
	return text.Suggest(words[0], names, "")
}

var firstWord = lazyregexp.New(`^\s*(\S+)`)

// cutName returns what follows the words of a name in a line, if the line begins with them in any letter case.
func cutName(line, name string) (rest string, ok bool) {
	for wanted := range strings.FieldsSeq(name) {
		first := firstWord.FindStringSubmatch(line)
		if first == nil || !strings.EqualFold(first[1], wanted) {
			return "", false
		}
		line = line[len(first[0]):]
	}
	return line, true
}
