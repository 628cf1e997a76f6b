package sessions

import (
	"cmp"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Audience is some people, or all but guests.
type Audience struct {
	Everyone bool
	People   []room.PersonID
}

// Has reports whether a person is in the team and in the audience.
func (a Audience) Has(person rules.Person) bool {
	return person.In() && (a.Everyone && person.Role != rules.Guest || slices.Contains(a.People, person.ID))
}

// Describe names the audience. It leaves out those who have left the team, and those whom "everyone" covers.
func (a Audience) Describe(state *rules.State) string {
	var names []string
	if a.Everyone {
		names = append(names, "everyone but guests")
	}
	named := slices.DeleteFunc(slices.Clone(a.People), func(id room.PersonID) bool {
		person := state.Person(id)
		return !person.In() || Audience{Everyone: a.Everyone}.Has(person)
	})
	names = append(names, state.Handles(named)...)
	return cmp.Or(strings.Join(names, " and "), "nobody")
}

// Terms is who sees this machine's sessions, and who of those may steer. Nobody steers what they cannot see.
type Terms struct{ See, Steer Audience }

// SeenBy returns the terms under which just an audience sees. Whoever is not in it stops steering too.
func (t Terms) SeenBy(state *rules.State, audience Audience) Terms {
	t.See = audience
	t.Steer.Everyone = t.Steer.Everyone && audience.Everyone
	t.Steer.People = slices.DeleteFunc(slices.Clone(t.Steer.People), func(id room.PersonID) bool { return !audience.Has(state.Person(id)) })
	return t
}

// SteeredBy returns the terms under which just an audience may steer. All in it see too, beside those who did.
func (t Terms) SteeredBy(audience Audience) Terms {
	t.Steer = audience
	t.See.Everyone = t.See.Everyone || audience.Everyone
	t.See.People = slices.Concat(t.See.People, audience.People)
	slices.SortFunc(t.See.People, room.PersonID.Compare)
	t.See.People = slices.Compact(t.See.People)
	return t
}

// terms has one row, under termsKey.
var (
	terms    = store.NewTable[Terms]("sessions.terms")
	termsKey = []byte{0}
)

// TermsTable returns the name of the table that holds the terms.
func TermsTable() string { return terms.Name() }
