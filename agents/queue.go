package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/internal/proc"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// lentPerDay is how many turns other people may have of this machine in a day.
const lentPerDay = 50

// request is a mention of one of this machine's agents, from its arrival until
// its turn has ended.
type request struct {
	Seq   store.Seq // of the message
	Agent string
	// Begun is set with the turn.start event, and Process at the spawn. Found
	// with no turn running, they tell of a crash.
	Begun   bool
	Process proc.Process
}

func (r request) key() []byte { return append(r.Seq.Key(), r.Agent...) }

const (
	queue store.Table[request] = store.Bound + "agents.queue"
	// lent counts other people's turns, by day.
	lent store.Table[int] = "agents.lent"
	// recent holds when each agent's last hour of those began.
	recent store.Table[[]int64] = "agents.recent"
)

func follower() store.Follower {
	return store.Follower{
		Name:  "agents",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && len(calls(c.Event)) > 0 },
		Act: func(tx *store.Tx, c store.Change) error {
			for _, m := range calls(c.Event) {
				r := request{Seq: c.Seq, Agent: m.Agent}
				if _, there := queue.Get(tx, r.key()); !there && m.Device == tx.Device() && m.Person == tx.Me().ID {
					queue.Put(tx, r.key(), r)
				}
			}
			return nil
		},
	}
}

// pending is a request with what the room now says of it.
type pending struct {
	request
	Turn
	// withdrawn says that the message was deleted or no longer counts.
	withdrawn bool
	// halt is why the turn must not go on, if it must not.
	halt error
	// doubtful says that the turn may have been taken before the store was
	// restored, which only another machine can tell.
	doubtful bool
}

func look(tx *store.Tx, r request) pending {
	ask := tx.At(r.Seq)
	agent := room.Mention{Person: tx.Me().ID, Agent: r.Agent, Device: tx.Device()}
	for _, t := range Turns(tx, ask.Event) {
		if t.Ask.ID == ask.ID && t.Agent == agent {
			p := pending{request: r, Turn: t, halt: forbidden(tx, t), doubtful: ask.Clock <= tx.Restored()}
			if !t.StoppedBy.IsZero() {
				p.halt = stop("Stopped by " + tx.Rules().Person(t.StoppedBy).Handle + ".")
			}
			return p
		}
	}
	return pending{request: r, Turn: Turn{Ask: ask, Agent: agent}, withdrawn: true, halt: stop("Stopped, as the request was taken back.")}
}

// forbidden says why a turn may not go on, by the rules as they stand now.
func forbidden(tx *store.Tx, t Turn) error {
	state, me := tx.Rules(), tx.Me()
	if !state.Active(tx.Device()) {
		return stop(fmt.Sprintf("Stopped, as %s's machine is no longer in the team.", me.Handle))
	}
	answer := about(t.Ask.Event)
	answer.Team, answer.Device, answer.Person, answer.Kind, answer.Wall = state.Team, tx.Device(), me.ID, room.Said.Kind(), tx.Now().UnixMicro()
	if v := state.JudgeAt(answer, rules.Now); v != rules.Counts {
		return stop(fmt.Sprintf("Stopped, as %s's agents cannot answer here: %s.", me.Handle, v))
	}
	asker := state.Handle(t.Ask.Person)
	if !state.Serves(t.Ask.Device, t.Ask.Stream) {
		return stop(fmt.Sprintf("Stopped, as %s is no longer here.", asker))
	}
	if v := state.May(t.Ask.Person, rules.Ask, tx.Now()); v != rules.Counts && t.Ask.Person != me.ID {
		return stop(fmt.Sprintf("Stopped, as %s may not ask: %s.", asker, v))
	}
	if v := state.MayAsk(t.Ask.Person, me.ID, t.Agent.Agent); v != rules.Counts {
		return stop(fmt.Sprintf("Stopped, as %s.", v))
	}
	return nil
}

// schedule brings the turns in line with the queue, after any change.
func (a *Agents) schedule(ctx context.Context) error {
	// The turns are listed first: one that ends leaves the queue and then the list.
	running := a.running()
	all, err := store.Read(a.store, func(tx *store.Tx) (all []pending) {
		for _, r := range queue.All(tx) {
			all = append(all, look(tx, r))
		}
		return all
	})
	if err = errors.Join(err, a.offer()); err != nil || ctx.Err() != nil || a.store.Rules().Outdated() != nil {
		return err
	}
	var waiting []pending
	for _, p := range all {
		i := slices.IndexFunc(running, func(t *turn) bool { return t.request.Seq == p.Seq && t.request.Agent == p.request.Agent })
		switch {
		case i >= 0:
			if p.halt != nil {
				running[i].stop(p.halt)
			}
		case p.doubtful && !a.live.Met():
			waiting = append(waiting, p)
		case p.Begun && p.Outcome == "":
			a.start(ctx, p, errCutShort)
		case !a.live.CaughtUp(p.Ask.Stream):
			waiting = append(waiting, p)
		case p.withdrawn || p.Started || p.Outcome != "":
			// A start that this queue does not know of came from a peer: this
			// machine ran the turn before its store was restored.
			err = errors.Join(err, a.store.Update(func(tx *store.Tx) error {
				queue.Delete(tx, p.key())
				return nil
			}))
		case !a.start(ctx, p, p.halt):
			waiting = append(waiting, p)
		}
	}
	a.publish(waiting)
	return err
}

// spend counts a turn for another person against the day's budget and the agent's rate.
func (t *turn) spend(tx *store.Tx, rate int) error {
	today, agent := []byte(tx.Now().Format(time.DateOnly)), []byte(t.request.Agent)
	n, _ := lent.Get(tx, today)
	hour, _ := recent.Get(tx, agent)
	hour = slices.DeleteFunc(hour, func(at int64) bool { return tx.Now().Sub(time.Unix(at, 0)) >= time.Hour })
	switch {
	case n >= lentPerDay:
		return refusal(fmt.Sprintf("%s's agents have taken their %d turns for other people today. Ask again tomorrow.", tx.Me().Handle, lentPerDay))
	case rate > 0 && len(hour) >= rate:
		wait := time.Unix(hour[len(hour)-rate], 0).Add(time.Hour).Sub(tx.Now())
		return refusal(fmt.Sprintf("It takes %s an hour for other people. Ask again here in %s.", text.Count(rate, "turn", "turns"), room.Duration(wait.Truncate(time.Minute)+time.Minute)))
	}
	lent.Put(tx, today, n+1)
	recent.Put(tx, agent, append(hour, tx.Now().Unix()))
	return nil
}

// begin commits a turn's start, or returns why it may not have one.
func (t *turn) begin(tx *store.Tx) error {
	if halt := look(tx, t.request).halt; halt != nil {
		return halt
	}
	limits := tx.Rules().Restraint(tx.Me().ID, t.request.Agent)
	if limits.Paused() {
		return refusal("Not taken, as the agent is paused.")
	}
	if t.ask.Person != tx.Me().ID {
		if err := t.spend(tx, limits.Rate()); err != nil {
			return err
		}
	}
	begun := t.request
	begun.Begun = true
	queue.Put(tx, begun.key(), begun)
	_, err := tx.Write(started.Draft(t.header(), struct{}{}).Keyed(t.key("start")))
	return err
}
