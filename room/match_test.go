package room_test

import (
	"errors"
	"strings"
	"testing"

	"teamroom/room"
)

func TestATypedIDFitsExactlyOneThing(t *testing.T) {
	type machine struct{ name, id string }
	all := []machine{{"laptop", "beef0001"}, {"laptop", "beef0002"}, {"cafe", "0123abcd"}, {"server", "cafe0003"}}
	name := func(m machine) string { return m.name }
	id := func(m machine) string { return m.id }
	missing := errors.New("no such machine")
	outcome := func(m machine, err error) string {
		if err != nil {
			return err.Error()
		}
		return m.id
	}
	for _, c := range []struct{ typed, byID, byNameOrID string }{
		{"BEEF0002", "beef0002", "beef0002"},
		{"beef", "type more of the id", "type more of the id"},
		{"0", "0123abcd", "no such machine"},
		{"", "no such machine", "no such machine"},
		{"cafe", "cafe0003", "0123abcd"},
		{"Laptop", "no such machine", "one of the ids beef0001, beef0002"},
	} {
		if got := outcome(room.FindByID(all, c.typed, id, missing)); !strings.Contains(got, c.byID) {
			t.Errorf("the id %q gave %q", c.typed, got)
		}
		if got := outcome(room.FindByNameOrID(all, c.typed, name, id, missing)); !strings.Contains(got, c.byNameOrID) {
			t.Errorf("the name or id %q gave %q", c.typed, got)
		}
	}
}
