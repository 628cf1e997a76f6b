package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room/store"
)

const quoteMarks = `"“”`

var tokenShape = lazyregexp.New(`^([\pL]+:)?(?:["“”]([^"“”]*)["“”]?|(\S*))`)

// token is a word, a phrase or a filter of a query, as it was typed.
type token struct {
	// start and end are its bytes in the query, with any minus.
	start, end int
	excludes   bool
	// label is any letters up to a colon, with that, and value is the rest without its quotes.
	label, value string
	isQuoted     bool
}

func tokensOf(typed string) (all []token) {
	for at := 0; at < len(typed); {
		t := token{start: at, excludes: beginsExclusion(typed[at:])}
		if t.excludes {
			at++
		}
		m := tokenShape.FindStringSubmatch(typed[at:])
		if m[0] == "" {
			at++ // a space
			continue
		}
		at += len(m[0])
		t.end = at
		t.label, t.value, t.isQuoted = m[1], m[2]+m[3], m[2] != ""
		all = append(all, t)
	}
	return all
}

// beginsExclusion reports whether a text begins with a minus that excludes. That of --force, -1 or -v is only text.
func beginsExclusion(text string) bool {
	rest, hasMinus := strings.CutPrefix(text, "-")
	first, size := utf8.DecodeRuneInString(rest)
	if !hasMinus || rest == "" {
		return false
	}
	next, _ := utf8.DecodeRuneInString(rest[size:])
	isShortFlag := size == 1 && (len(rest) == 1 || unicode.IsSpace(next))
	return strings.ContainsRune(quoteMarks, first) || unicode.IsLetter(first) && !isShortFlag
}

func (t token) isOr() bool { return t.value == "OR" && t.label == "" && !t.isQuoted && !t.excludes }

// condition returns what the token asks for, or nil if it has no word.
func (t token) condition(tx *store.Tx) (condition, error) {
	c, err := t.withoutMinus(tx)
	switch {
	case err != nil || c == nil:
		return nil, err
	case t.excludes:
		return not{c}, nil
	}
	return c, nil
}

func (t token) withoutMinus(tx *store.Tx) (excludable, error) {
	name := strings.ToLower(strings.TrimSuffix(t.label, ":"))
	isFilter := slices.Contains(filterNames, name)
	text := t.label + t.value
	switch {
	case isFilter && t.value != "":
		return filterOf(tx, name, t.value)
	case isFilter:
		return nil, fmt.Errorf("%s: needs a value right after it", name)
	case name != "" && t.value != "" && !strings.ContainsAny(t.value[:1], "/:\\0123456789"):
		return nil, fmt.Errorf("%.20s: is not a filter; the filters are from:, in:, has:, is:, before:, after: and on:. "+
			"Put it in quotes to search for it", name)
	case len(wordsOf(text)) == 0:
		return nil, nil
	case t.isQuoted:
		return quotedOf(text), nil
	}
	// What is excluded is no prefix, or -in would take out every index.
	return patternOf(text, !t.excludes), nil
}

// PlainWords returns a query for all the words of a text, in which none is a filter, a quote, an exclusion or an OR.
func PlainWords(text string) string {
	fields := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":"+quoteMarks, r) })
	for i, field := range fields {
		fields[i] = strings.TrimLeft(field, "-")
		if fields[i] == "OR" {
			fields[i] = "or"
		}
	}
	return strings.Join(fields, " ")
}
