package notes

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Select returns the items with the numbers of a typed list, each once, or all if the list is empty.
func (n Notes) Select(numbers string) ([]Item, error) {
	if len(n.Items) == 0 {
		return nil, errors.New("that call has no action items; `teamroom call notes` has them written")
	}
	if numbers == "" {
		return n.Items, nil
	}
	var selected []Item
	for _, word := range people.SplitList(numbers) {
		number, err := strconv.Atoi(word)
		if err != nil || number < 1 || number > len(n.Items) {
			return nil, fmt.Errorf("there is no item %.20q; they go from 1 to %d", word, len(n.Items))
		}
		if !slices.ContainsFunc(selected, func(item Item) bool { return item.Number == number }) {
			selected = append(selected, n.Items[number-1])
		}
	}
	return selected, nil
}

// unticked holds the items that the owner leaves out when all are handed out.
var unticked = store.NewTable[bool]("notes.unticked")

// IsTicked reports whether an item goes when all are handed out, as it does until the owner says otherwise.
func IsTicked(tx *store.Tx, item Item) bool {
	leftOut, _ := unticked.Get(tx, item.ID[:])
	return !leftOut
}

// ToggleTick takes an item's tick away, or puts it back.
func ToggleTick(tx *store.Tx, item Item) { unticked.Put(tx, item.ID[:], IsTicked(tx, item)) }

// Place moves an item of the notes in a thread to another space, and keeps its old one as an alternative.
func Place(tx *store.Tx, in room.Header, key string, item Item, space room.SpaceID) error {
	if item.Handed() {
		return fmt.Errorf("item %d has been handed out", item.Number)
	}
	if !slices.ContainsFunc(Spaces(tx, in.Stream.Space), func(allowed rules.Space) bool { return allowed.ID == space }) {
		return fmt.Errorf("an item can go only to a space that everyone in %s can read, and that is not archived",
			spaces.Label(tx, in.Stream.Space))
	}
	item.Or = slices.DeleteFunc(append(item.Or, item.Space), func(other room.SpaceID) bool { return other == space })
	item.Space = space
	item.Why = tx.Me().Handle + " chose"
	return Add(tx, in, key, item)
}
