package sync

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// naive is the simulation's model of a room: one walk through the events in
// order, with plain maps and no past. Of package rules it takes only which
// rules count, and it checks that the writers of those had the right.
type naive struct {
	t        *testing.T
	role     map[room.PersonID]rules.Role
	quiet    map[room.PersonID]int64
	active   map[room.DeviceID]bool
	owner    map[room.DeviceID]room.PersonID
	switched map[string]bool
	spaces   map[room.SpaceID]*naiveSpace
	// entered and confined are the rules that last let a person in and made them
	// a guest. A seat given by someone who had not got so far is stale.
	entered, confined map[room.PersonID]room.Clock
	clocks            map[room.ID]room.Clock
	events            []room.Event
	counts            map[room.ID]bool
}

type naiveSpace struct {
	private, direct, archived, closed, adminsPost bool
	seats                                         map[room.PersonID]room.Clock
}

func eventsOf(all []store.Stored) (events []room.Event) {
	for _, e := range all {
		events = append(events, e.Event)
	}
	return events
}

func foldNaively(t *testing.T, all []store.Stored) *naive {
	n := &naive{
		t: t, role: map[room.PersonID]rules.Role{}, quiet: map[room.PersonID]int64{}, active: map[room.DeviceID]bool{},
		owner: map[room.DeviceID]room.PersonID{}, spaces: map[room.SpaceID]*naiveSpace{}, counts: map[room.ID]bool{},
		entered: map[room.PersonID]room.Clock{}, confined: map[room.PersonID]room.Clock{}, clocks: map[room.ID]room.Clock{},
		switched: map[string]bool{"member post": true, "member react": true, "member pin": true, "guest post": true, "guest react": true},
	}
	// Of talk and a rule with one clock, the talk goes first; and a space's rule
	// goes before the team's.
	slices.SortFunc(all, func(a, b store.Stored) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(b.Stream.Part, a.Stream.Part), a.Compare(b.Event))
	})
	n.events = eventsOf(all)
	for _, e := range all {
		// A direct conversation has no beginning: any of its people may open it, at any time.
		if e.Kind == rules.DirectOpened.Kind() && e.Held == rules.Counts {
			n.applyToSpace(e.Event)
		}
	}
	for _, e := range all {
		switch {
		case !e.IsRule():
			n.counts[e.ID] = n.judge(e.Event)
		case e.Stream.Part == room.TeamRules:
			if n.clocks[e.ID] = e.Clock; e.Held == rules.Counts {
				n.applyToTeam(e.Event)
			} else {
				n.excuse(e, all)
			}
		case e.Held == rules.Counts:
			n.applyToSpace(e.Event)
		}
	}
	return n
}

// excuse checks that a voided rule had a removal to void it, which had not seen it.
func (n *naive) excuse(e store.Stored, all []store.Stored) {
	if !strings.Contains(string(e.Held), "being removed") {
		return
	}
	var saw func(id room.ID) bool
	asked := map[room.ID]bool{}
	saw = func(id room.ID) bool {
		i := slices.IndexFunc(all, func(other store.Stored) bool { return other.ID == id })
		was := asked[id]
		asked[id] = true
		return id == e.ID || !was && i >= 0 && slices.ContainsFunc(all[i].Parents, saw)
	}
	for _, cut := range all {
		removal, _ := rules.Removed.Read(cut.Event)
		casting, _ := rules.Cast.Read(cut.Event)
		revocation, _ := rules.Revoked.Read(cut.Event)
		clear(asked)
		if (removal.Person == e.Person || casting.Person == e.Person && casting.Was == rules.Admin || revocation.Device == e.Device) && cut.Compare(e.Event) > 0 && !saw(cut.ID) {
			return
		}
	}
	n.t.Fatalf("%s %s is void, though no removal missed it", e.Kind, e.ID.Short())
}

func (n *naive) require(e room.Event, ok bool) {
	if !ok {
		n.t.Fatalf("%s %s counts, though its writer had no right to it", e.Kind, e.ID.Short())
	}
}

