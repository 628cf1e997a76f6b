// Package named has the ordered list to which features add their handlers, workers, hooks and so on.
//
// A list is filled while the daemon or a team starts, and only read after that, so it has no lock.
package named

import (
	"fmt"
	"iter"
	"slices"
)

// List holds values, each under a name of its own. The zero value is empty.
type List[T any] struct {
	entries []entry[T]
	byName  map[string]T
}

type entry[T any] struct {
	order int
	name  string
	value T
}

// Add is AddAt with the order 0.
func (l *List[T]) Add(name string, value T) { l.AddAt(0, name, value) }

// AddAt adds a value after all that have the same order or a lower one.
// It panics if the name is taken, so that the mistake shows at start.
func (l *List[T]) AddAt(order int, name string, value T) {
	if _, taken := l.byName[name]; taken {
		panic(fmt.Sprintf("%q is registered twice as a %T", name, value))
	}
	if l.byName == nil {
		l.byName = map[string]T{}
	}
	l.byName[name] = value

	at := len(l.entries)
	for at > 0 && l.entries[at-1].order > order {
		at--
	}
	l.entries = slices.Insert(l.entries, at, entry[T]{order, name, value})
}

// Get returns the value with a name.
func (l *List[T]) Get(name string) (T, bool) {
	value, found := l.byName[name]
	return value, found
}

// All yields each name and value, in order.
func (l *List[T]) All() iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, e := range l.entries {
			if !yield(e.name, e.value) {
				return
			}
		}
	}
}
