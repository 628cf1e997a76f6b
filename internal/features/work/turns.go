package work

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func queueRows(tx *store.Tx) []api.Queued {
	state := tx.Rules()
	all := []api.Queued{}
	for i, turn := range agents.Queue(tx) {
		all = append(all, api.Queued{
			Number:  i + 1,
			ID:      turn.Ask.ID,
			Agent:   roster.NameOf(state, turn.Agent),
			Asker:   state.Handle(turn.Ask.Person),
			Space:   spaces.Name(state, turn.Ask.Stream.Space, tx.Me().ID),
			Started: turn.Started,
			Text:    turn.Words(tx),
		})
	}
	return all
}

func (d Deps) cancel(req *serve.Request, in api.CancelInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		queue := agents.Queue(tx)
		number, err := strconv.Atoi(in.Number)
		if err != nil || number < 1 || number > len(queue) {
			return "", fmt.Errorf("the queue has no number %.20q; `teamroom queue` lists it", in.Number)
		}
		row := queueRows(tx)[number-1]
		_, err = agents.Cancel(tx, queue[number-1])
		return "Cancelled: " + strings.ReplaceAll(row.String(), "\t", "  "), err
	})
}

func (d Deps) trace(req *serve.Request, in api.ThreadInput) ([]api.Traced, error) {
	message, err := d.findMessage(req, in.ID)
	if err != nil {
		return nil, err
	}
	return store.Read(d.Store, func(tx *store.Tx) []api.Traced { return d.traceRows(tx, message.Event) })
}

func (d Deps) traceRows(tx *store.Tx, message room.Event) []api.Traced {
	state := tx.Rules()
	var all []api.Traced
	for _, turn := range d.Agents.Trace(tx, message) {
		row := api.Traced{
			ID:      turn.Ask.ID,
			Time:    turn.Ask.Said(),
			Agent:   roster.NameOf(state, turn.Agent),
			Asker:   state.Handle(turn.Ask.Person),
			Depth:   turn.Depth,
			Task:    turn.Task.Title,
			Outcome: cmp.Or(string(turn.Outcome), "not ended"),
			Answer:  turn.Said,
			Model:   turn.Model,
			Why:     turn.Why,
			Files:   turn.Files,
			Tokens:  turn.Tokens,
			Cost:    turn.Cost,
		}
		if turn.Depth > 0 {
			row.From = roster.NameOf(state, turn.From)
		}
		answer, found := talk.Get(tx, turn.Said)
		if found && answer.Stream == turn.Ask.Stream {
			row.Commands = answer.Log
		}
		all = append(all, row)
	}
	return all
}
