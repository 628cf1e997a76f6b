package echo

import "math/cmplx"

// clock follows the loudspeaker's clock, which runs up to some hundred parts in a million faster or slower than the
// microphone's. Uncorrected, 100 parts turn a tone of 2 kHz by a radian a second, and no filter could keep up.
// It is a Kalman filter of two states: the position in what was played, and its drift.
type clock struct {
	// position is the number of the played sample that ends the filter's input.
	position float64
	// drift is the samples that the position gains in a frame.
	drift float64
	// These are the covariances of the two.
	positionVariance, covariance, driftVariance float64
}

// restart sets a position that a new filter will be learned from, and doubts the drift again.
func (c *clock) restart(position float64) {
	const usualDrift = frame * 150e-6
	c.position = position
	c.positionVariance, c.covariance, c.driftVariance = 0, 0, usualDrift*usualDrift
}

// resume sets a position that is within some samples of the one that the filter was learned from.
func (c *clock) resume(position float64) {
	c.position = position
	c.positionVariance, c.covariance = searchStep, 0
}

// advance moves on by a frame.
func (c *clock) advance() {
	const positionNoise, driftNoise = 1e-5, 1e-7
	c.position += frame + c.drift
	c.positionVariance += 2*c.covariance + c.driftVariance + positionNoise
	c.covariance += c.driftVariance
	c.driftVariance += driftNoise
}

// correct compares a predicted echo with its error. If the prediction is late, the error is like its slope.
func (c *clock) correct(echo, err *spectrum, missed *perBin) {
	var lag, information float64
	for k := 1; k < filterBins-1; k++ {
		weight := 1 / (missed[k] + (power(err[k-1])+power(err[k])+power(err[k+1]))/3 + tiny)
		lag += weight * radians(k) * imag(err[k]*cmplx.Conj(echo[k]))
		information += weight * radians(k) * radians(k) * power(echo[k])
	}
	if information < tiny {
		return
	}
	lag /= information
	// However clear it looks, one frame gives the lag to no better than a tenth of a sample.
	const leastVariance = 0.01
	total := c.positionVariance + 1/information + leastVariance
	positionGain, driftGain := c.positionVariance/total, c.covariance/total

	const mostDrift = frame * 1000e-6
	c.position += positionGain * lag
	c.drift = max(-mostDrift, min(mostDrift, c.drift+driftGain*lag))
	c.driftVariance -= driftGain * c.covariance
	c.covariance *= 1 - positionGain
	c.positionVariance *= 1 - positionGain
}
