package team

import (
	"log/slog"
	"path/filepath"
	"slices"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/calls/speech"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s Shared) callSettings() calls.Settings {
	c := s.Settings.Config()
	return calls.Settings{
		Programs: speech.Programs{
			Env: s.Env, Folder: filepath.Join(s.Home, "data"), Models: filepath.Join(s.Home, "models"), Transcriber: c.Transcriber, Voice: c.Voice, Vocabulary: c.Vocabulary,
		},
		Microphone: c.Microphone, Speaker: c.Speaker, Write: c.WriteWords, Hands: c.RaiseHands, Read: c.ReadAgents,
	}
}

// crew is the team's agents, as calls need them.
type crew struct{}

func (crew) Roster(tx *store.Tx) []room.Mention { return roster.List(tx) }

func (crew) Notice(tx *store.Tx, in room.Event, key string, m room.Message) (room.ID, error) {
	return agents.Notice(tx, in, key, m)
}

func (crew) Assign(tx *store.Tx, message room.Event, agent room.Mention, job calls.Job, key string) (room.Event, error) {
	if err := roster.MayAsk(tx, message.Stream.Space, agent); err != nil {
		return room.Event{}, err
	}
	title := map[calls.Job]string{calls.HandJob: "Listen to the call", calls.NotesJob: "Write the call's notes"}[job]
	return agents.Assign(tx, message, agents.Task{To: agent, Job: string(job), Title: title}, key)
}

// wireCalls gives a team its calls, and its agents their part in them.
func (t *Team) wireCalls(phone *calls.Phone, log *slog.Logger) {
	t.Calls = &calls.Calls{Phone: phone, Store: t.Store, Net: t.Mesh, Crew: crew{}, Log: log}
	t.Notes = notes.Desk{Store: t.Store, State: t.requestState, Notice: agents.Notice, Say: func(tx *store.Tx, w talk.Where, words string, about room.ID, key string) (room.Event, error) {
		e, err := t.sayAbout(tx, w, room.Message{Text: words}, about, key)
		if err != nil {
			return e, err
		}
		return e, huddle.Agree(tx, e, huddle.Terms{})
	}}
	t.Agents.Context.Add("calls", func(tx *store.Tx, turn agents.Turn) string {
		origin, _ := tx.Event(turn.Origin())
		return calls.Quote(tx, turn.Ask.Event, turn.Ask.Person, origin.Person)
	})
	always := func(brief string) func(*store.Tx, agents.Turn) string {
		return func(*store.Tx, agents.Turn) string { return brief }
	}
	thread := func(turn agents.Turn) room.Header {
		h := turn.Header()
		h.Target = room.ID{}
		return h
	}
	// What is spoken may be misheard, or another's voice, so these only read.
	t.Agents.RegisterJob(string(calls.AnswerJob), agents.Job{Kind: driver.Review, Aimed: true, Brief: always(calls.AnswerBrief)})
	t.Agents.RegisterJob(string(calls.HandJob), agents.Job{
		Kind: driver.Review, Quiet: true, Brief: always(calls.HandBrief),
		Take: func(tx *store.Tx, turn agents.Turn, answer string) (string, error) {
			if turn.Ask.Device == tx.Device() {
				tx.After(func() { t.Calls.Raise(turn.Agent.Agent, answer) })
			}
			return "", nil
		},
	})
	t.Agents.RegisterJob(string(calls.NotesJob), agents.Job{
		Kind: driver.AnswersOnly, Quiet: true,
		Brief: func(tx *store.Tx, turn agents.Turn) string { return notes.Brief(tx, thread(turn)) },
		Vet:   func(_ *store.Tx, _ agents.Turn, answer string) error { return notes.Vet(answer) },
		Take: func(tx *store.Tx, turn agents.Turn, answer string) (string, error) {
			return notes.Take(tx, thread(turn), turn.Ask.ID, answer)
		},
	})
}

// requestState says how a request to an agent, a huddle, a goal or a decision stands.
func (t *Team) requestState(tx *store.Tx, request room.ID) notes.State {
	e, here := tx.Event(request)
	turns := slices.DeleteFunc(agents.Turns(tx, e.Event), func(t agents.Turn) bool { return t.Task.Job == agents.ReviewJob })
	over := len(turns) > 0 && !slices.ContainsFunc(turns, agents.Turn.Open)
	done := slices.ContainsFunc(turns, func(t agents.Turn) bool { return t.Outcome == agents.Answered })
	if h, together := t.Huddles.Fold(tx, request); together {
		switch over = h.Over; h.Sort {
		case huddle.Goal:
			g := goal.Fold(h)
			done = g.Ready || g.Plan.Met != ""
		case huddle.Decision:
			done = len(decide.Fold(tx, h).Winners()) == 1
		}
	}
	switch {
	case done:
		return notes.Done
	case over || here && !e.Shown():
		return notes.Failed
	case slices.ContainsFunc(turns, func(t agents.Turn) bool { return t.Started }):
		return notes.Working
	}
	return notes.Handed
}
