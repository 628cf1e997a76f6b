package sync

import (
	"time"

	"teamroom/room/blob"
)

const (
	maxPiece = 128 << 10
	// maxHoldUp is about how long a piece may fill a link, beyond what the smallest does.
	maxHoldUp = 40 * time.Millisecond
)

// pace sizes the pieces that are asked of one peer. Only one is under way at
// a time, so a message waits at most for as long as a piece fills the link.
type pace struct {
	size int
	// quickest is the shortest wait for an answer, which stands for the round trip.
	quickest time.Duration
}

func (p *pace) next() int { return max(p.size, blob.MinPiece) }

// record takes how long a piece of the size that next gave took.
func (p *pace) record(took time.Duration) {
	if p.quickest == 0 || took < p.quickest {
		p.quickest = took
	}
	switch holdUp := took - p.quickest; {
	case holdUp > maxHoldUp:
		p.size = p.next() / 2
	case holdUp < maxHoldUp/2:
		p.size = min(p.next()*2, maxPiece)
	}
}

const (
	// restFactor keeps a link free for nine tenths of the time.
	restFactor = 9
	// A link that a whole chunk fills for slowChunk is left alone for longRest.
	slowChunk = 3 * time.Second
	longRest  = time.Hour
)

// restAfter is how long to wait after a chunk from v0.1.0, whose size cannot be chosen.
func restAfter(took time.Duration) time.Duration {
	if took >= slowChunk {
		return longRest
	}
	return restFactor * took
}
