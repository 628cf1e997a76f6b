package agents

import (
	"slices"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

const (
	// shownToDo is how many items of a to-do list are shown.
	shownToDo = 8
	// maxLineBytes bounds a line of maxStep columns, as some characters take no column.
	maxLineBytes = 4 * maxStep
)

// ToDo is the part of an agent's to-do list that is around the item at which it works.
type ToDo struct {
	Items []ToDoItem `cbor:"1,keyasint,omitempty"`
	// Done and Total count the items of the whole list.
	Done  int `cbor:"2,keyasint,omitzero"`
	Total int `cbor:"3,keyasint,omitzero"`
}

// ToDoItem is a line of a ToDo.
type ToDoItem struct {
	Text  string           `cbor:"1,keyasint"`
	State driver.ToDoState `cbor:"2,keyasint"`
}

// toDoOf returns the part of a list that is shown. Its texts are neither masked nor cut yet.
func toDoOf(list []driver.ToDoItem) ToDo {
	toDo := ToDo{Total: len(list)}
	for _, item := range list {
		if item.State == driver.Done {
			toDo.Done++
		}
	}
	current := slices.IndexFunc(list, func(item driver.ToDoItem) bool { return item.State == driver.InProgress })
	if current < 0 {
		current = toDo.Done
	}
	const shownBefore = 2
	first := max(0, min(current-shownBefore, len(list)-shownToDo))
	for _, item := range list[first:min(len(list), first+shownToDo)] {
		toDo.Items = append(toDo.Items, ToDoItem{Text: text.Head(item.Text, text.LookBehind), State: item.State})
	}
	return toDo
}

// shown returns the list masked, and then cut to size.
func (t ToDo) shown(secrets text.Secrets) ToDo {
	items := t.Items[:min(len(t.Items), shownToDo)]
	t.Items = nil
	for _, item := range items {
		t.Items = append(t.Items, ToDoItem{Text: clipLine(secrets.Mask(item.Text)), State: item.State})
	}
	return t
}

// clipLine cuts a masked text to one line of a live note.
func clipLine(line string) string { return text.Head(text.Clip(line, maxStep), maxLineBytes) }
