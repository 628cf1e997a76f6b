package talk

import (
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// defaultLast is how many messages `read` prints unless it is told.
	defaultLast = 50
	// readBatch is how many messages one transaction reads for a client.
	readBatch = 500
)

// reader prints one conversation. Rows are sent between transactions, so a slow pipe holds up no writer.
type reader struct {
	req   *serve.Request
	store *store.Store
	where talk.Where
	// withReplies includes a space's threads.
	withReplies bool
	give        func(api.Message)
}

func (d Deps) read(req *serve.Request, in api.ReadInput, give func(api.Message)) error {
	if in.Last != nil && (*in.Last < 1 || in.All) {
		return api.UsageError("give either -n with a number above 0, or --all")
	}
	last := defaultLast
	if in.Last != nil {
		last = *in.Last
	}

	r := reader{req: req, store: d.Store, withReplies: in.All, give: give}
	resumed := req.Resume > 0
	position := store.Seq(req.Resume)
	var newest store.Seq
	var first []api.Message
	err := d.Store.View(func(tx *store.Tx) (err error) {
		r.where, err = d.Places.Where(req, tx, in.Where)
		if err != nil || resumed {
			return err
		}
		newest = tx.Last()
		position = tx.Position()
		first = r.firstRows(tx, last)
		return nil
	})
	if err != nil {
		return err
	}

	r.print(first)
	if in.All && !resumed {
		if err := r.printAll(newest); err != nil {
			return err
		}
	}
	if in.Follow {
		return r.follow(position)
	}
	return nil
}

// firstRows returns the last messages of the conversation. If all are to be printed, it returns only a thread's root.
func (r reader) firstRows(tx *store.Tx, last int) []api.Message {
	if r.withReplies {
		return rows.Messages(tx, withRoot(tx, r.where, nil))
	}
	page, _ := talk.Page(tx, r.where, nil, last)
	messages := withRoot(tx, r.where, page)
	return rows.Messages(tx, messages[max(0, len(messages)-last):])
}

// withRoot puts a thread's first message before some of its replies. For a space it adds nothing.
func withRoot(tx *store.Tx, where talk.Where, replies []talk.Message) []talk.Message {
	root, found := talk.RootOf(tx, where)
	if !found {
		return replies
	}
	return append([]talk.Message{root}, replies...)
}

func (r reader) print(messages []api.Message) {
	for _, message := range messages {
		if !message.Deleted {
			r.give(message)
		}
	}
}

// printAll prints all that had arrived when the command began.
func (r reader) printAll(newest store.Seq) error {
	var after []byte
	for more := true; more && r.req.Context.Err() == nil; {
		batch, err := store.Read(r.store, func(tx *store.Tx) []api.Message {
			page := talk.Onward(tx, r.where, after, readBatch)
			more = len(page) == readBatch
			if more {
				after = positionOf(page[len(page)-1])
			}
			return rows.Messages(tx, slices.DeleteFunc(page, func(message talk.Message) bool { return message.Seq > newest }))
		})
		if err != nil {
			return err
		}
		r.print(batch)
	}
	return r.req.Context.Err()
}

func positionOf(message talk.Message) []byte {
	position := message.Position()
	return position[:]
}

// follow prints each message that comes to be shown after a position of the change log.
func (r reader) follow(position store.Seq) error {
	r.req.Checkpoint(position)
	return r.req.Watch(func() (bool, error) {
		for {
			from := position
			var batch []api.Message
			err := r.store.View(func(tx *store.Tx) error {
				batch, position = r.shownAfter(tx, from)
				return nil
			})
			if err != nil || position == from {
				return false, err
			}
			r.print(batch)
			if len(batch) > 0 {
				r.req.Checkpoint(position)
			}
		}
	})
}

// shownAfter reads one batch of the change log, and returns its new messages and where it ends.
func (r reader) shownAfter(tx *store.Tx, position store.Seq) ([]api.Message, store.Seq) {
	var shown []api.Message
	for change := range tx.Changes(position) {
		position = change.Position
		if change.Op != store.Shown || !r.includes(tx, change.Event) {
			continue
		}
		if message, isMessage := talk.Read(tx, change.Stored); isMessage {
			shown = append(shown, rows.Message(tx, message))
		}
	}
	return shown, position
}

func (r reader) includes(tx *store.Tx, event room.Event) bool {
	return talk.ShowsIn(tx, event, r.where) || r.withReplies && r.where == talk.Where{Space: event.Stream.Space}
}
