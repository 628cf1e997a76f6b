package sound

import (
	"math"
	"math/rand/v2"
	"time"

	"teamroom/calls/audio"
)

// Speech is nearer to a voice than Babble: vowels with a gliding pitch and three formants, hisses and pauses.
// It needs no speech program, and has no words. Its level is in decibels from full scale.
func Speech(seed uint64, d time.Duration, decibels float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 3))
	pitch := 100 + 110*random.Float64()
	var voice []float32
	for len(voice) < Samples(d) {
		switch choice := random.IntN(10); {
		case choice < 6:
			voice = append(voice, AtLevel(vowel(random, pitch), -6*random.Float64())...)
		case choice < 8:
			voice = append(voice, AtLevel(fricative(random), -14)...)
		default:
			voice = append(voice, make([]float32, random.IntN(audio.Rate/5))...)
		}
	}
	return AtLevel(voice[:Samples(d)], decibels)
}

func vowel(random *rand.Rand, pitch float64) []float32 {
	source := make([]float32, audio.Rate/10+random.IntN(audio.Rate/6))
	from, to := pitch*(0.85+0.3*random.Float64()), pitch*(0.85+0.3*random.Float64())
	var phase float64
	for i := range source {
		phase += (from + (to-from)*float64(i)/float64(len(source))) / audio.Rate
		phase -= math.Floor(phase)
		source[i] = float32(phase - 0.5 + 0.02*random.NormFloat64())
	}
	first := resonate(source, 300+500*random.Float64(), 100)
	second := resonate(source, 900+1400*random.Float64(), 150)
	third := resonate(source, 2400+900*random.Float64(), 250)
	return fade(Mixed(Mixed(first, second, 0), third, 0))
}

func fricative(random *rand.Rand) []float32 {
	source := make([]float32, audio.Rate/20+random.IntN(audio.Rate/15))
	for i := range source {
		source[i] = float32(random.NormFloat64())
	}
	return fade(resonate(source, 3500+4000*random.Float64(), 3000))
}

// resonate passes a sound through a resonance of a width, in hertz.
func resonate(sound []float32, hertz, width float64) []float32 {
	radius := math.Exp(-math.Pi * width / audio.Rate)
	sin, cos := math.Sincos(2 * math.Pi * hertz / audio.Rate)
	result := make([]float32, len(sound))
	var last, beforeLast float64
	for i, x := range sound {
		last, beforeLast = (1-radius)*sin*float64(x)+2*radius*cos*last-radius*radius*beforeLast, last
		result[i] = float32(last)
	}
	return result
}

func fade(sound []float32) []float32 {
	for i := range sound {
		sound[i] *= float32(math.Sqrt(math.Sin(math.Pi * float64(i) / float64(len(sound)))))
	}
	return sound
}
