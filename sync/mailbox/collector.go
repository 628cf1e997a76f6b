package mailbox

import (
	"context"
	"maps"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// collector takes the letters that are for this machine. One that cannot be used yet stays in the mailbox, for the next collector.
type collector struct {
	Link
	hasNews bool
	// after is the newest letter that has been seen.
	after Number
	// large is the letters that come in pieces, each with as much as has come.
	large []Collected
	// earlier is those of an earlier collector, which are not begun anew.
	earlier []Collected
}

func newCollector(link Link, earlier *collector) *collector {
	c := &collector{Link: link, hasNews: true}
	if earlier != nil {
		c.earlier = slices.DeleteFunc(earlier.large, func(large Collected) bool { return len(large.Envelope) == 0 })
	}
	return c
}

// maxMessageLetter has room for the longest message with its space's rules. What is larger is taken for a file.
const maxMessageLetter = 256 << 10

// fits reports whether a letter has the size that a file's would have.
func fits(letterSize, fileSize int64) bool {
	return fileSize < letterSize && letterSize < fileSize+2*padTo
}

// nextLarge returns the index of the letter to go on with, or -1.
func (c *collector) nextLarge(limits Limits) int {
	opened := slices.IndexFunc(c.large, func(large Collected) bool { return fits(large.Size, limits.Opened) })
	if opened >= 0 || limits.InCall {
		return opened
	}
	return slices.IndexFunc(c.large, func(large Collected) bool { return !limits.NoRoom || large.Size <= maxMessageLetter })
}

// addLarge notes a letter, with what an earlier collector got of it.
func (c *collector) addLarge(next Collected) {
	next.Envelope = nil
	for _, begun := range c.earlier {
		if begun.Number == next.Number && begun.Size == next.Size {
			next = begun
		}
	}
	c.large = append(c.large, next)
}

// smallAtOnce is how many bytes of letters are taken together. A request's deletion or stop then arrives with it, and not after.
const smallAtOnce = 1 << 20

// collectSmall takes the next letters that fit in a piece, and notes the others.
func (c *collector) collectSmall(ctx context.Context) error {
	var small []Collected
	for size := 0; c.hasNews && size < smallAtOnce && len(small) < maxListed; {
		reply, err := c.Ask(ctx, Request{CollectAfter: new(c.after)})
		if err != nil {
			return err
		}
		c.hasNews = len(reply.Collected) > 0
		for _, next := range reply.Collected {
			if next.Number <= c.after {
				return errBadReply
			}
			c.after = next.Number
			if next.Size > MaxPiece && next.Size <= maxEnvelope {
				c.addLarge(next)
				continue
			}
			small = append(small, next)
			size += len(next.Envelope)
		}
	}
	return c.take(ctx, small)
}

// collectLarge reads the next piece of a large letter, and after the last takes the letter.
func (c *collector) collectLarge(ctx context.Context, index, size int) error {
	next := &c.large[index]
	reply, err := c.Ask(ctx, Request{Read: &Reading{Number: next.Number, Offset: int64(len(next.Envelope)), Size: size}})
	if err != nil {
		return err
	}
	next.Envelope = append(next.Envelope, reply.Data...)
	if len(reply.Data) > 0 && int64(len(next.Envelope)) < next.Size {
		return nil
	}
	whole := *next
	c.large, c.earlier = slices.Delete(c.large, index, index+1), nil
	if len(reply.Data) == 0 {
		// Its sender has withdrawn it, or the mailbox cannot read it.
		_, err := c.Ask(ctx, Request{Discard: []Number{whole.Number}})
		return err
	}
	return c.take(ctx, []Collected{whole})
}

// opened is a letter that its sender has been shown to have signed.
type opened struct {
	letter
	number Number
	from   room.DeviceID
	seen   seenKey
	// events is those of the letter that are not stored here.
	events []room.Sealed
}

// batchResult is what comes of some letters.
type batchResult struct {
	used    []opened
	dropped Dropped
	// discard is the letters that the mailbox need no longer keep.
	discard []Number
}

func (h *batchResult) use(o opened) {
	h.used = append(h.used, o)
	h.discard = append(h.discard, o.number)
}

func (h *batchResult) drop(number Number, why error) {
	h.dropped.count(why)
	h.discard = append(h.discard, number)
}

// take stores what some letters hold, answers them with receipts, and only then has the mailbox discard them.
func (c *collector) take(ctx context.Context, collected []Collected) error {
	var result batchResult
	letters, err := c.openAll(collected, &result)
	if err != nil {
		return err
	}
	if err := c.storeEvents(letters); err != nil {
		return err
	}
	for _, o := range letters {
		if err := c.settle(ctx, o, &result); err != nil {
			return err
		}
	}
	if len(result.discard) == 0 {
		return nil
	}
	if err := c.sendReceipts(ctx, result.used); err != nil {
		return err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		for _, o := range result.used {
			takeReceipts(tx, o.from, o.Receipts)
		}
		recordResult(tx, result)
		return nil
	})
	if err != nil {
		return err
	}
	_, err = c.Ask(ctx, Request{Discard: result.discard})
	return err
}

