package echo

import "math"

// echoState is what is known about the echo.
type echoState int

const (
	// unknown lasts for the first half second of sound from a loudspeaker.
	unknown echoState = iota
	// absent is the state on headphones.
	absent
	// followed says that the delay is known, and the filter is at work.
	followed
)

// lead is how much earlier than the strongest path the filter begins.
const lead = 6 * ms

// alignment is what the filter must do after a search.
type alignment int

const (
	carryOn alignment = iota
	// remember is for a filter that works well.
	remember
	// resume is for the remembered path, after a device has lost or repeated samples.
	resume
	// startOver is for a new path.
	startOver
)

// filterStatus is how the filter has done of late.
type filterStatus struct {
	// working says that it removes most of what the microphone has, and disturbed that its path has just changed.
	working, disturbed bool
}

// aligner decides whether there is an echo, and keeps the filter's input in step with it.
type aligner struct {
	state  echoState
	clock  clock
	search *delaySearch
	frames int
	// misses counts the searches in a row that found nothing.
	misses int
	// offset is how far the last finding was from the clock, and usualOffset that when the filter was remembered.
	offset, usualOffset float64
	// remembered says that there is a filter to resume, and exact that the one at work knows the direct path.
	remembered, exact bool
	// coupling is that of the last finding.
	coupling float64
	// usualLag is how far the clock is behind the end of what was played. slipped counts the frames in which it is not.
	usualLag float64
	slipped  int
}

func newAligner() aligner { return aligner{search: newDelaySearch(), offset: math.Inf(1)} }

// interrupted notes that samples were lost, so the delay must be found again.
func (a *aligner) interrupted() {
	if a.state == followed {
		a.state = unknown
	}
	a.misses = 0
}

// forget notes that a device was replaced. Headphones are taken to have no echo until one is found.
func (a *aligner) forget(headphones bool) {
	a.state, a.remembered, a.misses = unknown, false, 0
	if headphones {
		a.state = absent
	}
}

// next moves on by a frame.
func (a *aligner) next(played *playback, heard *history, filter filterStatus) alignment {
	a.frames++
	a.clock.advance()
	every := 3
	if a.state == followed {
		a.watchLag(played.end())
		if filter.working {
			a.misses = 0
		}
		if !filter.disturbed {
			every = 9
		}
	}
	if a.frames%every != 0 || !played.audibleWithin(maxDelay/2) {
		return carryOn
	}
	found, ok := a.search.find(played, heard)
	if !ok {
		a.missed()
		return carryOn
	}
	action := a.found(found, filter)
	if action != carryOn {
		a.usualLag = float64(played.end()) - a.clock.position
	}
	return action
}

// watchLag notices when one device has fallen behind the other, as on a busy machine. No sound is needed for that.
func (a *aligner) watchLag(playedEnd int) {
	// Blocks come unevenly, so the lag must be well off, and stay so.
	const leastSlip, frames = 35 * ms, 5
	a.slipped++
	if math.Abs(float64(playedEnd)-a.clock.position-a.usualLag) < leastSlip {
		a.slipped = 0
	}
	if a.slipped >= frames {
		a.slipped = 0
		a.interrupted()
	}
}

func (a *aligner) missed() {
	// These are 0.7 and 3.6 seconds of sound.
	const atFirst, whenFollowed = 12, 20
	a.misses++
	if a.misses > atFirst/2 {
		a.offset = math.Inf(1) // the last finding is too old to confirm another
	}
	if a.state == unknown && a.misses >= atFirst || a.misses >= whenFollowed {
		a.state = absent
	}
}

// found acts on a finding that agrees with the one before it.
func (a *aligner) found(found finding, filter filterStatus) alignment {
	offset := found.position + lead - a.clock.position
	tolerance := float64(roughError)
	if found.exact {
		tolerance = 2 * searchStep
	}
	confirmed := math.Abs(offset-a.offset) < tolerance
	a.offset, a.coupling, a.misses = offset, found.coupling, 0
	if !confirmed {
		return carryOn
	}
	if a.state == followed && found.exact && filter.working && !filter.disturbed {
		a.remembered, a.exact, a.usualOffset = true, true, offset
		return remember
	}
	if a.state == followed && !a.hasJumped(offset-a.usualOffset, found.exact, filter) {
		return carryOn
	}

	a.state, a.offset = followed, math.Inf(1)
	if a.remembered && found.exact {
		a.clock.resume(a.clock.position + offset - a.usualOffset)
		return resume
	}
	a.remembered, a.exact, a.usualOffset = false, found.exact, 0
	a.clock.restart(a.clock.position + offset)
	return startOver
}

// hasJumped decides whether the delay has really changed by a shift, which is positive if the echo now comes sooner.
// The search may also have taken a reflection for the direct path.
func (a *aligner) hasJumped(shift float64, exact bool, filter filterStatus) bool {
	switch {
	case math.Abs(shift) > 2*roughError:
		return !filter.working
	case !exact || !a.exact || math.Abs(shift) < ms:
		return false
	case shift > lead/2 && !filter.working:
		return true
	default:
		return filter.disturbed && a.remembered
	}
}
