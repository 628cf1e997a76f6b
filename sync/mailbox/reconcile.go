package mailbox

import (
	"context"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

// newSender finds out what the mailbox holds, and brings it and the queue in line. It goes on with an earlier sender's upload.
func newSender(ctx context.Context, link Link, earlier *sender) (*sender, error) {
	s := &sender{Link: link, held: map[Name]bool{}, noRoom: map[room.DeviceID]int64{}}
	for after := Number(0); ; {
		reply, err := s.Ask(ctx, Request{ListAfter: &after})
		if err != nil {
			return nil, err
		}
		if len(reply.Listed) == 0 {
			break
		}
		for _, listed := range reply.Listed {
			if listed.Number <= after {
				return nil, errBadReply
			}
			s.held[listed.Name], after = true, listed.Number
		}
	}
	if earlier != nil {
		s.upload = earlier.upload
	}
	return s, s.reconcile(ctx)
}

// differences is how the queue and the mailbox differ from what they should be.
type differences struct {
	expired   []Entry
	statuses  map[Entry]status
	withdrawn []Name
}

func (s *sender) reconcile(ctx context.Context) error {
	if err := s.enqueueMissing(); err != nil {
		return err
	}
	found, err := store.Read(s.Store, s.compare)
	if err != nil {
		return err
	}
	for names := range slices.Chunk(found.withdrawn, maxListed) {
		if _, err := s.Ask(ctx, Request{Withdraw: names}); err != nil {
			return err
		}
	}
	if len(found.expired)+len(found.statuses) == 0 {
		return nil
	}
	return s.Store.Update(func(tx *store.Tx) error {
		Dequeue(tx, found.expired)
		s.record(tx, found.statuses)
		return nil
	})
}

// enqueueMissing looks before it writes, as there is seldom anything to commit.
func (s *sender) enqueueMissing() error {
	missing, err := store.Read(s.Store, missingEntries)
	if err != nil || len(missing) == 0 {
		return err
	}
	return s.Store.Update(func(tx *store.Tx) error {
		enqueue(tx, missingEntries(tx))
		return nil
	})
}

func (s *sender) compare(tx *store.Tx) differences {
	s.settings = Current(tx)
	found := differences{statuses: map[Entry]status{}}
	wanted := newWantedLetters(tx, s.settings, s.Identity)
	for key, value := range queue(tx).Up(nil, nil) {
		entry := readEntry(key)
		e := tx.At(entry.Seq)
		name, isWanted := wanted.name(entry)
		for _, other := range []Name{s.Identity.nameOf(entry, e.ID, false), s.Identity.nameOf(entry, e.ID, true)} {
			if s.held[other] && (!isWanted || other != name) {
				found.withdrawn = append(found.withdrawn, other)
				delete(s.held, other)
			}
		}
		isHeld, was := isWanted && s.held[name], readStatus(value, s.settings)
		switch {
		case isTooOld(tx, e) || entry.Part > 0 && e.Erased():
			found.expired = append(found.expired, entry)
		case isHeld && was != statusLeft:
			found.statuses[entry] = statusLeft
		case !isHeld && was == statusLeft:
			found.statuses[entry] = statusWaiting
		}
	}
	return found
}
