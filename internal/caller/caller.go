// Package caller tells handlers who sent a request, which conversation it means, and what its sender may see.
//
// A command that agents may run has one of three callers: the owner, an agent that the owner started by hand, or a
// turn. A turn that works for someone else has nothing of the owner's but its own space.
package caller

import (
	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/serve"
	"teamroom/room"
)

// turn is an agent's turn, as serve sees it.
type turn struct {
	running *agents.RunningTurn
}

func (t turn) TeamID() room.ID { return t.running.Team }

func (t turn) HasTools() bool { return t.running.Kind == driver.Yours || t.running.Kind == driver.Lent }

func (t turn) WorkingDir(dir string) string {
	// OpenCode is run beside its worktree.
	if !driver.Inside(t.running.Tree, dir) {
		return t.running.Tree
	}
	return dir
}

// TurnFinder returns the function by which a server finds the turn of a process.
func TurnFinder(machine *agents.Machine) func(pid int, token string) serve.Turn {
	return func(pid int, token string) serve.Turn {
		running := machine.TurnOf(pid, token)
		if running == nil {
			return nil
		}
		return turn{running}
	}
}

// Turn returns the turn that a request comes from, or nil.
func Turn(req *serve.Request) *agents.RunningTurn {
	if req.InTurn == nil {
		return nil
	}
	return req.InTurn.(turn).running
}

// Agent returns the name that the caller speaks under, which is empty for the owner.
func Agent(req *serve.Request) string {
	if running := Turn(req); running != nil {
		return running.Agent.Agent
	}
	return room.Slug(req.Agent)
}

// IsLent reports whether the caller is a turn that works for someone other than the owner.
func IsLent(req *serve.Request) bool {
	running := Turn(req)
	return running != nil && running.Kind != driver.Yours
}

// Environment returns the caller's, if its command sends that, and else the daemon's.
func Environment(req *serve.Request, daemon proc.Env) proc.Env {
	if req.Env != nil {
		return req.Env
	}
	return daemon
}
