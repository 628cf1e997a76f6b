package notes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// form is the notes as an agent writes them. Items that there were before keep their places.
type form struct {
	Summary string
	Items   []struct {
		Text, Space, Why string
		Or               []string
		Needs            []int
		DoneWhen         string `json:"done_when"`
	}
}

func (f form) Validate() error {
	if strings.TrimSpace(f.Summary) == "" || len(f.Items) > MaxItems {
		return fmt.Errorf("it needs a summary, and may have at most %d items", MaxItems)
	}
	for i, item := range f.Items {
		if strings.TrimSpace(item.Text) == "" || slices.ContainsFunc(item.Needs, func(n int) bool { return n < 1 || n > len(f.Items) }) {
			return fmt.Errorf("item %d has no text, or needs one that there is not", i+1)
		}
	}
	free := map[int]bool{}
	for range f.Items {
		for i, item := range f.Items {
			free[i+1] = !slices.ContainsFunc(item.Needs, func(n int) bool { return !free[n] })
		}
	}
	if slices.Contains(slices.Collect(maps.Values(free)), false) {
		return errors.New("its items wait for each other in a circle")
	}
	return nil
}

func nameOf(s rules.Space) string { return cmp.Or(s.Name, "here") }

// Brief is what an agent is asked for the notes of a thread.
func Brief(tx *store.Tx, in room.Header) string {
	brief := `Write this call's notes. Answer with just this JSON: {"summary":"what was decided, in a few sentences","items":[{"text":"something that is to be done",` +
		`"space":"the name of the space that it belongs in","why":"a few words on why there","or":[other spaces, only if it is close],` +
		`"needs":[the numbers, from 1, of items that must be done first],"done_when":"…"}]}` + "\nThe spaces, quoted:"
	for _, s := range Spaces(tx, in.Stream.Space) {
		brief += fmt.Sprintf("\n%q: %q", nameOf(s), s.Purpose)
	}
	for i, item := range Of(tx, in.Stream.Space, in.Thread).Items {
		if i == 0 {
			brief += "\nThese items are there already. Begin your list with them, in this order, each reworded as something to do:"
		}
		brief += fmt.Sprintf("\n%d. %q", item.Number, item.Text)
	}
	return brief
}

// Vet says what is wrong with an agent's answer to that.
func Vet(answer string) error {
	_, err := text.ReadForm[form](answer)
	return err
}

// Take writes the items of an answer to a task, and returns the notes as a message.
func Take(tx *store.Tx, in room.Header, task room.ID, answer string) (string, error) {
	f, _ := text.ReadForm[form](answer)
	spaces, before, l := Spaces(tx, in.Stream.Space), Of(tx, in.Stream.Space, in.Thread).Items, listing{Task: task}
	find := func(name string) (room.SpaceID, bool) {
		i := slices.IndexFunc(spaces, func(s rules.Space) bool { return room.SameName(name, nameOf(s)) })
		if i < 0 {
			return in.Stream.Space, false
		}
		return spaces[i].ID, true
	}
	id := func(i int) room.ID {
		if i < len(before) {
			return before[i].ID
		}
		return room.Hash("item", task[:], fmt.Append(nil, i))
	}
	for i, written := range f.Items {
		item := Item{ID: id(i), Text: text.Clip(written.Text, MaxText), DoneWhen: text.Clip(written.DoneWhen, MaxText)}
		var known bool
		if item.Space, known = find(written.Space); known {
			item.Why = text.Clip(written.Why, MaxText)
		}
		for _, name := range written.Or[:min(len(written.Or), 3)] {
			if other, known := find(name); known && other != item.Space {
				item.Or = append(item.Or, other)
			}
		}
		for _, n := range slices.Compact(slices.Sorted(slices.Values(written.Needs))) {
			item.Needs = append(item.Needs, id(n-1))
		}
		l.Items = append(l.Items, item)
	}
	d := listed.Draft(in, l).Keyed("items " + task.String())
	d.Insist = true
	_, err := tx.Write(d)
	return heading + strings.TrimSpace(f.Summary) + Of(tx, in.Stream.Space, in.Thread).List(tx), err
}
