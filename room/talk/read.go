package talk

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Message is a message as it now stands.
type Message struct {
	store.Stored
	room.Message
	Edited    bool
	Pinned    bool
	Reactions []Reaction // in the order in which they were first made
	Replies   int
	// LastReply is the arrival of the newest of those.
	LastReply store.Seq
	Votes     map[room.PersonID][]int
	// LogFile is the log of the turn that the message ends. It travels as the last of the event's files, but is not among Files.
	LogFile *room.File
}

// WithLogFile returns the message with its files as its event lists them, which is how one is fetched.
func (m Message) WithLogFile() Message {
	if m.LogFile != nil {
		m.Files = append(slices.Clip(m.Files), *m.LogFile)
		m.LogFile = nil
	}
	return m
}

// Author names a message's writer, who for an imported one is not its signer.
func (m Message) Author(state *rules.State) string {
	switch {
	case !m.Imported() || m.Source == nil:
		return state.Speaker(m.Header)
	case !m.Source.Person.IsZero():
		return state.Handle(m.Source.Person)
	}
	return cmp.Or(room.Slug(m.Source.Author), "unknown")
}

// Reaction is an emoji and the people who chose it.
type Reaction struct {
	Emoji  string
	People []room.PersonID
}

// Read puts a message together. It reports false for what this machine does
// not show: what is no message, others' held-back words, all of a closed space,
// and a deleted message unless its thread lives on.
func Read(tx *store.Tx, e store.Stored) (Message, bool) {
	if e.Kind != room.Said.Kind() || e.Stream.Part != room.Talk || e.Held != rules.Counts && e.Person != tx.Me().ID {
		return Message{}, false
	}
	m := Message{Stored: e}
	if tx.Rules().Space(e.Stream.Space).Closed {
		return Message{}, false
	}
	if e.Thread.IsZero() {
		index, prefix := Where{e.Stream.Space, e.ID}.index(tx)
		for _, entry := range index.Under(prefix) {
			if len(entry) == shownEntry {
				m.Replies++
				m.LastReply = store.ReadSeq(entry)
			}
		}
	}
	if e.Erased() {
		return m, m.Replies > 0
	}
	var readable bool
	if m.Message, readable = room.Said.Read(e.Event); !readable {
		return Message{}, false
	}
	m.Broadcast = isBroadcast(tx, e.Header, m.Message)
	m.Files = m.Files[:min(len(m.Files), room.MaxFiles)]
	m.Message, m.LogFile = m.SplitLog()
	if m.Poll != nil {
		m.Poll.Options, m.Votes = m.Poll.Options[:min(len(m.Poll.Options), room.MaxOptions)], map[room.PersonID][]int{}
	}
	m.applyEdits(tx)
	for _, entry := range marks(tx, e.Stream.Space).Under(e.ID[:]) {
		if mark := tx.At(store.ReadSeq(entry)); mark.Shown() {
			m.mark(mark.Event)
		}
	}
	m.Reactions = slices.DeleteFunc(m.Reactions, func(r Reaction) bool { return len(r.People) == 0 })
	return m, true
}

// Edits yields the arrivals of the edits that name a message, newest first, whether or not they count.
func Edits(tx *store.Tx, message room.Event) iter.Seq[store.Seq] {
	return func(yield func(store.Seq) bool) {
		for _, entry := range edits(tx, message.Stream.Space).Down(message.ID[:], store.Past(message.ID[:])) {
			if !yield(store.ReadSeq(entry)) {
				return
			}
		}
	}
}

// applyEdits gives the message the text of its writer's last edit. An imported one also gets the source of the last that
// completes it, which does not count as editing. It reads no more edits than it must.
func (m *Message) applyEdits(tx *store.Tx) {
	isCompleted := false
	for seq := range Edits(tx, m.Event) {
		e := tx.At(seq)
		if !e.Shown() || e.Person != m.Person || e.Agent != m.Agent {
			continue
		}
		edit, readable := room.Edited.Read(e.Event)
		if !readable {
			continue
		}
		if !m.Edited && !isCompleted {
			m.Text = edit.Text
		}
		if !m.Imported() || edit.Source == nil {
			m.Edited = true
		} else if !isCompleted {
			m.Source, isCompleted = edit.Source, true
		}
		if m.Edited && (isCompleted || !m.Imported()) {
			return
		}
	}
}

func (m *Message) mark(e room.Event) {
	if vote, ok := room.Voted.Read(e); ok && m.Poll != nil && (m.Poll.Multi || len(vote.Options) < 2) {
		m.Votes[e.Person] = vote.Options
	}
	if pin, ok := room.Pinned.Read(e); ok {
		m.Pinned = !pin.Off
	}
	reaction, ok := room.Reacted.Read(e)
	if !ok || len(reaction.Emoji) > room.MaxEmoji {
		return
	}
	i := slices.IndexFunc(m.Reactions, func(r Reaction) bool { return r.Emoji == reaction.Emoji })
	if i < 0 {
		i, m.Reactions = len(m.Reactions), append(m.Reactions, Reaction{Emoji: reaction.Emoji})
	}
	r := &m.Reactions[i]
	r.People = slices.DeleteFunc(r.People, func(p room.PersonID) bool { return p == e.Person })
	if !reaction.Off {
		r.People = append(r.People, e.Person)
	}
}

