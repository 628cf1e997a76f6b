package echo

import (
	"math"
	"math/cmplx"
)

// subtractor takes the predicted echo out of each frame, and says what it has left.
type subtractor struct {
	filter    *filter
	transform *transform
	change    changeDetector
	residual  residual
	talk      talkDetector
	// before and after are the smoothed energy of a frame with the echo and without.
	before, after float64
	remembered    memory

	sound, peaks       [window]float64
	scratch, echo, err spectrum
}

// memory is what a subtractor had learned when it last worked well.
type memory struct {
	parts    [partitions]partition
	residual residual
	caution  float64
}

func newSubtractor(t *transform) *subtractor {
	return &subtractor{filter: newFilter(), transform: t}
}

// startOver forgets the path.
func (s *subtractor) startOver(coupling float64) {
	s.filter.reset(coupling)
	s.change, s.residual, s.talk = changeDetector{}, residual{}, newTalkDetector()
	s.before, s.after = 0, 0
}

// remember keeps a copy of the path. A device that slips spoils the filter before the new delay is found.
func (s *subtractor) remember() {
	s.remembered = memory{parts: s.filter.parts, residual: s.residual, caution: s.talk.caution}
}

// resume goes back to the remembered path, and allows for a position that is not yet exact.
func (s *subtractor) resume() {
	s.filter.parts, s.residual = s.remembered.parts, s.remembered.residual
	s.filter.doubt(0.01)
	s.change, s.talk = changeDetector{}, talkDetector{caution: s.remembered.caution}
}

func (s *subtractor) status() filterStatus {
	return filterStatus{working: s.after < s.before/4, disturbed: s.change.disturbed()}
}

// refill gives the filter all its earlier input anew, after the position has jumped.
func (s *subtractor) refill(played *playback, position float64) {
	for p := partitions - 1; p > 0; p-- {
		s.feed(played, position-float64(p*frame))
	}
}

// feed gives the filter the window that ends at a position. A turn of each bin's phase moves it by the part of a sample.
func (s *subtractor) feed(played *playback, position float64) {
	whole := math.Round(position)
	played.read(s.sound[:], s.peaks[:], int(whole))
	s.transform.forward(&s.scratch, s.peaks[:])
	peaks := bandPowers(&s.scratch)

	s.transform.forward(&s.scratch, s.sound[:])
	turn, phase := cmplx.Rect(1, radians(1)*(position-whole)), complex(1, 0)
	for k := range filterBins {
		s.scratch[k] *= phase
		phase *= turn
	}
	s.filter.push(&s.scratch, &peaks)
}

// subtract takes the echo out of a frame, in place, and learns from it.
// It returns the power of the result, and how much of that is expected to be echo still.
func (s *subtractor) subtract(samples []float64, played *playback, clock *clock, noise *bands) (heard, left bands) {
	s.feed(played, clock.position)
	s.filter.predict(&s.scratch)
	echo := s.sound[:frame]
	copy(echo, s.transform.inverse(&s.scratch)[frame:])
	s.before = 0.8*s.before + energy(samples) + tiny
	for i := range samples {
		samples[i] -= echo[i]
	}
	s.after = 0.8*s.after + energy(samples) + tiny

	s.transform.forward(&s.echo, echo)
	s.transform.forward(&s.err, samples)
	heard, predicted := bandPowers(&s.err), bandPowers(&s.echo)
	missed := s.filter.misfit()
	clock.correct(&s.echo, &s.err, &missed)

	path := s.change.hear(&s.err, &s.echo, &missed, noise)
	if path.share > 0 {
		s.filter.doubt(path.share)
	}
	expected := s.residual.estimate(s.filter, &predicted)
	s.talk.hear(&heard, noise, &expected, path)
	s.residual.calibrate(s.filter, &expected, &heard, noise, s.talk.surelySilent())
	s.filter.learn(&s.err)
	return heard, expected.left
}
