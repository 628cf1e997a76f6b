package echo

import "math"

const (
	// Delay is how many samples late the cleaned sound is. Two frames' gains cross-fade over that long.
	Delay = 2 * ms
	// What is left of steady noise is -15 dB in pauses, and -6 dB under speech. Less would make the line sound dead.
	noiseInPauses, noiseInSpeech = 0.18, 0.5
)

// suppressor turns down the bands that hold what is left of the echo, or only noise.
type suppressor struct {
	// recent is the last window of the filter's error.
	recent [window]float64
	// voice is the power that was let through in the last frame.
	voice bands
	// speaking counts down the frames for which the owner still counts as speaking.
	speaking int
	overlap  [Delay]float64
	windowed [window]float64
	spectrum spectrum
}

// gains chooses each band's from the share of its power that is the owner's voice. While they speak it is gentle,
// as the weak parts of words are what tells them apart. In pauses it is firm.
func (s *suppressor) gains(heard, echo, noise *bands) bands {
	s.noteSpeech(heard, echo, noise)
	noiseWeight, steepness, floor := 2.0, 1.0, noiseInPauses
	if s.speaking > 0 {
		noiseWeight, steepness, floor = 0.5, 0.5, noiseInSpeech
	}
	var gains bands
	for b := range gains {
		unwanted := echo[b] + noiseWeight*noise[b] + tiny
		// Half of the estimate is the last frame's, or noise would twitter through in single bands.
		voice := (s.voice[b] + max(0, heard[b]-unwanted)) / 2
		gain := math.Pow(voice/(voice+unwanted), steepness)
		s.voice[b] = gain*gain*heard[b] + tiny*tiny
		gains[b] = max(gain, floor*noiseShare(heard[b], noise[b]))
	}
	return gains
}

// noteSpeech notes whether a frame has more than the echo and noise, in enough bands.
func (s *suppressor) noteSpeech(heard, echo, noise *bands) {
	const enough = 4
	above := 0
	for b := range filterBands {
		if heard[b] > 6*(echo[b]+noise[b]+tiny) {
			above++
		}
	}
	s.speaking = max(0, s.speaking-1)
	if above >= enough {
		s.speaking = holdFrames
	}
}

// closedGains is for a frame of echo alone. It leaves as much as is left of the noise, so the line sounds as in a pause.
func (s *suppressor) closedGains(heard, noise *bands) bands {
	var gains bands
	for b := range gains {
		gains[b] = noiseInPauses * noiseShare(heard[b], noise[b])
	}
	s.voice, s.speaking = bands{}, 0
	return gains
}

// noiseShare is the gain that brings a band down to the level of the noise.
func noiseShare(heard, noise float64) float64 {
	return math.Sqrt(noise / (max(heard, noise) + tiny))
}

// apply filters a frame by some gains, in place.
func (s *suppressor) apply(t *transform, samples []float64, gains *bands) {
	copy(s.recent[:], s.recent[frame:])
	copy(s.recent[frame:], samples)
	for i, x := range &s.recent {
		s.windowed[i] = x * analysisWindow[i]
	}
	t.forward(&s.spectrum, s.windowed[:])
	for b, gain := range gains {
		// A band's gain slopes to the lesser of its own and its neighbour's, so none is let through by another.
		below, above := min(gain, gains[max(b-1, 0)]), min(gain, gains[min(b+1, bandCount-1)])
		part := s.spectrum[bandStart(b):bandStart(b+1)]
		for k := range part {
			part[k] = scale(part[k], gain)
		}
		part[0] = scale(part[0], (gain+below)/(2*gain+tiny))
		part[len(part)-1] = scale(part[len(part)-1], (gain+above)/(2*gain+tiny))
	}
	s.spectrum[bins-1] = scale(s.spectrum[bins-1], gains[bandCount-1])
	filtered := t.inverse(&s.spectrum)

	copy(samples, filtered[frame-Delay:])
	for i := range Delay {
		fadeOut := analysisWindow[window-Delay+i]
		samples[i] = samples[i]*(1-fadeOut*fadeOut) + s.overlap[i]
		s.overlap[i] = filtered[window-Delay+i] * fadeOut
	}
}

// analysisWindow rises slowly over the old frame and falls quickly at the end of the new one, which keeps the delay short.
var analysisWindow = func() (w [window]float64) {
	const rise = frame - Delay
	for i := range w {
		rising := min(1, (float64(i)+0.5)/rise)
		falling := min(1, (float64(window-i)-0.5)/Delay)
		w[i] = math.Sin(math.Pi/2*rising) * math.Sin(math.Pi/2*falling)
	}
	return w
}()
