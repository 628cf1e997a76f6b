package approval

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room/store"
)

func TestAnAmbiguousIDRevokesNothing(t *testing.T) {
	rin := crew.Found(t, "rin")
	// Of seventeen ids, two begin with the same hex digit.
	const count = 17
	var shared string
	seen := map[byte]bool{}
	err := rin.Update(func(tx *store.Tx) error {
		for i := range count {
			s := Standing{Host: fmt.Sprint("host-", i, ".invalid")}
			s.save(tx)
			id := s.ID().String()
			if seen[id[0]] {
				shared = id[:1]
			}
			seen[id[0]] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	err = rin.Update(func(tx *store.Tx) error { _, err := Revoke(tx, shared); return err })
	if left := crew.Look(rin, Standings); err == nil || !strings.Contains(err.Error(), "type more of the id") || len(left) != count {
		t.Errorf("it gave %v, and left %d of %d", err, len(left), count)
	}
}
