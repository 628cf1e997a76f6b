package search

import (
	"container/heap"
	"encoding/binary"
	"iter"
	"math/bits"

	"teamroom/room"
	"teamroom/room/store"
)

// proposal is the events of one block that have yet to be tried.
type proposal struct {
	source *source
	block  int
	events uint64
	// bound is a clock that none of them is above.
	bound room.Clock
}

// newest returns the bit and the clock of the newest event. The clock is zero if no query finds any of them.
func (p *proposal) newest() (bit int, newest room.Clock) {
	clocks := p.source.clocks()
	for rest := p.events; rest != 0; rest &= rest - 1 {
		next := bits.TrailingZeros64(rest)
		at := 8 * (p.block*blockSize + next)
		if at >= len(clocks) {
			break // the chunk is not full
		}
		if clock := room.Clock(binary.BigEndian.Uint64(clocks[at:])); clock > newest {
			bit, newest = next, clock
		}
	}
	return bit, newest
}

// queue is a heap of proposals, that with the highest bound first.
type queue []*proposal

func (q *queue) Len() int           { return len(*q) }
func (q *queue) Less(i, j int) bool { return (*q)[i].bound > (*q)[j].bound }
func (q *queue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *queue) Push(p any)         { *q = append(*q, p.(*proposal)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// bound is a clock that no event in the queue is above.
func (q *queue) bound() room.Clock {
	if len(*q) == 0 {
		return 0
	}
	return (*q)[0].bound
}

// add adds some events of a chunk, but for blocks that lie below a floor.
func (q *queue) add(s *source, events set, floor room.Clock) {
	if events.isEmpty() {
		return
	}
	bounds := s.bounds()
	for block := len(events) - 1; block >= 0; block-- {
		if events[block] != 0 && bounds.newest(block) >= floor {
			heap.Push(q, &proposal{source: s, block: block, events: events[block], bound: bounds.newest(block)})
		}
	}
}

// step takes out the newest event. If the first proposal's bound proves too high, it only lowers that, and reports false.
func (q *queue) step() (store.Seq, bool) {
	first := (*q)[0]
	bit, clock := first.newest()
	switch clock {
	case first.bound:
		first.events &^= 1 << bit
		return store.Seq(first.source.number)*chunkSize + store.Seq(first.block*blockSize+bit) + 1, true
	case 0:
		heap.Pop(q)
	default:
		first.bound = clock
		heap.Fix(q, 0)
	}
	return 0, false
}

// newestFirst yields the events that may meet some conditions, as long as they are not below a floor, which is above zero and may
// rise. It is given the chunks by their newest events, and looks into each only once that may have the next.
func newestFirst(sources []source, conditions []condition, floor func() room.Clock) iter.Seq[store.Seq] {
	return func(yield func(store.Seq) bool) {
		var waiting queue
		for {
			if len(sources) > 0 && sources[0].newest >= max(waiting.bound(), floor()) {
				waiting.add(&sources[0], sources[0].candidates(conditions), floor())
				sources = sources[1:]
				continue
			}
			if waiting.bound() < floor() {
				return
			}
			if seq, found := waiting.step(); found && !yield(seq) {
				return
			}
		}
	}
}
