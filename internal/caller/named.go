package caller

import (
	"cmp"
	"errors"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// InThread finds the message with an id. With no id it is the first of the thread that is open in the caller's TUI.
func InThread(req *serve.Request, tx *store.Tx, id string) (talk.Message, error) {
	switch {
	case id != "" || !req.Here.Thread.IsZero():
		return talk.Find(tx, cmp.Or(id, req.Here.Thread.String()))
	case !req.Here.Space.IsZero():
		return talk.Message{}, errors.New("open the thread with the agent's work first")
	}
	return talk.Message{}, api.UsageError("missing ID; give the id of any message in the agent's thread")
}

// FindAgent finds the agent whose name a caller has typed, even one that was signed in a moment ago.
func FindAgent(req *serve.Request, st *store.Store, team *agents.Agents, typed string) (agent room.Mention, err error) {
	names := talk.Names("@" + room.Bare(typed))
	if len(names) != 1 {
		return agent, roster.ErrNoName
	}
	if err := team.CheckFor(req.Context, names); err != nil {
		return agent, err
	}
	err = st.View(func(tx *store.Tx) error {
		agent, err = team.Roster.Resolve(tx, names[0])
		if errors.Is(err, roster.ErrNoName) || err == nil && agent.Agent == "" {
			return errors.New("no agent has that name" + roster.Suggest(tx, names[0]))
		}
		return err
	})
	return agent, err
}
