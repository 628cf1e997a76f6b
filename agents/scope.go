package agents

import (
	"errors"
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

// answeredScope is a scope that the owner has said yes or no to.
type answeredScope struct {
	Scope
	Since time.Time
}

var (
	allowedScopes  = store.NewTable[answeredScope]("agents.allowed")
	declinedScopes = store.NewTable[answeredScope]("agents.declined_scopes")
)

// scopeLife is how long such an answer is kept. A goal that takes longer asks again.
const scopeLife = 7 * 24 * time.Hour

func (t *turn) scope(tx *store.Tx) Scope {
	request, _ := tx.Event(t.Origin())
	if t.agents.InGoal != nil && t.agents.InGoal(tx, t.Turn) {
		return goalScope(tx, request.Event, t.Ask.Person)
	}
	id := room.Hash("turn scope", t.Ask.ID[:], []byte(t.request.Agent))
	return Scope{ID: id, Space: t.Ask.Stream.Space, Askers: askers(tx, request.Person, t.Ask.Person)}
}

func goalScope(tx *store.Tx, goal room.Event, keeper room.PersonID) Scope {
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
	scope := goalScope(tx, goal, keeper)
	return scope.allowed(tx) || scope.trusted(tx)
}

// forOthers reports whether someone other than the owner asked.
func (s Scope) forOthers(tx *store.Tx) bool { return !slices.Contains(s.Askers, tx.Me().ID) }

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

const (
	errTaskDeclined refusal = "Stopped, as its owner declined this request."
	errGoalDeclined refusal = "Its owner declined this goal, so their machine takes no part in it."
)

// refusal returns why the owner's no ends a turn of the scope, or nil if they have not said no.
func (s Scope) refusal(tx *store.Tx) error {
	if _, declined := declinedScopes.Get(tx, s.ID[:]); !declined {
		return nil
	}
	if s.Goal {
		return errGoalDeclined
	}
	return errTaskDeclined
}

// checkDeclined fails if the owner has said no to the turn's task or goal.
func (t *turn) checkDeclined() error {
	return t.agents.store.View(func(tx *store.Tx) error { return t.scope(tx).refusal(tx) })
}

// stopDeclined ends each running turn that the owner has said no to.
func (a *Agents) stopDeclined() {
	for _, t := range a.running() {
		if why, declined := errors.AsType[refusal](t.checkDeclined()); declined {
			t.stop(why)
		}
	}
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
