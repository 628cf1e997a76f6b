package echo

// noiseFloor estimates the power of a room's steady noise in each band. It averages the frames that are near the
// estimate, and keeps that close to the least that the band has had in the last seconds.
type noiseFloor struct {
	power    bands
	smoothed bands
	// least holds the minimum of each of the latest spans, the one under way first.
	least  [noiseSpans]bands
	frames int
}

const (
	noiseSpans, spanFrames = 8, 16
	// loudestNoise is a band's power in a hiss at about -35 dB from full scale.
	// A steady sound above that is taken to be meant, as a tone or music is.
	loudestNoise = 0.03
	// quietNoise is the same at -60 dB. The estimate starts no higher, as the first frame may be of a voice.
	quietNoise = 1e-4
)

// hear takes a frame's powers, and the echo that may be in them.
func (n *noiseFloor) hear(heard, echo *bands) {
	if n.frames == 0 && heard.lowSum() < tiny {
		return // a device that is still opening gives zeros, which say nothing of the room
	}
	if n.frames == 0 {
		n.smoothed = *heard
		for b := range bandCount {
			n.power[b] = min(heard[b], quietNoise)
		}
		for span := range n.least {
			n.least[span] = *heard
		}
	}
	n.frames++
	if n.frames%spanFrames == 0 {
		copy(n.least[1:], n.least[:])
		n.least[0] = n.smoothed
	}
	for b := range bandCount {
		n.smoothed[b] += 0.3 * (heard[b] + tiny - n.smoothed[b])
		n.least[0][b] = min(n.least[0][b], n.smoothed[b])
		least, steady := n.minimum(b)

		noise := n.power[b]
		if echo[b] < noise && heard[b] < 4*noise {
			noise += 0.05 * (heard[b] - noise)
		}
		if echo[b] < least && noise < least && steady {
			noise = min(least, 1.1*noise+tiny)
		}
		n.power[b] = min(noise, 4*least, loudestNoise)
	}
}

// minimum returns the least that a band has had of late, and whether it came near that all the time, as speech does not.
func (n *noiseFloor) minimum(band int) (least float64, steady bool) {
	least = n.least[0][band]
	var most float64
	for span := 1; span < noiseSpans; span++ {
		least = min(least, n.least[span][band])
		most = max(most, n.least[span][band])
	}
	return least, most < 4*least
}

// background returns the power that the sound has not fallen below in the last half second, or the noise's if that is more.
// It follows a fan that starts sooner than the noise's estimate does.
func (n *noiseFloor) background() float64 {
	var sum float64
	for b := range filterBands {
		sum += max(n.power[b], min(n.least[0][b], n.least[1][b]))
	}
	return sum
}
