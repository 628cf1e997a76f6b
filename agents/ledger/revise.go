package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// nothing, in place of a person's units or files, takes theirs away.
const nothing = "none"

// Revision is a change to a plan, as it was typed. Whoever it does not name keeps their slice.
// A person's first pair in a list replaces what they had, and any further pair adds to that.
type Revision struct {
	// Units has pairs PERSON=UNITS, and Files has pairs PERSON=GLOBS.
	Units, Files []string
	// Contract, if it is not empty, is proposed in place of the plan's.
	Contract string
	// ReadGlobs reads what follows the = of a pair in Files.
	ReadGlobs func(typed ...string) ([]string, error)
}

// PairError is a pair of a Revision that has no =.
type PairError string

func (e PairError) Error() string { return fmt.Sprintf("give %.40q as PERSON=...", string(e)) }

// Revise writes the plan that a revision makes of the work's, once for a key.
func (w Work) Revise(tx *store.Tx, revision Revision, once string) error {
	w.Contract = cmp.Or(revision.Contract, w.Contract)
	w.Slices = slices.Clone(w.Slices)

	readUnits := func(typed ...string) ([]string, error) { return strings.Split(strings.Join(typed, ","), ","), nil }
	if err := w.assign(tx, revision.Units, readUnits, func(slice *Slice) *[]string { return &slice.Units }); err != nil {
		return err
	}
	if err := w.assign(tx, revision.Files, revision.ReadGlobs, func(slice *Slice) *[]string { return &slice.Files }); err != nil {
		return err
	}
	return w.Replan(tx, once)
}

// assign puts what read makes of each pair into one list of that person's slice, which field picks.
func (w *Work) assign(tx *store.Tx, pairs []string, read func(...string) ([]string, error), field func(*Slice) *[]string) error {
	replaced := map[room.PersonID]bool{}
	for _, pair := range pairs {
		person, value, err := w.readPair(tx, pair)
		if err != nil {
			return err
		}
		parts, err := read(value)
		if err != nil {
			return err
		}

		list := field(w.sliceOf(person))
		if !replaced[person] {
			replaced[person] = true
			*list = nil
		}
		if value == nothing {
			continue
		}
		for _, part := range parts {
			if line := text.Line(part); line != "" {
				*list = append(*list, line)
			}
		}
	}
	return nil
}

// readPair splits PERSON=VALUE. The person must be in the work's space.
func (w *Work) readPair(tx *store.Tx, pair string) (room.PersonID, string, error) {
	name, value, paired := strings.Cut(pair, "=")
	if !paired {
		return room.PersonID{}, "", PairError(pair)
	}
	person, err := people.Find(tx.Rules(), strings.TrimSpace(name))
	if err != nil {
		return room.PersonID{}, "", err
	}
	if !spaces.MayRead(tx, person.ID, w.Stream.Space) {
		return room.PersonID{}, "", fmt.Errorf("%s is not in %s", person.Handle, spaces.Label(tx, w.Stream.Space))
	}
	return person.ID, strings.Trim(value, `'"`), nil
}

// sliceOf returns a person's slice, and adds an empty one if they have none.
func (w *Work) sliceOf(person room.PersonID) *Slice {
	at := slices.IndexFunc(w.Slices, func(slice Slice) bool { return slice.Person == person })
	if at < 0 {
		at = len(w.Slices)
		w.Slices = append(w.Slices, Slice{Person: person})
	}
	return &w.Slices[at]
}

// WorkOf returns the thread of the newest open work that an announcement is a part of, or zero. A finished unit belongs
// to the work that has that unit, and an intent to the work of which its person has a slice. A decision is for the whole space.
func WorkOf(tx *store.Tx, space room.SpaceID, item Item) room.ID {
	if item.Sort == Decision {
		return room.ID{}
	}
	concerns := func(slice Slice) bool {
		hasUnit := slices.ContainsFunc(slice.Units, func(unit string) bool { return strings.EqualFold(unit, item.Unit) })
		return hasUnit || item.Unit == "" && slice.Person == item.For
	}
	for _, work := range Works(tx, space) {
		if slices.ContainsFunc(work.Slices, concerns) {
			return work.Thread
		}
	}
	return room.ID{}
}
