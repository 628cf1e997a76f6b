package sync

import (
	"cmp"
	"errors"

	"teamroom/room"
)

// A load is stored once it has this many events or bytes. A larger one would hold up a send.
const loadEvents, loadBytes = 768, 1 << 20

// bulkAfter is how many events a pull stores before it is taken for a long history, whose ids are indexed late.
const bulkAfter = 4 * loadEvents

// haul gathers what a pull fetches into loads, as a commit costs as much as a
// hundred events. Two loads of talk are stored while the next is fetched, so
// that one is verified while the other waits for the disk.
type haul struct {
	*session
	part    room.Part
	next    load
	storing []load
	// stored counts the events that were handed to the store.
	stored int
}

type load struct {
	batch
	streams []room.Stream
	claimed []room.ID
	done    chan error
}

// turnTo stores all of one part before the next is asked about, since rules say what may be.
func (h *haul) turnTo(part room.Part) error {
	if part == h.part || part >= room.Talk && h.part >= room.Talk {
		return nil
	}
	err := h.finish()
	h.part = part
	return err
}

func (h *haul) add(stream room.Stream, events []room.Sealed) error {
	h.next.events, h.next.streams = append(h.next.events, events...), append(h.next.streams, stream)
	for _, e := range events {
		h.next.size += e.Size()
	}
	switch {
	case len(h.next.events) < loadEvents && h.next.size < loadBytes:
		return nil
	case stream.Ruled():
		return h.finish()
	}
	err := h.await(1)
	h.store()
	return err
}

func (h *haul) store() {
	l := h.next
	l.done = make(chan error, 1)
	h.next, h.storing = load{}, append(h.storing, l)
	h.stored += len(l.events)
	ingest := h.ingest
	if h.stored > bulkAfter {
		ingest = h.ingestBulk
	}
	go func() {
		left, err := ingest(l.events)
		if left < len(l.events) {
			h.recheck() // only streams that agree show that the peer has all of ours
		}
		l.done <- err
	}()
}

func (h *haul) ingestBulk(events []room.Sealed) (left int, err error) {
	return h.mesh.store.IngestBulk(h.peer.ID, events, h.noteDelivered)
}

// await returns once only so many loads are being stored.
func (h *haul) await(most int) (err error) {
	for ; len(h.storing) > most; h.storing = h.storing[1:] {
		err = cmp.Or(err, <-h.storing[0].done)
		h.mesh.release(h.storing[0].claimed)
	}
	return err
}

func (h *haul) finish() error {
	h.store()
	return h.await(0)
}

// end stores what is left at the end of a pull.
func (h *haul) end() error {
	err := h.finish()
	if h.stored <= bulkAfter {
		return err
	}
	return errors.Join(err, h.mesh.store.FinishBulk())
}

// with adds to some streams those that have events here which may not be stored yet.
func (h *haul) with(streams map[room.Stream]bool) map[room.Stream]bool {
	for _, l := range append([]load{h.next}, h.storing...) {
		for _, stream := range l.streams {
			streams[stream] = true
		}
	}
	return streams
}
