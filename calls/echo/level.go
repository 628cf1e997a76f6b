package echo

import (
	"math"

	"teamroom/calls/audio"
)

const (
	// A voice whose louder syllables are between these levels, -28 and -10 dB from full scale, is left as it is.
	quietVoice, loudVoice = 0.04, 0.3
	// The gain is from -6 to 12 dB. ceiling is the most that a sample may reach.
	leastGain, mostGain, ceiling = 0.5, 4, 0.98
)

// gainControl brings a voice that is too quiet or too loud towards a usual level.
type gainControl struct {
	// voice is the level of the louder syllables, or zero before the first.
	voice float64
	// wanted follows the voice slowly. applied is that of the last sample, and may be less to avoid clipping.
	wanted, applied float64
}

func newGainControl() gainControl { return gainControl{wanted: 1, applied: 1} }

// apply changes a frame's level in place. Only frames with a voice move the gain, so pauses do not raise it.
func (g *gainControl) apply(samples []float32, hasVoice bool) {
	if hasVoice {
		g.follow(min(audio.Level(samples), loudVoice/leastGain))
	}
	peak := tiny
	for _, x := range samples {
		peak = max(peak, math.Abs(float64(x)))
	}
	most := ceiling / peak
	from, to := min(g.applied, most), min(g.wanted, most)
	for i := range samples {
		samples[i] *= float32(from + (to-from)*float64(i+1)/float64(len(samples)))
	}
	g.applied = to
}

func (g *gainControl) follow(level float64) {
	switch {
	case g.voice == 0:
		g.voice = max(level, quietVoice)
	case level > g.voice:
		g.voice += 0.2 * (level - g.voice)
	default:
		g.voice += 0.01 * (level - g.voice)
	}
	target := max(quietVoice, min(loudVoice, g.voice))
	ideal := min(mostGain, target/(g.voice+tiny))
	// In a second of speech the gain rises by at most 4 dB, and falls by at most 20.
	g.wanted = max(g.wanted/1.05, min(g.wanted*1.01, ideal))
}
