package huddle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Plain is the sort in which the lead takes the request, and the next best reviews.
var Plain = Sort{Name: All}

const (
	leadJob, secondJob = "lead", "second"
	nothing            = "NOTHING"
)

var leading = agents.Job{Kind: driver.Yours, Brief: func(*store.Tx, agents.Turn) string {
	return "Several agents were named, and you lead: take the whole request. Another may review what you do."
}}

var seconding = agents.Job{
	Kind: driver.Review, Quiet: true,
	Ready: func(tx *store.Tx, t agents.Turn) bool { return tx.Has(t.Task.After) },
	Brief: func(tx *store.Tx, t agents.Turn) string {
		answer, _ := talk.Get(tx, t.Task.After)
		if answer.Stream != t.Ask.Stream {
			answer = talk.Message{}
		}
		return fmt.Sprintf("%s leads, and has answered; you review. Speak only to fill a gap or mend an error. If there is none, answer with just %s. Its answer, quoted: %q",
			answer.Author(tx.Rules()), nothing, answer.Text)
	},
	Take: func(_ *store.Tx, _ agents.Turn, answer string) (string, error) {
		if strings.EqualFold(strings.Trim(answer, " .*`\n"), nothing) {
			return "", nil
		}
		return answer, nil
	},
}

func lead(tx *store.Tx, h Huddle) error {
	state, n := tx.Rules(), len(h.closes)
	words := roster.NameOf(state, h.Chosen[0].Agent) + " leads"
	if len(h.Chosen) > 1 {
		words += ", and " + roster.NameOf(state, h.Chosen[1].Agent) + " reviews"
	}
	words += "."
	if before := h.Tasks(leadJob); len(before) > 0 {
		words = roster.NameOf(state, before[len(before)-1].Agent) + " has dropped out. Now " + words
	}
	_, err := h.Notice(tx, fmt.Sprint("lead ", n), words, false)
	_, failed := agents.Assign(tx, h.Ask.Event, agents.Task{To: h.Chosen[0].Agent, Job: leadJob}, h.Key(leadJob, n))
	return errors.Join(err, failed, Cancel(tx, h.Turns...))
}

func follow(_ context.Context, s *Seat) (done bool, err error) {
	leads := s.Tasks(leadJob)
	if s.Over || !s.Keeps() || len(leads) == 0 {
		return s.Over, nil
	}
	led := leads[len(leads)-1]
	// Those that have not had their turn at it, and can be reached.
	var others []Bid
	err = s.Store.View(func(tx *store.Tx) error {
		others = slices.DeleteFunc(slices.Clone(s.Bids), func(b Bid) bool {
			return !s.Online[b.Agent.Device] || !s.MayAsk(tx, b.Agent) || slices.ContainsFunc(leads, func(t agents.Turn) bool { return t.Agent == b.Agent })
		})
		return nil
	})
	if err != nil {
		return false, err
	}
	switch vanished := led.Open() && s.Gone(led.Agent.Device); {
	case (vanished || led.Outcome == agents.Failed) && len(others) > 0:
		return false, s.Store.Update(func(tx *store.Tx) error { return s.choose(tx, others) })
	case vanished:
		return false, s.Tell(fmt.Sprint("vanished ", len(leads)), "The lead's machine is out of reach, and no other can take over. This goes on when one is back.")
	case led.Open():
		return false, nil
	}
	return false, s.Store.Update(func(tx *store.Tx) error {
		if led.Outcome == agents.Answered && len(s.Chosen) > 1 {
			// The reviewer that was named, unless it has gone and another is there.
			by := s.Chosen[1].Agent
			if len(others) > 0 && !slices.ContainsFunc(others, func(b Bid) bool { return b.Agent == by }) {
				by = others[0].Agent
			}
			task := agents.Task{To: by, Job: secondJob, After: led.Said}
			if led.Branch != (workspace.Branch{}) {
				task = agents.ReviewOf(led, by)
			}
			if _, err := agents.Assign(tx, s.Ask.Event, task, s.Key("review")); err != nil {
				return err
			}
		}
		return s.End(tx, "")
	})
}
