package api

import (
	"context"
	"slices"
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

// Delivery says who a message waits for, here or in the mailbox. It is zero for one that does not wait.
type Delivery struct {
	// Waiting says that no other machine has the message, though there is one that may. The mailbox, which cannot read it, is none.
	Waiting bool `json:"waiting,omitempty"`
	// For is the handles of the other people whose machines may have it. With none, it waits for another machine of yours.
	For []string `json:"waiting_for,omitempty"`
	// InMailbox says that it can be collected while this machine is off, by the people of MailedFor, or with none by yourself.
	InMailbox bool     `json:"in_mailbox,omitempty"`
	MailedFor []string `json:"in_mailbox_for,omitempty"`
	// MailboxFull says that the mailbox had no room for somebody's copy of a message that is Waiting, or of a file that waits.
	MailboxFull bool `json:"mailbox_full,omitempty"`
	// FileWaits says that somebody can have the message, but that a file of it has not gone to the mailbox.
	FileWaits bool `json:"file_waits,omitempty"`
}

// IsPending reports whether there is anything to say of the delivery.
func (d Delivery) IsPending() bool { return d.Waiting || d.InMailbox || d.FileWaits }

// NeedsThisMachine reports whether the message can reach nobody while this machine is off.
func (d Delivery) NeedsThisMachine() bool { return d.Waiting && !d.InMailbox }

// Words says how a message in a space stands, such as "waiting for sam or kim", or nothing if it does not wait.
func (d Delivery) Words(space string) string {
	if !d.IsPending() {
		return ""
	}
	var parts []string
	if d.InMailbox {
		parts = append(parts, "in the mailbox for "+nameAll(d.MailedFor))
	}
	if d.MailboxFull {
		parts = append(parts, "the mailbox is full")
	}
	if d.FileWaits {
		parts = append(parts, "a file waits on this machine")
	}
	unmailed := slices.DeleteFunc(slices.Clone(d.For), func(handle string) bool { return slices.Contains(d.MailedFor, handle) })
	if d.NeedsThisMachine() || len(unmailed) > 0 {
		parts = append(parts, "waiting for "+NameAny(unmailed, space))
	}
	return strings.Join(parts, "; ")
}

// NameAny names some other people in a space, of whom any one will do.
func NameAny(handles []string, space string) string {
	switch {
	case len(handles) <= maxNamed:
		return nameFew(handles, "or")
	case strings.HasPrefix(space, "@"):
		return "any of " + text.Count(len(handles), "person", "people")
	}
	return "anyone in " + text.Line(Label(space))
}

func nameAll(handles []string) string {
	if len(handles) > maxNamed {
		return text.Count(len(handles), "person", "people")
	}
	return nameFew(handles, "and")
}

func nameFew(handles []string, conjunction string) string {
	switch len(handles) {
	case 0:
		return "another machine of yours"
	case 1:
		return text.Line(handles[0])
	}
	last := len(handles) - 1
	return text.Line(strings.Join(handles[:last], ", ") + " " + conjunction + " " + handles[last])
}

// Undelivered counts the messages of one conversation, its threads included, that wait alike.
type Undelivered struct {
	// Team is set where the rows are of several teams.
	Team  string `json:"team,omitempty"`
	Space string `json:"space"`
	// Count stops at MaxCounted.
	Count int `json:"count"`
	// Deletions says that it counts those, of messages that others have or can collect.
	Deletions bool `json:"deletions,omitempty"`
	Delivery
}

func (u Undelivered) String() string {
	noun := "message"
	if u.Deletions {
		noun = "deletion"
	}
	subject := Counted(u.Count) + " " + noun + text.When(u.Count != 1, "s")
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
