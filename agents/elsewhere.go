package agents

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

	// A device's notes are bounded, so only the oldest approvals go, and of a long one its start.
	maxShared, maxSharedDetail = 3, 8 << 10
	maxSharedRequest           = 1 << 10
)

func (a *Agents) share() {
	var now []Approval
	for _, p := range a.shown() {
		if len(now) < maxShared {
			now = append(now, p.shortened())
		}
	}
	if own := room.OwnStream(a.store.Me().ID); now == nil && a.shared != nil {
		a.live.Withdraw(own, awaited.Kind())
	} else if !reflect.DeepEqual(now, a.shared) {
		a.live.Post(awaited.Draft(room.Header{Stream: own}, now))
	}
	a.shared = now
}

// shortened returns an approval as it goes to another machine: with no paths, and only the start of a long detail.
func (p Approval) shortened() Approval {
	p.Writes = make([]string, min(1, len(p.Writes)))
	if len(p.Detail) > maxSharedDetail {
		p.Detail, p.Prefixes, p.Cut = p.Detail[:maxSharedDetail], nil, true
	}
	p.Detail = strings.ToValidUTF8(p.Detail, "�")
	p.Request = text.Head(p.Request, maxSharedRequest)
	return p
}

func (a *Agents) elsewhere() (all []Approval) {
	for _, note := range a.live.Notes(awaited.Kind()) {
		if list, _ := awaited.Read(note); note.Person == a.store.Me().ID && note.Device != a.store.Device() {
			all = append(all, list...)
		}
	}
	return all
}

// verdictFollower obeys what the owner answers, and whom they stop trusting, on their other machines.
func (a *Agents) verdictFollower() store.Follower {
	return store.Follower{
		Name: "agents.verdicts",
		Wants: func(c store.Change) bool {
			return c.Op == store.Shown && (c.Kind == decided.Kind() || c.Kind == distrusted.Kind())
		},
		Act: func(tx *store.Tx, c store.Change) error {
			if c.Person != tx.Me().ID || c.Stream != room.OwnStream(c.Person) || !tx.Rules().Active(c.Device) {
				return nil
			}
			if v, ok := decided.Read(c.Event); ok {
				a.obey(tx, v)
			}
			if d, ok := distrusted.Read(c.Event); ok && c.Device != tx.Device() {
				d.apply(tx)
			}
			return nil
		},
	}
}
