package choice

import (
	"context"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxContinued is how many requests back a chain of answers and revisions is followed.
const maxContinued = 100

// ForTurn decides the model and effort of a turn that is starting on this machine. It is agents.Hooks.Choose.
func (c Choices) ForTurn(ctx context.Context, turn agents.Choosing) (agents.Chosen, error) {
	wishes, err := store.Read(c.Store, func(tx *store.Tx) Wishes { return wishesOf(tx, turn) })
	if err != nil || wishes.Request.IsZero() && len(wishes.Earlier) == 0 {
		return agents.Chosen{}, err
	}
	// A teammate's unknown name is no reason to start the agent's program again.
	newName := ""
	if turn.Asker == turn.Agent.Person {
		newName = wishes.Request.Model
	}
	c.Catalog.Prepare(ctx, newName, turn.Engine)
	offer, err := store.Read(c.Store, func(tx *store.Tx) Offer { return c.offerHere(tx, turn.Agent, turn.Engine, turn.Asker) })
	if err != nil {
		return agents.Chosen{}, err
	}
	resolution, err := offer.Resolve(wishes)
	return agents.Chosen{Model: resolution.Model, Effort: resolution.Effort, Notes: resolution.PassedOver}, err
}

// wishesOf collects all that asks for a turn's model and effort. A task has only what its thread is set to,
// unless it takes up a message to the same agent.
func wishesOf(tx *store.Tx, turn agents.Choosing) Wishes {
	origin, _ := tx.Event(turn.Origin())
	named := agents.Named(origin.Event)
	if turn.Isolated || len(named) != 1 || !sameAgent(named[0], turn.Agent) {
		return Wishes{Earlier: earlierWishes(tx, turn.Ask.Event, room.ID{}, turn.Agent, turn.Asker)}
	}
	request := requestOf(origin.Event)
	return Wishes{
		Request: Choice{Model: request.Model, Effort: request.Effort},
		Earlier: earlierWishes(tx, turn.Ask.Event, request.Answers, turn.Agent, turn.Asker),
	}
}

// earlierWishes returns what holds for a person's request where it names nothing, the newest first. That is its thread's
// settings from before it. If it answers a question or a plan, those go back only to the request that it continues,
// and then come that request's wishes. A request that is yet to be written has no id.
func earlierWishes(tx *store.Tx, request room.Event, answers room.ID, agent room.Mention, asker room.PersonID) []Choice {
	where := talk.Where{Space: request.Stream.Space, Thread: request.Root()}
	var wishes []Choice
	for range maxContinued {
		continued, continues := continuedRequest(tx, where, answers, agent)
		for _, setting := range settingsFor(tx, where, agent, asker) {
			isBefore := request.ID.IsZero() || setting.event.Compare(request) < 0
			if isBefore && (!continues || setting.event.Compare(continued) > 0) {
				wishes = append(wishes, setting.choice)
			}
		}
		if !continues {
			break
		}
		earlier := requestOf(continued)
		if named := (Choice{Model: earlier.Model, Effort: earlier.Effort}); !named.IsZero() {
			wishes = append(wishes, named)
		}
		request = continued
		answers = earlier.Answers
		asker = continued.Person
	}
	return wishes
}

// continuedRequest returns the request during which an agent wrote a question or a plan in a thread.
func continuedRequest(tx *store.Tx, where talk.Where, question room.ID, agent room.Mention) (room.Event, bool) {
	stored, _ := tx.Event(question)
	message, _ := room.Said.Read(stored.Event)
	if message.Question == nil || !sameAgent(room.Mention{Person: stored.Person, Agent: stored.Agent}, agent) {
		return room.Event{}, false
	}
	request, found := tx.Event(message.Question.Turn)
	return request.Event, found && request.Stream.Space == where.Space && request.Root() == where.Thread
}

func requestOf(e room.Event) room.Request {
	message, _ := room.Said.Read(e)
	return message.Request
}

// sameAgent reports whether two mentions are of one agent, on whichever machine.
func sameAgent(a, b room.Mention) bool { return a.Person == b.Person && a.Agent == b.Agent }
