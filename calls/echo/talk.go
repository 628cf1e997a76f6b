package echo

import (
	"math"
	"slices"
)

const (
	// A band counts as evidence of a voice when it has voiceMargin times the echo that is expected there.
	voiceMargin = 5
	// The owner has begun to talk at startEvidence, summed over bands and some frames. keepEvidence in a frame keeps that up.
	startEvidence, keepEvidence = 6, 0.7
	// holdFrames is how long they count as talking after the last evidence.
	holdFrames = 14
	// newFilterCaution is by how many more margins a voice must exceed the estimates of a filter that has just begun.
	newFilterCaution = 10
)

// talkDetector tells whether the owner is talking over the echo.
type talkDetector struct {
	evidence float64
	// hold counts down the frames for which they still count as talking.
	hold    int
	caution float64
}

func newTalkDetector() talkDetector { return talkDetector{caution: newFilterCaution} }

func (d *talkDetector) hear(heard, noise *bands, echo *estimate, path change) {
	if echo.whole.lowSum() > 30*noise.lowSum() {
		d.caution = max(tiny, 0.97*d.caution)
	}
	const largeChange = 0.1
	if path.share > largeChange {
		d.hold, d.evidence = 0, 0
	}
	latest := voiceEvidence(heard, noise, echo, voiceMargin*(1+d.caution))
	if path.suspected && !d.talking() {
		latest = 0
	}
	d.evidence = min(startEvidence, 0.6*d.evidence+latest+tiny)
	if d.evidence == startEvidence || d.talking() && latest > keepEvidence {
		d.hold = holdFrames
		return
	}
	d.hold = max(0, d.hold-1)
}

func (d *talkDetector) talking() bool { return d.hold > 0 }

// surelySilent reports whether there is little sign of a voice.
func (d *talkDetector) surelySilent() bool { return !d.talking() && d.evidence < startEvidence/2 }

// echoWeight is how much the expected echo counts against the voice. It grows while no voice is seen.
func (d *talkDetector) echoWeight() float64 {
	return 0.25 * math.Pow(1.25, float64(holdFrames-d.hold))
}

// voiceEvidence measures how far some bands stand above the echo. If the filter is worse than it believes, most bands
// rise together, whereas a voice raises its own. So the echo's level is taken from the weaker bands of this very frame.
func voiceEvidence(heard, noise *bands, echo *estimate, margin float64) float64 {
	overLeft := usualRatio(heard, &echo.left, &echo.whole, noise)
	overWhole := usualRatio(heard, &echo.whole, &echo.whole, noise)
	var evidence float64
	for b := 1; b < filterBands; b++ {
		likely := max(overLeft*echo.left[b], overWhole*echo.whole[b])
		likely = max(echo.left[b], min(likely, 4*echo.whole[b]))
		ratio := heard[b] / (margin*likely + 4*noise[b] + tiny)
		const mostForABand = 2
		evidence += min(mostForABand, math.Log(max(1, ratio)))
	}
	return evidence
}

// usualRatio returns the ratio of two powers that two in five bands are below. Only bands with echo above the noise count.
func usualRatio(heard, expected, echo, noise *bands) float64 {
	ratios := make([]float64, 0, filterBands)
	for b := 1; b < filterBands; b++ {
		if echo[b] > 3*noise[b] {
			ratios = append(ratios, max(0, heard[b]-noise[b])/(expected[b]+tiny))
		}
	}
	const enough = 8
	if len(ratios) < enough {
		return 0
	}
	slices.Sort(ratios)
	return ratios[len(ratios)*2/5]
}
