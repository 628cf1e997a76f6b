package room

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on talk.
const (
	MaxText     = 64 << 10
	MaxMentions = 100
	MaxEmoji    = 64
)

// The kinds of talk. All but a message name their message as the target.
const (
	Said    KindOf[Message]  = "message"
	Edited  KindOf[Edit]     = "edit"
	Deleted KindOf[struct{}] = "delete"
	Reacted KindOf[Reaction] = "react"
	Pinned  KindOf[Pin]      = "pin"
)

// Message is something said. A notice is the daemon's own word, such as why a
// turn failed.
type Message struct {
	Text     string    `cbor:"1,keyasint"`
	Mentions []Mention `cbor:"2,keyasint,omitempty"`
	Notice   bool      `cbor:"3,keyasint,omitzero"`
	Calls    Crowd     `cbor:"4,keyasint,omitzero"`
}

// Crowd is many people, called at once.
type Crowd string

// The crowds: those in a space who are there now, and all who are in it.
const (
	Here    Crowd = "here"
	Channel Crowd = "channel"
)

// Mention is a name as the writer's machine resolved it: a person, or one of
// their agents and the one device that answers for it.
type Mention struct {
	Person PersonID `cbor:"1,keyasint"`
	Agent  string   `cbor:"2,keyasint,omitzero"`
	Device DeviceID `cbor:"3,keyasint,omitzero"`
}

// Edit replaces a message's text. The writer's last edit counts.
type Edit struct {
	Text string `cbor:"1,keyasint"`
}

// Reaction adds or takes back one person's emoji. Their last word counts.
type Reaction struct {
	Emoji string `cbor:"1,keyasint"`
	Off   bool   `cbor:"2,keyasint,omitzero"`
}

// Pin keeps a message at hand for its space, or lets it go. The last word counts.
type Pin struct {
	Off bool `cbor:"1,keyasint,omitzero"`
}

// Why a text cannot be a message.
var (
	ErrTooLong = fmt.Errorf("a message may have at most %d KiB; send it in parts", MaxText>>10)
	ErrNotUTF8 = errors.New("the text is not UTF-8; convert it first, for example with iconv -t UTF-8")
)

// CheckText says why text cannot be a message, if it cannot.
func CheckText(text string) error {
	switch {
	case len(text) > MaxText:
		return ErrTooLong
	case !utf8.ValidString(text):
		return ErrNotUTF8
	case strings.TrimSpace(text) == "":
		return errors.New("the message is empty; give some text")
	}
	return nil
}

// Subject is the message whose deletion erases e's body, or zero if none can.
func (e Event) Subject() ID {
	switch {
	case e.Stream.Part != Talk:
		return ID{}
	case e.Kind == Said.Kind():
		return e.ID
	case e.Kind == Edited.Kind():
		return e.Target
	}
	return ID{}
}

// Erases reports whether e is a deletion that takes the body of other. People
// delete their own words and their agents'.
func (e Event) Erases(other Event) bool {
	return e.Kind == Deleted.Kind() && !e.Target.IsZero() && e.Target == other.Subject() &&
		e.Person == other.Person && e.Stream == other.Stream
}
