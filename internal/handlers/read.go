package handlers

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	defaultLast = 50
	// readBatch is how many messages one transaction reads for a client.
	readBatch = 500
)

func messageRow(tx *store.Tx, m talk.Message) api.Message {
	state := tx.Rules()
	row := api.Message{
		ID: m.ID, Kind: api.Spoken, Space: spaceName(state, m.Stream.Space, tx.Me().ID), SpaceID: m.Stream.Space, Thread: m.Thread, Author: m.Author(state),
		Text: m.Text, Time: m.Said(), Edited: m.Edited, Reactions: map[string][]string{}, Files: []api.File{},
		Replies: m.Replies, Held: heldFor(m.Held), Deleted: m.Erased(), Clock: m.Position().Clock(), Arrival: uint64(m.Seq),
		Pinned: m.Pinned, Saved: personal.Saved.Get(tx, m.ID) != 0, Unread: personal.IsUnread(tx, talk.WhereOf(m.Header), m.Seq), Delivered: !tx.Undelivered(m.Stored),
	}
	row.Waiting = !row.Delivered && row.Held == "" && slices.ContainsFunc(state.Devices(), func(d rules.Device) bool {
		return d.ID != tx.Device() && state.Serves(d.ID, m.Stream)
	})
	if m.Agent != "" {
		row.Log = m.Log[:min(len(m.Log), room.MaxFiles)]
	}
	if m.Notice {
		row.Kind = api.Notice
	}
	if m.Imported() {
		source := cmp.Or(m.Source, &room.Source{})
		row.ImportedBy, row.Edited = state.Speaker(m.Header), m.Edited || source.Edited
		maps.Copy(row.Reactions, source.Reactions)
	}
	for _, f := range m.Files {
		row.Files = append(row.Files, api.File{Name: blob.SafeName(f.Name), Size: f.Size})
		if blob.Drawable(f.Width, f.Height) {
			row.Files[len(row.Files)-1].Width, row.Files[len(row.Files)-1].Height = f.Width, f.Height
		}
	}
	if m.Poll != nil {
		row.Poll = pollRow(state, m)
	}
	for _, r := range m.Reactions {
		for _, p := range r.People {
			row.Reactions[r.Emoji] = append(row.Reactions[r.Emoji], state.Person(p).Handle)
		}
	}
	return row
}

func pollRow(state *rules.State, m talk.Message) *api.Poll {
	row := &api.Poll{Multi: m.Poll.Multi}
	for i, option := range m.Poll.Options {
		voters := slices.DeleteFunc(slices.Collect(maps.Keys(m.Votes)), func(p room.PersonID) bool { return !slices.Contains(m.Votes[p], i) })
		row.Options = append(row.Options, api.Option{Text: option, Votes: state.Handles(voters)})
	}
	return row
}

func messageRows(tx *store.Tx, messages []talk.Message) (rows []api.Message) {
	for _, m := range messages {
		rows = append(rows, messageRow(tx, m))
	}
	return rows
}

// rootOf returns a thread's first message, or nothing for a space.
func rootOf(tx *store.Tx, w talk.Where) []talk.Message {
	if root, ok := talk.Get(tx, w.Thread); ok && root.Stream.Space == w.Space {
		return []talk.Message{root}
	}
	return nil
}

// reader prints one conversation. Rows are sent between transactions, so a
// slow pipe holds up no writer.
type reader struct {
	*call
	in    api.ReadInput
	where talk.Where
	give  func(api.Message)
}

func read(c *call, in api.ReadInput, give func(api.Message)) error {
	if in.Last != nil && (*in.Last < 1 || in.All) {
		return api.UsageError("give either -n with a number above 0, or --all")
	}
	r := reader{call: c, in: in, give: give}
	var newest, position store.Seq
	var past []api.Message
	err := c.Store.View(func(tx *store.Tx) (err error) {
		if r.where, err = c.where(tx, in.Where); err != nil || c.Resume > 0 {
			position = store.Seq(c.Resume)
			return err
		}
		newest, position = tx.Last(), tx.Position()
		messages := rootOf(tx, r.where)
		if last := *cmp.Or(in.Last, new(defaultLast)); !in.All {
			page, _ := talk.Page(tx, r.where, nil, last)
			messages = append(messages, page...)
			messages = messages[max(0, len(messages)-last):]
		}
		past = messageRows(tx, messages)
		return nil
	})
	r.print(past)
	if err == nil && in.All && c.Resume == 0 {
		err = r.everything(newest)
	}
	if err != nil || !in.Follow {
		return err
	}
	return r.follow(position)
}

func (r reader) print(rows []api.Message) {
	for _, row := range rows {
		if !row.Deleted {
			r.give(row)
		}
	}
}

// everything prints all that had arrived when the command began.
func (r reader) everything(newest store.Seq) error {
	var after []byte
	for more := true; more && r.ctx.Err() == nil; {
		rows, err := store.Read(r.Store, func(tx *store.Tx) []api.Message {
			page := talk.Onward(tx, r.where, after, readBatch)
			if more = len(page) == readBatch; more {
				place := page[readBatch-1].Position()
				after = place[:]
			}
			return messageRows(tx, slices.DeleteFunc(page, func(m talk.Message) bool { return m.Seq > newest }))
		})
		if err != nil {
			return err
		}
		r.print(rows)
	}
	return r.ctx.Err()
}

// follow prints each message that comes to be shown after a position.
func (r reader) follow(position store.Seq) error {
	r.reply(api.Reply{Resume: uint64(position)})
	return r.watch(func() (bool, error) {
		for {
			from := position
			rows, err := store.Read(r.Store, func(tx *store.Tx) (rows []api.Message) {
				for change := range tx.Changes(from) {
					position = change.Position
					if change.Op == store.Shown && r.includes(change.Header) {
						if m, ok := talk.Read(tx, change.Stored); ok {
							rows = append(rows, messageRow(tx, m))
						}
					}
				}
				return rows
			})
			if err != nil || position == from {
				return false, err
			}
			if r.print(rows); len(rows) > 0 {
				r.reply(api.Reply{Resume: uint64(position)})
			}
		}
	})
}

func (r reader) includes(h room.Header) bool {
	return talk.WhereOf(h) == r.where || r.in.All && r.where == talk.Where{Space: h.Stream.Space}
}

// heldFor words a verdict on a message, which no later rule changes.
func heldFor(v rules.Verdict) string {
	if why, _, _ := strings.Cut(string(v), ";"); why != "" {
		return "when it was written, " + why + "; send it again once you may"
	}
	return ""
}
