package sound

import (
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"teamroom/calls/audio"
)

// Place is a point in a Room, in metres from a corner.
type Place [3]float64

// Room is a simulated room with a loudspeaker and a microphone in it.
type Room struct {
	Seed                uint64
	Size                Place
	Microphone, Speaker Place
	// Reverberation is how long a sound takes to fall by 60 dB.
	Reverberation time.Duration
	// Latency is what the devices' buffers add, from playing a sample to recording it.
	Latency time.Duration
	// Drift is the part by which the microphone's clock is fast.
	Drift float64
	// Clipping is the part of the sound's peak that the loudspeaker cuts off.
	Clipping float64
	// At MovedAt, unless that is zero, the loudspeaker jumps to MovedTo.
	MovedAt time.Duration
	MovedTo Place
}

// Office is a bare room of 5 by 4 metres, with a loudspeaker half a metre from the microphone.
func Office() Room {
	return Room{
		Size:          Place{5, 4, 2.7},
		Microphone:    Place{2.1, 1.3, 0.9},
		Speaker:       Place{2.5, 1.6, 0.8},
		MovedTo:       Place{1.7, 1.8, 1},
		Reverberation: 450 * time.Millisecond,
		Latency:       40 * time.Millisecond,
	}
}

// Echo returns what the microphone records of a sound that is played. It is about as loud as that sound.
func (r Room) Echo(played []float32) []float32 {
	driven := clip(played, r.Clipping)
	echo := convolve(driven, r.response(r.Speaker))
	if r.MovedAt > 0 {
		at := Samples(r.MovedAt)
		copy(echo[at:], convolve(driven, r.response(r.MovedTo))[at:])
	}
	if r.Drift != 0 {
		const million = 1_000_000
		echo = audio.Resample(echo, million, million+int(math.Round(r.Drift*million)))
	}
	recorded := make([]float32, len(played))
	copy(recorded[Samples(r.Latency):], echo)
	return Scaled(recorded, audio.Level(played)/audio.Level(recorded))
}

// response is the impulse response from a place to the microphone, by Allen and Berkley's method of mirror images.
func (r Room) response(source Place) []float64 {
	const soundSpeed = 343.0
	volume := r.Size[0] * r.Size[1] * r.Size[2]
	surface := 2 * (r.Size[0]*r.Size[1] + r.Size[1]*r.Size[2] + r.Size[0]*r.Size[2])
	// By Eyring's formula, this much of a sound's pressure is left after a wall.
	reflected := math.Exp(-0.161 * volume / surface / r.Reverberation.Seconds() / 2)
	reach := soundSpeed * r.Reverberation.Seconds()

	random := rand.New(rand.NewPCG(r.Seed, 1))
	response := make([]float64, Samples(r.Reverberation))
	across, along, up := r.images(source, 0, reach), r.images(source, 1, reach), r.images(source, 2, reach)
	for _, x := range across {
		for _, y := range along {
			for _, z := range up {
				distance := math.Sqrt(x.offset*x.offset + y.offset*y.offset + z.offset*z.offset)
				at := int(distance / soundSpeed * audio.Rate)
				if at >= len(response) {
					continue
				}
				walls := x.walls + y.walls + z.walls
				strength := math.Pow(reflected, float64(walls)) / distance
				// Late reflections get a random sign, or they would add up to a hum that no real room has.
				if walls > 2 && random.IntN(2) == 0 {
					strength = -strength
				}
				response[at] += strength
			}
		}
	}
	return response
}

// image is a mirror image of a source along one axis: its offset from the microphone, and the walls between them.
type image struct {
	offset float64
	walls  int
}

func (r Room) images(source Place, axis int, reach float64) []image {
	var all []image
	most := int(reach/r.Size[axis]) + 1
	for n := -most; n <= most; n++ {
		within := source[axis]
		if n%2 != 0 {
			within = r.Size[axis] - within
		}
		all = append(all, image{offset: float64(n)*r.Size[axis] + within - r.Microphone[axis], walls: max(n, -n)})
	}
	return all
}

func clip(sound []float32, part float64) []float32 {
	var peak float32
	for _, x := range sound {
		peak = max(peak, x, -x)
	}
	limit := peak * float32(1-part)
	clipped := make([]float32, len(sound))
	for i, x := range sound {
		clipped[i] = max(-limit, min(limit, x))
	}
	return clipped
}

// convolve returns a sound as it is after an impulse response, cut to its own length.
func convolve(sound []float32, response []float64) []float32 {
	size := 1
	for size < len(sound)+len(response) {
		size *= 2
	}
	fft := fourier.NewFFT(size)
	padded := make([]float64, size)
	copy(padded, response)
	product := fft.Coefficients(nil, padded)
	clear(padded)
	for i, x := range sound {
		padded[i] = float64(x)
	}
	for k, x := range fft.Coefficients(nil, padded) {
		product[k] *= x
	}
	fft.Sequence(padded, product)
	result := make([]float32, len(sound))
	for i := range result {
		result[i] = float32(padded[i] / float64(size))
	}
	return result
}
