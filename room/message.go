package room

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on talk.
const (
	MaxText     = 64 << 10
	MaxMentions = 100
	MaxEmoji    = 64
	MaxFiles    = 20
	MaxFileSize = 200_000_000
	MaxOptions  = 20
)

// The kinds of talk. All but a message name their message as the target.
const (
	Said    KindOf[Message]  = "message"
	Edited  KindOf[Edit]     = "edit"
	Deleted KindOf[struct{}] = "delete"
	Reacted KindOf[Reaction] = "react"
	Pinned  KindOf[Pin]      = "pin"
	Voted   KindOf[Vote]     = "vote"
)

// Message is something said. A notice is the daemon's own word, such as why a
// turn failed.
type Message struct {
	Text     string    `cbor:"1,keyasint"`
	Mentions []Mention `cbor:"2,keyasint,omitempty"`
	Notice   bool      `cbor:"3,keyasint,omitzero"`
	Calls    Crowd     `cbor:"4,keyasint,omitzero"`
	Files    []File    `cbor:"5,keyasint,omitempty"`
	Poll     *Poll     `cbor:"6,keyasint,omitempty"` // the text is its question
	Source   *Source   `cbor:"7,keyasint,omitempty"` // of an imported message
	// Log is what an agent did before it said this, a line each.
	Log []string `cbor:"9,keyasint,omitempty"`
	// Wakes, if set, is what the agents that it names are to do together.
	Wakes Crowd `cbor:"8,keyasint,omitzero"`
	// Request is how the agent that it names is to take it.
	Request Request `cbor:"10,keyasint,omitzero"`
	// Question is set if it is an agent's question or plan, which waits for a person.
	Question *Question `cbor:"11,keyasint,omitempty"`
	// Summary is set on the last message of an agent's turn.
	Summary *TurnSummary `cbor:"12,keyasint,omitempty"`
	// Revision is set on a message that has the diff of a branch.
	Revision *Revision `cbor:"16,keyasint,omitempty"`
	// Anchor is set on a review comment, and Fixes on a request that sends some of those to an agent.
	Anchor *Anchor `cbor:"17,keyasint,omitempty"`
	Fixes  []ID    `cbor:"18,keyasint,omitempty"`
	// Aside marks a notice that a reply looks past, to the answer before it.
	Aside bool `cbor:"19,keyasint,omitzero"`
	// Broadcast has a reply show in its space too.
	Broadcast bool `cbor:"24,keyasint,omitzero"`
	// EndedCall is set on the notice that a call has ended, to that call.
	EndedCall ID `cbor:"15,keyasint,omitzero"`
}

// File is an attachment. Its bytes travel apart from its message.
type File struct {
	Name string   `cbor:"1,keyasint"`
	Size int64    `cbor:"2,keyasint"`
	Sum  [32]byte `cbor:"3,keyasint"` // SHA-256
	// Key is random, and with the writer's device names the copy on each machine.
	Key string `cbor:"4,keyasint"`
	// Width and Height are set for a picture that can be drawn.
	Width  int `cbor:"5,keyasint,omitzero"`
	Height int `cbor:"6,keyasint,omitzero"`
}

// Poll is the answers to choose from.
type Poll struct {
	Options []string `cbor:"1,keyasint"`
	Multi   bool     `cbor:"2,keyasint,omitzero"`
}

// Vote is all of one person's choices in a poll, from 0. Their last counts.
type Vote struct {
	Options []int `cbor:"1,keyasint,omitempty"`
}

// Source is what the importer says of a message from elsewhere.
type Source struct {
	Author string `cbor:"1,keyasint"`
	// Person is the member with the author's email address, if there is one.
	Person    PersonID            `cbor:"2,keyasint,omitzero"`
	Edited    bool                `cbor:"3,keyasint,omitzero"`
	Reactions map[string][]string `cbor:"4,keyasint,omitempty"`
	// Conversion is the version of the importer's rules that made the text.
	Conversion int `cbor:"5,keyasint,omitzero"`
}

var linkPattern = regexp.MustCompile(`https?://[^\s<>"` + "`" + `]+`)

// Links returns the web addresses in a text, once each.
func Links(text string) (links []string) {
	for _, link := range linkPattern.FindAllString(text, MaxMentions) {
		// A closing bracket is the address's own only if it opened one.
		for {
			link = strings.TrimRight(link, ".,;:!?'*_]")
			if !strings.HasSuffix(link, ")") || strings.Count(link, "(") >= strings.Count(link, ")") {
				break
			}
			link = link[:len(link)-1]
		}
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links
}

var gifPattern = regexp.MustCompile(`^https://([a-z0-9-]+\.)*klipy\.com/[^?#]*\.gif(\?|$)`)

// IsGIF reports whether a link is one of Klipy's, which alone are shown as GIFs.
func IsGIF(link string) bool { return gifPattern.MatchString(link) }

// Crowd is many people or agents, called at once.
type Crowd string

// The crowds: those in a space who are there now, and all who are in it.
const (
	Here    Crowd = "here"
	Channel Crowd = "channel"
)

// TeamGoal is what a message that begins a team goal wakes.
const TeamGoal Crowd = "team"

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
	// Source is set where a later import completes an imported message, which then does not count as edited.
	Source *Source `cbor:"2,keyasint,omitempty"`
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
	ErrTooLong = fmt.Errorf("a message may have at most %d KiB; send it as a file, or in parts", MaxText>>10)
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

// Subject is the event whose deletion erases e's body, or zero if none can.
func (e Event) Subject() ID {
	switch {
	case e.Stream.Part == Personal && e.Kind != Deleted.Kind():
		return e.ID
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
