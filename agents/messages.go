package agents

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// This file has what agents and their machines write outside a turn's answer, and the rate that limits it.

// Speaker is the agent's name under which a machine tells how work goes.
const Speaker = "team"

// ErrRate is the refusal of a message past an agent's rate.
var ErrRate = errors.New("wait a little")

// recent holds when each agent's turns and messages of the last minute began, in milliseconds.
var recent = store.NewTable[[]int64]("agents.recent")

// Notice has this machine tell a message's thread something, once for a key.
func Notice(tx *store.Tx, in room.Event, key string, message room.Message) (room.ID, error) {
	message.Text = text.Head(message.Text, room.MaxText)
	message.Notice = true
	draft := room.Said.Draft(room.Header{Stream: in.Stream, Thread: in.Root(), Agent: Speaker}, message).Keyed(key)
	draft.Insist = true
	posted, err := tx.Write(draft)
	return posted.ID, err
}

// Post writes an agent's message outside its answers, within its rate. It notifies the people that it names, and wakes no agent.
func (a *Agents) Post(tx *store.Tx, agent string, where talk.Where, words, key string) (room.Event, error) {
	if err := room.CheckText(words); err != nil {
		return room.Event{}, err
	}
	if err := Spend(tx, agent); err != nil {
		return room.Event{}, err
	}
	message := room.Message{Text: words}
	for _, name := range talk.Names(words) {
		named, err := a.Roster.Resolve(tx, name)
		isPerson := err == nil && named.Agent == ""
		if isPerson && !slices.Contains(message.Mentions, named) && len(message.Mentions) < room.MaxMentions {
			message.Mentions = append(message.Mentions, named)
		}
	}
	header := room.Header{Stream: room.TalkIn(where.Space), Thread: where.Thread, Agent: agent}
	return tx.Write(room.Said.Draft(header, message).Keyed(key))
}

// Spend counts a message against the rate of one of your agents. Past that rate it fails with ErrRate.
func Spend(tx *store.Tx, agent string) error {
	rate := rateOf(tx, agent)
	if len(lastMinute(tx, agent)) >= rate {
		return fmt.Errorf("%s may write %d messages a minute; %w", room.Speaker(tx.Me().Handle, agent), rate, ErrRate)
	}
	countUse(tx, agent)
	return nil
}

func rateOf(tx *store.Tx, agent string) int { return tx.Rules().Restraint(tx.Me().ID, agent).Rate() }

// countUse counts a turn or a message against an agent's rate.
func countUse(tx *store.Tx, agent string) {
	recent.Put(tx, []byte(agent), append(lastMinute(tx, agent), tx.Now().UnixMilli()))
}

func lastMinute(tx *store.Tx, agent string) []int64 {
	uses, _ := recent.Get(tx, []byte(agent))
	return slices.DeleteFunc(uses, func(at int64) bool { return tx.Now().Sub(time.UnixMilli(at)).Abs() >= time.Minute })
}

// rateDelay returns how long an agent's rate keeps its next turn waiting.
func rateDelay(tx *store.Tx, agent string) time.Duration {
	uses := lastMinute(tx, agent)
	rate := rateOf(tx, agent)
	if len(uses) < rate {
		return 0
	}
	return time.UnixMilli(uses[len(uses)-rate]).Add(time.Minute).Sub(tx.Now())
}