func (n *naive) may(e room.Event, sw rules.Switch) bool {
	role := n.role[e.Person]
	return role == rules.Admin || e.Wall >= n.quiet[e.Person] && n.switched[string(role)+" "+string(sw)]
}

func (n *naive) applyToTeam(e room.Event) {
	admin := n.role[e.Person] == rules.Admin
	n.require(e, e.Team.IsZero() || n.active[e.Device] && n.role[e.Person] != "")
	if e.Kind == rules.Founded.Kind() {
		n.role[e.Person], n.active[e.Device], n.owner[e.Device] = rules.Admin, true, e.Person
	}
	if a, ok := rules.Admitted.Read(e); ok {
		n.require(e, n.may(e, rules.Invite))
		p := cmp.Or(n.owner[a.Consent.Device], room.PersonOf(a.Consent.Device))
		n.role[p], n.quiet[p], n.entered[p], n.active[a.Consent.Device], n.owner[a.Consent.Device] = rules.Member, 0, e.Clock, true, p
		if a.Guest || n.role[e.Person] == rules.Guest {
			n.role[p] = rules.Guest
		}
	}
	if p, ok := rules.Paired.Read(e); ok {
		n.active[p.Device], n.owner[p.Device] = true, e.Person
	}
	if r, ok := rules.Revoked.Read(e); ok {
		n.require(e, n.owner[r.Device] == e.Person)
		n.active[r.Device] = false
	}
	if c, ok := rules.Cast.Read(e); ok && n.role[c.Person] != "" && n.role[c.Person] != c.Role {
		n.require(e, admin || n.may(e, rules.Guests) && c.Role != rules.Admin && n.role[c.Person] != rules.Admin)
		if n.role[c.Person], n.confined[c.Person] = c.Role, e.Clock; c.Role == rules.Admin {
			n.quiet[c.Person] = 0
		}
	}
	if r, ok := rules.Removed.Read(e); ok {
		n.require(e, admin || r.Person == e.Person)
		n.role[r.Person] = ""
	}
	if o, ok := rules.TimedOut.Read(e); ok {
		n.require(e, n.may(e, rules.Moderate))
		n.quiet[o.Person] = o.Until
	}
	if s, ok := rules.Switched.Read(e); ok {
		n.require(e, admin)
		n.switched[string(s.Role)+" "+string(s.Switch)] = s.On
	}
	if !slices.Contains(slices.Collect(maps.Values(n.role)), rules.Admin) {
		n.t.Fatalf("after %s %s the team has no admin", e.Kind, e.ID.Short())
	}
}

func (n *naive) applyToSpace(e room.Event) {
	var seen room.Clock
	for _, parent := range e.Parents {
		seen = max(seen, n.clocks[parent])
	}
	sp := n.spaces[e.Stream.Space]
	if c, ok := rules.SpaceCreated.Read(e); ok {
		sp = &naiveSpace{private: c.Private, seats: map[room.PersonID]room.Clock{e.Person: seen}}
		for _, p := range c.People {
			sp.seats[p] = seen
		}
	} else if d, ok := rules.DirectOpened.Read(e); ok {
		sp = &naiveSpace{private: true, direct: true, seats: map[room.PersonID]room.Clock{}}
		for _, p := range d.People {
			sp.seats[p] = rules.Now
		}
	} else {
		n.require(e, n.active[e.Device] && n.reads(e.Person, e.Stream) && !sp.direct && (!sp.closed || e.Kind == rules.Seated.Kind()))
	}
	n.spaces[e.Stream.Space] = sp
	if s, ok := rules.Seated.Read(e); ok {
		if delete(sp.seats, s.Person); s.In {
			sp.seats[s.Person] = seen
		}
	}
	if a, ok := rules.Archived.Read(e); ok {
		n.require(e, n.may(e, rules.Archive))
		sp.archived = a.On
	}
	if p, ok := rules.Posted.Read(e); ok {
		n.require(e, n.role[e.Person] == rules.Admin)
		sp.adminsPost = p.Admins
	}
	if e.Kind == rules.Closed.Kind() {
		n.require(e, n.role[e.Person] == rules.Admin)
		sp.closed = true
	}
}

