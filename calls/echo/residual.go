package echo

import "math"

const (
	// distortion is the share of an echo's power that no linear filter predicts, as a loudspeaker is not quite linear.
	distortion = 0.002
	// spill is the share of the bands' mean power that may turn up in any band.
	spill = 0.3
	// clippedShare is how much of the power of a sound's peaks a loudspeaker may have cut off.
	clippedShare = 0.5
	// slowestDecay is the share of its power that reverberation keeps from frame to frame, in a hall.
	slowestDecay = 0.7
)

// estimate is the power of a frame's echo, and of the parts of it that the filter leaves.
type estimate struct {
	// whole is the echo before the filter, and left is all that is expected after it.
	whole, left bands
	// missed is what the filter could still learn. It cannot learn what is later than its end, or what peaks bring.
	missed, late, peaks bands
}

// residual estimates the echo that the filter leaves.
type residual struct {
	// late and left are those of the last frame's estimate.
	late, left bands
	// heard and missed are smoothed: the filter's error, and what it expected that to be.
	heard, missed bands
	// after and before are the echo's power with the filter and without, over the last second of echo alone.
	after, before bands
}

// estimate takes the power of the echo that the filter predicted.
func (r *residual) estimate(f *filter, predicted *bands) estimate {
	path, misfit := f.gains(), f.misfit()
	e := estimate{missed: bandMeans(&misfit)}
	for b := range filterBands {
		for p := range partitions {
			e.whole[b] += path[p][b] * f.inputs[p].bands[b] / 2
			e.peaks[b] += path[p][b] * f.inputs[p].peaks[b] / 2
		}
		e.whole[b] = max(e.whole[b], predicted[b])
		lastGain := (path[partitions-1][b] + path[partitions-2][b]) / 2
		r.late[b] = roomDecay * (r.late[b] + lastGain*f.inputs[partitions-1].bands[b]/2 + tiny)
	}
	e.late = r.late

	spilled := spill * e.whole.lowSum() / filterBands
	e.whole = e.whole.spread()
	missed := e.missed.spread()
	for b := range filterBands {
		e.whole[b] += spilled
		e.left[b] = missed[b] + e.late[b] + distortion*e.whole[b] + clippedShare*e.peaks[b]
		// The filter is not believed to do much better than it has done, nor a room to fall silent at once.
		measured := min(1, r.after[b]/(r.before[b]+tiny))
		e.left[b] = max(e.left[b], measured/2*e.whole[b], slowestDecay*r.left[b]+tiny)
	}
	r.left = e.left

	// Above the filter's bands nothing is removed. The path there is taken to be twice as strong as from 4 to 8 kHz.
	highGain := path.between4And8kHz()
	for b := filterBands; b < bandCount; b++ {
		e.left[b] = distortion * spilled
		for p := range partitions {
			e.left[b] += 2 * highGain * usualShares[p] * f.inputs[p].bands[b]
		}
	}
	return e
}

func (g *pathGains) between4And8kHz() float64 {
	const count = 10
	var sum float64
	for p := range g {
		for _, gain := range g[p][filterBands-count : filterBands] {
			sum += gain
		}
	}
	return sum / count
}

// calibrate brings the filter's uncertainty into line with the error that it really makes. An error that is less than
// expected always lowers it. A greater one raises it only if that error is of echo alone.
func (r *residual) calibrate(f *filter, e *estimate, heard, noise *bands, echoAlone bool) {
	const fallRate, riseRate = 0.05, 0.1
	for b := range filterBands {
		r.heard[b] += 0.4 * (heard[b] + tiny - r.heard[b])
		r.missed[b] += 0.4 * (e.missed[b] + tiny - r.missed[b])
		if echoAlone && e.whole[b] > 10*noise[b] {
			r.after[b] += 0.05 * (max(tiny, heard[b]-noise[b]) - r.after[b])
			r.before[b] += 0.05 * (e.whole[b] - r.before[b])
		}
	}
	made, expected := r.heard.spread(), r.missed.spread()
	var factors bands
	for b := range filterBands {
		explained := expected[b] + e.late[b] + distortion/4*e.whole[b] + clippedShare/5*e.peaks[b] + noise[b]
		ratio := made[b] / explained
		switch {
		case ratio < 1:
			factors[b] = math.Pow(ratio, fallRate*expected[b]/explained)
		case echoAlone && e.whole[b] > max(expected[b], made[b]/4):
			factors[b] = math.Pow(min(ratio, 10), riseRate)
		default:
			factors[b] = 1
		}
	}
	f.scaleUncertainty(&factors)
}
