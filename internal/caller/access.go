package caller

import (
	"errors"
	"slices"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The refusals of an agent that asks for what it may not see.
var (
	ErrUnseen  = errors.New("there is no such space or message that you may see; the tool list has those that you may")
	ErrNoSpace = errors.New("this folder is no space's, so you see nothing of the room; " +
		"its owner can run `teamroom space add NAME .` in it")
)

// Access holds a caller that may be an agent to what it may see and do, in one team.
type Access struct {
	Store     *store.Store
	Places    Places
	Settings  *settings.Settings
	Approvals *approval.Broker
}

// OwnSpace returns the space of an agent's turn or folder, or zero.
func (a Access) OwnSpace(req *serve.Request, tx *store.Tx) room.SpaceID {
	if running := Turn(req); running != nil {
		return running.Ask.Stream.Space
	}
	return a.Places.SpaceAt(tx, req.Dir)
}

// Visible lists the spaces that the caller may read. An agent has its own space, and the owner's other spaces only if
// it works for the owner and the settings say so. It has no direct conversation but that of its turn.
func (a Access) Visible(req *serve.Request, tx *store.Tx) []rules.Space {
	if Agent(req) == "" {
		return spaces.Mine(tx)
	}
	own := a.OwnSpace(req, tx)
	seesAll := !IsLent(req) && a.Settings.Config().AgentsSee == "spaces"
	var visible []rules.Space
	for _, space := range spaces.Mine(tx) {
		mayRead := space.ID == own || seesAll
		if space.Direct != nil {
			mayRead = space.ID == own && Turn(req) != nil
		}
		if mayRead {
			visible = append(visible, space)
		}
	}
	return visible
}

// Where is Places.Where for a caller that may be an agent. What it may not see and what is not there get one answer.
func (a Access) Where(req *serve.Request, tx *store.Tx, flags api.Where) (where talk.Where, err error) {
	if Agent(req) == "" {
		return a.Places.Where(req, tx, flags)
	}
	if flags == (api.Where{}) {
		where.Space = a.OwnSpace(req, tx)
		if where.Space.IsZero() {
			return where, ErrNoSpace
		}
	} else {
		where, err = a.Places.Where(req, tx, flags)
	}
	isVisible := slices.ContainsFunc(a.Visible(req, tx), func(space rules.Space) bool { return space.ID == where.Space })
	if err != nil || !isVisible {
		return talk.Where{}, ErrUnseen
	}
	return where, nil
}

// Permit waits for the owner to allow what an agent would do. The owner needs no permission.
func (a Access) Permit(req *serve.Request, permission driver.Permission) error {
	if running := Turn(req); running != nil {
		return running.Permit(req.Context, permission)
	}
	if Agent(req) == "" {
		return nil
	}
	where, err := a.CardPlace(req.Dir)
	if err != nil {
		return err
	}
	owner := a.Store.Me()
	req.Hintf("Waiting for %s's approval in teamroom.", owner.Handle)
	_ = req.Flush() // the wait ends by its context if the client has gone
	return a.Approvals.Ask(req.Context, approval.Approval{Permission: permission, Agent: Agent(req), Where: where, Asker: owner.ID})
}

// CardPlace returns where a card about a directory shows: in its space, or else in the owner's first.
func (a Access) CardPlace(dir string) (talk.Where, error) {
	return store.Read(a.Store, func(tx *store.Tx) talk.Where { return talk.Where{Space: a.Places.Home(tx, dir)} })
}
