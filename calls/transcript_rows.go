package calls

import (
	"encoding/binary"
	"slices"
	"sort"
	"sync"

	"teamroom/room"
	"teamroom/room/store"
)

// transcripts holds what was heard from each of this machine's seats. Lines that come together are one row,
// which is never written again.
var transcripts = store.NewTable[[]Line]("calls.transcripts")

// rowKey names a seat's row by the event that took the seat, and its number from 0. v0.1.0 has all of a seat's lines in row 0.
func rowKey(seat room.ID, row uint32) []byte {
	if row == 0 {
		return seat[:]
	}
	return binary.BigEndian.AppendUint32(seat[:], row)
}

// Transcript returns what this machine has of a call's.
func Transcript(tx *store.Tx, call Call) []Line { return new(transcript).last(tx, call, maxLines) }

// Forget deletes the transcripts of a conversation.
func Forget(tx *store.Tx, space room.SpaceID) {
	for _, seq := range tx.View(viewName).Under(space[:]) {
		seat := tx.At(store.ReadSeq(seq)).ID
		for row := uint32(0); ; row++ {
			if _, found := transcripts.Get(tx, rowKey(seat, row)); !found {
				break
			}
			transcripts.Delete(tx, rowKey(seat, row))
		}
	}
}

// transcript is a call's rows, as far as they have been read. Each is read once. The zero value is ready to use.
type transcript struct {
	mu   sync.Mutex
	call room.ID
	// rowsRead counts them for each seat.
	rowsRead map[room.ID]uint32
	// lines is in the order of time, and known has their ids.
	lines []Line
	known map[string]bool
}

// readOn reads the rows that are new. The caller holds mu.
func (t *transcript) readOn(tx *store.Tx, call Call) {
	if t.known == nil || t.call != call.ID {
		t.call = call.ID
		t.rowsRead = map[room.ID]uint32{}
		t.lines = nil
		t.known = map[string]bool{}
	}
	for _, seat := range call.Ever {
		for {
			row, found := transcripts.Get(tx, rowKey(seat.Join, t.rowsRead[seat.Join]))
			if !found {
				break
			}
			t.rowsRead[seat.Join]++
			for _, line := range row {
				place := sort.Search(len(t.lines), func(i int) bool { return t.lines[i].Time > line.Time })
				t.lines = slices.Insert(t.lines, place, line)
				t.known[line.ID] = true
			}
		}
	}
}

// last returns at most some of the newest lines, oldest first.
func (t *transcript) last(tx *store.Tx, call Call, count int) []Line {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readOn(tx, call)
	return slices.Clone(t.lines[max(0, len(t.lines)-count):])
}

// add stores those of some lines that are new and that there is room for, and returns them.
func (t *transcript) add(tx *store.Tx, call Call, lines []Line) []Line {
	mine, hadSeat := call.Seat(tx.Device())
	if !hadSeat {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.readOn(tx, call)
	var fresh []Line
	for _, line := range lines {
		isRepeated := t.known[line.ID] || slices.ContainsFunc(fresh, func(other Line) bool { return other.ID == line.ID })
		if !isRepeated && len(t.lines)+len(fresh) < maxLines {
			fresh = append(fresh, line)
		}
	}
	// The row is left for the next readOn, as this transaction may yet fail.
	if len(fresh) > 0 {
		transcripts.Put(tx, rowKey(mine.Join, t.rowsRead[mine.Join]), fresh)
	}
	return fresh
}
