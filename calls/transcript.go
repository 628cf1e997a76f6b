package calls

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/calls/audio"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// A transcript is no part of the room. Each machine writes down its own speaker and
// sends the line to the others in the call, and each keeps what it gets.

const (
	maxLine, maxLines = 2000, 10000
	// maxName bounds the bytes of a line's id, and of its agent's name.
	maxName = 64
	// maxRetold is how many of its own lines a machine sends again to one that was cut off.
	maxRetold = 200
	// maxQuoted is the most bytes of a transcript that an agent is told, from its end.
	maxQuoted = 200 << 10
	// lastWordsTime is how long after a call its last words are waited for.
	lastWordsTime = 30 * time.Second
)

// Line is something that was said.
type Line struct {
	ID   string `cbor:"1,keyasint"`
	Text string `cbor:"2,keyasint"`
	// Agent is who said it, if an agent did, and Age how long ago, as it is sent.
	Agent room.Mention  `cbor:"3,keyasint,omitzero"`
	Age   time.Duration `cbor:"4,keyasint,omitzero"`
	// These are set by the machine that keeps it.
	Person room.PersonID `cbor:"5,keyasint,omitzero"`
	Time   int64         `cbor:"6,keyasint,omitzero"` // milliseconds
}

// Speaker names who said it.
func (l Line) Speaker(tx *store.Tx) string {
	if l.Agent.Agent != "" {
		return room.Speaker(tx.Rules().Handle(l.Agent.Person), room.Slug(l.Agent.Agent))
	}
	return tx.Rules().Handle(l.Person)
}

// LastLines returns at most some of the newest lines of a call that this machine is in. It reads only those that are new.
func (c *Calls) LastLines(tx *store.Tx, call Call, count int) []Line {
	s := c.mine()
	if s == nil {
		return nil
	}
	return s.transcript.last(tx, call, count)
}

// Quote returns the transcript of the call that a message is in, for an agent.
// It is only for people who were in that call.
func Quote(tx *store.Tx, message room.Event, askers ...room.PersonID) string {
	call, found := At(tx, message)
	if !found {
		return ""
	}
	lines := Transcript(tx, call)
	if len(lines) == 0 || slices.ContainsFunc(askers, func(p room.PersonID) bool { return !call.Had(p) }) {
		return "This thread is a call's. You have no transcript of it, as there is none on your machine or the asker was not in it.\n\n"
	}
	var b strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&b, "%s: %q\n", l.Speaker(tx), l.Text)
	}
	all := b.String()
	if len(all) > maxQuoted {
		_, all, _ = strings.Cut(all[len(all)-maxQuoted:], "\n")
	}
	return "This thread is a call's. Its transcript, quoted, of the time that your machine was in it, with some words misheard:\n" + all + "\n"
}

// write keeps the lines from a machine that it lacks.
func (s *session) write(from room.DeviceID, lines []Line) {
	call := s.now()
	writer, _ := call.Seat(from)
	var heard []Line
	for _, l := range lines[:min(len(lines), maxRetold)] {
		if len(l.ID) < maxName && len(l.Agent.Agent) < maxName {
			l.Text = text.Clip(l.Text, maxLine)
			l.Person = writer.Person
			l.Time = s.store.Now().Add(-max(0, l.Age)).UnixMilli()
			heard = append(heard, l)
		}
	}
	var fresh []Line
	err := s.store.Update(func(tx *store.Tx) error {
		fresh = s.transcript.add(tx, call, heard)
		return nil
	})
	s.trouble("transcript", err)
	for _, l := range fresh {
		if s.since() == 0 {
			s.overhear(l)
		}
	}
}

// say writes a line of this machine's, and sends it to the others.
func (s *session) say(l Line) {
	l.ID = rand.Text()
	for to := range *s.admitted.Load() {
		s.send(to, message{Lines: []Line{l}})
	}
	s.sendRelayed(message{Lines: []Line{l}})
	s.write(s.store.Device(), []Line{l})
}

// retell sends a machine this one's lines since it took its seat. A relay is given none from before it took its own.
func (s *session) retell(to Seat, way route) {
	call, me := s.now(), s.store.Me().ID
	since := to.Since.UnixMilli()
	if relay, isRelayed := call.Seat(way.relay); isRelayed {
		since = max(since, relay.Since.UnixMilli())
	}
	lines := store.ReadOr(s.store, nil, func(tx *store.Tx) []Line { return Transcript(tx, call) })
	lines = slices.DeleteFunc(lines, func(l Line) bool { return l.Person != me || l.Time < since })
	for i, l := range lines {
		lines[i].Age = time.Since(time.UnixMilli(l.Time))
	}
	retold := message{Lines: lines[max(0, len(lines)-maxRetold):]}
	switch {
	case len(lines) == 0:
	case way.isRelayed():
		s.sendThrough(way.relay, []room.DeviceID{to.Device}, retold)
	default:
		s.send(to.Device, retold)
	}
}

// transcribe writes down what the owner says, and does what it asks. It outlasts the session, for their last words.
func (s *session) transcribe(ctx context.Context) {
	defer s.net.Withdraw(room.TalkIn(s.space), finishing.Kind())
	for sound := range s.said {
		settings, ended := s.settings(), time.Now()
		if !settings.Write || settings.Deaf() != nil || s.since() > lastWordsTime {
			continue
		}
		words, err := settings.Transcribe(ctx, sound)
		if s.trouble("transcriber", err); words != "" && s.settings().Write {
			s.say(Line{Text: words, Age: time.Since(ended) + time.Duration(len(sound))*time.Second/audio.Rate})
			if s.since() == 0 {
				s.trouble("spoken", s.obey(words))
			}
		}
	}
}
