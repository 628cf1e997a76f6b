// Package approval decides whether an agent may take a step, and asks its owner where no earlier answer covers it.
//
// An [Approval] describes one step. A [Broker] holds a team's approvals while they wait, shows them on all of the
// owner's machines, and carries out each [Verdict]. A turn asks through its own [Turn], and anything else through
// [Broker.Ask].
//
// A yes can go beyond its step, as far as its [Reach]. It is then kept on this machine as one of:
//
//   - a [Standing], for a command, a prefix of commands or a host in one space;
//   - an allowed [Scope], for all that one task or goal does inside the sandbox;
//   - a [Trust], for all that one person's turns in one space do inside the sandbox.
//
// These are read from the store at every step, so what the owner takes back ends at once.
package approval

import (
	"crypto/rand"
	"encoding/hex"
	"time"

	"teamroom/agents/driver"
	"teamroom/room"
	"teamroom/room/talk"
)

// Timeout is how long an approval waits for the owner.
const Timeout = time.Hour

// Approval is a step that an agent waits to be allowed. It is known to the owner's machines alone, and only as long as it
// waits. Its field names are its format between those machines.
type Approval struct {
	driver.Permission
	ID, Agent string
	talk.Where
	Asker room.PersonID
	Since time.Time
	// InTree says that the step only edits files of the turn's worktree.
	InTree bool
	// Unlanded says that the step runs in a tree with others' commits that have not landed.
	Unlanded bool
	// Note, if set, says what a yes comes to.
	Note string
	// Cut says that the approval is another machine's, and too long to have come whole.
	Cut bool

	// A machine that runs v0.1.0 sends none of the fields below.

	// Scope is the task that the step belongs to. It is zero outside a turn.
	Scope Scope
	// Request is the start of what the agent was asked.
	Request string
	// Lent says that the turn is not the owner's own.
	Lent bool
	// Prefixes is what the commands of the step's line begin with, if those can be allowed always.
	Prefixes []string
	// TellsOfAccount says that the approval's card also gives the AccountNotice.
	TellsOfAccount bool
}

func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// Contained reports whether the step stays inside the sandbox, so that a yes to its task, or trust, covers it.
func (a Approval) Contained() bool {
	switch {
	case a.Scope.ID.IsZero() || a.Host != "":
		return false
	case len(a.Writes) > 0:
		return a.InTree
	}
	return a.Sandbox == driver.Tight
}

// FirstAsker returns the first of the people whom the step's task is for, or else the step's own asker.
func (a Approval) FirstAsker() room.PersonID {
	if len(a.Scope.Askers) > 0 {
		return a.Scope.Askers[0]
	}
	return a.Asker
}

// InOwnTurn reports whether the owner typed the request, and the turn has their whole agent.
func (a Approval) InOwnTurn() bool { return !a.Scope.ID.IsZero() && !a.Lent }

// SandboxTerms ends a sentence that tells the owner what a sandboxed command can do.
const SandboxTerms = "it can read the project and your toolchains, write only in its worktree, and reach no host unless you allow it."

// Risk tells the owner what allowing the step comes to.
func (a Approval) Risk() string {
	switch {
	case a.Host != "":
		return "The command can send that host whatever it can read."
	case len(a.Writes) > 0 && !a.InTree && !a.Scope.ID.IsZero():
		return "It changes a file outside the worktree."
	case a.Title != driver.RunCommand && a.Sandbox == driver.NoSandbox:
		return a.Note
	case a.Unlanded:
		return a.commandRisk() + " The tree holds others' commits that have not landed."
	}
	return a.commandRisk()
}

func (a Approval) commandRisk() string {
	switch {
	case a.Sandbox == driver.NoSandbox:
		return "The command runs as you, with no sandbox."
	case a.Contained():
		return "The command runs in a sandbox: " + SandboxTerms
	}
	// This is the sandbox of a machine that runs v0.1.0.
	return "It is shut out of your keys and teamroom's data, but not out of the rest of its machine."
}
