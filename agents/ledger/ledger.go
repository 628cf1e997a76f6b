// Package ledger is what a team has settled about its code: pieces of work with
// their plans and contracts (work.go, revise.go, ratify.go), and announcements
// (this file). Each coding session is told once of what concerns the files that it edits (news.go).
//
// An announcement's words are a message, so that they show in the space and are
// erased with it. The event that follows it says what they concern.
package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

const announced room.KindOf[Item] = "ledger.entry"

// Limits.
const (
	MaxText = 4 << 10
	// MaxSubjects is of an entry's paths, and of its tokens.
	MaxSubjects = 50
	maxName     = 200
)

// Sort is an entry's.
type Sort string

// The sorts. Lost is written by a machine that finds another's write to have come first.
const (
	Decision Sort = "decision"
	Intent   Sort = "intent"
	Done     Sort = "done"
	Lost     Sort = "lost"
)

var openings = map[Sort]string{Decision: "Decided: ", Intent: "About to: ", Done: "Finished: ", Lost: "Does not hold: "}

// Item is what an announcement concerns.
type Item struct {
	Sort   Sort     `cbor:"1,keyasint"`
	Key    string   `cbor:"2,keyasint,omitempty"`
	Paths  []string `cbor:"3,keyasint,omitempty"`
	Tokens []string `cbor:"4,keyasint,omitempty"`
	Unit   string   `cbor:"5,keyasint,omitempty"`
	Work   room.ID  `cbor:"6,keyasint,omitzero"`
	// Replaces is the entry that its writer found to hold its key.
	Replaces room.ID `cbor:"7,keyasint,omitzero"`
	// For is whose it is: its writer, or who asked their agent.
	For room.PersonID `cbor:"8,keyasint,omitzero"`
	// Length is that of its words, which follow its message's opening.
	Length int `cbor:"9,keyasint"`
}

// Standing is how an entry stands.
type Standing string

// The standings. Only an entry with a key can be replaced or beaten.
const (
	Holds    Standing = "holds"
	Replaced Standing = "replaced"
	Beaten   Standing = "lost"
)

// Entry is an announcement.
type Entry struct {
	store.Stored
	Item
	// Text is empty if its message is deleted, or has not arrived.
	Text     string
	Version  int
	Standing Standing
}

const viewName = "ledger"

func index(tx *store.Tx, name string) store.Index { return tx.View(viewName).Sub([]byte(name)) }

// View indexes entries by arrival, by key and by what they concern, and the events of work.
func View() store.View {
	return store.View{
		Name: viewName, Version: 2,
		Kinds: []room.Kind{announced.Kind(), started.Kind(), finished.Kind(), planned.Kind(), ratified.Kind()},
		Apply: func(tx *store.Tx, e store.Stored) {
			item, isEntry := announced.Read(e.Event)
			if !isEntry {
				indexWork(tx, e)
				return
			} else if e.Stream.Part != room.Talk || item.sound() != nil {
				return
			}
			space, place := e.Stream.Space, e.Place()
			note(index(tx, "all"), slices.Concat(space[:], e.Seq.Key()), e)
			if item.Sort == Done && item.Unit != "" {
				note(index(tx, "units"), slices.Concat(item.Work[:], named(space, item.Unit), place[:]), e)
			}
			if indexSubjects(tx, Entry{Stored: e, Item: item}, e.Shown()); item.Key != "" {
				note(index(tx, "keys"), slices.Concat(named(space, item.Key), place[:]), e)
				for _, other := range writes(tx, space, item.Key) {
					indexSubjects(tx, other, other.Standing == Holds)
				}
			}
		},
	}
}

func note(in store.Index, key []byte, e store.Stored) {
	if e.Shown() {
		in.Put(key, e.Seq.Key())
	} else {
		in.Delete(key)
	}
}

// named is the same for names that differ only in letter case.
func named(space room.SpaceID, name string) []byte {
	sum := room.Hash("ledger", space[:], []byte(strings.ToLower(name)))
	return sum[:16]
}

func (i Item) sound() error {
	if openings[i.Sort] == "" || len(i.Paths) > MaxSubjects || len(i.Tokens) > MaxSubjects || i.Length < 1 || i.Length > MaxText {
		return fmt.Errorf("an announcement has words, of at most %d KiB, and at most %d paths and %[2]d tokens", MaxText>>10, MaxSubjects)
	}
	for _, name := range slices.Concat(i.Tokens, []string{i.Key, i.Unit}) {
		if len(name) > maxName || name != text.Line(name) {
			return fmt.Errorf("a key, a unit or a token is one line of at most %d bytes", maxName)
		}
	}
	if slices.ContainsFunc(i.Tokens, func(token string) bool { return anchorOf(token) == "" }) {
		return errors.New("a token needs a letter or a digit")
	}
	return checkGlobs(i.Paths)
}

