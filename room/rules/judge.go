package rules

import (
	"cmp"
	"slices"

	"teamroom/room"
)

// Judge says whether an event counts, by the rules at its place in the order.
// Of talk it reads only the header, so an erased body changes no verdict.
func (s *State) Judge(e room.Event) Verdict {
	if e.IsRule() {
		return s.ledgerOf(e.Stream).verdicts[e.ID]
	}
	return s.JudgeAt(e.Header, e.Clock)
}

// JudgeAt judges what is no rule by the rules at a clock, such as Now.
func (s *State) JudgeAt(h room.Header, at room.Clock) Verdict {
	switch {
	case h.Kind == room.Deleted.Kind():
		return Counts
	case !s.present(h, at):
		return stranger
	case h.Stream.Part == room.Personal && h.Stream != room.OwnStream(h.Person):
		return outsider
	case h.Stream.Part != room.Talk:
		return Counts
	}
	sp, st := s.spaces[h.Stream.Space], s.standing(h.Person, at)
	if !sp.reads(h.Person, st, at) {
		return outsider
	}
	v := cmp.Or(sp.access.at(at).writes(st, h.Kind == room.Said.Kind() && h.Thread.IsZero()), st.writes(h))
	switch h.Kind {
	case room.Said.Kind(), room.Edited.Kind():
		if h.Agent != "" && s.agents[agentKey{h.Person, h.Agent}].at(at).Paused() {
			v = cmp.Or(v, "the agent was paused")
		}
		return cmp.Or(v, s.allows(h, Post, at))
	case room.Reacted.Kind(), room.Voted.Kind():
		return cmp.Or(v, s.allows(h, React, at))
	case room.Pinned.Kind():
		return cmp.Or(v, s.allows(h, Pin, at))
	}
	return v
}

// writes says why a person may not write in a space, or begin a message there.
func (a Access) writes(st Standing, begins bool) Verdict {
	switch {
	case a.Closed:
		return closed
	case a.Archived:
		return archived
	case a.AdminsPost && begins && st.Role != Admin:
		return "only admins post in this space; you can reply in a thread"
	}
	return Counts
}

// MayRead decides all that a person's machines are sent.
func (s *State) MayRead(person room.PersonID, stream room.Stream) bool {
	st := s.standing(person, Now)
	switch stream.Part {
	case room.TeamRules:
		return st.In() && stream == room.TeamStream()
	case room.SpaceRules, room.Talk:
		return s.spaces[stream.Space].reads(person, st, Now)
	}
	return st.In() && stream == room.OwnStream(person)
}

// Serves is MayRead for one machine, which may have been revoked.
func (s *State) Serves(device room.DeviceID, stream room.Stream) bool {
	return s.Active(device) && s.MayRead(s.devices[device].Person, stream)
}

// Taken returns those of a device's events that a machine takes from it, and
// the state with them: the events of streams that the device may read.
//
// A batch may bring the very rules that let its sender read. But only others'
// rules can, or someone who was put out could backdate their way in again.
func Taken(s *State, from room.DeviceID, events []room.Event) ([]room.Event, *State) {
	for {
		next := s.With(events...)
		kept := slices.DeleteFunc(slices.Clone(events), func(e room.Event) bool { return !next.Keeps(e.Header) })
		taken := kept
		if slices.ContainsFunc(kept, func(e room.Event) bool { return !s.Serves(from, e.Stream) }) {
			vouches := func(e room.Event) bool { return mayVouch(next, e, from) }
			vouched := s.With(slices.DeleteFunc(slices.Clone(kept), func(e room.Event) bool { return !vouches(e) })...)
			taken = slices.DeleteFunc(kept, func(e room.Event) bool {
				// A space's rules come in parts, and the sender's seat may be in a later one.
				early := e.Stream.Part == room.SpaceRules && s.Active(from) && vouches(e)
				return !early && !s.Serves(from, e.Stream) && !vouched.Serves(from, e.Stream)
			})
		}
		if len(taken) == len(events) {
			return taken, next
		}
		events = taken
	}
}

// mayVouch reports whether a rule may speak for the device that sends it.
func mayVouch(s *State, e room.Event, from room.DeviceID) bool {
	sp := s.spaces[e.Stream.Space]
	own := s.ever[holder{from, e.Person}]
	switch {
	case !e.IsRule():
		return false
	case e.Stream.Part == room.TeamRules:
		return !own || e.ID == s.Team || e.Device != from
	case e.Kind == SpaceCreated.Kind() || e.Kind == DirectOpened.Kind():
		return sp.insiders[e.Person]
	}
	isOthersWord := func(person room.PersonID) bool {
		return !s.ever[holder{from, person}] && (sp.insiders[person] || sp.exists() && !sp.Private)
	}
	if !own {
		return isOthersWord(e.Person)
	}
	// The sender's own rule cannot have been backdated if another's follows it. Only the sender may still have it, after a restore.
	var others []room.ID
	for _, r := range sp.rules {
		if isOthersWord(r.Person) {
			others = append(others, r.ID)
		}
	}
	return sp.seenBy(others...)[e.ID]
}

// ByAdmin reports whether an event's writer was an admin at its place in the order.
func ByAdmin(s *State, h room.Header) bool { return s.standing(h.Person, h.Clock).Role == Admin }

// AdminEverSince reports whether an event's writer has been an admin, and its device in the team, from then until now.
func AdminEverSince(s *State, h room.Header) bool {
	if !ByAdmin(s, h) || !s.present(h, h.Clock) {
		return false
	}
	wasDemoted := slices.ContainsFunc(s.people[h.Person].standing, func(m moment[Standing]) bool {
		return m.since >= h.Clock && m.value.Role != Admin
	})
	wasRevoked := slices.ContainsFunc(s.devices[h.Device].active, func(m moment[bool]) bool { return m.since >= h.Clock && !m.value })
	return !wasDemoted && !wasRevoked
}
