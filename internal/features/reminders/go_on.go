package reminders

import (
	"errors"
	"slices"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file offers to schedule the message that has an agent go on once its usage limit has reset.

func threadOf(turn agents.Turn) talk.Where {
	return talk.Where{Space: turn.Ask.Stream.Space, Thread: turn.Ask.Root()}
}

// timerFor returns the timer that is to have a turn's agent go on in its thread, if one is set.
func timerFor(tx *store.Tx, turn agents.Turn) (schedule.Timer, bool) {
	for _, timer := range schedule.Pending(tx) {
		if !timer.About.IsZero() && timer.Send == threadOf(turn) && timer.Text == turn.GoOnText(tx) {
			return timer, true
		}
	}
	return schedule.Timer{}, false
}

// offersToGoOn returns a card for each request of the owner's that waits for a usage limit to reset.
func (d Deps) offersToGoOn(api.Overview) ([]room.Card, error) {
	return store.Read(d.Store, func(tx *store.Tx) []room.Card {
		var cards []room.Card
		for _, turn := range agents.HeldByLimit(tx) {
			cards = append(cards, goOnCard(tx, turn))
		}
		return cards
	})
}

// goOnCard offers to go on, or once that is accepted says when it will be.
func goOnCard(tx *store.Tx, turn agents.Turn) room.Card {
	name := roster.NameOf(tx.Rules(), turn.Agent)
	card := room.Card{ID: "go on " + turn.Said.String(), Space: turn.Ask.Stream.Space, Thread: turn.Ask.Root()}
	goOn := api.Later.Action(api.LaterInput{AtReset: turn.Said.String()})
	timer, isSet := timerFor(tx, turn)
	switch {
	case isSet:
		card.ID = "going on " + timer.ID().String()
		card.Title = "Goes on " + schedule.Format(timer.Time(), tx.Now())
		card.Note = name + " is asked then, in your name."
		// It asks nothing, so all of it shows.
		card.Whole = true
		card.Actions = []room.Action{api.Unlater.Action(api.TimerInput{ID: timer.ID().String()}).Labelled("Cancel")}
	case turn.Resets().After(tx.Now()):
		when := schedule.Format(turn.Resets(), tx.Now())
		card.Title = "Go on " + when + "?"
		card.Note = "The usage limit of " + name + " resets then. This machine must be on to ask it."
		card.Actions = []room.Action{goOn.Labelled("Go on " + when)}
	default:
		card.Title = "Go on now?"
		card.Note = "The usage limit of " + name + " has reset."
		card.Actions = []room.Action{goOn.Labelled("Go on now")}
	}
	return card
}

// goOnAtReset schedules a message for each agent that a usage limit has stopped in a thread, unless one is scheduled.
func (d Deps) goOnAtReset(req *serve.Request, in api.LaterInput) (set []api.Timer, err error) {
	if in.Text != "" || in.Where != (api.Where{}) {
		return nil, api.UsageError("--at-reset takes no time, text or conversation")
	}
	err = d.Store.Update(func(tx *store.Tx) error {
		message, err := talk.Find(tx, in.AtReset)
		if err != nil {
			return err
		}
		held := slices.DeleteFunc(agents.HeldByLimit(tx), func(turn agents.Turn) bool { return turn.Ask.Root() != message.Root() })
		if len(held) == 0 {
			return errors.New("no request of yours in that thread waits for a usage limit to reset; ask the agent again there")
		}
		for _, turn := range held {
			timer, err := d.setGoOnTimer(tx, turn, req.Key)
			if err != nil {
				return err
			}
			set = append(set, timerRow(tx, timer))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	req.Hintf("It goes on %s, if this machine is on.", set[0].When)
	return set, nil
}

func (d Deps) setGoOnTimer(tx *store.Tx, turn agents.Turn, key string) (schedule.Timer, error) {
	timer, isSet := timerFor(tx, turn)
	if isSet {
		return timer, nil
	}
	timer = schedule.Timer{At: turn.LimitResets, Text: turn.GoOnText(tx), About: turn.Said, Send: threadOf(turn)}
	if err := d.CheckNames(tx, timer.Send, timer.Text); err != nil {
		return timer, err
	}
	return schedule.Set(tx, timer, key+turn.Said.String())
}
