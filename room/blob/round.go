package blob

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"teamroom/room"
)

// turnLength is how long one person's files are worked on before the next person's.
const turnLength = 2 * time.Second

// round is one pass of a Prefetcher over the files that it wants.
type round struct {
	*Prefetcher
	situation

	// used is the disk that the catalog's files take.
	used int64
	// spare lists the copies and parts that may be dropped, oldest first.
	spare []*smallFile
	// freedAt is when the first copy that is in use no longer is.
	freedAt time.Time

	// again asks for another round at once, and wakeAt for one at a time.
	again  bool
	wakeAt time.Time
	// unfinished says that it began with a file to fetch or with too many, and lackedRoom that one did not fit.
	unfinished, lackedRoom bool
}

func (r *round) wakeBy(at time.Time) {
	if !at.IsZero() && (r.wakeAt.IsZero() || at.Before(r.wakeAt)) {
		r.wakeAt = at
	}
}

// alarm fires at wakeAt, or never.
func (r *round) alarm() <-chan time.Time {
	if r.wakeAt.IsZero() {
		return nil
	}
	return time.After(time.Until(r.wakeAt))
}

func (r *round) path(f *smallFile) string { return filepath.Join(r.Files.dir, f.name) }

// run gives each person a turn, so that nobody's files wait behind another's flood.
func (r *round) run(ctx context.Context) error {
	used, arrived, err := r.catalog.survey(r.Files.dir)
	if err != nil {
		return err
	}
	for _, f := range arrived {
		r.Sources.Announce(f.stream, f.message)
	}
	if r.budget == 0 {
		return nil
	}
	r.used = used
	queues := r.listWanted()
	if r.unfinished = len(queues) > 0 || used > r.budget; !r.unfinished {
		return nil
	}
	r.listSpare()
	if err := r.trim(ctx); err != nil {
		return err
	}
	longestWaiting := func(a, b room.PersonID) int { return r.lastTurn[a].Compare(r.lastTurn[b]) }
	for _, person := range slices.SortedFunc(maps.Keys(queues), longestWaiting) {
		if err := r.takeTurn(ctx, queues[person]); err != nil {
			return err
		}
	}
	return nil
}

// listWanted returns each person's files that are to be fetched, the newest first.
func (r *round) listWanted() map[room.PersonID][]*smallFile {
	queues := map[room.PersonID][]*smallFile{}
	now := r.Store.Now()
	for _, f := range r.catalog.byName {
		if f.isWanted(r.rules, r.Store.Device(), now) && onDisk(f.file.Size) <= r.budget {
			queues[f.person] = append(queues[f.person], f)
		}
	}
	for _, queue := range queues {
		slices.SortFunc(queue, func(a, b *smallFile) int { return cmp.Or(cmp.Compare(b.clock, a.clock), a.index-b.index) })
	}
	return queues
}

// takeTurn fetches one person's files, until none is left that can be got or the turn is over.
func (r *round) takeTurn(ctx context.Context, queue []*smallFile) error {
	ends := time.Now().Add(turnLength)
	for _, f := range queue {
		for _, source := range r.sourcesOf(f) {
			if f.state != missing || !r.mayGoOn(ctx, f, ends) {
				break
			}
			if !r.couldFit(f) {
				r.noteNoRoom()
				break
			}
			if err := r.fetch(ctx, f, source, ends); err != nil {
				return err
			}
		}
	}
	return nil
}

// sourcesOf lists the machines that are worth asking for a file, its writer first.
func (r *round) sourcesOf(f *smallFile) (sources []room.DeviceID) {
	for device, connected := range r.sources {
		switch {
		case f.lacks(device, connected) || slices.Contains(f.wrong, device) || !r.rules.Serves(device, f.stream):
		case device == f.writer:
			sources = slices.Insert(sources, 0, device)
		default:
			sources = append(sources, device)
		}
	}
	return sources
}

// mayGoOn reports whether a file may be worked on now. If not, it has a later round come back to it.
func (r *round) mayGoOn(ctx context.Context, f *smallFile, turnEnds time.Time) bool {
	if renewal, spent := r.allowance.isSpent(f.person, r.budget); spent {
		r.wakeBy(renewal)
		return false
	}
	if r.isInterrupted(ctx) || time.Now().After(turnEnds) {
		r.again = true
		return false
	}
	return true
}

func (r *round) isInterrupted(ctx context.Context) bool {
	return ctx.Err() != nil || r.Files.isPaused() || r.Budget() != r.budget
}

// fetch gets as much of a file from one machine as it will give in a turn.
func (r *round) fetch(ctx context.Context, f *smallFile, source room.DeviceID, turnEnds time.Time) error {
	r.lastTurn[f.person] = time.Now()
	for f.state == missing && r.mayGoOn(ctx, f, turnEnds) {
		// A part that is whole was cut off before its check, so its last byte is asked for again.
		offset := min(f.have, f.file.Size-1)
		data, answered := r.Sources.Piece(ctx, source, f.message, f.index, offset, f.file.Size-offset)
		if !answered {
			r.again = true
			return nil
		}
		if len(data) == 0 {
			f.noteLack(source, r.sources[source])
			return nil
		}
		r.allowance.spend(f.person, offset, len(data))
		// Only now, so that a file that nobody can give costs no copy.
		if fits, err := r.makeRoom(ctx, f); err != nil || !fits {
			return err
		}
		if goOn, err := r.keep(ctx, f, source, offset, data); err != nil || !goOn {
			return err
		}
	}
	return nil
}

// keep adds what a machine gave to a file's part, and reports whether to go on with that machine.
func (r *round) keep(ctx context.Context, f *smallFile, source room.DeviceID, offset int64, data []byte) (goOn bool, err error) {
	if offset == 0 {
		f.giver = source
	} else if f.giver != source {
		f.giver = room.DeviceID{}
	}
	err = r.Files.extend(ctx, f, offset, data)
	have := offset + int64(len(data))
	switch {
	case errors.Is(err, errErased), errors.Is(err, errOvertaken):
		r.again = true
		return false, nil
	case errors.Is(err, errWrong):
		r.setHave(f, 0)
		if f.giver == source {
			f.wrong = append(f.wrong, source)
		}
		return f.giver != source, nil
	case err != nil:
		return false, err
	}
	r.setHave(f, have)
	if have == f.file.Size {
		f.state, f.lacking, f.wrong = whole, nil, nil
		r.again = true // it may give way to a newer file that had no room
		r.Sources.Announce(f.stream, f.message)
	}
	return true, nil
}

func (r *round) setHave(f *smallFile, have int64) {
	r.used += onDisk(have) - onDisk(f.have)
	f.have = have
}
