package calls

import (
	"slices"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// registerJobs gives a team's agents their jobs in a call, and the transcript of a call whose thread they work in.
// What is spoken may be misheard, or another's voice, so no job may do more than read.
func registerJobs(team *agents.Agents, teamCalls *calls.Calls) {
	team.Context.Add("calls", func(tx *store.Tx, turn agents.Turn) string {
		origin, _ := tx.Event(turn.Origin())
		return calls.Quote(tx, turn.Ask.Event, turn.Ask.Person, origin.Person)
	})
	team.RegisterJob(string(calls.AnswerJob), agents.Job{Kind: driver.Review, Aimed: true, Brief: fixedBrief(calls.AnswerBrief)})
	team.RegisterJob(string(calls.HandJob), agents.Job{
		Kind:  driver.Review,
		Quiet: true,
		Brief: fixedBrief(calls.HandBrief),
		Take: func(tx *store.Tx, turn agents.Turn, answer string) (string, error) {
			if turn.Ask.Device == tx.Device() {
				tx.After(func() { teamCalls.Raise(turn.Agent.Agent, answer) })
			}
			return "", nil
		},
	})
	team.RegisterJob(string(calls.NotesJob), agents.Job{
		Kind:  driver.AnswersOnly,
		Quiet: true,
		Brief: func(tx *store.Tx, turn agents.Turn) string { return notes.Brief(tx, threadOf(turn)) },
		Vet:   func(_ *store.Tx, _ agents.Turn, answer string) error { return notes.Vet(answer) },
		Take: func(tx *store.Tx, turn agents.Turn, answer string) (string, error) {
			return notes.Take(tx, threadOf(turn), turn.Ask.ID, answer)
		},
	})
}

func fixedBrief(brief string) func(*store.Tx, agents.Turn) string {
	return func(*store.Tx, agents.Turn) string { return brief }
}

// threadOf returns the header of an event in a turn's thread that is about no message.
func threadOf(turn agents.Turn) room.Header {
	header := turn.Header()
	header.Target = room.ID{}
	return header
}

// crew is the calls.Crew of a team.
type crew struct{}

var jobTitles = map[calls.Job]string{calls.HandJob: "Listen to the call", calls.NotesJob: "Write the call's notes"}

func (crew) Roster(tx *store.Tx) []room.Mention { return roster.List(tx) }

func (crew) Notice(tx *store.Tx, in room.Event, key string, message room.Message) (room.ID, error) {
	return agents.Notice(tx, in, key, message)
}

func (crew) Assign(tx *store.Tx, message room.Event, agent room.Mention, job calls.Job, key string) (room.Event, error) {
	if err := roster.MayAsk(tx, message.Stream.Space, agent); err != nil {
		return room.Event{}, err
	}
	return agents.Assign(tx, message, agents.Task{To: agent, Job: string(job), Title: jobTitles[job]}, key)
}

// requests is the notes.Requests of a team. A request is for an agent, a huddle, a goal or a decision.
type requests struct {
	agents     *agents.Agents
	composer   compose.Composer
	foldHuddle func(*store.Tx, room.ID) (huddle.Huddle, bool)
}

func (r requests) Check(tx *store.Tx, item notes.Item, to string) error {
	if _, err := r.agents.Address(tx, talk.Where{Space: item.Space}, to); err != nil {
		return err
	}
	return huddle.Address(tx, item.Space, &room.Message{Text: to + " " + item.Text})
}

func (r requests) Send(tx *store.Tx, where talk.Where, words string, about room.ID, key string) (room.Event, error) {
	outgoing := compose.Outgoing{Where: where, Message: room.Message{Text: words}, Key: key, About: about, Generated: true}
	request, err := r.composer.Send(tx, outgoing)
	if err != nil {
		return request, err
	}
	return request, huddle.Agree(tx, request, huddle.Terms{})
}

func (requests) Notice(tx *store.Tx, in room.Event, key string, message room.Message) (room.ID, error) {
	return agents.Notice(tx, in, key, message)
}

func (r requests) State(tx *store.Tx, request room.ID) notes.State {
	message, isStored := tx.Event(request)
	turns := slices.DeleteFunc(agents.Turns(tx, message.Event), func(turn agents.Turn) bool { return turn.Task.Job == agents.ReviewJob })
	over := len(turns) > 0 && !slices.ContainsFunc(turns, agents.Turn.Open)
	done := slices.ContainsFunc(turns, func(turn agents.Turn) bool { return turn.Outcome == agents.Answered })
	if begun, isHuddle := r.foldHuddle(tx, request); isHuddle {
		over = begun.Over
		switch begun.Sort {
		case huddle.Goal:
			pursued := goal.Fold(begun)
			done = pursued.Ready || pursued.Plan.Met != ""
		case huddle.Decision:
			done = len(decide.Fold(tx, begun).Winners()) == 1
		}
	}
	switch {
	case done:
		return notes.Done
	case over || isStored && !message.Shown():
		return notes.Failed
	case slices.ContainsFunc(turns, func(turn agents.Turn) bool { return turn.Started }):
		return notes.Working
	}
	return notes.Handed
}