func (n *naive) reads(p room.PersonID, stream room.Stream) bool {
	sp, role := n.spaces[stream.Space], n.role[p]
	if sp == nil || role == "" {
		return role != "" && (stream == room.TeamStream() || stream == room.OwnStream(p))
	}
	seen, seated := sp.seats[p]
	if seated = seated && seen >= n.entered[p]; sp.private {
		return seated
	}
	return role != rules.Guest || seated && seen >= n.confined[p]
}

func (n *naive) judge(e room.Event) bool {
	sp := n.spaces[e.Stream.Space]
	if sp == nil || !n.active[e.Device] || n.owner[e.Device] != e.Person || !n.reads(e.Person, e.Stream) || sp.archived || sp.closed {
		return false
	}
	switch e.Kind {
	case room.Reacted.Kind():
		return n.may(e, rules.React)
	case room.Pinned.Kind():
		return n.may(e, rules.Pin)
	}
	return n.may(e, rules.Post) && (!sp.adminsPost || n.role[e.Person] == rules.Admin || e.Kind != room.Said.Kind() || !e.Thread.IsZero())
}

func line(e room.Event, text string, held, pinned bool, reactions int) string {
	return fmt.Sprint(e.Stream.Space.Short(), " ", e.Clock, " ", e.ID.Short(), " ", text, " held:", held, " pinned:", pinned, " reactions:", reactions)
}

// shown is the messages that a person sees: those that count, and their own.
func (n *naive) shown(to room.PersonID) (lines []string) {
	for _, e := range n.events {
		message, said := room.Said.Read(e)
		deleted, pinned, reacted := false, false, map[room.PersonID]bool{}
		for _, mark := range n.events {
			if mark.Target != e.ID {
				continue
			}
			deleted = deleted || mark.Kind == room.Deleted.Kind() && mark.Person == e.Person
			if edit, ok := room.Edited.Read(mark); ok && n.counts[mark.ID] && mark.Person == e.Person {
				message.Text = edit.Text
			}
			if pin, ok := room.Pinned.Read(mark); ok && n.counts[mark.ID] {
				pinned = !pin.Off
			}
			if r, ok := room.Reacted.Read(mark); ok && n.counts[mark.ID] {
				if delete(reacted, mark.Person); !r.Off {
					reacted[mark.Person] = true
				}
			}
		}
		if deleted && said {
			n.t.Fatalf("the deleted %s still has its text", e.ID.Short())
		}
		if sp := n.spaces[e.Stream.Space]; said && (n.counts[e.ID] || e.Person == to) && (sp == nil || !sp.closed) {
			lines = append(lines, line(e, message.Text, !n.counts[e.ID], pinned, len(reacted)))
		}
	}
	slices.Sort(lines)
	return lines
}

// shownBy is the same as a machine's own views have it.
func shownBy(m *crew.Member) []string {
	return crew.Look(m, func(tx *store.Tx) (lines []string) {
		add := func(w talk.Where) {
			page, _ := talk.Page(tx, w, nil, math.MaxInt)
			for _, m := range page {
				reactions := 0
				for _, r := range m.Reactions {
					reactions += len(r.People)
				}
				if !m.Erased() {
					lines = append(lines, line(m.Event, m.Text, m.Held != rules.Counts, m.Pinned, reactions))
				}
			}
		}
		read := map[talk.Where]bool{}
		for e := range tx.Arrivals(0) {
			if w := talk.WhereOf(e.Header); e.Stream.Part == room.Talk && !read[w] {
				read[w] = true
				add(w)
			}
		}
		slices.Sort(lines)
		return lines
	})
}
