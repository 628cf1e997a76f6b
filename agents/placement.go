package agents

import (
	"sync"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// placement is where and as what a turn's agent runs. The daemon reads it to know a client as one of the turn's.
type placement struct {
	mu    sync.Mutex
	state placementState
}

type placementState struct {
	// kind and tree are empty until the workspace is ready.
	kind driver.Kind
	tree string
	// unlanded says that the tree began with others' commits that have not landed.
	unlanded bool
	// process is the agent's, or that of a command which teamroom runs for the turn.
	process proc.Process
	// tools is what the driver has added to teamroom's server.
	tools []driver.Tool
}

func (p *placement) get() placementState {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

func (p *placement) setWorkspace(kind driver.Kind, tree string, unlanded bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.kind = kind
	p.state.tree = tree
	p.state.unlanded = unlanded
}

func (p *placement) setProcess(process proc.Process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.process = process
}

func (p *placement) setTools(tools []driver.Tool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state.tools = tools
}
