package sync

import (
	"context"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// receiptGap gathers receipts into one commit, so that they slow no message.
const receiptGap = 100 * time.Millisecond

// keepReceipts records which of this machine's events the peer says it has.
func (s *session) keepReceipts(ctx context.Context) error {
	for {
		select {
		case ids := <-s.receipts:
			wake.Sleep(ctx, receiptGap)
			if err := s.takeReceipts(ids); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// takeReceipts records some, and all that wait.
func (s *session) takeReceipts(ids []room.ID) error {
	for range len(s.receipts) {
		ids = append(ids, <-s.receipts...)
	}
	return s.deliver(func(tx *store.Tx) (delivered delivery) {
		for _, id := range ids {
			e, isStored := tx.Event(id)
			if !isStored {
				continue
			}
			if tx.Undelivered(e) && !leaves(e.Event) {
				delivered.outbox = append(delivered.outbox, parcel{e.Stream, e.Seq})
			}
			delivered.mail = append(delivered.mail, mailbox.Entry{To: s.peer.ID, Seq: e.Seq})
		}
		delivered.mail = mailbox.Queued(tx, delivered.mail)
		return delivered
	})
}

// agree records that the peer had all of some streams as they were at an arrival.
func (s *session) agree(streams []streamPrint, upTo store.Seq) error {
	return s.deliver(func(tx *store.Tx) (delivered delivery) {
		agreed := map[room.Stream]bool{}
		for _, p := range streams {
			agreed[p.Stream] = true
			for seq := range tx.Outbox(p.Stream) {
				if seq <= upTo {
					delivered.outbox = append(delivered.outbox, parcel{p.Stream, seq})
				}
			}
		}
		for _, entry := range mailbox.EventsFor(tx, s.peer.ID) {
			if entry.Seq <= upTo && agreed[tx.At(entry.Seq).Stream] {
				delivered.mail = append(delivered.mail, entry)
			}
		}
		return delivered
	})
}

// parcel is an event in the outbox.
type parcel struct {
	stream room.Stream
	seq    store.Seq
}

// delivery is what the peer has, of the outbox and of what is queued for it as mail.
type delivery struct {
	outbox []parcel
	mail   []mailbox.Entry
}

// deliver takes a delivery out of both. An empty one costs no commit.
func (s *session) deliver(find func(*store.Tx) delivery) error {
	delivered, err := store.Read(s.mesh.store, find)
	if err != nil || len(delivered.outbox)+len(delivered.mail) == 0 {
		return err
	}
	return s.mesh.store.Update(func(tx *store.Tx) error {
		for _, p := range delivered.outbox {
			tx.Delivered(p.stream, p.seq)
		}
		mailbox.Dequeue(tx, delivered.mail)
		return nil
	})
}