// Get returns the message with an id.
func Get(tx *store.Tx, id room.ID) (Message, bool) {
	if e, ok := tx.Event(id); ok {
		return Read(tx, e)
	}
	return Message{}, false
}

// RootOf returns the first message of a thread. A space has none.
func RootOf(tx *store.Tx, where Where) (Message, bool) {
	root, found := Get(tx, where.Thread)
	return root, found && root.Stream.Space == where.Space
}

// Find returns the one message whose id begins with prefix.
func Find(tx *store.Tx, prefix string) (Message, error) {
	var found []Message
	for e := range tx.Matching(strings.TrimSpace(prefix)) {
		if m, ok := Read(tx, e); ok {
			found = append(found, m)
		}
		if len(found) > 1 {
			break
		}
	}
	return room.OnlyMatch(found, prefix, fmt.Errorf("no message has the id %.70q; `teamroom read` shows ids", prefix))
}

// Page returns up to limit messages of a conversation, oldest first: the
// newest, or those just before a place. It also says whether there are older.
func Page(tx *store.Tx, w Where, before []byte, limit int) (page []Message, more bool) {
	index, prefix := w.index(tx)
	hi := store.Past(prefix)
	if len(before) > 0 {
		hi = slices.Concat(prefix, before)
	}
	for _, entry := range index.Down(prefix, hi) {
		if m, ok := readEntry(tx, w, entry); ok {
			if more = len(page) == limit; more {
				break
			}
			page = append(page, m)
		}
	}
	slices.Reverse(page)
	return page, more
}

// After is Page in the other direction: up to limit messages from a position on.
func After(tx *store.Tx, w Where, from []byte, limit int) (page []Message, more bool) {
	index, prefix := w.index(tx)
	for _, entry := range index.Up(slices.Concat(prefix, from), store.Past(prefix)) {
		if m, ok := readEntry(tx, w, entry); ok {
			if more = len(page) == limit; more {
				break
			}
			page = append(page, m)
		}
	}
	return page, more
}

// Since returns all the messages of a conversation from a clock on, oldest first.
func Since(tx *store.Tx, w Where, clock room.Clock) []Message {
	from := room.Event{Header: room.Header{Clock: clock}}.Place()
	page, _ := After(tx, w, from[:], math.MaxInt)
	return page
}

// Onward returns up to limit messages after a position, oldest first: a
// thread's replies, or all that was said in a space, replies included.
func Onward(tx *store.Tx, w Where, after []byte, limit int) (page []Message) {
	from := slices.Concat(after, []byte{0})
	if !w.Thread.IsZero() {
		page, _ = After(tx, w, from, limit)
		return page
	}
	for message := range Across(tx, []room.SpaceID{w.Space}, from) {
		if len(page) == limit {
			break
		}
		page = append(page, message)
	}
	return page
}

// Compare orders messages as they are shown.
func Compare(a, b Message) int {
	x, y := a.Position(), b.Position()
	return bytes.Compare(x[:], y[:])
}

// Newest returns the place of a conversation's newest message that shows.
func Newest(tx *store.Tx, w Where) (room.Place, bool) {
	index, prefix := w.index(tx)
	for key, entry := range index.Down(prefix, store.Past(prefix)) {
		if len(entry) == shownEntry {
			return room.Place(key[len(prefix):]), true
		}
	}
	return room.Place{}, false
}

// EverPinned returns the events of a space that a pin has named. Read says which are pinned now.
func EverPinned(tx *store.Tx, space room.SpaceID) (named []store.Stored) {
	for id := range pins(tx, space).Up(nil, nil) {
		if e, found := tx.Event(room.ID(id)); found && e.Stream.Space == space {
			named = append(named, e)
		}
	}
	return named
}

// Pins returns a space's pinned messages, oldest first.
func Pins(tx *store.Tx, space room.SpaceID) (pinned []Message) {
	for _, e := range EverPinned(tx, space) {
		if m, ok := Read(tx, e); ok && m.Pinned {
			pinned = append(pinned, m)
		}
	}
	slices.SortFunc(pinned, Compare)
	return pinned
}

// Touched returns the messages that read differently after a change.
func Touched(c store.Change) []room.ID {
	switch c.Kind {
	case room.Said.Kind():
		return slices.Compact([]room.ID{c.ID, c.Root()})
	case room.Deleted.Kind():
		return nil // the erasure is a change of its own
	}
	// A thread's first message shows how the work in it stands.
	return slices.DeleteFunc(slices.Compact([]room.ID{c.Target, c.Thread}), room.ID.IsZero)
}

// Any reports whether anything was ever said in the team.
func Any(tx *store.Tx) bool {
	return slices.ContainsFunc(tx.Streams(), func(s room.Stream) bool { return s.Part == room.Talk })
}
