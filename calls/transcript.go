package calls

import (
	"cmp"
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

// transcripts holds what was heard from each of this machine's seats, by the event that took it.
var transcripts = store.NewTable[[]Line]("calls.transcripts")

// Transcript returns what this machine has of a call's.
func Transcript(tx *store.Tx, call Call) (lines []Line) {
	for _, seat := range call.Ever {
		part, _ := transcripts.Get(tx, seat.Join[:])
		lines = append(lines, part...)
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(a.Time, b.Time) })
	return lines
}

// Forget deletes the transcripts of a conversation.
func Forget(tx *store.Tx, space room.SpaceID) {
	for _, seq := range tx.View(viewName).Under(space[:]) {
		id := tx.At(store.ReadSeq(seq)).ID
		transcripts.Delete(tx, id[:])
	}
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
	mine, _ := call.Seat(s.store.Device())
	writer, _ := call.Seat(from)
	var fresh []Line
	err := s.store.Update(func(tx *store.Tx) error {
		known := map[string]bool{}
		for _, l := range Transcript(tx, call) {
			known[l.ID] = true
		}
		for _, l := range lines[:min(len(lines), maxRetold)] {
			if !known[l.ID] && len(known) < maxLines && len(l.ID) < 64 && len(l.Agent.Agent) < 64 {
				l.Text, l.Person, l.Time = text.Clip(l.Text, maxLine), writer.Person, tx.Now().Add(-max(0, l.Age)).UnixMilli()
				known[l.ID], fresh = true, append(fresh, l)
			}
		}
		if kept, _ := transcripts.Get(tx, mine.Join[:]); len(fresh) > 0 {
			transcripts.Put(tx, mine.Join[:], append(kept, fresh...))
		}
		return nil
	})
	s.trouble("transcript", err)
	for _, l := range fresh {
		if s.since() == 0 {
			s.overhear(l)
		}
	}
	s.store.Changed().Fire()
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
	lines := store.ReadOr(s.store, nil, func(tx *store.Tx) []Line { return Transcript(tx, call) })
	lines = slices.DeleteFunc(lines, func(l Line) bool { return l.Person != me || l.Time < to.Since.UnixMilli() })
	for i, l := range lines {
		lines[i].Age = time.Since(time.UnixMilli(l.Time))
	}
	if len(lines) > 0 {
		s.send(to.Device, message{Lines: lines[max(0, len(lines)-maxRetold):]})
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