func (c *collector) openAll(collected []Collected, result *batchResult) (letters []opened, err error) {
	inBatch := map[seenKey]bool{}
	// Most letters of a conversation bring the same rules, whose signatures are checked once.
	checked := map[room.ID]bool{}
	for _, next := range collected {
		o := opened{number: next.Number, seen: seenKeyOf(next.Envelope)}
		var why error
		o.from, o.letter, why = c.Identity.open(next.Envelope)
		if why == nil {
			err = c.Store.View(func(tx *store.Tx) error {
				if inBatch[o.seen] || wasSeen(tx, o.seen) {
					why = errReplayed
				} else {
					o.events, why = newEvents(tx, o.letter, checked)
				}
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
		if why != nil {
			result.drop(next.Number, why)
			continue
		}
		inBatch[o.seen] = true
		letters = append(letters, o)
	}
	return letters, nil
}

// newEvents returns those of a letter's events that are not stored. An unsound one makes the letter damaged.
func newEvents(tx *store.Tx, content letter, checked map[room.ID]bool) (events []room.Sealed, err error) {
	if content.Event == nil {
		return nil, nil
	}
	for _, sealed := range append(content.Context, *content.Event) {
		if tx.Has(sealed.Hash()) {
			continue
		}
		whole := room.ID(room.Hash("sealed", sealed.Head, sealed.Sig, sealed.Body))
		if !checked[whole] {
			if e, err := room.Verify(sealed); err != nil || e.Live || e.Team != tx.Rules().Team {
				return nil, errDamaged
			}
		}
		checked[whole] = true
		events = append(events, sealed)
	}
	return events, nil
}

// storeEvents has the store judge each sender's events as it would had they come from that machine itself.
func (c *collector) storeEvents(letters []opened) error {
	bySender := map[room.DeviceID][]room.Sealed{}
	added := map[sentEvent]bool{}
	for _, o := range letters {
		for _, sealed := range o.events {
			if sent := (sentEvent{o.from, sealed.Hash()}); !added[sent] {
				added[sent] = true
				bySender[o.from] = append(bySender[o.from], sealed)
			}
		}
	}
	for _, from := range slices.SortedFunc(maps.Keys(bySender), room.DeviceID.Compare) {
		if _, err := c.Store.Ingest(from, bySender[from], nil); err != nil {
			return err
		}
	}
	return nil
}

type sentEvent struct {
	from  room.DeviceID
	event room.ID
}

// settle adds a letter to the result, unless it has to wait: for the rules that let its event in, or for its file's message.
func (c *collector) settle(ctx context.Context, o opened, result *batchResult) error {
	var isStored bool
	var message talk.Message
	err := c.Store.View(func(tx *store.Tx) error {
		got, isAnswered := o.receipt()
		isStored = !isAnswered || tx.Has(got.Event)
		message, _ = talk.Get(tx, got.Event)
		return nil
	})
	if err != nil || !isStored {
		return err
	}
	if o.Event != nil || o.File == nil || message.Erased() {
		result.use(o)
		return nil
	}
	index := int(o.File.Index)
	if message.Device != o.from || index >= len(message.Files) || !isCopyOf(message.Files[index], o.File.Data) {
		result.drop(o.number, errDamaged)
		return nil
	}
	if err := c.Files.Keep(ctx, message, index, o.File.Data); err != nil {
		c.Log.Warn("cannot keep a file that came by mail", "why", err)
		return nil
	}
	result.use(o)
	return nil
}
