package api

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// An empty flag or argument is most often an unset shell variable. A handler
// cannot tell it from one that was left out, and would act on a default: post
// in general, or archive the current space. So it is refused before it is sent.

// RefuseEmptyFlags fails if any flag of a parsed set was given an empty value.
func RefuseEmptyFlags(flags *pflag.FlagSet) error {
	var err error
	flags.Visit(func(flag *pflag.Flag) {
		if err == nil && slices.ContainsFunc(textsOf(flag), blank) {
			err = UsageError("--" + flag.Name + " is empty; give it a value, or leave it out")
		}
	})
	return err
}

// textsOf returns the values of a flag that takes text.
func textsOf(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	if flag.Value.Type() == "string" {
		return []string{flag.Value.String()}
	}
	return nil
}

// emptyRule is an argument's `empty` tag.
type emptyRule string

const (
	// emptyOK marks one that picks no default when it is empty, such as a caption.
	emptyOK emptyRule = "ok"
	// emptyNoWord marks one that looks like free text, and of which any word may pick a default.
	emptyNoWord emptyRule = "no word"
)

// refuseEmpty fails if the argument was given empty, or a word of it that names something was.
func (a Arg) refuseEmpty(given []string, flags *pflag.FlagSet) error {
	if a.empty == emptyOK || len(given) == 0 {
		return nil
	}
	name := strings.Trim(a.Usage, "[].")
	if !blank(strings.Join(given, "")) {
		if slices.ContainsFunc(a.namingWords(given), blank) {
			return UsageError("a word of " + name + " is empty")
		}
		return nil
	}
	switch {
	case a.Rest() && flags.Lookup("clear") != nil:
		return UsageError(name + " is empty; give it a value, or use --clear")
	case a.Optional():
		return UsageError(name + " is empty; give it a value, or leave it out")
	}
	return UsageError(name + " is empty")
}

// namingWords returns those of an argument's words that are not free text.
func (a Arg) namingWords(given []string) []string {
	switch {
	case a.words != nil:
		return given[:1] // the rest are a program's own arguments
	case a.Of != "" || a.empty == emptyNoWord:
		return given
	case strings.Contains(a.Usage, " "):
		return given[:1] // as in "WHEN TEXT..."
	}
	return nil
}

func blank(value string) bool { return strings.TrimSpace(value) == "" }
