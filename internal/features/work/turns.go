package work

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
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

func (d Deps) review(req *serve.Request, in api.ReviewInput) (api.Sent, error) {
	agent, err := caller.FindAgent(req, d.Store, d.Agents, in.Agent)
	if err != nil {
		return api.Sent{}, err
	}
	message, err := d.findMessage(req, in.ID)
	if err != nil {
		return api.Sent{}, err
	}
	var request room.Event
	err = d.Store.Update(func(tx *store.Tx) error {
		piece, _ := work.Of(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()}) // with none there is no branch either
		request, err = agents.AskForReview(tx, req.Key, message.Event, agent, piece.Branch.Revision, piece.Branch.Bundles)
		return err
	})
	if err != nil {
		return api.Sent{}, err
	}
	d.Asker.WarnIfAway(req, request, agent)
	return rows.Sent(d.Store.Rules(), request), nil
}

func (d Deps) diff(req *serve.Request, in api.ThreadInput) (api.Text, error) {
	var (
		diff          agents.Diff
		found, atWork bool
	)
	err := d.Store.View(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		diff, found = agents.FindDiff(tx, message)
		atWork = len(agents.Unfinished(tx, message.Event)) > 0
		return nil
	})
	switch {
	case err != nil:
		return api.Text{}, err
	case !found && atWork:
		return api.Text{}, errors.New("an agent is still at work in that thread; its changes are shown once its turn ends, or you stop it")
	case !found:
		return api.Text{}, agents.ErrNoChange
	case atWork:
		req.Hint("An agent is at work in that thread. This lacks what it has changed since this answer.")
	}
	content, err := d.Attachments.ReadText(req, diff.Message, diff.File)
	return api.Text{Text: content}, err
}
