package echo

import "math"

// historySize is 1.4 seconds: the longest delay, and the filter's length or the delay search's before that.
const historySize = 1 << 16

// history is the latest part of a sound, with emphasis. Its samples are numbered from its start.
type history struct {
	samples [historySize]float32
	// end is the number of the next sample.
	end      int
	emphasis emphasis
}

func (h *history) write(sample float32) {
	h.samples[h.end%historySize] = float32(h.emphasis.add(inRange(sample)))
	h.end++
}

// read fills a slice with the samples before a number. Those that it does not have are silent.
func (h *history) read(into []float64, before int) {
	oldest := max(0, h.end-historySize)
	for i := range into {
		into[i] = 0
		if at := before - len(into) + i; at >= oldest && at < h.end {
			into[i] = float64(h.samples[at%historySize])
		}
	}
}

// inRange bounds a sample. One that is no number, as a faulty driver may give, would spoil every estimate for good.
func inRange(sample float32) float64 {
	const most = 4
	if math.IsNaN(float64(sample)) {
		return 0
	}
	return max(-most, min(most, float64(sample)))
}
