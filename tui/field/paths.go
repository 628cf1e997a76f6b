package field

import (
	"net/url"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

var (
	// A terminal gives a dragged file quoted, with its spaces escaped, or as a URL.
	pathWord = lazyregexp.New(`(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+`)
	quoting  = lazyregexp.New(`'([^']*)'|"([^"]*)"|\\(.)`)
)

// Paths returns the ways in which a pasted text could be the paths of files,
// the likeliest first. Any other text has none.
func Paths(pasted string) (readings [][]string) {
	if pasted = strings.TrimSpace(pasted); len(pasted) > 16<<10 {
		return nil
	}
	var words []string
	for _, word := range pathWord.FindAllString(pasted, -1) {
		words = append(words, quoting.ReplaceAllString(word, "$1$2$3"))
	}
	for _, reading := range [][]string{words, {pasted}} {
		for i, path := range reading {
			if u, err := url.Parse(path); err == nil && u.Scheme == "file" {
				reading[i] = u.Path
			}
		}
		relative := func(path string) bool {
			return !strings.HasPrefix(strings.TrimPrefix(path, "~"), "/") || strings.Contains(path, "\n")
		}
		if len(reading) > 0 && !slices.ContainsFunc(reading, relative) {
			readings = append(readings, reading)
		}
	}
	return readings
}
