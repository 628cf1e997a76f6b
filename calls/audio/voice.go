package audio

import (
	"math"
	"slices"
)

const (
	// A voice is over quietest, and overNoise times the room's own level.
	quietest, overNoise = 0.006, 3
	// pause is the silence that a speaker is still speaking through, and stop that which ends what they say.
	pause, stop = 300 * ms, 700 * ms
	// What is said has at least minSaid of voice, and is cut at maxSaid. It begins leadIn early.
	minSaid, maxSaid, leadIn = 150 * ms, 30 * Rate, 300 * ms
)

// Detector tells a voice from the noise around it.
type Detector struct {
	noise float64
	// voiced is the samples of voice since the last pause, and quiet those since the last of them.
	voiced, quiet int
}

// Hear takes the next block, and reports whether it has a voice.
func (d *Detector) Hear(block []float32) bool {
	level := Level(block)
	// The noise is the least level of late: it falls at once, and takes some seconds to double.
	d.noise = min(level, max(d.noise, quietest/overNoise)*math.Exp2(float64(len(block))/(3*Rate)))
	if level > max(quietest, overNoise*d.noise) {
		d.voiced, d.quiet = d.voiced+len(block), 0
		return true
	}
	if d.quiet = min(d.quiet+len(block), stop); d.quiet > pause {
		d.voiced = 0
	}
	return false
}

// Speaking reports whether someone is, beyond a click.
func (d Detector) Speaking() bool { return d.voiced >= minSaid/3 }

// Insists reports whether they have been for long enough to talk over another.
func (d Detector) Insists() bool { return d.voiced >= 2*minSaid }

// Cutter cuts a microphone's sound into what is said.
type Cutter struct {
	Detector
	sound  []float32
	voiced int
}

// Cut takes the next block, and returns what was said if it ends there.
func (c *Cutter) Cut(block []float32) []float32 {
	if c.sound = append(c.sound, block...); c.Hear(block) {
		c.voiced += len(block)
	}
	if c.voiced == 0 {
		c.sound = c.sound[max(0, len(c.sound)-leadIn):]
	} else if c.quiet >= stop || len(c.sound) >= maxSaid {
		return c.Flush()
	}
	return nil
}

// Flush returns what has been said so far, if that is anything.
func (c *Cutter) Flush() (said []float32) {
	if c.voiced >= minSaid {
		said = slices.Clip(c.sound)
	}
	c.sound, c.voiced = nil, 0
	return said
}

// Resample changes the rate of some sound, through a windowed sinc.
func Resample(sound []float32, from, to int) []float32 {
	const lobes = 8
	step := float64(from) / float64(to)
	width := max(1, step)
	out := make([]float32, int(float64(len(sound))/step))
	for i := range out {
		at, sum := float64(i)*step, 0.0
		for j := max(0, int(at-lobes*width)+1); j <= min(len(sound)-1, int(at+lobes*width)); j++ {
			weight := 1.0
			if x := (float64(j) - at) / width * math.Pi; x != 0 {
				weight = math.Sin(x) * math.Sin(x/lobes) * lobes / (x * x)
			}
			sum += float64(sound[j]) * weight
		}
		out[i] = float32(sum / width)
	}
	return out
}
