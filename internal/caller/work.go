package caller

import (
	"errors"

	"teamroom/agents/work"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// FindWork returns the piece of work in the thread of the message that InThread finds.
func FindWork(req *serve.Request, tx *store.Tx, id string) (work.Piece, error) {
	message, err := InThread(req, tx, id)
	if err != nil {
		return work.Piece{}, err
	}
	piece, found := work.Of(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()})
	if !found {
		return piece, errors.New("no agent has been asked for work in that thread; `teamroom work` lists the open work")
	}
	return piece, nil
}
