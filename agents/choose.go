package agents

import (
	"context"
	"errors"

	"teamroom/agents/driver"
	"teamroom/room"
)

// Choosing is a turn whose model and effort are to be decided.
type Choosing struct {
	Turn
	// Asker is whose turn it counts as, and Engine the driver that takes it.
	Asker  room.PersonID
	Engine string
	// Isolated says that the turn is no part of its thread's conversation.
	Isolated bool
}

// Chosen is a turn's model and effort. Each is empty where the owner's default holds.
type Chosen struct {
	Model, Effort string
	// Notes go under the answer.
	Notes []string
}

// choose gives the request its model and effort, or refuses it if it names one that its asker may not have.
func (t *turn) choose(ctx context.Context) error {
	if t.hooks.Choose == nil {
		return nil
	}
	req := t.request
	chosen, err := t.hooks.Choose(ctx, Choosing{Turn: req.Turn, Asker: req.asker, Engine: req.engine(), Isolated: req.isolated()})
	if why, refused := errors.AsType[driver.Failure](err); refused {
		return refusal("Not taken, as " + why.Error() + ".")
	}
	if err != nil {
		return err
	}
	req.chosen = chosen
	for _, note := range chosen.Notes {
		t.host.Note(note)
	}
	return nil
}
