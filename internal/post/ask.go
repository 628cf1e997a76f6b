package post

import (
	"errors"
	"log/slog"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Asker sends the owner's requests to agents, and waits for their answers.
type Asker struct {
	Store       *store.Store
	Agents      *agents.Agents
	Sender      Sender
	Attachments Attachments
	// Online returns the machines that can be reached.
	Online func() map[room.DeviceID]bool
	Log    *slog.Logger
}

// Ask sends a request to one agent, hints at what the agent does meanwhile, and gives its answer.
// A turn that ends with no answer is an error.
func (a Asker) Ask(req *serve.Request, in api.AskInput, give func(api.Answer)) error {
	agent, err := caller.FindAgent(req, a.Store, a.Agents, in.Agent)
	if err != nil {
		return err
	}
	if err := room.CheckText(in.Text); err != nil {
		return err
	}
	name := roster.NameOf(a.Store.Rules(), agent)
	message := room.Message{Text: addressed(name, in.Text), Request: in.Request()}
	request, err := a.Sender.Send(req, Message{To: in.Where, Message: message})
	if err != nil {
		return err
	}
	req.Hintf("Asked %s in %s, in thread %s.", name, api.Label(rows.Sent(a.Store.Rules(), request).Space), request.Root().Short())
	a.WarnIfAway(req, request, agent)

	turn, err := a.awaitEnd(req, request, agent)
	if err != nil {
		return err
	}
	switch {
	case turn.row.ID.IsZero():
		return errors.New(name + " has ended its turn, but its words are held back or deleted")
	case turn.outcome != agents.Answered:
		notice, _, _ := strings.Cut(turn.row.Text, "\n")
		return errors.New(notice + " (--thread " + request.Root().Short() + ")")
	case len(turn.said.Files) > 0 && turn.said.Files[0].Name == agents.AnswerFile:
		turn.row.Text, err = a.Attachments.ReadText(req, turn.said, 0)
	}
	give(api.Answer{Message: turn.row})
	if turn.row.Question != nil {
		req.Hintf("That is a plan. `teamroom approve %s` starts the work, and a reply in its thread revises it.", turn.row.ID.Short())
	}
	return err
}

// addressed puts an agent's name before a text.
func addressed(name, words string) string {
	// On the name's line, a fence would not open and a table would not begin.
	if strings.Contains(strings.TrimSpace(words), "\n") {
		return "@" + name + "\n" + words
	}
	return "@" + name + " " + words
}

// WarnIfAway tells the caller, and the thread, if a request has to wait for its agent's machine.
func (a Asker) WarnIfAway(req *serve.Request, request room.Event, agent room.Mention) {
	if agent.Device == a.Store.Device() || a.Online()[agent.Device] {
		return
	}
	words := roster.NameOf(a.Store.Rules(), agent) + " is offline, and will start when its machine is back."
	req.Hint(words)
	err := a.Store.Update(func(tx *store.Tx) error {
		_, err := agents.Notice(tx, request, "waits "+request.ID.String(), room.Message{Text: words})
		return err
	})
	if err != nil {
		a.Log.Warn("a request stands without the notice that its agent is offline", "why", err)
	}
}

// awaitEnd waits until the turn of a request has ended. It hints once at each thing that the agent says or does.
func (a Asker) awaitEnd(req *serve.Request, request room.Event, agent room.Mention) (turn turnState, err error) {
	var lastStep string
	shown := map[room.ID]bool{}
	err = req.Watch(func() (bool, error) {
		err := a.Store.View(func(tx *store.Tx) (err error) {
			turn, err = readTurn(tx, request, agent)
			return err
		})
		if err != nil || turn.ended {
			return turn.ended, err
		}
		for _, message := range turn.interim {
			if !shown[message.ID] {
				shown[message.ID] = true
				req.Hint(message.Text)
				if message.Question != nil {
					req.Hintf("Answer in the TUI, or with `teamroom say --thread %s ANSWER`.", message.ID.Short())
				}
			}
		}
		step, err := a.currentStep(roster.NameOf(a.Store.Rules(), agent), request.Root())
		if step != "" && step != lastStep {
			lastStep = step
			req.Hint(step)
		}
		return false, err
	})
	return turn, err
}

// turnState is how the turn of a request stands.
type turnState struct {
	// ended is set once the turn's last message has arrived too.
	ended   bool
	outcome agents.Outcome
	// said is that message, and row the whole answer. They are zero if it is held back or deleted.
	said talk.Message
	row  api.Message
	// interim is what the agent has said so far, while it works.
	interim []talk.Message
}

func readTurn(tx *store.Tx, request room.Event, agent room.Mention) (turnState, error) {
	turns := agents.Turns(tx, request)
	index := slices.IndexFunc(turns, func(turn agents.Turn) bool { return turn.Ask.ID == request.ID && turn.Agent == agent })
	if index < 0 {
		return turnState{}, errors.New("the request was deleted")
	}
	turn := turns[index]
	state := turnState{ended: turn.Outcome != "" && tx.Has(turn.Said), outcome: turn.Outcome}
	if turn.Started && turn.Outcome == "" {
		state.interim = saidSince(tx, request, agent, startOf(turn, turns))
	}
	if said, found := talk.Get(tx, turn.Said); found {
		state.said = said
		state.row = rows.Message(tx, said)
	}
	lastWords, found := talk.Get(tx, turn.LastWords)
	if found && lastWords.Stream == request.Stream {
		state.row.Text = lastWords.Text + "\n\n" + state.row.Text
	}
	return state, nil
}

// startOf returns the clock after which a running turn began: that of its request, or of the end of the turn that it waited for.
func startOf(turn agents.Turn, all []agents.Turn) room.Clock {
	start := turn.Ask.Clock
	for _, other := range all {
		if other.Agent == turn.Agent && other.Started {
			start = max(start, other.Ended)
		}
	}
	return start
}

// saidSince returns the newest of what an agent has posted in a request's thread after a clock.
func saidSince(tx *store.Tx, request room.Event, agent room.Mention, since room.Clock) []talk.Message {
	const newest = 10
	page, _ := talk.Page(tx, talk.Where{Space: request.Stream.Space, Thread: request.Root()}, nil, newest)
	return slices.DeleteFunc(page, func(message talk.Message) bool {
		return !message.Shown() || message.Person != agent.Person || message.Agent != agent.Agent || message.Clock <= since
	})
}

// currentStep says what the agent with a name does or waits for in a thread. It is empty if that is not known.
func (a Asker) currentStep(name string, thread room.ID) (string, error) {
	for _, waiting := range a.Agents.Approvals.Waiting() {
		row := rows.Approval(a.Store.Rules(), a.Store.Me(), waiting)
		if row.Agent == name && row.Thread == thread {
			return row.String() + "\nAnswer in the TUI, or with one of those commands.", nil
		}
	}
	all, err := rows.Agents(a.Store, a.Agents)
	if err != nil {
		return "", err
	}
	for _, row := range all {
		for _, turn := range row.Turns {
			if row.Name == name && turn.Thread == thread {
				return strings.TrimSuffix(turn.Step, "…") + "…", nil
			}
		}
	}
	return "", nil
}
