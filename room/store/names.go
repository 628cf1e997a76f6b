package store

import (
	"errors"
	"fmt"
	"sync"
)

// ErrNameTaken says that two tables, two views or two followers have one name.
// They would share their rows, or their place in the change log.
var ErrNameTaken = errors.New("its name is taken")

// nameSet is the names that are in use. Its zero value has none.
type nameSet struct{ names sync.Map }

// claim takes a name for a table, a view or a follower, and fails with ErrNameTaken if it is in use.
func (set *nameSet) claim(what, name string) error {
	if _, taken := set.names.LoadOrStore(name, struct{}{}); taken {
		return fmt.Errorf("the %s %q cannot be added, as %w", what, name, ErrNameTaken)
	}
	return nil
}

func (set *nameSet) release(name string) { set.names.Delete(name) }
