package agents

import (
	"reflect"
	"strings"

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
)

func (a *Agents) share() {
	var now []Approval
	for _, b := range a.waiting() {
		if p := b.Approval; len(now) < maxShared {
			if p.Writes = make([]string, min(1, len(p.Writes))); len(p.Detail) > maxSharedDetail {
				p.Detail, p.Cut = p.Detail[:maxSharedDetail], true
			}
			p.Detail = strings.ToValidUTF8(p.Detail, "�")
			now = append(now, p)
		}
	}
	if own := room.OwnStream(a.store.Me().ID); now == nil && a.shared != nil {
		a.live.Withdraw(own, awaited.Kind())
	} else if !reflect.DeepEqual(now, a.shared) {
		a.live.Post(awaited.Draft(room.Header{Stream: own}, now))
	}
	a.shared = now
}

func (a *Agents) elsewhere() (all []Approval) {
	for _, note := range a.live.Notes(awaited.Kind()) {
		if list, _ := awaited.Read(note); note.Person == a.store.Me().ID && note.Device != a.store.Device() {
			all = append(all, list...)
		}
	}
	return all
}

func (a *Agents) verdictFollower() store.Follower {
	return store.Follower{
		Name:  "agents.verdicts",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && c.Kind == decided.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			if v, ok := decided.Read(c.Event); ok && c.Person == tx.Me().ID && c.Stream == room.OwnStream(c.Person) && tx.Rules().Active(c.Device) {
				a.obey(tx, v)
			}
			return nil
		},
	}
}
