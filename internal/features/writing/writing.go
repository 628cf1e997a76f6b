// Package writing helps the owner to write a request. It completes the paths of a project's files and the names of an
// agent's own commands, and finds the agent for a plan or a command that names none.
//
// Both lists take a program to make, so each is kept in a cache. The rules for commands are in package agents.
package writing

import (
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/serve"
	"teamroom/room/compose"
	"teamroom/room/store"
)

const (
	// pathsFreshFor and commandsFreshFor are how long a list is used before it is made again.
	pathsFreshFor    = 5 * time.Second
	commandsFreshFor = time.Minute
)

// Deps is what the feature uses.
type Deps struct {
	Store   *store.Store
	Agents  *agents.Agents
	Drivers *roster.Drivers
	Git     git.Runner
}

// feature is Deps with the caches.
type feature struct {
	Deps
	paths    *cache[pathSource, *pathIndex]
	commands *cache[commandSource, []driver.Command]
}

// Register adds the feature to a team. It must come after the feature that expands a name such as @team.
func Register(r *serve.Registry, d Deps) {
	f := feature{Deps: d, paths: newCache(pathsFreshFor, d.indexPaths), commands: newCache(commandsFreshFor, d.listCommands)}
	serve.Stream(r, api.ProjectPaths, f.projectPaths)
	serve.Stream(r, api.AgentCommands, f.agentCommands)
	serve.Do(r, api.CheckAgentCommand, f.checkCommand)
	r.Workers.Add("lists of paths", f.paths.run)
	r.Workers.Add("lists of commands", f.commands.run)
	r.SendHooks.AddAt(compose.ExpandCrowds, "the thread's agent", d.addAddressee)
	r.SendHooks.AddAt(compose.BeginWork, "agents' commands", func(tx *store.Tx, out *compose.Outgoing) error {
		return d.Agents.PrepareInvocation(tx, out.Where, &out.Message)
	})
}
