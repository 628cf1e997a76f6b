package talk

import (
	"time"

	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/schedule"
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

// reader prints messages. Rows are sent between transactions, so a slow pipe holds up no writer.
type reader struct {
	req    *serve.Request
	store  *store.Store
	access caller.Access
	in     api.ReadInput
	where  talk.Where
	since  time.Time
	give   func(api.Message)
}

func (d Deps) read(req *serve.Request, in api.ReadInput, give func(api.Message)) (err error) {
	if err := checkRead(in); err != nil {
		return err
	}
	r := reader{req: req, store: d.Store, access: d.Access, in: in, give: give}
	// A stream that is taken up again has no --since, as 2h would by then be a later time and might pass over a message.
	resumed := req.Resume > 0
	if in.Since != "" && !resumed {
		r.since, err = schedule.ParsePast(in.Since, d.Store.Now())
		if err != nil {
			return api.UsageError("--since " + err.Error())
		}
	}

	position := store.Seq(req.Resume)
	var newest store.Seq
	var first []api.Message
	err = d.Store.View(func(tx *store.Tx) (err error) {
		if !in.Everywhere {
			r.where, err = d.Places.Where(req, tx, in.Where)
		}
		if err != nil || resumed {
			return err
		}
		newest = tx.Last()
		position = tx.Position()
		first = rows.Messages(tx, r.firstMessages(tx))
		return nil
	})
	if err != nil {
		return err
	}

	r.print(first)
	if r.printsAll() && !resumed {
		if err := r.printAll(newest); err != nil {
			return err
		}
	}
	if in.Follow {
		return r.follow(position)
	}
	return nil
}

func checkRead(in api.ReadInput) error {
	switch {
	case in.Everywhere && in.Where != api.Where{}:
		return api.UsageError("give --everywhere without --space, --to or --thread")
	case in.Last == nil || *in.Last == 0 && in.Follow:
		return nil
	case *in.Last < 1:
		return api.UsageError("give -n a number above 0, or 0 with --follow")
	case in.All:
		return api.UsageError("give either -n with a number above 0, or --all")
	}
	return nil
}

// printsAll reports whether there is no limit to the number of messages.
func (r reader) printsAll() bool { return r.in.Last == nil && (r.in.All || r.in.Since != "") }

// selection is made anew in each transaction, as the spaces that the caller sees may change while it follows.
func (r reader) selection(tx *store.Tx) selection {
	s := selection{since: r.since}
	switch {
	case r.in.Everywhere:
		for _, space := range r.access.Visible(r.req, tx) {
			s.spaces = append(s.spaces, space.ID)
		}
	case r.in.All && r.where.Thread.IsZero():
		s.spaces = []room.SpaceID{r.where.Space}
	default:
		s.where = r.where
	}
	return s
}

// firstMessages returns the last messages. If all are to be printed, it returns only a thread's root.
func (r reader) firstMessages(tx *store.Tx) []talk.Message {
	switch s := r.selection(tx); {
	case r.printsAll():
		return s.root(tx)
	case r.in.Last != nil:
		return s.newest(tx, *r.in.Last)
	default:
		return s.newest(tx, defaultLast)
	}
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
	for from := talk.PositionAt(r.since); from != nil && r.req.Context.Err() == nil; {
		var batch []api.Message
		err := r.store.View(func(tx *store.Tx) error {
			batch, from = r.batchFrom(tx, from, newest)
			return nil
		})
		if err != nil {
			return err
		}
		r.print(batch)
	}
	return r.req.Context.Err()
}

// batchFrom reads some messages from a position on, and returns where the next begin, or nil after the last.
func (r reader) batchFrom(tx *store.Tx, from []byte, newest store.Seq) (batch []api.Message, next []byte) {
	s := r.selection(tx)
	for message := range s.onward(tx, from) {
		if message.Seq <= newest && s.isRecent(message.Header) {
			batch = append(batch, rows.Message(tx, message))
		}
		if len(batch) == readBatch {
			return batch, justAfter(message)
		}
	}
	return batch, nil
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
	if position == tx.Position() {
		return nil, position
	}
	s := r.selection(tx)
	var shown []api.Message
	for change := range tx.Changes(position) {
		position = change.Position
		if change.Op != store.Shown || !s.includes(tx, change.Event) {
			continue
		}
		if message, isMessage := talk.Read(tx, change.Stored); isMessage {
			shown = append(shown, rows.Message(tx, message))
		}
	}
	return shown, position
}
