package post

import (
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// AskSpace has write put a request to the agents of a space, once for the request's key, and tells the caller so.
func (s Sender) AskSpace(req *serve.Request, in api.InSpace, write func(*store.Tx, room.SpaceID) (room.Event, error)) (api.Sent, error) {
	var message room.Event
	err := s.Places.ChangeSpace(req, s.Team.Store, in.Space, func(tx *store.Tx, space rules.Space) (hint string, err error) {
		message, err = write(tx, space.ID)
		return "Asked the agents of " + spaces.Label(tx, space.ID) + ".", err
	})
	if err != nil {
		return api.Sent{}, err
	}
	return rows.Sent(s.Team.Store.Rules(), message), nil
}
