package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/internal/base/proc"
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
	// Begun is set with the turn.start event, and the others at the spawn. Found
	// with no turn running, they tell of a crash.
	Begun, Spawned bool
	Process        proc.Process
}

func (r request) key() []byte { return append(r.Seq.Key(), r.Agent...) }

var (
	queue = store.NewTable[request](store.Bound + "agents.queue")
	// lent counts other people's turns, by day.
	lent = store.NewTable[int]("agents.lent")
	// recent holds when each agent's turns of the last minute began, in milliseconds.
	recent = store.NewTable[[]int64]("agents.recent")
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
	asker    room.PersonID
	// early says that a task came before events that it needs.
	early bool
	// rest is how long the agent's rate keeps it waiting.
	rest time.Duration
}

func look(tx *store.Tx, r request) pending {
	ask := tx.At(r.Seq)
	agent := room.Mention{Person: tx.Me().ID, Agent: r.Agent, Device: tx.Device()}
	for _, t := range Turns(tx, ask.Event) {
		if origin, _ := tx.Event(t.Origin()); t.Ask.ID == ask.ID && t.Agent == agent && (origin.ID.IsZero() || origin.Shown() && origin.Stream == ask.Stream && origin.Kind == room.Said.Kind() && origin.Agent == "") {
			p := pending{request: r, Turn: t, halt: forbidden(tx, t), doubtful: ask.Clock <= tx.Restored(), early: origin.ID.IsZero(), asker: ask.Person}
			if p.asker == agent.Person {
				p.asker = origin.Person
			}
			if begun, rate := lastMinute(tx, r.Agent), tx.Rules().Restraint(agent.Person, r.Agent).Rate(); len(begun) >= rate {
				p.rest = time.UnixMilli(begun[len(begun)-rate]).Add(time.Minute).Sub(tx.Now())
			}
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
	// A task needs the rights of its signer and of whoever first asked.
	origin, _ := tx.Event(t.Origin())
	for _, by := range []room.Header{t.Ask.Header, origin.Header} {
		switch asker, may := state.Handle(by.Person), state.May(by.Person, rules.Ask, tx.Now()); {
		case by.Person.IsZero():
		case !state.Serves(by.Device, t.Ask.Stream):
			return stop(fmt.Sprintf("Stopped, as %s is no longer here.", asker))
		case may != rules.Counts && by.Person != me.ID:
			return stop(fmt.Sprintf("Stopped, as %s may not ask: %s.", asker, may))
		case state.MayAsk(by.Person, me.ID, t.Agent.Agent) != rules.Counts:
			return stop(fmt.Sprintf("Stopped, as %s.", state.MayAsk(by.Person, me.ID, t.Agent.Agent)))
		}
	}
	return nil
}

// schedule brings the turns in line with the queue, after any change.
func (a *Agents) schedule(ctx context.Context) error {
	// The turns are listed first: one that ends leaves the queue and then the list.
	running := a.running()
	all, err := store.Read(a.store, func(tx *store.Tx) (all []pending) {
		for _, r := range queue.All(tx) {
			p := look(tx, r)
			if ready := a.jobs[p.Task.Job].Ready; !p.early && !p.Begun {
				p.early = ready != nil && !ready(tx, p.Turn) || slices.ContainsFunc(p.Task.Bundles, func(id room.ID) bool { return !tx.Has(id) })
			}
			all = append(all, p)
		}
		return all
	})
	if err = errors.Join(err, a.offer()); err != nil || ctx.Err() != nil || a.store.Rules().Outdated() != nil {
		return err
	}
	var waiting []pending
	rest := time.Hour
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
		case !a.live.CaughtUp(p.Ask.Stream) || p.early && p.halt == nil:
			waiting = append(waiting, p)
		case p.withdrawn || p.Started || p.Outcome != "":
			// A start that this queue does not know of came from a peer: this
			// machine ran the turn before its store was restored.
			err = errors.Join(err, a.store.Update(func(tx *store.Tx) error {
				queue.Delete(tx, p.key())
				return nil
			}))
		case p.rest > 0 && p.halt == nil:
			waiting, rest = append(waiting, p), min(rest, p.rest)
		case p.halt == nil && a.machine.special(p.request.Agent) && slices.ContainsFunc(waiting, func(w pending) bool { return w.request.Agent == p.request.Agent && !w.early }):
			waiting = append(waiting, p) // a specialist's turns keep their order
		case !a.start(ctx, p, p.halt):
			waiting = append(waiting, p)
		}
	}
	if rest < time.Hour {
		a.alarm.Reset(rest)
	}
	a.publish(waiting)
	a.share()
	return err
}

func lastMinute(tx *store.Tx, agent string) []int64 {
	begun, _ := recent.Get(tx, []byte(agent))
	return slices.DeleteFunc(begun, func(at int64) bool { return tx.Now().Sub(time.UnixMilli(at)).Abs() >= time.Minute })
}

// Budget is how many more turns this machine takes for other people today.
func Budget(tx *store.Tx) int {
	n, _ := lent.Get(tx, []byte(tx.Now().Format(time.DateOnly)))
	return lentPerDay - n
}

// errResting says that another turn took the last of the agent's rate meanwhile.
var errResting = errors.New("resting")

// begin commits a turn's start, or returns why it may not have one.
func (t *turn) begin(tx *store.Tx) error {
	p := look(tx, t.request)
	switch others := t.asker != tx.Me().ID; {
	case p.halt != nil:
		return p.halt
	case p.rest > 0:
		return errResting
	case tx.Rules().Restraint(tx.Me().ID, t.request.Agent).Paused():
		return refusal("Not taken, as the agent is paused.")
	case t.job.Kind == "":
		return refusal("Not taken, as its machine's teamroom is too old to know that task.")
	case others && Budget(tx) <= 0:
		return refusal(fmt.Sprintf("%s's agents have taken their %d turns for other people today. Ask again tomorrow.", tx.Me().Handle, lentPerDay))
	case others:
		lent.Put(tx, []byte(tx.Now().Format(time.DateOnly)), lentPerDay-Budget(tx)+1)
	}
	recent.Put(tx, []byte(t.request.Agent), append(lastMinute(tx, t.request.Agent), tx.Now().UnixMilli()))
	begun := t.request
	begun.Begun = true
	queue.Put(tx, begun.key(), begun)
	_, err := tx.Write(started.Draft(t.Header(), struct{}{}).Keyed(t.key("start")))
	return err
}
