package markup

import (
	"bytes"
	"strings"
	"unicode"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// Glamour decodes entities, even into escape sequences, and eats backslashes,
// underscores and stars. So outside code blocks it is given private-use
// characters of the same width in their place.
const (
	shielded  = "&\\_*]+-# "
	firstMask = '\uf8f0'
)

var (
	// literal is what Markdown would misread.
	literal = lazyregexp.New(`(?m)` + strings.Join([]string{
		`[&\\]`, `__+`, `\._`, // __init__, self._a_
		`[\p{Latin}\p{Greek}\p{Cyrillic}\pN/\\)](\*+[\p{Latin}\p{Greek}\p{Cyrillic}\pN/(]+)+`, // a**b, but not bold within Japanese
		`[\pL\pN/\\)](\*[\pL\pN/(]+)+`, `[/\\]\*+`, `\*+(/|\.[\pL])`, // a*b*c, src/**/*.go
		`\]\([^():\n]*[()]`,                         // a[i](x), as a link has a scheme
		`^ *\+`, `^ *#([^#\n]|$)`, `^[ :]*-[-: ]*$`, // a diff, a comment, an underline
		`^ +[^-*>\d\s|~#` + "`]", // indentation
	}, "|"))
	// A text with such a line is a diff, and has no bullets.
	added, removed = lazyregexp.New(`(?m)^\+ `), lazyregexp.New(`(?m)^-`)
)

// Mask prepares the text outside fenced code for Glamour: it draws the emoji that are named, and shields what would be misread.
func Mask(message string) []byte {
	src := []byte(strings.Map(func(r rune) rune {
		if Unmask(r) != r {
			return unicode.ReplacementChar
		}
		return r
	}, SeparateFences(message)))
	var out []byte
	done := 0
	for _, block := range FencedBlocks(src) {
		lines := block.Lines()
		if lines.Len() == 0 {
			continue
		}
		start, end := lines.At(0).Start, lines.At(lines.Len()-1).Stop
		out = append(out, maskProse(src[done:start])...)
		out = append(out, src[start:end]...)
		done = end
	}
	return append(out, maskProse(src[done:])...)
}

func maskProse(prose []byte) []byte {
	shield := func(typed []byte) []byte { return bytes.Map(masked, typed) }
	safe := literal.ReplaceAllFunc([]byte(text.Emojize(string(prose))), shield)
	if added.Match(prose) {
		safe = removed.ReplaceAllFunc(safe, shield)
	}
	return safe
}

func masked(r rune) rune {
	if i := strings.IndexRune(shielded, r); i >= 0 {
		return firstMask + rune(i)
	}
	return r
}

// Unmask returns the character that Mask has put another in place of, and any other as it is.
func Unmask(r rune) rune {
	if r >= firstMask && int(r-firstMask) < len(shielded) {
		return rune(shielded[r-firstMask])
	}
	return r
}
