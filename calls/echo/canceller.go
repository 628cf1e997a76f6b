// Package echo cleans a microphone's sound for a call. It takes out what the loudspeaker played and the room's steady
// noise, and evens the voice's level, so that people on laptops can talk over each other.
//
// Each frame passes these steps:
//
//   - align.go finds how late the echo is (delay.go), and follows the drift between the two devices' clocks (drift.go).
//   - subtract.go predicts the echo with an adaptive filter (filter.go), and subtracts it. That removes 20 to 35 dB.
//   - residual.go estimates what is left. talk.go tells the owner's voice from that, and change.go from a changed path.
//   - suppress.go turns down the bands that hold echo or noise (noise.go). Without a voice it turns down all.
//   - level.go sets the gain.
//
// The package reads no clock. Time is counted in samples, so all of it can be simulated.
package echo

import "teamroom/calls/audio"

// Canceller cleans one microphone's sound. Clean must be called from one goroutine at a time, and the rest from any.
type Canceller struct {
	played  playback
	devices devices

	heard      history
	aligner    aligner
	subtractor *subtractor
	noise      noiseFloor
	suppressor suppressor
	emphasis   emphasis
	gain       gainControl
	// spokeFirst says that the owner was speaking when the speaker last began to sound.
	spokeFirst bool
	voice      audio.Detector

	transform *transform
	samples   [frame]float64
	spectrum  spectrum
}

// New returns a canceller that has learned nothing.
func New() *Canceller {
	t := newTransform()
	return &Canceller{aligner: newAligner(), subtractor: newSubtractor(t), gain: newGainControl(), transform: t}
}

// MicrophoneOpened says that a microphone begins to record. If it is the same as before, what was learned is kept.
func (c *Canceller) MicrophoneOpened(name string) { c.devices.open(&c.devices.microphone, name) }

// SpeakerOpened says the same of a speaker.
func (c *Canceller) SpeakerOpened(name string) { c.devices.open(&c.devices.speaker, name) }

// Played takes a block on its way to the speaker.
func (c *Canceller) Played(block []float32) { c.played.write(block) }

// Clean cleans a whole audio.Frame from the microphone, in place. The result is late by Delay samples.
func (c *Canceller) Clean(recorded []float32) {
	c.noteDevices()
	for _, x := range recorded {
		c.heard.write(x)
	}
	samples := c.samples[:]
	c.heard.read(samples, c.heard.end)

	c.align()
	heard, echo, echoAlone := c.removeEcho(samples)
	c.noise.hear(&heard, &echo)
	var gains bands
	if echoAlone {
		gains = c.suppressor.closedGains(&heard, &c.noise.power)
	} else {
		gains = c.suppressor.gains(&heard, &echo, &c.noise.power)
	}
	c.suppressor.apply(c.transform, samples, &gains)

	for i, x := range samples {
		recorded[i] = float32(c.emphasis.remove(x))
	}
	hasVoice := !echoAlone && heard.lowSum() > 5*(echo.lowSum()+c.noise.background()+tiny)
	c.voice.Hear(recorded)
	c.gain.apply(recorded, hasVoice)
}

func (c *Canceller) noteDevices() {
	news := c.devices.news()
	if news.opened {
		clear(c.heard.samples[:])
		c.aligner.interrupted()
	}
	if news.replaced {
		c.aligner.forget(news.worn)
	}
}

func (c *Canceller) align() {
	switch c.aligner.next(&c.played, &c.heard, c.subtractor.status()) {
	case carryOn:
		return
	case remember:
		c.subtractor.remember()
		return
	case startOver:
		c.subtractor.startOver(c.aligner.coupling)
	case resume:
		c.subtractor.resume()
	}
	c.subtractor.refill(&c.played, c.aligner.clock.position)
}

// removeEcho subtracts what it can from a frame. It returns the power of the result and of the echo to be suppressed
// in that, and whether the frame has nothing but echo.
func (c *Canceller) removeEcho(samples []float64) (heard, echo bands, echoAlone bool) {
	if c.aligner.state != followed {
		c.transform.forward(&c.spectrum, samples)
		heard = bandPowers(&c.spectrum)
		if c.mustWaitForDelay() {
			return heard, heard, true
		}
		return heard, bands{}, false
	}
	heard, echo = c.subtractor.subtract(samples, &c.played, &c.aligner.clock, &c.noise.power)
	const inaudible = 0.3
	if echo.lowSum() < inaudible*c.noise.power.lowSum() {
		return heard, echo, false
	}
	if !c.subtractor.talk.talking() {
		return heard, echo, true
	}
	weight := c.subtractor.talk.echoWeight()
	for b := range echo {
		echo[b] *= weight
	}
	return heard, echo, false
}

// mustWaitForDelay reports whether the microphone is kept shut, as it may have an echo that cannot be subtracted yet.
// An owner who was speaking before the first sound is not cut off for an echo that may not exist.
func (c *Canceller) mustWaitForDelay() bool {
	if !c.played.audibleWithin(maxDelay) {
		c.spokeFirst = c.voice.Speaking()
		return false
	}
	return c.aligner.state == unknown && (c.aligner.remembered || !c.spokeFirst)
}
