package text

import (
	"bytes"
	"fmt"
)

// maxJSONDepth is how deeply the lists and objects of a JSON document may nest.
const maxJSONDepth = 64

// MaxSettingsValues is the limit for another program's JSON settings, some of which keep their history there.
const MaxSettingsValues = 500_000

// CheckJSON refuses a document that is nested too deeply or has over maxValues values.
// A value can take a hundred times its size once decoded, so a limit on bytes is not enough.
// Comments are allowed, and the syntax is left for the decoder to check.
func CheckJSON(document []byte, maxValues int) error {
	depth, values := 0, 0
	for rest := document; len(rest) > 0; {
		first := rest[0]
		rest = rest[1:]
		switch first {
		case '"':
			rest = afterString(rest)
		case '/':
			rest = afterComment(rest)
		case '[', '{':
			depth++
			values++
		case ']', '}':
			depth--
		case ',':
			values++
		}
		if depth > maxJSONDepth {
			return fmt.Errorf("it is nested more than %d deep", maxJSONDepth)
		}
		if values > maxValues {
			return fmt.Errorf("it has more than %d values", maxValues)
		}
	}
	return nil
}

// afterString skips the rest of a string whose opening quote has been read.
func afterString(rest []byte) []byte {
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '"':
			return rest[i+1:]
		}
	}
	return nil
}

// afterComment skips the rest of a comment whose first slash has been read.
func afterComment(rest []byte) []byte {
	switch {
	case bytes.HasPrefix(rest, []byte("/")):
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	case bytes.HasPrefix(rest, []byte("*")):
		_, rest, _ = bytes.Cut(rest[1:], []byte("*/"))
	}
	return rest
}
