package approval

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"teamroom/internal/base/lazyregexp"
)

// A prefix is the first words of a command, such as "go test". It covers a line only if the line is
// plain: the shell would run exactly the commands that are written there, and write to no file.

var (
	// wrappers run whatever their arguments say, or destroy it, so their first words tell nothing.
	wrappers = strings.Fields(`. ash awk bash builtin busybox chroot command csh dash dd doas env eval exec find fish flock ksh
		nice node nohup perl php python python2 python3 rm ruby script sed setsid sh source ssh stdbuf strace su sudo
		time timeout trap unshare watch xargs zsh`)
	// singlePurpose programs have no subcommands, so the name is their whole prefix.
	singlePurpose = strings.Fields(`cat diff echo eslint gofmt grep head jest ls mkdir mypy prettier pwd pytest rg tail touch tsc vitest wc which`)
	// runners are subcommands whose next word names what is run.
	runners = strings.Fields(`dlx exec run tool x`)

	subcommandWord = lazyregexp.New(`^[a-z][a-z0-9:_-]*$`)
	// plainWord has nothing that the shell would expand.
	plainWord = lazyregexp.New(`^[\w.][\w./+-]*$|^/[\w./+-]+$`)
)

// CommandPrefixes returns the prefix of each command of a line, or nil unless all have one.
func CommandPrefixes(line string) []string {
	var prefixes []string
	for _, words := range plainCommands(line) {
		prefix := prefixOf(words)
		if prefix == "" {
			return nil
		}
		if !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

// prefixOf returns the words that say what a command does, or "" if its first words do not.
func prefixOf(words []string) string {
	program := words[0]
	if !plainWord.MatchString(program) || slices.Contains(wrappers, filepath.Base(program)) {
		return ""
	}
	if slices.Contains(singlePurpose, program) {
		return program
	}
	length := 2
	if len(words) > 1 && slices.Contains(runners, words[1]) {
		length = 3
	}
	if len(words) < length {
		return ""
	}
	last := words[length-1]
	if !subcommandWord.MatchString(last) || slices.Contains(wrappers, last) {
		return ""
	}
	return strings.Join(words[:length], " ")
}

// plainCommands returns the words of each command of a plain line, or nil for any other line.
// A cd into a folder below is left out.
func plainCommands(line string) [][]string {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	if err != nil || strings.Contains(line, "\r") {
		return nil
	}
	var commands [][]string
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
		case *syntax.Stmt:
			plain = plain && node.Cmd != nil && !node.Background && !node.Coprocess
		case *syntax.Redirect:
			plain = plain && writesNoFile(node)
			return false
		case *syntax.CallExpr:
			words := literalWords(node)
			plain = plain && words != nil
			if !entersSubfolder(words) {
				commands = append(commands, words)
			}
			return false
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return commands
}

// writesNoFile reports whether a redirect only joins the output streams, or discards one.
func writesNoFile(r *syntax.Redirect) bool {
	if r.N != nil && r.N.Value != "1" && r.N.Value != "2" {
		return false
	}
	target := r.Word.Lit()
	if r.Op == syntax.DplOut {
		return target == "1" || target == "2"
	}
	return (r.Op == syntax.RdrOut || r.Op == syntax.RdrAll) && target == "/dev/null"
}

// literalWords returns a command's words without their quotes, or nil if it sets a variable or substitutes anything.
func literalWords(call *syntax.CallExpr) []string {
	if len(call.Assigns) > 0 {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		value, literal := literalText(word.Parts)
		if !literal {
			return nil
		}
		words = append(words, value)
	}
	return words
}

func literalText(parts []syntax.WordPart) (value string, literal bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value += part.Value
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			value += part.Value
		case *syntax.DblQuoted:
			inner, literal := literalText(part.Parts)
			if !literal || part.Dollar {
				return "", false
			}
			value += inner
		default:
			return "", false
		}
	}
	return value, true
}

func entersSubfolder(words []string) bool {
	return len(words) == 2 && words[0] == "cd" && plainWord.MatchString(words[1]) && filepath.IsLocal(words[1])
}
