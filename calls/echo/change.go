package echo

import (
	"math"
	"math/cmplx"
)

// changeDetector notices that the echo's path has changed, as when the laptop is moved or its volume is set.
// The filter's error then resembles its own prediction, or the opposite of that. The owner's voice does not.
type changeDetector struct {
	smoothed likeness
	// countdown is set by each certain change, and falls by one in a frame.
	countdown int
}

// After a certain change the path counts as disturbed for a second, and another is suspected for half of that.
const disturbedFrames = 50

// likeness has sums over the bands: of the error times the prediction, of the power of each, and of the expected error.
type likeness struct {
	product, errorPower, echoPower, missed float64
}

// correlation is from -1 to 1. It is 0 if the filter expected to be wrong by as much, as one does that is still learning.
func (l likeness) correlation() float64 {
	if math.Abs(l.product) < l.missed {
		return 0
	}
	return l.product / math.Sqrt(l.errorPower*l.echoPower+tiny)
}

// change is what a frame says about the path.
type change struct {
	// share is the power of the change over that of the path, or zero if no change is certain.
	share float64
	// suspected says that a change may just have begun.
	suspected bool
}

func (d *changeDetector) hear(err, echo *spectrum, missed *perBin, noise *bands) change {
	const certain, suspicious = 0.35, 0.2
	latest := compare(err, echo, missed, noise)
	d.smoothed = likeness{
		product:    d.smoothed.product/2 + latest.product,
		errorPower: d.smoothed.errorPower/2 + latest.errorPower,
		echoPower:  d.smoothed.echoPower/2 + latest.echoPower,
		missed:     d.smoothed.missed/2 + latest.missed,
	}
	d.countdown = max(0, d.countdown-1)
	correlation := d.smoothed.correlation()
	result := change{suspected: d.countdown > disturbedFrames/2 || min(correlation, latest.correlation()) < -suspicious}
	if math.Abs(correlation) > certain {
		d.countdown = disturbedFrames
		result.share = min(2, d.smoothed.errorPower/d.smoothed.echoPower)
	}
	return result
}

func (d *changeDetector) disturbed() bool { return d.countdown > 0 }

func compare(err, echo *spectrum, missed *perBin, noise *bands) likeness {
	heard, predicted, expected := bandPowers(err), bandPowers(echo), bandMeans(missed)
	var sums likeness
	for b := 1; b < filterBands; b++ {
		var product float64
		for k := bandStart(b); k < bandStart(b+1); k++ {
			product += real(err[k] * cmplx.Conj(echo[k]))
		}
		// All bands that are above the noise count about alike.
		weight := 1 / (heard[b] + 0.3*predicted[b] + 10*noise[b] + tiny)
		sums.product += weight * product / float64(bandStart(b+1)-bandStart(b))
		sums.errorPower += weight * (heard[b] + 3*noise[b] + tiny)
		sums.echoPower += weight * predicted[b]
		sums.missed += weight * expected[b]
	}
	return sums
}
