package sound

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"teamroom/calls/audio"
)

// Scaled returns a sound times a gain.
func Scaled(sound []float32, gain float64) []float32 {
	scaled := make([]float32, len(sound))
	for i, x := range sound {
		scaled[i] = x * float32(gain)
	}
	return scaled
}

// AtLevel returns a sound at a level, in decibels from full scale.
func AtLevel(sound []float32, decibels float64) []float32 {
	return Scaled(sound, math.Pow(10, decibels/20)/audio.Level(sound))
}

// Mixed returns a sound with another added to it from a time on.
func Mixed(sound, other []float32, at time.Duration) []float32 {
	mixed := slices.Clone(sound)
	rest := mixed[Samples(at):]
	for i := range min(len(rest), len(other)) {
		rest[i] += other[i]
	}
	return mixed
}

// Between returns the part of a sound between two times.
func Between(sound []float32, from, to time.Duration) []float32 {
	return sound[Samples(from):Samples(to)]
}

// Decibels is by how much a sound is louder than another.
func Decibels(sound, other []float32) float64 {
	const silence = 1e-9
	return 20 * math.Log10(max(silence, audio.Level(sound))/max(silence, audio.Level(other)))
}

// Hiss is a room's steady noise, which is strongest at low pitches, at a level in decibels from full scale.
func Hiss(seed uint64, d time.Duration, decibels float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 2))
	hiss := make([]float32, Samples(d))
	var low float64
	for i := range hiss {
		white := random.NormFloat64()
		low = 0.95*low + white
		hiss[i] = float32(low + white)
	}
	return AtLevel(hiss, decibels)
}

// Share is how loud an original is within a sound, in decibels from its own level. The rest of the sound does not count.
func Share(sound, original []float32) float64 {
	var common, own float64
	for i, x := range original {
		common += float64(x) * float64(sound[i])
		own += float64(x) * float64(x)
	}
	return 20 * math.Log10(max(common/own, 1e-9))
}

// Fidelity is by how many decibels an original is louder than a sound's difference from it.
func Fidelity(sound, original []float32) float64 {
	return Decibels(original, Mixed(sound, Scaled(original, -1), 0))
}
