package approval

import (
	"reflect"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// An agent may be on a machine that its owner is not at. Its approvals go to
// their other machines as a live note, and a verdict comes back as an event,
// both in the stream that is theirs alone.

const (
	awaited room.KindOf[[]Approval] = "agent.approvals"
	decided room.KindOf[Verdict]    = "agent.verdict"
)

// A device's notes are bounded, so only the oldest approvals are published, and of a long one its start.
const (
	maxPublished        = 3
	maxPublishedDetail  = 8 << 10
	maxPublishedRequest = 1 << 10
)

// Publish tells the owner's other machines which approvals wait here, if that has changed. Only one goroutine may call it.
func (b *Broker) Publish() {
	var current []Approval
	for _, shown := range b.shown() {
		if len(current) < maxPublished {
			current = append(current, shown.shortened())
		}
	}
	own := room.OwnStream(b.store.Me().ID)
	switch {
	case current == nil && b.published != nil:
		b.live.Withdraw(own, awaited.Kind())
	case !reflect.DeepEqual(current, b.published):
		b.live.Post(awaited.Draft(room.Header{Stream: own}, current))
	}
	b.published = current
}

// shortened returns an approval as it goes to another machine: with no paths, and only the start of a long detail.
func (a Approval) shortened() Approval {
	a.Writes = make([]string, min(1, len(a.Writes)))
	if len(a.Detail) > maxPublishedDetail {
		a.Detail = a.Detail[:maxPublishedDetail]
		a.Prefixes = nil
		a.Cut = true
	}
	a.Detail = strings.ToValidUTF8(a.Detail, "�")
	a.Request = text.Head(a.Request, maxPublishedRequest)
	return a
}

// remote lists the approvals that wait on the owner's other machines.
func (b *Broker) remote() []Approval {
	var all []Approval
	for _, note := range b.live.Notes(awaited.Kind()) {
		if note.Person != b.store.Me().ID || note.Device == b.store.Device() {
			continue
		}
		if list, ok := awaited.Read(note); ok {
			all = append(all, list...)
		}
	}
	return all
}

// Follower carries out what the owner answers, and whom they stop trusting, on their other machines.
func (b *Broker) Follower() store.Follower {
	return store.Follower{
		Name: "agents.verdicts",
		Wants: func(c store.Change) bool {
			return c.Op == store.Shown && (c.Kind == decided.Kind() || c.Kind == distrusted.Kind())
		},
		Act: func(tx *store.Tx, c store.Change) error {
			if c.Person != tx.Me().ID || c.Stream != room.OwnStream(c.Person) || !tx.Rules().Active(c.Device) {
				return nil
			}
			if verdict, ok := decided.Read(c.Event); ok {
				b.apply(tx, verdict)
			}
			if ending, ok := distrusted.Read(c.Event); ok && c.Device != tx.Device() {
				ending.apply(tx)
			}
			return nil
		},
	}
}
