package sync

import (
	"context"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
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
	return s.deliver(func(tx *store.Tx) (delivered []parcel) {
		for _, id := range ids {
			if e, ok := tx.Event(id); ok && tx.Undelivered(e) && !leaves(e.Event) {
				delivered = append(delivered, parcel{e.Stream, e.Seq})
			}
		}
		return delivered
	})
}

// agree records that the peer had all of some streams as they were at an arrival.
func (s *session) agree(streams []streamPrint, upTo store.Seq) error {
	return s.deliver(func(tx *store.Tx) (delivered []parcel) {
		for _, p := range streams {
			for seq := range tx.Outbox(p.Stream) {
				if seq <= upTo {
					delivered = append(delivered, parcel{p.Stream, seq})
				}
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

// deliver takes events out of the outbox. With none, it costs no commit.
func (s *session) deliver(find func(*store.Tx) []parcel) error {
	delivered, err := store.Read(s.mesh.store, find)
	if err != nil || len(delivered) == 0 {
		return err
	}
	return s.mesh.store.Update(func(tx *store.Tx) error {
		for _, p := range delivered {
			tx.Delivered(p.stream, p.seq)
		}
		return nil
	})
}
