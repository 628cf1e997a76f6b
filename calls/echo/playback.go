package echo

import (
	"math"
	"sync"

	"teamroom/calls/audio"
)

// playback is what was sent to the loudspeaker. The loudspeaker's goroutine writes it, and the microphone's reads it.
type playback struct {
	mu    sync.Mutex
	sound history
	// peaks has only the tips of the sound, above about half of the loudest of late.
	peaks   history
	loudest float32
	// audibleEnd is the end of the last block that was loud enough to be a voice, or zero.
	audibleEnd int
}

func (p *playback) write(block []float32) {
	const (
		audible = 0.003
		// peakMemory is how many samples the loudest takes to fade.
		peakMemory = 60 * audio.Rate
	)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.loudest *= 1 - float32(len(block))/peakMemory
	for _, x := range block {
		p.loudest = max(p.loudest, float32(math.Abs(inRange(x))), audible)
	}
	limit := 0.55 * p.loudest
	for _, x := range block {
		p.sound.write(x)
		p.peaks.write(x - max(-limit, min(limit, x)))
	}
	if audio.Level(block) > audible {
		p.audibleEnd = p.sound.end
	}
}

// audibleWithin reports whether something audible is among a number of the latest samples.
func (p *playback) audibleWithin(samples int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.audibleEnd > 0 && p.sound.end-p.audibleEnd < samples
}

// read fills two slices with the sound and its peaks before a sample's number.
func (p *playback) read(sound, peaks []float64, before int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sound.read(sound, before)
	p.peaks.read(peaks, before)
}

// latest fills a slice with the end of the sound, and returns the number of the next sample.
func (p *playback) latest(sound []float64) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sound.read(sound, p.sound.end)
	return p.sound.end
}

// end returns the number of the next sample.
func (p *playback) end() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sound.end
}
