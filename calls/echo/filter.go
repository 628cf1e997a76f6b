package echo

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

const (
	// partitions is the filter's length in frames: 320 ms of a room's reverberation.
	partitions = 16
	// roomDecay is the share of its power that reverberation keeps from frame to frame, in a usual room.
	roomDecay = 0.6
)

// perBin holds a power for each bin that the filter covers.
type perBin [filterBins]float64

// partition is the part of the echo's path that delays by one number of frames.
type partition struct {
	weights [filterBins]complex128
	// uncertainty is the expected power of each weight's error.
	uncertainty perBin
}

// input is a window of what was played.
type input struct {
	spectrum [filterBins]complex128
	power    perBin
	// bands has its power, and peaks that of its tips, which a loudspeaker may have clipped.
	bands, peaks bands
}

// filter learns the path from the loudspeaker to the microphone, and predicts the echo. It is a partitioned
// Kalman filter in the frequency domain. Each weight moves in proportion to its uncertainty and against the power
// of the error, so the owner's voice slows the learning instead of spoiling it.
type filter struct {
	parts [partitions]partition
	// inputs is what was played, the newest first.
	inputs [partitions]*input
	// errorPower is the smoothed power of what the filter did not predict.
	errorPower perBin
	frames     int

	fft  *fourier.FFT
	taps [filterWindow]float64
}

func newFilter() *filter {
	f := &filter{fft: fourier.NewFFT(filterWindow)}
	for p := range f.inputs {
		f.inputs[p] = &input{}
	}
	return f
}

// usualShares is the share of an echo's power that each partition has in a usual room. Half comes directly.
var usualShares = func() (shares [partitions]float64) {
	shares[0] = 0.5
	for p := 1; p < partitions; p++ {
		shares[p] = 0.5 * (1 - roomDecay) * math.Pow(roomDecay, float64(p-1))
	}
	return shares
}()

// reset forgets the path, and expects one whose power gain is about coupling.
func (f *filter) reset(coupling float64) {
	for p := range f.parts {
		f.parts[p] = partition{}
		for k := range filterBins {
			f.parts[p].uncertainty[k] = coupling * usualShares[p]
		}
	}
}

// push takes the spectrum of the next window that was played, and the power of its peaks.
func (f *filter) push(played *spectrum, peaks *bands) {
	newest := f.inputs[partitions-1]
	copy(f.inputs[1:], f.inputs[:partitions-1])
	f.inputs[0] = newest
	for k := range filterBins {
		newest.spectrum[k] = played[k]
		newest.power[k] = power(played[k])
	}
	newest.bands = bandPowers(played)
	newest.peaks = *peaks
}

// predict writes the spectrum of a window whose second half is the echo.
func (f *filter) predict(echo *spectrum) {
	clear(echo[:])
	for p := range f.parts {
		weights, played := &f.parts[p].weights, &f.inputs[p].spectrum
		for k := range filterBins {
			echo[k] += weights[k] * played[k]
		}
	}
}

// misfit returns the power of the echo that the filter expects to have missed.
func (f *filter) misfit() perBin {
	var missed perBin
	for p := range f.parts {
		uncertainty, played := &f.parts[p].uncertainty, &f.inputs[p].power
		for k := range filterBins {
			// An error is of one frame, and an input of two.
			missed[k] += uncertainty[k] * played[k] / 2
		}
	}
	return missed
}

// learn moves the weights by the error of the last prediction.
func (f *filter) learn(err *spectrum) {
	const (
		// errorWeight is how much a strong error slows the learning, and certaintyGain how fast learning makes it sure.
		errorWeight, certaintyGain = 0.3, 0.3
		// pathNoise is the share of its power by which a path changes in a frame, in a still room.
		pathNoise = 1e-5
	)
	missed := f.misfit()
	var step perBin
	for k := range filterBins {
		below, above := max(k-1, 0), min(k+1, filterBins-1)
		latest := (power(err[below]) + 2*power(err[k]) + power(err[above])) / 4
		f.errorPower[k] = max(latest, (f.errorPower[k]+latest)/2, tiny)
		expected := max(missed[k], (missed[below]+2*missed[k]+missed[above])/4)
		step[k] = 1 / (expected + errorWeight*f.errorPower[k])
	}
	f.frames++
	for p := range f.parts {
		part, played := &f.parts[p], f.inputs[p]
		for k := range filterBins {
			gain := part.uncertainty[k] * step[k]
			part.weights[k] += scale(err[k]*cmplx.Conj(played.spectrum[k]), gain)
			part.uncertainty[k] *= 1 - certaintyGain*gain*played.power[k]
			part.uncertainty[k] += pathNoise*power(part.weights[k]) + tiny
		}
		// Cutting is the costliest step. The weak, late partitions take turns at it, and lose nothing by that.
		if p < 2 || (p+f.frames)%4 == 0 {
			f.cutToOneFrame(part)
		}
	}
}

// cutToOneFrame removes a partition's taps beyond its frame, which would wrap round the window.
func (f *filter) cutToOneFrame(part *partition) {
	f.fft.Sequence(f.taps[:], part.weights[:])
	for i := range filterWindow / 2 {
		f.taps[i] *= 1.0 / filterWindow
	}
	clear(f.taps[filterWindow/2:])
	f.fft.Coefficients(part.weights[:], f.taps[:])
}

// pathGains is each partition's power gain in each band.
type pathGains [partitions]bands

func (f *filter) gains() pathGains {
	var all pathGains
	for p := range f.parts {
		var powers perBin
		for k, weight := range &f.parts[p].weights {
			powers[k] = power(weight)
		}
		all[p] = bandMeans(&powers)
	}
	return all
}

// scaleUncertainty multiplies each band's by a factor. It falls only in the bins in which something was played.
func (f *filter) scaleUncertainty(factors *bands) {
	const reach = 4
	missed := f.misfit()
	var each perBin
	for b := range filterBands {
		most := tiny
		for _, x := range missed[max(0, bandStart(b)-reach):min(filterBins, bandStart(b+1)+reach)] {
			most = max(most, x)
		}
		for k := bandStart(b); k < bandStart(b+1); k++ {
			each[k] = max(factors[b], 1+min(0, factors[b]-1)*missed[k]/most)
		}
	}
	for p := range f.parts {
		for k := range bandStart(filterBands) {
			f.parts[p].uncertainty[k] *= each[k]
		}
	}
}

// doubt raises the uncertainty to at least a share of the path's own power.
func (f *filter) doubt(share float64) {
	path := f.gains()
	for p := range f.parts {
		for b := range filterBands {
			part := f.parts[p].uncertainty[bandStart(b):bandStart(b+1)]
			for k := range part {
				part[k] = max(part[k], share*path[p][b])
			}
		}
	}
}
