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
	// finished is the entries to forget: those that are needless, too old, or of a deleted message's file.
	finished  []Entry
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
	if len(found.finished)+len(found.statuses) == 0 {
		return nil
	}
	return s.Store.Update(func(tx *store.Tx) error {
		for _, entry := range found.finished {
			queue(tx).Delete(entry.key())
			needless(tx).Delete(entry.key())
		}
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
		found.withdrawn = append(found.withdrawn, s.releaseOthers(entry, e.ID, name)...)
		isHeld, was := isWanted && s.held[name], readStatus(value, s.settings)
		switch {
		case isTooOld(tx, e) || entry.Part > 0 && e.Erased():
			found.finished = append(found.finished, entry)
		case isHeld && was != statusLeft:
			found.statuses[entry] = statusLeft
		case !isHeld && was == statusLeft:
			found.statuses[entry] = statusWaiting
		}
	}
	for key := range needless(tx).Up(nil, nil) {
		entry := readEntry(key)
		found.withdrawn = append(found.withdrawn, s.releaseOthers(entry, tx.At(entry.Seq).ID, Name{})...)
		found.finished = append(found.finished, entry)
	}
	return found
}

// releaseOthers returns the names of an entry's letters that the mailbox holds, but for the wanted one, and no longer counts on them.
func (s *sender) releaseOthers(entry Entry, event room.ID, wanted Name) (others []Name) {
	for _, name := range []Name{s.Identity.nameOf(entry, event, false), s.Identity.nameOf(entry, event, true)} {
		if s.held[name] && name != wanted {
			others = append(others, name)
			delete(s.held, name)
		}
	}
	return others
}
