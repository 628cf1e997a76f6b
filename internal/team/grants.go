package team

import "slices"

// Grant is a table whose rows give somebody access to this machine or its teams.
type Grant struct {
	table string
	// Name says what the rows are, and Review is the command that shows them, if there is one.
	Name, Review string
}

var grants = []Grant{
	{"hooks", "webhooks", "hook list"},
	{"agents.trust", "trust in teammates", "trust"},
	{"agents.always", "standing approvals", "always"},
	{"agents.allowed", "allowed tasks", ""},
	{"agents.leaves", "accepted hand-offs", ""},
	{"agents.folders", "spaces' folders", "space list"},
	{"agents.setups", "what lent turns may use", "space lend"},
	{"sessions.terms", "the sharing of your sessions", "share"},
	{"invites", "invitations", ""},
}

// grantsIn returns the grants whose tables are among those restored.
func grantsIn(restored func(table string) bool) []Grant {
	return slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool { return !restored(g.table) })
}
