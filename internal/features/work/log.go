package work

import (
	"errors"
	"fmt"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/worklog"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxLoggedRequest is how many columns of its request head a turn's log.
const maxLoggedRequest = 200

// loggedTurn is a turn with what the room says of it. Its row has no steps yet.
type loggedTurn struct {
	agents.Turn
	row api.TurnLog
	// answer is the turn's last message, if hasAnswer.
	answer    talk.Message
	hasAnswer bool
	owner     string
}

func (d Deps) log(req *serve.Request, in api.LogInput) ([]api.TurnLog, error) {
	var turns []loggedTurn
	err := d.Store.View(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		for _, turn := range d.Agents.Trace(tx, message.Event) {
			if !in.Only || turn.Said == message.ID || turn.Origin() == message.ID {
				turns = append(turns, readTurn(tx, turn.Turn))
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(turns) == 0 && in.Only:
		return nil, errors.New("that message is neither a request to an agent nor its answer; without --only, all of its thread's turns show")
	case len(turns) == 0:
		return nil, errors.New("no agent has been asked in that thread")
	}
	var all []api.TurnLog
	for _, turn := range turns {
		log, note := d.logOf(req, turn)
		turn.row.Steps = rows.LogSteps(log)
		turn.row.Note = note
		all = append(all, turn.row)
	}
	return all, nil
}

func readTurn(tx *store.Tx, turn agents.Turn) loggedTurn {
	state := tx.Rules()
	logged := loggedTurn{Turn: turn, owner: state.Handle(turn.Agent.Person), row: api.TurnLog{
		ID: turn.Ask.ID, Answer: turn.Said, Agent: roster.NameOf(state, turn.Agent), Asker: state.Handle(turn.Ask.Person),
		Request: text.Clip(rows.Preview(turn.Words(tx)), maxLoggedRequest), Outcome: string(turn.Outcome),
	}}
	switch {
	case turn.Outcome == "" && turn.Started:
		logged.row.Outcome = "running"
	case turn.Outcome == "":
		logged.row.Outcome = "queued"
	}
	answer, found := talk.Get(tx, turn.Said)
	if found && answer.Stream == turn.Ask.Stream && answer.Device == turn.Agent.Device && !answer.Erased() {
		logged.answer = answer
		logged.hasAnswer = true
		logged.row.Turn = rows.TurnSummary(answer.Summary)
	}
	return logged
}

// logOf returns as much of a turn's log as can be had here, and a sentence about what it lacks.
func (d Deps) logOf(req *serve.Request, turn loggedTurn) (log worklog.Log, note string) {
	log, runsHere := d.Agents.StepsSoFar(turn.Turn)
	switch {
	case runsHere || !turn.Started:
		return log, ""
	case turn.Outcome == "":
		return log, "Until the turn has ended, its log is on " + turn.owner + "'s machine alone."
	case turn.Said.IsZero():
		return log, "The turn left no message, and so no log."
	case !turn.hasAnswer:
		return log, "Its log went with its answer, which was deleted."
	case turn.answer.Summary == nil:
		return lastCommands(turn.answer), "Its machine kept no log of the turn."
	}
	log, err := d.Agents.Steps(req.Context, turn.answer)
	switch {
	case err != nil:
		return lastCommands(turn.answer), fmt.Sprintf("Its whole log cannot be shown: %v.", err)
	case log.Withheld:
		return log, "This was " + turn.owner + "'s own turn, so its output is only on the machine that ran it."
	case len(log.Steps) == 0:
		return log, "It read, edited and ran nothing."
	}
	return log, ""
}

// lastCommands returns the lines that an answer itself has of its turn's commands.
func lastCommands(answer talk.Message) worklog.Log {
	var log worklog.Log
	for _, line := range answer.Log {
		log.Steps = append(log.Steps, worklog.Step{Kind: worklog.Note, Subject: line})
	}
	return log
}
