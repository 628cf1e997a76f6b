package room

import (
	"fmt"
	"strings"
)

// Anchor is the lines that a review comment is on.
type Anchor struct {
	// Diff is the message that has the diff which the numbers are of, and Commit the branch's there.
	Diff   ID     `cbor:"1,keyasint"`
	Commit string `cbor:"2,keyasint,omitempty"`
	// Path is empty for a comment on the work as a whole.
	Path string `cbor:"3,keyasint,omitempty"`
	// OnOld says that the numbers are those of the file before the branch changed it.
	OnOld bool `cbor:"4,keyasint,omitzero"`
	From  int  `cbor:"5,keyasint,omitzero"`
	To    int  `cbor:"6,keyasint,omitzero"`
	// Writer names who wrote it, if that was somewhere else than in the room.
	Writer string `cbor:"7,keyasint,omitempty"`
}

// String is the place as people write it, such as "card.go:26-28".
func (a Anchor) String() string {
	place := a.Path
	if a.From > 0 {
		place += fmt.Sprint(":", a.From)
	}
	if a.To > a.From {
		place += fmt.Sprint("-", a.To)
	}
	if a.OnOld {
		place += " (removed)"
	}
	return place
}

// prefix is what a comment's text begins with, so that it reads well without its anchor.
func (a Anchor) prefix() string {
	var parts []string
	for _, part := range []string{a.Writer, a.String()} {
		if part != "" {
			parts = append(parts, "`"+strings.NewReplacer("`", "'", "\n", " ").Replace(part)+"`")
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, " on ") + ":"
}

// Comment returns the message that says some words about the lines.
func (a Anchor) Comment(words string) Message {
	words = strings.TrimSpace(words)
	// After the place, a fence would not open.
	gap := " "
	if strings.Contains(words, "\n") {
		gap = "\n"
	}
	return Message{Text: strings.TrimSpace(a.prefix() + gap + words), Anchor: &a}
}

// Words returns a comment's text without its place.
func (a Anchor) Words(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(text, a.prefix()))
}
