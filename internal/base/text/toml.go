package text

import (
	"bytes"
	"fmt"
)

// Limits on a TOML file. The decoder keeps each value's whole path, so a small file could otherwise take gigabytes.
const (
	maxTOMLDepth  = 8 // of brackets, and of a dotted name
	maxTOMLKey    = 1024
	maxTOMLValues = 20_000
)

// CheckTOML refuses a document that would be costly to decode. It leaves the syntax for the decoder to check.
func CheckTOML(document string) error {
	rest := []byte(document)
	depth, values, dots := 0, 0, 0
	inValue := false       // after the = of a line
	wordStart := len(rest) // how much was left when the current name or value began
	for len(rest) > 0 {
		first := rest[0]
		switch first {
		case '"', '\'':
			rest = afterTOMLString(rest)
			continue
		case '#':
			end := bytes.IndexByte(rest, '\n')
			if end < 0 {
				return nil
			}
			rest = rest[end:]
			continue
		case '.':
			dots++
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		endsName := first == '=' || first == ']' && !inValue
		switch {
		case depth > maxTOMLDepth || dots > maxTOMLDepth:
			return fmt.Errorf("it is nested more than %d deep", maxTOMLDepth)
		case endsName && wordStart-len(rest) > maxTOMLKey:
			return fmt.Errorf("it has a name of more than %d bytes", maxTOMLKey)
		case values > maxTOMLValues:
			return fmt.Errorf("it has more than %d values", maxTOMLValues)
		}
		rest = rest[1:]
		switch first {
		case '=':
			inValue = true
			values++
		case ',', '[', '{':
			values++
		case '\n':
			inValue = inValue && depth > 0
		default:
			continue
		}
		dots, wordStart = 0, len(rest)
	}
	return nil
}

// afterTOMLString skips the string with which rest begins.
func afterTOMLString(rest []byte) []byte {
	quote := rest[:1]
	if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(rest, triple) {
		quote = triple
	}
	for i := len(quote); i < len(rest); i++ {
		if rest[i] == '\\' && quote[0] == '"' {
			i++
		} else if bytes.HasPrefix(rest[i:], quote) {
			// A string of several lines may end in quotes of its own.
			return bytes.TrimLeft(rest[i:], string(quote[:1]))
		}
	}
	return nil
}
