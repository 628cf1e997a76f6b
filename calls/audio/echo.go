package audio

import (
	"slices"
	"sync"
)

const (
	// echoFrames is how long after a sound is played it may still be in the microphone.
	echoFrames = 20
	// The coupling is measured over spans of frames in which much was played.
	span, spansKept = 50, 8
	audible         = 0.005
	// A level that is over the echo by this much is the person's own, and keeps the microphone open for hold frames.
	margin, hold = 3, 10
	shut         = 0.001
)

// Suppressor keeps what a loudspeaker played out of what is sent, by closing the
// microphone while it has no more than an echo could account for. It needs neither
// the delay nor a common clock. It begins by assuming a loud speaker, and learns how
// much comes back, so that with headphones it is soon always open.
type Suppressor struct {
	mu      sync.Mutex
	pending float64 // the most that was played since the last frame

	played   [echoFrames]float64
	frames   int
	ratios   []float64
	coupling float64
	// These are of the span under way.
	active      int
	most, heard float64

	open int
	gain float32
}

// NewSuppressor returns one that has learned nothing.
func NewSuppressor() *Suppressor {
	const loud = 2
	return &Suppressor{coupling: loud, ratios: slices.Repeat([]float64{loud}, spansKept), gain: 1}
}

// Played takes a block on its way to the speaker.
func (s *Suppressor) Played(block []float32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = max(s.pending, Level(block))
}

// Clean takes the echo out of a frame from the microphone.
func (s *Suppressor) Clean(frame []float32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	level := Level(frame)
	s.played[s.frames%echoFrames] = s.pending
	s.learn(s.pending, level)
	s.pending = 0
	wanted := float32(1)
	if far := slices.Max(s.played[:]); level > margin*s.coupling*far && far >= audible {
		s.open = hold
	} else if s.open = max(0, s.open-1); s.open == 0 && far >= audible {
		wanted = shut
	}
	for i := range frame {
		s.gain += (wanted - s.gain) / ms
		frame[i] *= s.gain
	}
}

// learn goes by nearly the least of late, as the person's own voice can only add to an echo.
func (s *Suppressor) learn(played, heard float64) {
	if s.most, s.heard = max(s.most, played), max(s.heard, heard); played >= 2*audible {
		s.active++
	}
	if s.frames++; s.frames%span != 0 {
		return
	}
	if s.active >= span/2 {
		s.ratios = append(s.ratios[1:], s.heard/s.most)
		s.coupling = slices.Sorted(slices.Values(s.ratios))[1]
	}
	s.active, s.most, s.heard = 0, 0, 0
}
