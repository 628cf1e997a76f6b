package approval

import (
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// Scope is what "allow this task" covers: one turn, or all of a team goal's steps on this machine.
type Scope struct {
	ID    room.ID
	Space room.SpaceID
	// Goal says that it is a team goal.
	Goal bool
	// Askers is who must be trusted for it to need no card: who wrote the request, and whose machine
	// made a task of it. Either could put words before the agent. It has the owner only if it has nobody else.
	Askers []room.PersonID
}

// Noun is what the owner is told that the scope is.
func (s Scope) Noun() string {
	if s.Goal {
		return "goal"
	}
	return "task"
}

// answeredScope is a scope that the owner has said yes or no to.
type answeredScope struct {
	Scope
	Since time.Time
}

var (
	allowedScopes  = store.NewTable[answeredScope]("agents.allowed")
	declinedScopes = store.NewTable[answeredScope]("agents.declined_scopes")
)

// AllowedScopesTable returns the name of the table of allowed tasks and goals.
func AllowedScopesTable() string { return allowedScopes.Name() }

// scopeLife is how long an answer to a scope is kept. A goal that takes longer asks again.
const scopeLife = 7 * 24 * time.Hour

// TurnScope returns the scope of one agent's turn for a message or a task, where author wrote the message behind it.
func TurnScope(tx *store.Tx, ask room.Event, agent string, author room.PersonID) Scope {
	id := room.Hash("turn scope", ask.ID[:], []byte(agent))
	return Scope{ID: id, Space: ask.Stream.Space, Askers: askers(tx, author, ask.Person)}
}

// GoalScope returns the scope of all the tasks that a keeper signs for a goal.
func GoalScope(tx *store.Tx, goal room.Event, keeper room.PersonID) Scope {
	id := room.Hash("goal scope", goal.ID[:], keeper[:])
	return Scope{ID: id, Space: goal.Stream.Space, Goal: true, Askers: askers(tx, goal.Person, keeper)}
}

func askers(tx *store.Tx, author, signer room.PersonID) []room.PersonID {
	me := tx.Me().ID
	switch {
	case author == signer || signer == me:
		return []room.PersonID{author}
	case author == me:
		return []room.PersonID{signer}
	}
	return []room.PersonID{author, signer}
}

// GoalNeedsNoCard reports whether this machine would build a goal's steps without asking its owner.
func GoalNeedsNoCard(tx *store.Tx, goal room.Event, keeper room.PersonID) bool {
	scope := GoalScope(tx, goal, keeper)
	return scope.allowed(tx) || scope.trusted(tx)
}

// ForOthers reports whether someone other than the owner asked.
func (s Scope) ForOthers(tx *store.Tx) bool { return !slices.Contains(s.Askers, tx.Me().ID) }

func (s Scope) allowed(tx *store.Tx) bool {
	row, found := allowedScopes.Get(tx, s.ID[:])
	return found && tx.Now().Sub(row.Since) < scopeLife
}

func (s Scope) trusted(tx *store.Tx) bool {
	for _, asker := range s.Askers {
		if !trusted(tx, asker, s.Space) {
			return false
		}
	}
	return len(s.Askers) > 0
}

// allow keeps the owner's yes, and drops those that have run out.
func (s Scope) allow(tx *store.Tx) {
	forgetScopes(tx, func(old answeredScope) bool { return tx.Now().Sub(old.Since) >= scopeLife })
	allowedScopes.Put(tx, s.ID[:], answeredScope{Scope: s, Since: tx.Now()})
}

// decline keeps the owner's no, and drops those that have run out.
func (s Scope) decline(tx *store.Tx) {
	for _, old := range declinedScopes.All(tx) {
		if tx.Now().Sub(old.Since) >= scopeLife {
			declinedScopes.Delete(tx, old.ID[:])
		}
	}
	declinedScopes.Put(tx, s.ID[:], answeredScope{Scope: s, Since: tx.Now()})
}

// Declined reports whether the owner has said no to the whole task or goal.
func (s Scope) Declined(tx *store.Tx) bool {
	_, declined := declinedScopes.Get(tx, s.ID[:])
	return declined
}

// forgetScopes takes back each yes that matches, and reports whether any did.
func forgetScopes(tx *store.Tx, matches func(answeredScope) bool) (found bool) {
	for _, row := range allowedScopes.All(tx) {
		if matches(row) {
			allowedScopes.Delete(tx, row.ID[:])
			found = true
		}
	}
	return found
}
