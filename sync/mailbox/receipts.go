package mailbox

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
)

// receipt returns the one that answers a letter, unless that holds only receipts itself.
func (l letter) receipt() (receipt, bool) {
	switch {
	case l.Event != nil:
		return receipt{Event: l.Event.Hash()}, true
	case l.File != nil:
		return receipt{Event: l.File.Message, Part: Part(l.File.Index) + 1}, true
	}
	return receipt{}, false
}

// receiptsAtOnce keeps a letter of receipts within one piece.
const receiptsAtOnce = 1024

// sendReceipts answers some letters. If the mailbox has no room for that, their senders leave them again some time.
func (c *collector) sendReceipts(ctx context.Context, used []opened) error {
	bySender := map[room.DeviceID][]receipt{}
	for _, o := range used {
		if got, isAnswered := o.receipt(); isAnswered {
			bySender[o.from] = append(bySender[o.from], got)
		}
	}
	var letters []*outgoing
	err := c.Store.View(func(tx *store.Tx) error {
		for _, to := range slices.SortedFunc(maps.Keys(bySender), room.DeviceID.Compare) {
			key := keyOf(tx, to)
			if key == nil {
				continue
			}
			for receipts := range slices.Chunk(bySender[to], receiptsAtOnce) {
				envelope, err := c.Identity.seal(to, key, letter{Receipts: receipts})
				if err != nil {
					c.Log.Warn("cannot seal a letter", "to", to.Short(), "why", err)
					continue
				}
				answer := &outgoing{pending: pending{Entry: Entry{To: to}}, envelope: envelope}
				rand.Read(answer.name[:])
				letters = append(letters, answer)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = leaveAll(ctx, c.Link, letters)
	return err
}

// takeReceipts records what a device says that it has, of what was queued for it.
func takeReceipts(tx *store.Tx, from room.DeviceID, receipts []receipt) {
	for _, got := range receipts {
		e, isStored := tx.Event(got.Event)
		entry := Entry{To: from, Seq: e.Seq, Part: got.Part}
		if isStored && isQueued(tx, entry) {
			queue(tx).Delete(entry.key())
			tx.Delivered(e.Stream, e.Seq)
		}
	}
}
