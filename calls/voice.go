package calls

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/calls/audio"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// An agent's answer is read out by the machine of the person who asked, as a second
// voice beside theirs, so that each listener can leave it out.

const (
	// quietTime is how long nobody speaks before an agent does.
	quietTime = 700 * time.Millisecond
	// maxLate is how many frames an agent's voice may fall behind and still catch up, as a listener's buffer soon covers that much.
	maxLate = 2
)

// reading is some words for an agent to say.
type reading struct {
	agent room.Mention
	words string
}

func voiceOf(owner room.PersonID) audio.Voice {
	return audio.Voice(binary.BigEndian.Uint32(owner[:]) | 1)
}

// followThread has each answer to the owner in the call's thread read out, and lets their agent raise its hand.
func (s *session) followThread(ctx context.Context) {
	at, err := store.Read(s.store, (*store.Tx).Position)
	if err != nil {
		s.log.Warn("agents' answers will not be read out in this call", "why", err)
		return
	}
	for wake.Sleep(ctx, tick) {
		thread := s.now().Thread
		err := s.store.View(func(tx *store.Tx) error {
			for c := range tx.Changes(at) {
				m, said := room.Said.Read(c.Event)
				if at = c.Position; said && c.Op == store.Shown && c.Thread == thread && c.Agent != "" && !m.Notice && slices.Contains(m.Mentions, room.Mention{Person: tx.Me().ID}) {
					words, _, _ := strings.Cut(m.Text, "\n\nBranch `")
					s.queue(reading{room.Mention{Person: c.Person, Agent: c.Agent}, words})
				}
			}
			return nil
		})
		if err != nil {
			s.log.Warn("cannot look for answers to read out", "why", err)
		}
		s.poll()
	}
}

func (s *session) queue(r reading) {
	select {
	case s.readings <- r:
	default: // it is in the thread
	}
}

// talk reports whether a person or another machine's agent is speaking, and whether a person insists.
func (s *session) talk() (anyone, insists bool) {
	voices, _ := s.mixer.Heard()
	delete(voices, audio.Lane{From: s.store.Device(), Agent: true})
	s.mu.Lock()
	voices[audio.Lane{}] = s.voice
	s.mu.Unlock()
	for lane, voice := range voices {
		anyone, insists = anyone || voice.Speaking(), insists || !lane.Agent && voice.Insists()
	}
	return anyone, insists
}

func (s *session) readOut(ctx context.Context) {
	for {
		select {
		case r := <-s.readings:
			s.trouble("voice", s.read(ctx, r))
			s.update(func() { s.reading = room.Mention{} })
		case <-ctx.Done():
			return
		}
	}
}

// read waits for quiet, and speaks until it is through or talked over.
func (s *session) read(ctx context.Context, r reading) error {
	roster, err := store.Read(s.store, s.crew.Roster)
	if err != nil {
		return err
	}
	voice := slices.IndexFunc(roster, func(m room.Mention) bool { return m.Person == r.agent.Person && m.Agent == r.agent.Agent })
	sound, failed := s.settings().Speak(ctx, max(0, voice), r.words)
	encoder, err := audio.NewEncoder()
	if err = errors.Join(failed, err); err != nil {
		s.say(Line{Text: r.words, Agent: r.agent})
		return fmt.Errorf("an answer was not read out, so see the setting `voice`: %w", err)
	}
	ticker := time.NewTicker(frameTime)
	defer ticker.Stop()
	// Two machines that wait for the same quiet do not end it together.
	wanted := quietTime + time.Duration(slices.IndexFunc(s.now().Seats, func(seat Seat) bool { return seat.Device == s.store.Device() }))*tick
	for since := time.Now(); time.Since(since) < wanted && ctx.Err() == nil; <-ticker.C {
		if anyone, _ := s.talk(); anyone {
			since = time.Now()
		}
	}
	s.update(func() { s.reading = r.agent })
	s.say(Line{Text: r.words, Agent: r.agent})
	return s.pace(ctx, sound, func(number uint32, frame []float32) (bool, error) {
		packet, err := encoder.Encode(voiceOf(r.agent.Person), number, frame)
		if _, talkedOver := s.talk(); talkedOver || err != nil {
			return false, err
		}
		s.mesh.Send(packet)
		s.mixer.Put(s.store.Device(), packet)
		return true, nil
	})
}

// pace gives send each frame of a sound at its time, with its number, for as long as send says to go on. Listeners drop a frame
// that comes late, so after a stall of this machine the rest is numbered from then on: they hear a pause, and lose no word.
func (s *session) pace(ctx context.Context, sound []float32, send func(number uint32, frame []float32) (goOn bool, err error)) error {
	number := s.frame() + 1
	for frame := range slices.Chunk(append(sound, make([]float32, audio.Frame)...), audio.Frame) {
		due := s.began.Add(time.Duration(number) * frameTime)
		if len(frame) < audio.Frame || !wake.Sleep(ctx, time.Until(due)) {
			return nil
		}
		if now := s.frame(); now > number+maxLate {
			number = now
		}
		if goOn, err := send(number, frame); !goOn {
			return err
		}
		number++
	}
	return nil
}
