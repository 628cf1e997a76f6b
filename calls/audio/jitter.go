package audio

import (
	"math"
	"slices"

	"github.com/pion/opus"
)

const (
	// The buffer is as deep as all but the latest share of the last transits need, and guard more.
	transitsKept = 250
	lateShare    = 50 // one in
	guard        = 3 * ms
	// A stream that is further off than this, or silent for longer, begins anew.
	astray = 400 * ms
	// concealed is how many lost frames in a row are made up.
	concealed = 6
	// A frame is made shorter or longer by a period of its voice, between these.
	minSplice, maxSplice = 5 * ms / 2, 10 * ms
)

// Buffer plays one voice's packets at an even pace. It measures their transit by
// its own clock, the samples that were pulled, so a drift between the two machines'
// devices is just a slowly changing delay, and is followed like any other.
type Buffer struct {
	decoder opus.Decoder
	// Damaged counts the frames that would not decode.
	Damaged int

	clock, lastPut int64
	next           int64 // the frame after those in ready
	ready          []float32
	frames         map[int64][]byte
	got            [64]int64 // the newest frames that came, each plus one
	transits       []int64
	missing        int
	strays         int
}

// NewBuffer returns an empty one.
func NewBuffer() *Buffer {
	decoder, _ := opus.NewDecoderWithOutput(Rate, 1) // it fails only for other rates
	return &Buffer{decoder: decoder, frames: map[int64][]byte{}, missing: concealed}
}

// delay is how long after its own time, by this clock, a frame is played.
func (b *Buffer) delay() int64 { return b.clock + int64(len(b.ready)) - b.next*Frame }

// Put takes a packet.
func (b *Buffer) Put(p Packet) {
	n := int64(p.Number)
	if off := b.clock - n*Frame - b.delay(); max(off, -off) <= astray {
		b.strays = 0
	} else {
		b.strays++
	}
	if b.transits == nil || b.clock-b.lastPut > astray || b.strays > 2 {
		clear(b.frames)
		b.next, b.ready, b.transits, b.got, b.strays = n, make([]float32, maxSplice), []int64{}, [64]int64{}, 0
		b.got[(n+63)%64] = n // so that the one before is not taken for a late one
	}
	if b.strays > 0 {
		return
	}
	b.lastPut = b.clock
	for i, data := range [][]byte{p.Data, p.Before} {
		if n := n - int64(i); len(data) > 0 && n >= 0 && b.got[n%64] != n+1 {
			b.got[n%64], b.transits = n+1, append(b.transits[max(0, len(b.transits)-transitsKept):], b.clock-n*Frame)
			if n >= b.next {
				b.frames[n] = data
			}
		}
	}
}

// Pull fills a block with what is to be heard next.
func (b *Buffer) Pull(block []float32) {
	for len(b.ready) < len(block) {
		frame := b.decode()
		if b.missing == 0 && b.next%2 == 0 {
			sorted := slices.Sorted(slices.Values(b.transits))
			wanted := sorted[len(sorted)-1-len(sorted)/lateShare] + guard
			if over := b.delay() - wanted; over < 0 || over > maxSplice {
				frame = splice(frame, over < 0)
			}
		}
		b.ready, b.next = append(b.ready, frame...), b.next+1
	}
	b.ready, b.clock = b.ready[copy(block, b.ready):], b.clock+int64(len(block))
}

func (b *Buffer) decode() []float32 {
	var samples [Frame]int16
	data, there := b.frames[b.next]
	if delete(b.frames, b.next); there {
		n, err := b.decoder.DecodeToInt16(data, samples[:])
		if there = err == nil && n == Frame; !there {
			b.Damaged++
		}
	}
	if b.missing++; there {
		b.missing = 0
	} else if b.missing > concealed || b.decoder.DecodePLC(samples[:]) != nil {
		clear(samples[:])
	}
	frame := make([]float32, Frame)
	for i, s := range samples {
		frame[i] = float32(s) / -math.MinInt16
	}
	return frame
}

// splice repeats or drops the period of a frame that is most like its start, so that its pitch stays.
func splice(x []float32, longer bool) []float32 {
	const overlap = Frame - maxSplice
	period, best := maxSplice, 0.0
	for lag := minSplice; lag <= maxSplice; lag += 2 {
		var alike, power float64
		for i := 0; i < overlap; i += 2 {
			alike, power = alike+float64(x[i]*x[i+lag]), power+float64(x[i+lag]*x[i+lag])
		}
		if score := alike / math.Sqrt(power+1e-9); score > best {
			period, best = lag, score
		}
	}
	from, to := 0, period
	if longer {
		from, to = period, 0
	}
	out := slices.Clone(x[:from])
	for i := range overlap {
		fade := float32(i) / overlap
		out = append(out, x[from+i]*(1-fade)+x[to+i]*fade)
	}
	return append(out, x[to+overlap:]...)
}
