// Package writing helps the owner to write a request. It finds the agent for a plan that names none.
package writing

import (
	"teamroom/agents"
	"teamroom/internal/serve"
	"teamroom/room/compose"
)

// Deps is what the feature uses.
type Deps struct {
	Agents *agents.Agents
}

// Register adds the feature to a team. It must come after the feature that expands a name such as @team.
func Register(r *serve.Registry, d Deps) {
	r.SendHooks.AddAt(compose.ExpandCrowds, "the thread's agent", d.addAddressee)
}
