package tools

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An agent waits usualWaitSeconds for an answer, and at most maxWaitSeconds if it asks for more.
const (
	usualWaitSeconds = 120
	maxWaitSeconds   = 3000
)

// The states of an api.Task.
const (
	waiting  = "waiting"
	working  = "working"
	answered = "answered"
	failed   = "failed"
)

func (d Deps) ask(req *serve.Request, in api.ToolAskInput) (api.Task, error) {
	var question room.Event
	err := d.Store.Update(func(tx *store.Tx) (err error) {
		question, err = d.writeQuestion(req, tx, in)
		return err
	})
	if err != nil {
		return api.Task{}, err
	}
	return d.awaitTask(req, api.ToolTaskInput{ID: question.ID.String(), Patience: in.Patience})
}

// writeQuestion posts an agent's question in its own space, once for the request's key. One for an agent is offered as a hand-off.
func (d Deps) writeQuestion(req *serve.Request, tx *store.Tx, in api.ToolAskInput) (room.Event, error) {
	where, err := d.Access.Where(req, tx, api.Where{})
	if err != nil {
		return room.Event{}, err
	}
	if err := checkAgentsText(req, in.Text); err != nil {
		return room.Event{}, err
	}
	whom, err := d.findAsked(tx, where.Space, in.Whom)
	if err != nil {
		return room.Event{}, err
	}
	turn := caller.Turn(req)
	if turn != nil {
		if whom == turn.Agent {
			return room.Event{}, errors.New("that is you")
		}
		where.Thread = turn.Ask.Root()
	}
	if question, written := tx.Written(req.Key); written {
		return question, nil
	}

	words := "@" + room.Speaker(tx.Rules().Handle(whom.Person), whom.Agent) + " " + in.Text
	question, err := d.Agents.Post(tx, caller.Agent(req), where, words, req.Key)
	if err != nil || whom.Agent == "" {
		return question, err
	}
	return question, agents.Relay(tx, turn, question, whom)
}

// findAsked finds the one person or agent with a name. The person, or the agent's owner, must be in the space.
func (d Deps) findAsked(tx *store.Tx, space room.SpaceID, typed string) (room.Mention, error) {
	names := talk.Names("@" + room.Bare(typed))
	if len(names) != 1 {
		return room.Mention{}, errors.New("name one person or agent; the tool list has them")
	}
	whom, err := d.Agents.Roster.Resolve(tx, names[0])
	if errors.Is(err, roster.ErrNoName) {
		return room.Mention{}, errors.New("no person or agent has that name; the tool list has them")
	}
	if err != nil {
		return room.Mention{}, err
	}
	if !spaces.MayRead(tx, whom.Person, space) {
		return room.Mention{}, fmt.Errorf("%s is not in %s", tx.Rules().Handle(whom.Person), spaces.Label(tx, space))
	}
	return whom, nil
}

// awaitTask returns how a question stands, once it is settled or the caller's time is up.
func (d Deps) awaitTask(req *serve.Request, in api.ToolTaskInput) (task api.Task, err error) {
	seconds := usualWaitSeconds
	if in.Wait != nil {
		seconds = min(*in.Wait, maxWaitSeconds)
	}
	ctx, cancel := context.WithTimeout(req.Context, time.Duration(seconds)*time.Second)
	defer cancel()

	readTask := func(tx *store.Tx) error {
		if _, err := d.Access.Where(req, tx, api.Where{Thread: in.ID}); err != nil {
			return err
		}
		question, err := talk.Find(tx, in.ID)
		if err != nil {
			return err
		}
		task = d.taskOf(tx, question)
		return nil
	}
	err = d.Store.Changed().Until(ctx, func() (bool, error) {
		err := d.Store.View(readTask)
		return task.State == answered || task.State == failed, err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return task, nil
	}
	return task, err
}

// taskOf says how a question stands, with the replies to it.
func (d Deps) taskOf(tx *store.Tx, question talk.Message) api.Task {
	whom := d.firstNamed(tx, question)
	replies := repliesTo(tx, question, whom)
	task := api.Task{ID: question.ID.Short(), Replies: rows.Quotes(tx, replies...)}
	task.State, task.Note = stateByTurns(tx, question)
	if task.State != "" {
		return task
	}

	isTheirs := func(reply talk.Message) bool { return reply.Person == whom.Person && reply.Agent == "" }
	switch {
	case agents.HandOffDeclined(tx, question.ID):
		task.State = failed
		task.Note = tx.Me().Handle + " did not agree to it."
	case whom.Agent != "":
		task.State = waiting
		task.Note = "It starts once a person has agreed. The tool task waits further."
	case slices.ContainsFunc(replies, isTheirs):
		task.State = answered
	default:
		task.State = waiting
		task.Note = "Nobody has answered yet. The tool task waits further."
	}
	return task
}

// repliesTo returns what follows a question in its thread, less the notices that are written in a person's name.
// Past the first maxQuotes it takes as many again, but only from whom was asked, so that their answer is never lost.
func repliesTo(tx *store.Tx, question talk.Message, whom room.Mention) []talk.Message {
	position := question.Position()
	following, _ := talk.After(tx, talk.Where{Space: question.Stream.Space, Thread: question.Root()}, position[:], math.MaxInt)
	var replies []talk.Message
	for _, reply := range following {
		if reply.ID == question.ID || !reply.Target.IsZero() && reply.Agent == "" {
			continue
		}
		isTheirs := reply.Person == whom.Person && reply.Agent == whom.Agent
		if len(replies) < maxQuotes || isTheirs && len(replies) < 2*maxQuotes {
			replies = append(replies, reply)
		}
	}
	return replies
}

// firstNamed returns whom a question asks, or zero if its first name is nobody's.
func (d Deps) firstNamed(tx *store.Tx, question talk.Message) room.Mention {
	names := talk.Names(question.Text)
	if len(names) == 0 {
		return room.Mention{}
	}
	whom, err := d.Agents.Roster.Resolve(tx, names[0])
	if err != nil {
		return room.Mention{}
	}
	return whom
}

// stateByTurns says how the newest turn for a question stands. The state is empty if there has been none.
func stateByTurns(tx *store.Tx, question talk.Message) (state, note string) {
	for _, turn := range slices.Backward(agents.Turns(tx, question.Event)) {
		if turn.Ask.Target != question.ID {
			continue
		}
		if turn.Outcome == "" || !tx.Has(turn.Said) {
			return working, "The tool task waits further."
		}
		if turn.Outcome == agents.Answered {
			return answered, ""
		}
		return failed, ""
	}
	return "", ""
}
