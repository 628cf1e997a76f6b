package echo

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"teamroom/calls/audio"
)

const (
	frame = audio.Frame
	ms    = audio.Rate / 1000

	// A spectrum is of two frames, so its bins are 25 Hz apart.
	window = 2 * frame
	bins   = window/2 + 1
	// The adaptive filter works up to 8 kHz, where nearly all of a voice is. Echo above that is only suppressed.
	filterWindow = window / 3
	filterBins   = filterWindow/2 + 1

	// tiny keeps a ratio of powers finite in digital silence.
	tiny = 1e-12
)

type spectrum [bins]complex128

// transform is the Fourier transform of a window.
type transform struct {
	fft    *fourier.FFT
	padded [window]float64
}

func newTransform() *transform { return &transform{fft: fourier.NewFFT(window)} }

// forward transforms some samples, which end the window. Any part before them is silent.
func (t *transform) forward(into *spectrum, samples []float64) {
	silent := window - len(samples)
	clear(t.padded[:silent])
	copy(t.padded[silent:], samples)
	t.fft.Coefficients(into[:], t.padded[:])
}

// inverse returns the samples of a spectrum. They are valid until the next transform.
func (t *transform) inverse(from *spectrum) []float64 {
	t.fft.Sequence(t.padded[:], from[:])
	for i := range t.padded {
		t.padded[i] *= 1.0 / window
	}
	return t.padded[:]
}

func power(x complex128) float64 { return real(x)*real(x) + imag(x)*imag(x) }

func energy(samples []float64) float64 {
	var sum float64
	for _, x := range samples {
		sum += x * x
	}
	return sum
}

func scale(x complex128, by float64) complex128 { return complex(real(x)*by, imag(x)*by) }

// radians is how far a bin's phase turns in one sample.
func radians(bin int) float64 { return 2 * math.Pi * float64(bin) / window }

// The bands are 100 Hz wide up to 2 kHz, 200 Hz up to 4 kHz, 400 Hz up to 8 kHz, and 2 kHz above.
const (
	filterBands = 20 + 10 + 10
	bandCount   = filterBands + 8
)

// bands holds a power or a gain for each band.
type bands [bandCount]float64

// bandStart returns a band's first bin.
func bandStart(band int) int {
	switch {
	case band <= 20:
		return 4 * band
	case band <= 30:
		return 80 + 8*(band-20)
	case band <= filterBands:
		return 160 + 16*(band-30)
	default:
		return 320 + 80*(band-filterBands)
	}
}

// bandPowers returns the mean power of each band's bins.
func bandPowers(s *spectrum) bands {
	var powers bands
	for b := range powers {
		part := s[bandStart(b):bandStart(b+1)]
		for _, x := range part {
			powers[b] += power(x)
		}
		powers[b] /= float64(len(part))
	}
	return powers
}

// bandMeans returns the mean of each band's bins, for the bands that the filter covers.
func bandMeans(values *perBin) bands {
	var means bands
	for b := range filterBands {
		part := values[bandStart(b):bandStart(b+1)]
		for _, x := range part {
			means[b] += x
		}
		means[b] /= float64(len(part))
	}
	return means
}

// spread returns the values with some of each band's in its neighbours, into which a spectrum spills.
func (v *bands) spread() bands {
	var result bands
	for b := range v {
		result[b] = 0.6*v[b] + 0.2*(v[max(b-1, 0)]+v[min(b+1, bandCount-1)])
	}
	return result
}

// lowSum adds up the bands that the filter covers.
func (v *bands) lowSum() float64 {
	var sum float64
	for _, x := range v[:filterBands] {
		sum += x
	}
	return sum
}

// emphasis tilts a sound towards its high pitches, and back. A voice is then about level across the spectrum,
// so its strong low pitches do not spill into the bins of the weak high ones.
type emphasis struct{ last float64 }

const tilt = 0.95

func (e *emphasis) add(x float64) float64 {
	tilted := x - tilt*e.last
	e.last = x
	return tilted
}

func (e *emphasis) remove(tilted float64) float64 {
	e.last = tilted + tilt*e.last
	if math.Abs(e.last) < tiny {
		e.last = 0
	}
	return e.last
}
