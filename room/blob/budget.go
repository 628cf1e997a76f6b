package blob

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"teamroom/room"
)

// A copy is dropped only on the word of the machine that sent the file, which never drops
// its own. Any other's word would let two machines each rely on the other.

// minFreeDisk is left for the store, whatever the budget.
const minFreeDisk = 200_000_000

// ErrNoRoom says that the budget is spent on copies that are newer, are in use or may be the last.
var ErrNoRoom = errors.New("no older copy can be dropped")

// listSpare finds the parts, and the copies whose senders can be asked about them.
func (r *round) listSpare() {
	inUse := r.Files.inUse()
	for _, f := range r.catalog.byName {
		connected, ready := r.sources[f.writer]
		askable := ready && !f.lacks(f.writer, connected)
		if f.have == 0 || f.state == whole && !askable {
			continue
		}
		opened, used := inUse[r.path(f)]
		if !used {
			r.spare = append(r.spare, f)
		} else if freed := opened.Add(useTime); r.freedAt.IsZero() || freed.Before(r.freedAt) {
			r.freedAt = freed
		}
	}
	slices.SortFunc(r.spare, func(a, b *smallFile) int { return cmp.Or(cmp.Compare(a.clock, b.clock), a.index-b.index) })
}

// excess is how far past the budget the rest of a file would go.
func (r *round) excess(f *smallFile) int64 {
	return r.used + onDisk(f.file.Size) - onDisk(f.have) - r.budget
}

// couldFit reports whether a file has room, or would have if its elders' senders all had their files.
func (r *round) couldFit(f *smallFile) bool {
	excess := r.excess(f)
	for _, old := range r.spare {
		if excess <= 0 || old.clock >= f.clock {
			break
		}
		excess -= onDisk(old.have)
	}
	return excess <= 0
}

func (r *round) noteNoRoom() {
	r.lackedRoom = true
	r.wakeBy(r.freedAt)
}

// makeRoom drops enough older copies for the rest of a file, or none, and reports whether it now fits.
func (r *round) makeRoom(ctx context.Context, f *smallFile) (fits bool, err error) {
	if excess := r.excess(f); excess > 0 {
		chosen, enough := r.choose(ctx, excess, f.clock)
		if enough {
			err = r.drop(chosen)
		}
		if err != nil {
			return false, err
		}
	}
	if r.excess(f) > 0 {
		r.noteNoRoom()
		return false, nil
	}
	return true, checkFreeDisk(filepath.Dir(r.Files.dir))
}

// trim drops what it can of all that is past the budget, as after that was lowered.
func (r *round) trim(ctx context.Context) error {
	chosen, enough := r.choose(ctx, r.used-r.budget, math.MaxInt64)
	if !enough {
		r.noteNoRoom()
	}
	return r.drop(chosen)
}

// choose returns the oldest parts and copies from before a clock that are safe to drop, up to some bytes of disk.
func (r *round) choose(ctx context.Context, bytes int64, before room.Clock) (chosen []*smallFile, enough bool) {
	var needed []*smallFile
	for _, f := range r.spare {
		if bytes <= 0 || f.clock >= before {
			break
		}
		if r.isInterrupted(ctx) {
			r.again = true
			break
		}
		if f.state == whole && !r.senderHolds(ctx, f) {
			needed = append(needed, f)
			continue
		}
		chosen = append(chosen, f)
		bytes -= onDisk(f.have)
	}
	r.spare = slices.Concat(chosen, r.spare[len(chosen)+len(needed):])
	return chosen, bytes <= 0
}

func (r *round) senderHolds(ctx context.Context, f *smallFile) bool {
	holds, answered := r.Sources.Holds(ctx, f.writer, f.message, f.index, f.file.Size)
	if !answered {
		r.again = true
	} else if !holds {
		f.noteLack(f.writer, r.sources[f.writer])
	}
	return holds
}

// drop removes what choose has just returned.
func (r *round) drop(chosen []*smallFile) error {
	r.spare = r.spare[len(chosen):]
	for _, f := range chosen {
		gone, err := r.Files.drop(f, r.path(f))
		if err != nil {
			return err
		}
		if !gone {
			r.again = true
			continue
		}
		r.setHave(f, 0)
		if f.state == whole {
			f.state = dropped
		}
	}
	return nil
}

func checkFreeDisk(dir string) error {
	var disk syscall.Statfs_t
	if err := syscall.Statfs(dir, &disk); err != nil {
		return err
	}
	if disk.Bavail*uint64(disk.Bsize) < minFreeDisk {
		return syscall.ENOSPC
	}
	return nil
}

const (
	// minAllowance is the least that is fetched of a person's files in a day, however small the budget.
	minAllowance = 100_000_000
	// fileCharge is added for each file that is begun, as a tiny one costs more work than its size says.
	fileCharge = 50_000
)

// allowance bounds what is fetched of each person's files in a day, wrong ones included,
// to half the budget. So a flood ends, and cannot push out all that others sent.
type allowance struct {
	renewal time.Time
	spent   map[room.PersonID]int64
}

func (a *allowance) isSpent(person room.PersonID, budget int64) (renewal time.Time, spent bool) {
	if now := time.Now().Round(0); !now.Before(a.renewal) { // by the wall, which goes on while a laptop sleeps
		a.renewal, a.spent = now.Add(24*time.Hour), map[room.PersonID]int64{}
	}
	return a.renewal, a.spent[person] >= max(budget/2, minAllowance)
}

// spend counts a piece from an offset. isSpent has been asked before.
func (a *allowance) spend(person room.PersonID, offset int64, size int) {
	a.spent[person] += int64(size)
	if offset == 0 {
		a.spent[person] += fileCharge
	}
}
