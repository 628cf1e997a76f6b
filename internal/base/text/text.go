// Package text makes other people's text safe to put on a terminal.
package text

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Clean replaces all that a terminal would act on with a visible mark, and
// keeps line breaks and tabs. Nothing is dropped unseen, so that a command on
// an approval card cannot hide a part of itself.
func Clean(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is Clean for a place that has room for one line.
func Line(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }

// Clip is Line, cut to width columns.
func Clip(s string, width int) string { return ansi.Truncate(Line(s), width, "…") }

// Count is a number with its noun: "1 reply", "2 replies".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Table cleans rows and aligns their tabs as columns.
func Table(rows []string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, Clean(strings.Join(rows, "\n")))
	_ = w.Flush() // a Builder takes everything
	lines := strings.Split(b.String(), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// Capital begins a text with a capital letter, unless it begins with a filter, a path or the like.
func Capital(s string) string {
	if first, _, _ := strings.Cut(s, " "); strings.ContainsAny(strings.TrimRight(first, ".:"), ":/.·") {
		return s
	}
	_, size := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:size]) + s[size:]
}

// Sentence makes an error's text into a sentence.
func Sentence(s string) string { return Capital(s) + "." }

// Size is a number of bytes as people say it.
func Size(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n, " B")
	case n < 999_500:
		return fmt.Sprintf("%.0f KB", float64(n)/1e3)
	case n < 999_950_000:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.1f GB", float64(n)/1e9)
}

// Head returns about the first n bytes of a text.
func Head(s string, n int) string { return strings.ToValidUTF8(s[:min(len(s), n)], "") }

// Tail returns about the last n bytes of a text.
func Tail(s string, n int) string { return strings.ToValidUTF8(s[max(0, len(s)-n):], "") }

// When returns a text if cond holds, and else none.
func When(cond bool, s string) string {
	if cond {
		return s
	}
	return ""
}
