package archive

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/slack"
	"teamroom/room"
)

// conversion is the version of how messages are converted. Raise it when that comes to
// keep more, and a second run will complete the messages of earlier ones.
const conversion = 2

// envelope is what says which message an entry is, and who wrote it.
type envelope struct {
	Subtype string       `json:"subtype"`
	TS      slack.Scalar `json:"ts"`
	Thread  slack.Scalar `json:"thread_ts"`
	Edited  *struct{}    `json:"edited"`
	User    string       `json:"user"`
	Profile profile      `json:"user_profile"`
	// A message_changed in a log of edits has the new text, and names the message in one of these.
	OriginalTS slack.Scalar `json:"original_ts"`
	Original   struct {
		TS     slack.Scalar `json:"ts"`
		Thread slack.Scalar `json:"thread_ts"`
	} `json:"original"`
}

type message struct {
	envelope
	slack.Content
	Username   string `json:"username"`
	BotID      string `json:"bot_id"`
	BotProfile struct {
		Name string `json:"name"`
	} `json:"bot_profile"`
	Reactions []struct {
		Name  string   `json:"name"`
		Users []string `json:"users"`
	} `json:"reactions"`
	PinnedTo []string     `json:"pinned_to"`
	File     *slack.File  `json:"file"`
	Files    []slack.File `json:"files"`
	// Comment is set in a file_comment, which has no user of its own.
	Comment struct {
		User string `json:"user"`
	} `json:"comment"`
}

// rank says which of two entries for one message counts: the higher, or else the later.
type rank uint8

const (
	asPosted rank = iota
	loggedEdit
	asEdited
)

// decodeEnvelope returns an entry's envelope, and the JSON of its message: of a
// message_changed, that is the message as it became.
func decodeEnvelope(raw json.RawMessage) (envelope, json.RawMessage, rank, error) {
	var outer struct {
		envelope
		Message json.RawMessage `json:"message"`
	}
	if err := json.Unmarshal(raw, &outer); err != nil {
		return envelope{}, nil, asPosted, err
	}
	e := outer.envelope
	switch {
	case e.Subtype == "message_changed" && len(outer.Message) > 0 && outer.Message[0] == '{':
		var inner envelope
		err := json.Unmarshal(outer.Message, &inner)
		inner.Edited = &struct{}{}
		return inner, outer.Message, asEdited, err
	case e.Subtype == "message_changed":
		e.TS = cmp.Or(e.OriginalTS, e.Original.TS, e.TS)
		e.Thread = cmp.Or(e.Thread, e.Original.Thread)
		e.Edited = &struct{}{}
		return e, raw, loggedEdit, nil
	case e.Edited != nil:
		return e, raw, asEdited, nil
	}
	return e, raw, asPosted, nil
}

func decodeMessage(raw json.RawMessage) (message, error) {
	if err := text.CheckJSON(raw, slack.MaxValues); err != nil {
		return message{}, err
	}
	var m message
	if err := json.Unmarshal(raw, &m); err != nil || m.Subtype != "message_changed" {
		return m, err
	}
	changed, body, _, err := decodeEnvelope(raw)
	if err != nil {
		return message{}, err
	}
	m = message{}
	err = json.Unmarshal(body, &m)
	m.envelope = changed
	return m, err
}

var notices = lazyregexp.New(`^(channel|group)_|^(bot_(add|remove|enable|disable)|(un)?pinned_item|reminder_add|message_deleted)$`)

func (e envelope) isNotice() bool { return e.Subtype != "" && notices.MatchString(e.Subtype) }

func (m message) writer() string { return cmp.Or(m.User, m.Comment.User) }

// micros reads a Slack time, such as "1452988821.000002". It is zero if it is none.
func micros(ts slack.Scalar) int64 {
	whole, fraction, _ := strings.Cut(string(ts), ".")
	n, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// post is a message as it is to be written.
type post struct {
	// at is its time, and thread that of its thread's first message or else 0.
	at, thread int64
	text       string
	source     room.Source
	pinned     bool
	files      int
}

func (im *importer) convert(m message) post {
	if m.File != nil {
		m.Files = append(m.Files, *m.File)
	}
	lines := []string{im.names.Markdown(m.Content)}
	for _, f := range m.Files {
		if f.Permalink == "" || !strings.Contains(string(m.Text), f.Permalink) {
			lines = append(lines, f.Markdown())
		}
	}
	p := post{
		at:     micros(m.TS),
		text:   strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"),
		pinned: len(m.PinnedTo) > 0,
		files:  len(m.Files),
		source: room.Source{
			Author: im.people.authorOf(m), Person: im.people.members[m.writer()], Edited: m.Edited != nil,
			Reactions: im.reactionsOf(m), Conversion: conversion,
		},
	}
	if micros(m.Thread) != p.at {
		p.thread = micros(m.Thread)
	}
	return p
}

func (im *importer) reactionsOf(m message) map[string][]string {
	reactions := map[string][]string{}
	for _, r := range m.Reactions {
		name, _, _ := strings.Cut(r.Name, "::") // a skin tone follows
		emoji, err := text.Emoji(name)
		if err != nil {
			emoji = ":" + name + ":"
		}
		for _, id := range r.Users {
			reactions[emoji] = append(reactions[emoji], cmp.Or(im.people.names[id], id))
		}
	}
	return reactions
}

// splitText cuts a text into the parts that a message can hold, at line ends where it can.
func splitText(whole string) []string {
	var parts []string
	for len(whole) > room.MaxText {
		part := text.Head(whole, room.MaxText)
		if end := strings.LastIndexByte(part, '\n'); end > room.MaxText/2 {
			part = part[:end+1]
		}
		parts = append(parts, part)
		whole = whole[len(part):]
	}
	return append(parts, whole)
}

// originOf is the same in every import of a message. The parts of a long one are numbered from 0.
func originOf(channelID string, at int64, part int) room.Origin {
	key := fmt.Append(nil, at)
	if part > 0 {
		key = fmt.Appendf(key, "/%d", part)
	}
	sum := room.Hash("slack", []byte(channelID), key)
	return room.Origin{Key: [12]byte(sum[:]), Time: at + int64(part)}
}
