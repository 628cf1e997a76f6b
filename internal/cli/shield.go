package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
)

// shieldMark cannot be in an argument, so it can mark one.
const shieldMark = "\x00"

// searchFlag matches the words with a dash that search does not take as part of its query, as it does -staging and -nginx.
var searchFlag = lazyregexp.New(`^(--.*|-|-h|-n|-n[-+=]?[0-9]+|-n=.*)$`)

// shield keeps text such as "- first item" or "-1 from me" from being read as
// a flag. No flag has a space in its name, or is a digit.
func shield(args []string) []string {
	searches := commandWord(args) == api.Search.Name
	out := slices.Clone(args)
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		isText := strings.ContainsAny(name, " \t\n") || strings.IndexAny(name, "0123456789") == 1
		isCount := i > 0 && args[i-1] == "-n" && !slices.Contains(args[:i], "--")
		if strings.HasPrefix(arg, "-") && !isCount && (isText || searches && !searchFlag.MatchString(arg)) {
			out[i] = shieldMark + arg
		}
	}
	return out
}

// unshield takes the mark off the words that turned out to be flags' values.
func unshield(flags *pflag.FlagSet) error {
	var failed error
	flags.Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values := list.GetSlice()
			for i, value := range values {
				values[i] = strings.TrimPrefix(value, shieldMark)
			}
			failed = errors.Join(failed, list.Replace(values))
			return
		}
		if value, marked := strings.CutPrefix(flag.Value.String(), shieldMark); marked {
			failed = errors.Join(failed, flag.Value.Set(value))
		}
	})
	return failed
}
