package cli

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
)

// shieldMark cannot be in an argument, so it can mark one.
const shieldMark = "\x00"

// shield keeps text such as "- first item" or "-1 from me" from being read as
// a flag. No flag has a space in its name, or is a digit.
func shield(args []string) []string {
	out := make([]string, len(args))
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if out[i] = arg; strings.HasPrefix(arg, "-") && (strings.ContainsAny(name, " \t\n") || strings.IndexAny(name, "0123456789") == 1) {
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
