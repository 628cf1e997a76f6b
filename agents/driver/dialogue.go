package driver

import "context"

// Dialogue is the part of a Host by which people work with an agent during its turn.
// A driver uses as much of it as its agent allows, and only in a turn that is Attended.
type Dialogue interface {
	// Replies gives what people write to the agent while it works, in order. A driver that can give
	// its agent words in mid-turn calls this once it can. Otherwise the replies wait for the next turn.
	Replies() <-chan Reply
	// Taken tells that a reply is now part of the agent's conversation. A reply that is not taken when Run returns
	// starts the next turn, so the driver must see to it that such a reply has not reached the model, and never will.
	Taken(id string)
	// Ask posts questions, and blocks until each has its answer or ctx ends. The answers are in the same order.
	Ask(ctx context.Context, questions []Question) ([]Answer, error)
	// Planning tells that the agent has entered plan mode by itself. From then on the turn is as if it had Plan set.
	Planning()
	// Planned gives the agent's plan, which is the turn's answer. The driver then ends the turn, with no error and
	// with nothing of the plan carried out. A revision, or the work, comes as the next turn of the same session.
	Planned(plan string)
}

// Reply is a message for an agent that is at work.
type Reply struct {
	ID string
	// Text says who wrote what. It must reach the model as text alone, as a Prompt must.
	Text string
	// Pictures are PNGs.
	Pictures [][]byte
}

// Question is one that an agent asks the people of its thread.
type Question struct {
	Text string
	// Options may be empty. Multiple lets several of them be chosen.
	Options  []Option
	Multiple bool
}

// Option is an answer to choose.
type Option struct {
	Label, Description string
}

// Answer is the labels of the options that were chosen, or else a person's own words.
type Answer struct {
	Chosen []string
	Words  string
}
