package agents

import (
	"context"
	"errors"

	"teamroom/agents/driver"
)

// dialogue is a turn's driver.Dialogue. No turn is attended, so no driver uses it.
type dialogue struct{}

// Replies implements driver.Dialogue.
func (dialogue) Replies() <-chan driver.Reply { return nil }

// Taken implements driver.Dialogue.
func (dialogue) Taken(string) {}

// Ask implements driver.Dialogue.
func (dialogue) Ask(context.Context, []driver.Question) ([]driver.Answer, error) {
	return nil, errors.New("nobody can answer in this turn")
}

// Planning implements driver.Dialogue.
func (dialogue) Planning() {}

// Planned implements driver.Dialogue.
func (dialogue) Planned(string) {}
