// Package writing helps the owner to write a request. It completes the paths of a project's files,
// and finds the agent for a plan that names none.
package writing

import (
	"time"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/serve"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// pathsFreshFor is how long a list is used before it is made again.
const pathsFreshFor = 5 * time.Second

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Agents *agents.Agents
	Git    git.Runner
}

// feature is Deps with the caches.
type feature struct {
	Deps
	paths *cache[pathSource, *pathIndex]
}

// Register adds the feature to a team. It must come after the feature that expands a name such as @team.
func Register(r *serve.Registry, d Deps) {
	f := feature{Deps: d, paths: newCache(pathsFreshFor, d.indexPaths)}
	serve.Stream(r, api.ProjectPaths, f.projectPaths)
	r.Workers.Add("lists of paths", f.paths.run)
	r.SendHooks.AddAt(compose.ExpandCrowds, "the thread's agent", d.addAddressee)
}
