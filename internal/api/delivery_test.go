package api_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
)

func TestUndeliveredMessagesNameAFewPeopleOrTheirSpace(t *testing.T) {
	for _, c := range []struct {
		space, people string
		count         int
		want          string
	}{
		{"@sam", "sam", 1, "1 message: waiting for sam"},
		{"plans", "kim sam theo", 2, "2 messages in #plans: waiting for kim, sam or theo"},
		{"general", "kim mia sam theo", api.MaxCounted, "999+ messages: waiting for anyone in #general"},
		{"@kim,mia,sam,theo", "kim mia sam theo", 1, "1 message: waiting for any of 4 people"},
		{"notes", "", 1, "1 message in #notes: waiting for another machine of yours"},
	} {
		row := api.Undelivered{Space: c.space, Count: c.count, Delivery: api.Delivery{Waiting: true, For: strings.Fields(c.people)}}
		if row.String() != c.want {
			t.Errorf("got %q, want %q", row, c.want)
		}
	}
}
