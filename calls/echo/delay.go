package echo

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// The search works on every sixth sample, so up to 4 kHz.
	searchStep = 6
	searchSize = 8192
	// The last half second of the microphone is looked for in the last second of what was played.
	searchSpan = searchSize * searchStep
	maxDelay   = searchSpan / 2
	// A peak counts when it is this many times the correlation's root mean square. Chance gives up to about 6.
	peakRatio = 7
	// roughError is how far off a delay may be that was not found from the direct path.
	roughError = 25 * ms
)

// delaySearch finds how late the microphone hears the loudspeaker. It correlates the two with all pitches
// weighted alike (GCC-PHAT), which makes the direct path a sharp peak among the reflections.
type delaySearch struct {
	fft           *fourier.FFT
	samples       [searchSpan]float64
	thinned       [searchSize]float64
	played, heard [searchSize/2 + 1]complex128
}

func newDelaySearch() *delaySearch { return &delaySearch{fft: fourier.NewFFT(searchSize)} }

// finding is an echo that the search found.
type finding struct {
	// position is the number of the played sample whose echo is the microphone's latest.
	position float64
	// exact says that it is of the direct path, and so good to some samples. Otherwise it is good to roughError.
	exact bool
	// coupling is the microphone's power over that of what was played. The echo's is no more.
	coupling float64
}

// find looks for the echo of what was played in what was heard.
func (d *delaySearch) find(played *playback, heard *history) (finding, bool) {
	end := played.latest(d.samples[:])
	d.transform(d.played[:], d.samples[:])
	latest := d.samples[:searchSpan-maxDelay]
	heard.read(latest, heard.end)
	d.transform(d.heard[:], latest)

	const lowest, highest = searchSize * 150 / 8000, searchSize * 3500 / 8000
	var heardPower, playedPower float64
	for k := range d.heard {
		heardPower += power(d.heard[k])
		playedPower += power(d.played[k])
		product := d.heard[k] * cmplx.Conj(d.played[k])
		d.heard[k] = 0
		if k >= lowest && k <= highest {
			d.heard[k] = scale(product, 1/math.Sqrt(power(product)+tiny*tiny))
		}
	}
	correlation := d.fft.Sequence(d.thinned[:], d.heard[:])
	delay, found := directPath(correlation[:maxDelay/searchStep])
	exact := found
	if !found {
		delay, found = reverberationStart(correlation)
	}
	return finding{
		position: float64(end) - delay*searchStep,
		exact:    exact,
		coupling: heardPower / (playedPower/2 + tiny),
	}, found
}

// strongest returns the delay at which a correlation is strongest, other than its first or last.
func strongest(correlation []float64) int {
	peak := 1
	for i := 1; i < len(correlation)-1; i++ {
		if math.Abs(correlation[i]) > math.Abs(correlation[peak]) {
			peak = i
		}
	}
	return peak
}

// directPath returns the delay of a correlation's peak, if that stands out from the rest.
func directPath(correlation []float64) (float64, bool) {
	peak := strongest(correlation)
	before, at, after := correlation[peak-1], correlation[peak], correlation[peak+1]

	// When two sounds have only just begun, few delays overlap at all, so the peak must stand out from its neighbours too.
	const reach = 200
	around := correlation[max(0, peak-reach):min(len(correlation), peak+reach)]
	nearby := (energy(around) - energy(correlation[peak-1:peak+2])) / float64(len(around))
	overall := energy(correlation) / float64(len(correlation))
	if math.Abs(at) <= peakRatio*math.Sqrt(max(nearby, overall)) {
		return 0, false
	}
	// A parabola through three points places the peak between samples.
	between := (before - after) / (2*(before-2*at+after) + tiny*tiny)
	return float64(peak) + max(-0.5, min(0.5, between)), true
}

// reverberationStart is for a loudspeaker across the room, whose direct path is lost among the reflections.
// It returns the delay at which the correlation steps up, if it does so clearly. Negative delays are at the slice's end.
func reverberationStart(correlation []float64) (float64, bool) {
	// The step is looked for in the 50 ms before the peak, between the 40 ms on either side of it.
	const reach, side, clearStep = 400, 320, 5
	at := func(delay int) float64 {
		x := correlation[(delay+len(correlation))%len(correlation)]
		return x * x
	}
	peak := strongest(correlation[:maxDelay/searchStep])
	var before, after float64
	for i := range side {
		before += at(peak - 1 - i)
		after += at(peak + i)
	}
	start, step := peak, 0.0
	for delay := peak; delay >= max(0, peak-reach); delay-- {
		if after > step*(before+tiny) {
			start, step = delay, after/(before+tiny)
		}
		after += at(delay-1) - at(delay-1+side)
		before += at(delay-1-side) - at(delay-1)
	}
	return float64(start), step > clearStep
}

// transform thins some samples out and takes their spectrum. Their ends are faded, as two cuts would correlate.
func (d *delaySearch) transform(into []complex128, samples []float64) {
	const fade = 64
	clear(d.thinned[:])
	count := len(samples) / searchStep
	thinned := d.thinned[searchSize-count:]
	for i := range thinned {
		var sum float64
		for _, x := range samples[i*searchStep:][:searchStep] {
			sum += x
		}
		edge := min(1, float64(min(i, count-1-i))/fade)
		thinned[i] = sum * edge * edge * (3 - 2*edge)
	}
	d.fft.Coefficients(into, d.thinned[:])
}
