package ledger

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

const wild = `*?[{\`

// Globs reads globs as people type them, for a repository at root. They may be parted by commas.
func Globs(root string, typed ...string) (globs []string, err error) {
	for _, one := range between.FindAllString(strings.Join(typed, ","), -1) {
		glob := path.Clean(strings.TrimSpace(one))
		if rest, inside := strings.CutPrefix(glob+"/", root+"/"); inside && root != "" {
			glob = path.Clean(rest)
		}
		switch {
		case strings.TrimSpace(one) == "":
			continue
		case glob == ".":
			glob = "**"
		case path.IsAbs(glob) || strings.HasPrefix(glob+"/", "../") || strings.HasPrefix(glob, "~/"):
			return nil, fmt.Errorf("give %.60q from the root of the repository, as in src/**", one)
		case strings.HasPrefix(glob, "!") || backslashed.MatchString(glob):
			return nil, fmt.Errorf("%.60q would match nothing; separate folders with /, and name what it concerns, not what it leaves out", one)
		case !strings.Contains(glob, "/") && strings.Contains(glob, "*") && glob != "**":
			glob = "**/" + glob // as .gitignore has it
		}
		globs = append(globs, glob)
	}
	return globs, checkGlobs(globs)
}

var (
	between     = lazyregexp.New(`(\{[^}]*\}|[^,])+`)
	backslashed = lazyregexp.New(`\\[^\[\]{}]`)
)

// checkGlobs also refuses those that would be slow to match.
func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if len(glob) > maxName || glob != text.Line(glob) || strings.Count(glob, "{") > 2 || strings.Count(glob, "*") > 8 || !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%.60q is not a glob of at most %d bytes, two braces and eight stars", glob, maxName)
		}
	}
	return nil
}

// covers reports whether a glob names a file, or a folder that it is in. A name such as app/[id] is also itself.
func covers(glob, file string) bool {
	return strings.HasPrefix(file+"/", glob+"/") || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) ||
		strings.Contains(glob, "[") && doublestar.MatchUnvalidated(brackets.Replace(glob), file)
}

var brackets = strings.NewReplacer("[", `\[`, "]", `\]`)

// FolderOf is the part of a glob before its first name with a wildcard.
func FolderOf(glob string) string {
	if at := strings.IndexAny(glob, wild); at >= 0 {
		return glob[:max(0, strings.LastIndex(glob[:at], "/"))]
	}
	return glob
}

var word = lazyregexp.New(`[\pL\pN_]+`)

// anchorOf is a token's longest word.
func anchorOf(token string) string {
	return slices.MaxFunc(append(word.FindAllString(token, -1), ""), func(a, b string) int { return len(a) - len(b) })
}