// writes returns a key's in the room's order. The first holds it, until one replaces just that.
func writes(tx *store.Tx, space room.SpaceID, key string) (all []Entry) {
	holder := -1
	for _, seq := range index(tx, "keys").Under(named(space, key)) {
		e := Entry{Stored: tx.At(store.ReadSeq(seq)), Standing: Beaten}
		switch e.Item, _ = announced.Read(e.Event); {
		case holder < 0:
			holder, e.Standing, e.Version = len(all), Holds, 1
		case e.Replaces == all[holder].ID:
			all[holder].Standing = Replaced
			holder, e.Standing, e.Version = len(all), Holds, all[holder].Version+1
		}
		all = append(all, e)
	}
	return all
}

// Holder returns the entry that holds a key, if one does.
func Holder(tx *store.Tx, space room.SpaceID, key string) (Entry, bool) {
	for _, e := range writes(tx, space, key) {
		if e.Standing == Holds {
			return e.worded(tx), true
		}
	}
	return Entry{}, false
}

func (e Entry) worded(tx *store.Tx) Entry {
	said, _ := tx.Event(e.Target)
	m, _ := room.Said.Read(said.Event)
	if words, ok := strings.CutPrefix(m.Text, openings[e.Sort]); ok && said.Shown() && said.Device == e.Device && said.Stream == e.Stream && len(words) >= e.Length {
		e.Text = strings.ToValidUTF8(words[:e.Length], "")
	}
	return e
}

func entryAt(tx *store.Tx, seq store.Seq) Entry {
	e := Entry{Stored: tx.At(seq), Standing: Holds}
	if e.Item, _ = announced.Read(e.Event); e.Key != "" {
		for _, write := range writes(tx, e.Stream.Space, e.Key) {
			if write.ID == e.ID {
				e = write
			}
		}
	}
	return e.worded(tx)
}

// Newest returns up to some of a space's entries that arrived after one and that keep lets pass, oldest first.
func Newest(tx *store.Tx, space room.SpaceID, after store.Seq, limit int, keep func(Entry) bool) (entries []Entry, more bool) {
	for _, seq := range index(tx, "all").Down(slices.Concat(space[:], (after+1).Key()), store.Past(space[:])) {
		if e := entryAt(tx, store.ReadSeq(seq)); e.Text != "" && keep(e) {
			if more = len(entries) == limit; more {
				break
			}
			entries = append(entries, e)
		}
	}
	slices.Reverse(entries)
	return entries, more
}

// All returns a space's entries in order of arrival.
func All(tx *store.Tx, space room.SpaceID) []Entry {
	entries, _ := Newest(tx, space, 0, math.MaxInt, func(Entry) bool { return true })
	return entries
}

// Latest is the arrival of a space's newest entry.
func Latest(tx *store.Tx, space room.SpaceID) store.Seq {
	return last(index(tx, "all"), space[:])
}

func last(in store.Index, prefix []byte) store.Seq {
	for _, seq := range in.Down(prefix, store.Past(prefix)) {
		return store.ReadSeq(seq)
	}
	return 0
}

// Decided reports whether it is a decision that holds.
func (e Entry) Decided() bool { return e.Sort == Decision && e.Standing == Holds }

// Announce writes an entry, once for a key of the store's. To take a key that is held, it must expect the holder's version.
func Announce(tx *store.Tx, h room.Header, words string, item Item, expect int, once string) (Entry, error) {
	if e, again := tx.Written(once); again {
		stored, _ := tx.Event(e.ID)
		return entryAt(tx, stored.Seq), nil
	}
	words = strings.TrimSpace(words)
	item.Length = len(words)
	if err := cmp.Or(room.CheckText(words), item.sound()); err != nil {
		return Entry{}, err
	}
	holder, held := Holder(tx, h.Stream.Space, item.Key)
	switch who := tx.Rules().Speaker(holder.Header); {
	case item.Key == "" && expect != 0:
		return Entry{}, errors.New("say with --key what that is the version of")
	case !held && expect != 0:
		return Entry{}, fmt.Errorf("nothing holds the key %q here, so expect no version", item.Key)
	case held && expect != holder.Version && (holder.Text != "" || !tx.Has(holder.Target)):
		return Entry{}, fmt.Errorf("%s holds the key %q, at version %d; adopt theirs, or change it with --expect %[3]d. Quoted: %q", who, holder.Key, holder.Version, holder.Text)
	}
	// Those who were told the old words must be told the new.
	if item.Replaces = holder.ID; len(item.Paths)+len(item.Tokens) == 0 && holder.Text != "" {
		item.Paths, item.Tokens = holder.Paths, holder.Tokens
	}
	var about []string
	if item.Key != "" {
		about = append(about, fmt.Sprintf("key %s, version %d", code(item.Key), holder.Version+1))
	}
	if item.Unit != "" {
		about = append(about, "unit "+code(item.Unit))
	}
	for _, subject := range slices.Concat(item.Paths, item.Tokens) {
		about = append(about, code(subject))
	}
	return write(tx, h, room.Message{Text: strings.TrimSpace(words + "\n" + strings.Join(about, " · "))}, item, once)
}

