package rules

import (
	"cmp"
	"slices"
	"time"

	"teamroom/room"
)

// Limits on a space's settings.
const (
	MaxTopic = 1000 // bytes of a topic or a purpose
	MaxSlow  = 24 * time.Hour
	maxMarks = 16
)

const (
	archived Verdict = "the space is archived; `teamroom unarchive` opens it again"
	closed   Verdict = "the space is closed"
)

// settable says why a space's settings cannot be changed by anyone.
func (sp *space) settable() Verdict {
	switch {
	case sp.Direct != nil:
		return "a direct conversation has no such setting"
	case sp.Archived:
		return archived
	}
	return Counts
}

// describes says why a rule's writer may not change what is said of a space.
// Those may who may begin a message there.
func (sp *space) describes(t *team, r *rule, text string) Verdict {
	if len(text) > MaxTopic {
		return "a topic, purpose or goal may have at most 1,000 bytes"
	}
	return cmp.Or(sp.writes(t.standing(r.Person, r.Clock), true), t.allows(r.Header, Post, r.Clock))
}

func (sp *space) setAccess(r *rule, v Verdict, change func(*Access)) Verdict {
	if v == Counts {
		change(&sp.Access)
		sp.access = sp.access.then(r.Clock, sp.Access)
	}
	return v
}

// requireAdmin refuses a rule whose writer was no admin at its clock.
func requireAdmin(t *team, r *rule) Verdict {
	if t.standing(r.Person, r.Clock).Role != Admin {
		return notAdmin
	}
	return Counts
}

// spaceTitle is what the audit log calls a space.
func spaceTitle(s *State, space room.SpaceID) string { return s.Label(space, room.PersonID{}) }

// SpaceName renames a space.
type SpaceName struct {
	Name string `cbor:"1,keyasint"`
}

func (n SpaceName) amend(sp *space, t *team, r *rule) Verdict {
	v := cmp.Or(sp.settable(), sp.governs(t, r))
	if v == Counts {
		sp.Name, sp.named = n.Name, r.Clock
	}
	return v
}

func (n SpaceName) tell(s *State, space room.SpaceID) string {
	return "renamed " + spaceTitle(s, space) + " to " + room.Slug(n.Name)
}

// Purpose says what a space is for.
type Purpose struct {
	Text string `cbor:"1,keyasint"`
}

func (p Purpose) amend(sp *space, t *team, r *rule) Verdict {
	v := sp.describes(t, r, p.Text)
	if v == Counts {
		sp.Purpose = p.Text
	}
	return v
}

func (p Purpose) tell(s *State, space room.SpaceID) string {
	return "set the purpose of " + spaceTitle(s, space) + " to " + cmp.Or(p.Text, "nothing")
}

// Topic says what a space is about just now.
type Topic struct {
	Text string `cbor:"1,keyasint"`
}

func (p Topic) amend(sp *space, t *team, r *rule) Verdict {
	v := sp.describes(t, r, p.Text)
	if v == Counts {
		sp.Topic = p.Text
	}
	return v
}

func (p Topic) tell(s *State, space room.SpaceID) string {
	return "set the topic of " + spaceTitle(s, space) + " to " + cmp.Or(p.Text, "nothing")
}

// Goal says what a space is to achieve. Every agent asked there is told it.
type Goal struct {
	Text     string `cbor:"1,keyasint"`
	DoneWhen string `cbor:"2,keyasint,omitempty"`
	Met      bool   `cbor:"3,keyasint,omitzero"`
}

func (g Goal) amend(sp *space, t *team, r *rule) Verdict {
	v := cmp.Or(sp.describes(t, r, g.Text), sp.describes(t, r, g.DoneWhen))
	if v == Counts {
		sp.Goal = g
	}
	return v
}

func (g Goal) tell(s *State, space room.SpaceID) string {
	if g.Met {
		return "marked the goal of " + spaceTitle(s, space) + " met"
	}
	return "set the goal of " + spaceTitle(s, space) + " to " + cmp.Or(g.Text, "nothing")
}

// Slow is the least time between one person's messages. It cannot be judged
// from events, so the writer's own daemon holds them to it.
type Slow struct {
	Gap time.Duration `cbor:"1,keyasint,omitzero"`
}

func (w Slow) amend(sp *space, t *team, r *rule) Verdict {
	if w.Gap < 0 || w.Gap > MaxSlow {
		return "slow mode may ask for at most 24 hours"
	}
	v := cmp.Or(sp.settable(), t.allows(r.Header, Moderate, r.Clock))
	if v == Counts {
		sp.Slow = w.Gap
	}
	return v
}

func (w Slow) tell(s *State, space room.SpaceID) string {
	if w.Gap == 0 {
		return "ended slow mode in " + spaceTitle(s, space)
	}
	return "slowed " + spaceTitle(s, space) + " to a message every " + room.Duration(w.Gap)
}

// Archiving makes a space read-only, or undoes that.
type Archiving struct {
	On bool `cbor:"1,keyasint,omitzero"`
}

func (a Archiving) amend(sp *space, t *team, r *rule) Verdict {
	if sp.Direct != nil {
		return sp.settable()
	}
	v := t.allows(r.Header, Archive, r.Clock)
	if sp.Meeting && v != Counts {
		v = sp.governs(t, r)
	}
	return sp.setAccess(r, v, func(access *Access) { access.Archived = a.On })
}

func (a Archiving) tell(s *State, space room.SpaceID) string {
	if a.On {
		return "archived " + spaceTitle(s, space)
	}
	return "unarchived " + spaceTitle(s, space)
}

// Posting keeps new messages to admins. Everyone may still reply in threads.
type Posting struct {
	Admins bool `cbor:"1,keyasint,omitzero"`
}

func (p Posting) amend(sp *space, t *team, r *rule) Verdict {
	return sp.setAccess(r, cmp.Or(sp.settable(), requireAdmin(t, r)), func(access *Access) { access.AdminsPost = p.Admins })
}

func (p Posting) tell(s *State, space room.SpaceID) string {
	if p.Admins {
		return "let only admins post in " + spaceTitle(s, space)
	}
	return "let everyone post in " + spaceTitle(s, space)
}

// Closing ends a space for good, and frees its name.
type Closing struct{}

func (Closing) amend(sp *space, t *team, r *rule) Verdict {
	if sp.Direct != nil {
		return sp.settable()
	}
	return sp.setAccess(r, requireAdmin(t, r), func(access *Access) { access.Closed, sp.closing = true, r })
}

func (Closing) tell(s *State, space room.SpaceID) string { return "closed " + spaceTitle(s, space) }

// Project is how a member can know their own checkout of a space's repository.
// It holds no path.
type Project struct {
	// Roots are first commits, and Remotes hashes of remotes' addresses.
	Roots   []string `cbor:"1,keyasint,omitempty"`
	Remotes []string `cbor:"2,keyasint,omitempty"`
}

// With returns the marks of both projects, the newest few of each sort.
func (p Project) With(o Project) Project {
	merge := func(old, more []string) []string {
		all := slices.Clone(old)
		for _, mark := range more[:min(len(more), maxMarks)] {
			if !slices.Contains(all, mark) {
				all = append(all, mark)
			}
		}
		return all[max(0, len(all)-maxMarks):]
	}
	return Project{Roots: merge(p.Roots, o.Roots), Remotes: merge(p.Remotes, o.Remotes)}
}

func (p Project) amend(sp *space, _ *team, _ *rule) Verdict {
	sp.Project = sp.Project.With(p)
	return Counts
}

func (Project) tell(*State, room.SpaceID) string { return "" }
