// Package decide has one agent on each machine propose an answer to a question,
// and all rank each other's.
//
// A proposal stays on its machine, and only its salted hash is said, until the
// asking machine closes that phase. So none can be written with another in sight.
// The asking machine closes the reveals and the rankings in the same way, each
// time listing the events that counted, and the result is a function of those.
package decide

import (
	"cmp"
	"slices"

	"teamroom/agents"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	sealed   room.KindOf[room.ID]      = "decide.seal"
	revealed room.KindOf[reveal]       = "decide.reveal"
	ranked   room.KindOf[[]int]        = "decide.rank"
	closed   room.KindOf[closing]      = "decide.close"
	picked   room.KindOf[room.Mention] = "decide.pick"
)

// Kinds lists those that huddles' view must keep.
func Kinds() []room.Kind {
	return []room.Kind{sealed.Kind(), revealed.Kind(), ranked.Kind(), closed.Kind(), picked.Kind()}
}

// reveal opens a seal. The proposal is a message, so that it can be deleted.
type reveal struct {
	Salt    []byte  `cbor:"1,keyasint"`
	Message room.ID `cbor:"2,keyasint"`
}

// closing lists the events of a phase that counted: seals, reveals or rankings.
type closing struct {
	Counted []room.ID `cbor:"1,keyasint"`
}

// Phase is how far a decision has come.
type Phase int

// The phases.
const (
	Proposing Phase = iota
	Revealing
	Ranking
	Counted
)

// seal binds a proposal to its question and its writer, so that it cannot be copied.
func seal(question room.ID, by room.Mention, salt []byte, words string) room.ID {
	return room.Hash("proposal", question[:], by.Device[:], []byte(by.Agent), salt, []byte(words))
}

func writer(e room.Event) room.Mention {
	return room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}
}

// Proposal is one that was revealed in time, and matched its seal.
type Proposal struct {
	By      room.Mention
	Message room.ID
	// Points is its Borda count, from Ballots rankings.
	Points, Ballots int
}

// Decision is a question and all that has come of it.
type Decision struct {
	huddle.Huddle
	Phase Phase
	// Seals is those that counted, and Void the writers of those that were not opened as they were sealed.
	Seals     []room.Event
	Void      []room.Mention
	Proposals []Proposal
	// Picked is the asker's last word, if they have said one.
	Picked room.Mention
	// since is the event that began the phase, and offered is what would count if it closed now.
	since   room.Event
	offered []room.Event
}

// Fold returns a huddle's decision.
func Fold(tx *store.Tx, h huddle.Huddle) Decision {
	d := Decision{Huddle: h, since: h.Ask.Event}
	if asked := h.Tasks(proposeJob); len(asked) > 0 {
		d.since = asked[0].Ask.Event
	}
	d.offered = d.sound(tx)
	for _, e := range h.Events {
		if agent, ok := picked.Read(e); ok && e.Person == h.Ask.Person && e.Agent == "" {
			d.Picked = agent
		}
	}
	for _, e := range h.Events {
		c, ok := closed.Read(e)
		if !ok || e.Device != h.Ask.Device || d.Phase == Counted {
			continue
		}
		counted := slices.DeleteFunc(slices.Clone(d.offered), func(e room.Event) bool { return !slices.Contains(c.Counted, e.ID) })
		if len(counted) < len(c.Counted) {
			break // some are yet to arrive
		}
		d.take(counted)
		d.Phase, d.since = d.Phase+1, e
		d.offered = d.sound(tx)
	}
	return d
}

// sound returns each agent's first event of the phase, if it can count.
func (d Decision) sound(tx *store.Tx) (events []room.Event) {
	seen := map[room.Mention]bool{}
	for _, e := range d.Events {
		if by := writer(e); d.Phase < Counted && e.Kind == Kinds()[d.Phase] && !seen[by] {
			if seen[by] = true; d.fits(tx, e) {
				events = append(events, e)
			}
		}
	}
	return events
}

func (d Decision) fits(tx *store.Tx, e room.Event) bool {
	by := writer(e)
	switch d.Phase {
	case Proposing:
		return slices.ContainsFunc(d.Tasks(proposeJob), func(t agents.Turn) bool { return t.Agent == by })
	case Revealing:
		r, _ := revealed.Read(e)
		said, _ := tx.Event(r.Message)
		m, _ := room.Said.Read(said.Event)
		// One that was deleted since cannot be checked again; the asking machine did.
		return writer(said.Event) == by && said.Stream == e.Stream && slices.ContainsFunc(d.Seals, func(s room.Event) bool {
			sum, _ := sealed.Read(s)
			return writer(s) == by && (sum == seal(d.Ask.ID, by, r.Salt, m.Text) || said.Erased() && d.listed(e.ID))
		})
	}
	order, _ := ranked.Read(e)
	return d.index(by) >= 0 && slices.Equal(slices.Sorted(slices.Values(order)), d.others(by))
}

func (d Decision) listed(id room.ID) bool {
	return slices.ContainsFunc(d.Events, func(e room.Event) bool {
		c, _ := closed.Read(e)
		return e.Device == d.Ask.Device && slices.Contains(c.Counted, id)
	})
}

func (d *Decision) take(counted []room.Event) {
	switch d.Phase {
	case Proposing:
		d.Seals = counted
	case Revealing:
		for _, e := range counted {
			r, _ := revealed.Read(e)
			d.Proposals = append(d.Proposals, Proposal{By: writer(e), Message: r.Message})
		}
		for _, e := range d.Seals {
			if d.index(writer(e)) < 0 {
				d.Void = append(d.Void, writer(e))
			}
		}
	default:
		for _, e := range counted {
			order, _ := ranked.Read(e)
			for place, i := range order {
				d.Proposals[i].Points += len(order) - place
				d.Proposals[i].Ballots++
			}
		}
	}
}

func (d Decision) index(by room.Mention) int {
	return slices.IndexFunc(d.Proposals, func(p Proposal) bool { return p.By == by })
}

// others numbers the proposals that an agent ranks.
func (d Decision) others(by room.Mention) (all []int) {
	for i, p := range d.Proposals {
		if p.By != by {
			all = append(all, i)
		}
	}
	return all
}

// better orders by points a ballot. With every ballot in, that is by points; with
// one missing, its writer gains nothing by having ranked nobody.
func better(a, b Proposal) int {
	return cmp.Compare(b.Points*max(a.Ballots, 1), a.Points*max(b.Ballots, 1))
}

// Standing returns the proposals, the best first.
func (d Decision) Standing() []Proposal {
	return slices.SortedStableFunc(slices.Values(d.Proposals), better)
}

// Winners returns the one that was picked, or else those with the best count, once there is one.
func (d Decision) Winners() (best []room.Mention) {
	if d.Picked != (room.Mention{}) {
		return []room.Mention{d.Picked}
	}
	for _, p := range d.Standing() {
		if d.Phase == Counted && better(d.Standing()[0], p) == 0 {
			best = append(best, p.By)
		}
	}
	return best
}

func (p Proposal) words(tx *store.Tx) string {
	said, _ := tx.Event(p.Message)
	if _, shown := talk.Read(tx, said); !shown {
		return ""
	}
	m, _ := room.Said.Read(said.Event) // as it was sealed, whatever its edits
	return m.Text
}

// ProposalOf returns the words that an agent proposed. They are empty if it has no proposal, or that was deleted.
func (d Decision) ProposalOf(tx *store.Tx, agent room.Mention) string {
	at := d.index(agent)
	if at < 0 {
		return ""
	}
	return d.Proposals[at].words(tx)
}