func code(s string) string { return "`" + strings.ReplaceAll(s, "`", "'") + "`" }

func write(tx *store.Tx, h room.Header, m room.Message, item Item, once string) (Entry, error) {
	m.Text, m.Notice = openings[item.Sort]+m.Text, true
	said := room.Said.Draft(h, m)
	said.Insist = item.Sort == Lost
	message, err := tx.Write(said)
	if err != nil {
		return Entry{}, err
	}
	h.Thread, h.Target = message.Root(), message.ID
	d := announced.Draft(h, item).Keyed(once)
	d.Insist = said.Insist
	e, err := tx.Write(d)
	if err != nil {
		return Entry{}, err
	}
	stored, _ := tx.Event(e.ID)
	return entryAt(tx, stored.Seq), nil
}

// Follower tells of this machine's writes that turn out to have lost, as the agent of a name.
func Follower(speaker string) store.Follower {
	return store.Follower{
		Name: "ledger",
		Wants: func(c store.Change) bool {
			return c.Op == store.Shown && (c.Kind == announced.Kind() || c.Kind == room.Said.Kind() && opens(c.Event))
		},
		Act: func(tx *store.Tx, c store.Change) (err error) {
			for _, mine := range contested.All(tx) {
				if e, _ := tx.Event(mine); e.Shown() && e.Stream == c.Stream {
					err = errors.Join(err, tellIfBeaten(tx, entryAt(tx, e.Seq), speaker))
				}
			}
			if item, _ := announced.Read(c.Event); item.Key != "" {
				for _, e := range writes(tx, c.Stream.Space, item.Key) {
					if e.Device == tx.Device() && e.Standing == Beaten {
						err = errors.Join(err, tellIfBeaten(tx, e.worded(tx), speaker))
					}
				}
			}
			return err
		},
	}
}

func opens(e room.Event) bool {
	m, _ := room.Said.Read(e)
	return m.Notice
}

// contested holds this machine's beaten writes that wait for the winner's words to arrive.
var contested = store.NewTable[room.ID](store.Bound + "ledger.contested")

func tellIfBeaten(tx *store.Tx, e Entry, speaker string) error {
	once := "lost " + e.ID.String()
	winner, _ := Holder(tx, e.Stream.Space, e.Key)
	if !tx.Has(winner.Target) {
		contested.Put(tx, e.ID[:], e.ID)
		return nil
	}
	contested.Delete(tx, e.ID[:])
	if _, told := tx.Written(once); told || e.Standing != Beaten || e.Text == "" {
		return nil
	}
	// It quotes neither, as that would outlast their deletion.
	words := fmt.Sprintf("%s's write to the key %s. %s wrote to it first, while their machines were apart; adopt theirs, version %d.",
		tx.Rules().Speaker(e.Header), code(e.Key), tx.Rules().Speaker(winner.Header), winner.Version)
	m := room.Message{Text: words + " " + room.LinkToThread(winner.Target), Mentions: []room.Mention{{Person: cmp.Or(e.For, e.Person)}}}
	_, err := write(tx, room.Header{Stream: e.Stream, Thread: e.Thread, Agent: speaker}, m, Item{Sort: Lost, Paths: e.Paths, Tokens: e.Tokens, Replaces: winner.ID, Length: len(words)}, once)
	return err
}

// Line is an entry for an agent or a person to read.
func (e Entry) Line(tx *store.Tx) string {
	line := fmt.Sprintf("%s, %s: %s%q", tx.Rules().Speaker(e.Header), e.Said().Local().Format("2 Jan 15:04"), openings[e.Sort], e.Text)
	if winner, there := tx.Event(e.Replaces); e.Sort == Lost && there && winner.Stream == e.Stream && winner.Kind == announced.Kind() {
		line += fmt.Sprintf(" That is: %q", entryAt(tx, winner.Seq).Text)
	}
	switch {
	case e.Standing != Holds:
		line += fmt.Sprintf(" (key %q, %s)", e.Key, e.Standing)
	case e.Key != "":
		line += fmt.Sprintf(" (key %q, version %d)", e.Key, e.Version)
	}
	if subjects := slices.Concat(e.Paths, e.Tokens); len(subjects) > 0 {
		line += fmt.Sprintf(" About %q.", subjects)
	}
	return line
}
