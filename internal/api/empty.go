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

// refuseEmpty fails if any word that was given for the argument is empty.
func (a Arg) refuseEmpty(given []string) error {
	if a.words != nil && len(given) > 1 {
		given = given[:1] // the rest are a program's own arguments
	}
	if a.mayBeEmpty || !slices.ContainsFunc(given, blank) {
		return nil
	}
	name := strings.Trim(a.Usage, "[].")
	if len(given) > 1 {
		name = "a word of " + name
	}
	if a.Optional() {
		return UsageError(name + " is empty; give it a value, or leave it out")
	}
	return UsageError(name + " is empty")
}

func blank(value string) bool { return strings.TrimSpace(value) == "" }
