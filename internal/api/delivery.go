package api

import (
	"context"
	"strings"
	"time"

	"teamroom/internal/base/text"
)

// ListUndelivered counts the messages that only this machine can deliver, in all teams that are on.
// It first waits a moment for any receipt that is on its way.
var ListUndelivered = Command[None, Undelivered]{Spec{Name: "list undelivered", Hidden: true, Repeatable: true, Always: true}}

const (
	// maxNamed is the most people that a message is said to wait for by name.
	maxNamed = 3
	// warningTime is the longest that a warning of undelivered messages may hold up a client that is ending.
	warningTime = 3 * time.Second
)

// Delivery says who a message waits for. It is zero for one that does not wait.
type Delivery struct {
	// Waiting says that no other machine has the message, though there is one that may.
	Waiting bool `json:"waiting,omitempty"`
	// For is the handles of the other people whose machines may have it. With none, it waits for another machine of yours.
	For []string `json:"waiting_for,omitempty"`
}

// Words says how a message in a space stands, such as "waiting for sam or kim", or nothing if it does not wait.
func (d Delivery) Words(space string) string {
	if !d.Waiting {
		return ""
	}
	return "waiting for " + d.AnyOf(space)
}

// AnyOf names those of whom one is enough for a message in a space to be delivered.
func (d Delivery) AnyOf(space string) string {
	last := len(d.For) - 1
	switch {
	case len(d.For) == 0:
		return "another machine of yours"
	case len(d.For) == 1:
		return text.Line(d.For[0])
	case len(d.For) <= maxNamed:
		return text.Line(strings.Join(d.For[:last], ", ") + " or " + d.For[last])
	case strings.HasPrefix(space, "@"):
		return "any of " + text.Count(len(d.For), "person", "people")
	}
	return "anyone in " + text.Line(Label(space))
}

// Undelivered counts the messages of one conversation, its threads included, that wait alike.
type Undelivered struct {
	// Team is set where the rows are of several teams.
	Team  string `json:"team,omitempty"`
	Space string `json:"space"`
	// Count stops at MaxCounted.
	Count int `json:"count"`
	Delivery
}

func (u Undelivered) String() string {
	subject := Counted(u.Count) + " messages"
	if u.Count == 1 {
		subject = "1 message"
	}
	words := u.Words(u.Space)
	place := text.Line(Label(u.Space))
	if !strings.HasPrefix(u.Space, "@") && !strings.HasSuffix(words, place) {
		subject += " in " + place
	}
	return subject + text.When(u.Team != "", " ("+text.Line(u.Team)+")") + ": " + words
}

// UndeliveredWarning returns the lines with which a client that is ending lists what only this machine can deliver.
// It starts and replaces no daemon, and is empty if nothing waits or the daemon cannot say.
func UndeliveredWarning(ctx context.Context, client Client) string {
	client.NoStart = true
	client.Build = Build{}
	client.Hint = nil
	ctx, cancel := context.WithTimeout(ctx, warningTime)
	defer cancel()
	waiting, err := ListUndelivered.List(ctx, client, None{})
	if err != nil || len(waiting) == 0 {
		return ""
	}
	return strings.Join(section(nil, "Not delivered yet:", waiting)[1:], "\n") + "\n"
}
