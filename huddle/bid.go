package huddle

import (
	"cmp"
	"context"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// bidTime is how long a machine that is up has to bid.
const bidTime = 3 * time.Second

// noKeeperPlans is the last words of a huddle that asks for a plan first, if no machine could hold it until that is approved.
const noKeeperPlans = "Nothing was started: the machines that have the project run an older teamroom, which cannot wait for a plan's " +
	"approval. Have one upgraded, or name your own folder with `teamroom space add`. `teamroom say` starts a goal with no approval."

// bid is a machine's answer, for those of its agents that would take a task.
type bid struct {
	Offers []offer `cbor:"1,keyasint,omitempty"`
	Free   int     `cbor:"2,keyasint,omitzero"`
	// Has is a sample of its checkout's commits, if the sort needs the project.
	Has []string `cbor:"3,keyasint,omitempty"`
}

type offer struct {
	Agent  string `cbor:"1,keyasint"`
	Folder bool   `cbor:"2,keyasint,omitzero"`
	Open   int    `cbor:"3,keyasint,omitzero"`
}

// Bid is one agent's.
type Bid struct {
	Agent      room.Mention
	Folder     bool
	Free, Open int
	Has        []string
	event      room.ID
}

// bids ranks the agents that were named and have bid: the space's lead, then who
// has the folder, most free slots and fewest open tasks, then who bid first.
func (h Huddle) bids(sort Sort) (all []Bid, bidden map[room.DeviceID]bool) {
	named, bidden := agents.Named(h.Ask.Event), map[room.DeviceID]bool{}
	for _, e := range h.Events {
		b, ok := bade.Read(e)
		if !ok || bidden[e.Device] {
			continue
		}
		bidden[e.Device] = true
		for _, agent := range named {
			i := slices.IndexFunc(b.Offers, func(o offer) bool { return agent == room.Mention{Person: e.Person, Agent: o.Agent, Device: e.Device} })
			if i >= 0 && (b.Offers[i].Folder || !sort.NeedsProject) {
				all = append(all, Bid{agent, b.Offers[i].Folder, b.Free, b.Offers[i].Open, b.Has, e.ID})
			}
		}
	}
	first := func(is bool) int { return map[bool]int{true: -1}[is] }
	leads := func(b Bid) int { return first(b.Agent.Person == h.Lead.Person && b.Agent.Agent == h.Lead.Agent) }
	slices.SortStableFunc(all, func(a, b Bid) int {
		return cmp.Or(leads(a)-leads(b), first(a.Folder)-first(b.Folder), cmp.Compare(b.Free, a.Free), cmp.Compare(a.Open, b.Open))
	})
	return all, bidden
}

// counted returns the bids of a close, or none until all of them are here.
func (h Huddle) counted(c closing) []Bid {
	for _, id := range c.Bids {
		if !slices.ContainsFunc(h.Bids, func(b Bid) bool { return b.event == id }) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(h.Bids), func(b Bid) bool { return !slices.Contains(c.Bids, b.event) || slices.Contains(c.Less, b.Agent) })
}

// bid answers for this machine's agents, if they were named and it has not.
// Unless its sort has NoLateBids, a huddle takes bids for as long as it goes on.
func (s *Seat) bid(ctx context.Context) error {
	if s.Bidden[s.Store.Device()] || s.sort.NoLateBids && len(s.closes) > 0 {
		return nil
	}
	mine := slices.DeleteFunc(agents.Named(s.Ask.Event), func(m room.Mention) bool { return m.Device != s.Store.Device() })
	if len(mine) == 0 {
		return nil
	}
	folder, err := s.folder()
	if err != nil {
		return err
	}
	b := bid{Free: s.Agents.Free()}
	if s.sort.NeedsProject && folder != "" {
		project, err := s.Agents.Projects.Open(ctx, folder)
		if err != nil {
			folder = ""
		} else {
			b.Has = worktree.Sample(ctx, s.Git, project, worktree.DefaultBranch(ctx, s.Git, project))
		}
	}
	return s.Store.Update(func(tx *store.Tx) error {
		me, listed := tx.Me().ID, roster.List(tx)
		for _, m := range mine {
			if s.MayAsk(tx, m) && slices.Contains(listed, m) && (s.Ask.Person == me || agents.Budget(tx) > 0) {
				b.Offers = append(b.Offers, offer{m.Agent, folder != "" && !tx.Rules().Restraint(me, m.Agent).AnswersOnly(), agents.Load(tx, m.Agent)})
			}
		}
		d := bade.Draft(s.Header(), b).Keyed(s.Key("bid"))
		d.Insist = true
		_, err := tx.Write(d)
		return err
	})
}

func (s *Seat) folder() (string, error) {
	return store.Read(s.Store, func(tx *store.Tx) string { return workspace.Folder(tx, s.Ask.Stream.Space) })
}

// MayAsk reports whether an agent's rules and its usage limit let it be asked in the huddle now.
func (h Huddle) MayAsk(tx *store.Tx, agent room.Mention) bool {
	if roster.AtLimit(tx, agent) {
		return false
	}
	return roster.MayAsk(tx, h.Ask.Stream.Space, agent) == nil && tx.Rules().MayAsk(h.Ask.Person, agent.Person, agent.Agent) == rules.Counts
}

// close ends the bidding on the asking machine, once all that are up have bid or their time is.
func (s *Seat) close() error {
	var awaited, asleep bool
	for _, m := range agents.Named(s.Ask.Event) {
		if !s.Bidden[m.Device] {
			asleep, awaited = true, awaited || s.Online[m.Device] || m.Device == s.Store.Device()
		}
	}
	if awaited && !s.Waited(s.Ask.Event, bidTime) {
		return nil
	}
	none := cmp.Or(s.sort.NoBids,
		"None of those agents can take this now: they are paused, closed to you, at their usage limit or out of turns for today.")
	switch {
	case len(s.Bids) > 0:
		return s.Store.Update(s.chooseOrEnd)
	case s.sort.Quiet:
		none = ""
	case asleep:
		return s.Tell("asleep", "No machine that could take this has answered. It starts when one does.")
	}
	return s.Store.Update(func(tx *store.Tx) error { return s.End(tx, none) })
}

// chooseOrEnd closes the bidding on all bids. But where the lead's machine is to keep the huddle, and to hold
// it until a plan is approved, an older machine may not lead: it would go ahead at once.
func (s *Seat) chooseOrEnd(tx *store.Tx) error {
	leadKeeps := s.sort.NeedsProject && workspace.Folder(tx, s.Ask.Stream.Space) == ""
	if !leadKeeps || !s.Ask.Request.Plan {
		return s.choose(tx, s.Bids)
	}
	able := slices.DeleteFunc(slices.Clone(s.Bids), func(b Bid) bool { return !roster.Plans(tx, b.Agent.Device) })
	if len(able) == 0 {
		return s.End(tx, noKeeperPlans)
	}
	return s.choose(tx, able)
}

// choose closes the bidding on some bids, and asks at once for what follows from that.
func (s *Seat) choose(tx *store.Tx, bids []Bid) error {
	c := closing{Lead: s.Lead, Keeps: workspace.Folder(tx, s.Ask.Stream.Space) != ""}
	for _, b := range s.Bids {
		if slices.ContainsFunc(bids, func(x Bid) bool { return x.Agent == b.Agent }) {
			c.Bids = append(c.Bids, b.event)
		} else {
			c.Less = append(c.Less, b.Agent)
		}
	}
	if _, err := tx.Write(closed.Draft(s.Header(), c).Keyed(s.Key("close", len(s.closes)))); err != nil {
		return err
	}
	now, _ := s.Fold(tx, s.Ask.ID)
	if begin := s.sort.Begin; begin != nil {
		return begin(tx, now)
	}
	return nil
}
