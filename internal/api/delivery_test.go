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

func TestAMessageInTheMailboxSaysForWhom(t *testing.T) {
	sam, both := []string{"sam"}, []string{"kim", "sam"}
	for want, delivery := range map[string]api.Delivery{
		"in the mailbox for kim and sam":              {Waiting: true, For: both, InMailbox: true, MailedFor: both},
		"in the mailbox for sam":                      {InMailbox: true, MailedFor: sam},
		"in the mailbox for sam; waiting for kim":     {Waiting: true, For: both, InMailbox: true, MailedFor: sam},
		"in the mailbox for another machine of yours": {Waiting: true, InMailbox: true},
		"in the mailbox for 4 people":                 {InMailbox: true, MailedFor: strings.Fields("kim mia sam theo")},
		"the mailbox is full; waiting for sam":        {Waiting: true, For: sam, MailboxFull: true},
		"":                                            {},
	} {
		if got := delivery.Words("plans"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
