package api

import "slices"

// OverviewInput says how a client takes changes to its overview.
type OverviewInput struct {
	// Amendable says that it takes rows that have only Streamed, and gives those to Amended.
	Amendable bool `json:",omitempty"`
}

// Streamed is the part of an agent's turn that changes many times a second.
type Streamed struct {
	Agent string
	// Turn is its index among the agent's.
	Turn int
	Place
	Draft  string `json:",omitempty"`
	Output string `json:",omitempty"`
}

// Amended returns a copy of the overview with what some turns have streamed since, and those of them that changed it.
func (o Overview) Amended(all []Streamed) (amended Overview, changes []Streamed) {
	o.Agents = slices.Clone(o.Agents)
	for _, streamed := range all {
		at := slices.IndexFunc(o.Agents, func(agent Agent) bool { return agent.Name == streamed.Agent })
		if at < 0 || streamed.Turn >= len(o.Agents[at].Turns) {
			continue
		}
		turns := slices.Clone(o.Agents[at].Turns)
		turn := &turns[streamed.Turn]
		if turn.Place != streamed.Place || turn.Draft == streamed.Draft && turn.Output == streamed.Output {
			continue
		}
		turn.Draft = streamed.Draft
		turn.Output = streamed.Output
		o.Agents[at].Turns = turns
		changes = append(changes, streamed)
	}
	return o, changes
}
