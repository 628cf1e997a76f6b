package agents

import (
	"errors"
	"fmt"
	"time"

	"teamroom/agents/workspace"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// lentPerDay is how many turns other people may have of this machine in a day.
const lentPerDay = 50

// queueEntry is a request to one of this machine's agents, from its arrival until its turn has ended.
type queueEntry struct {
	// Seq is that of the message or the task.
	Seq   store.Seq
	Agent string
	// Begun is set with the turn.start event, and the others at the spawn. Found
	// with no turn running, they tell of a crash.
	Begun, Spawned bool
	Process        proc.Process
}

func (e queueEntry) key() []byte { return append(e.Seq.Key(), e.Agent...) }

var (
	queue = store.NewTable[queueEntry](store.Bound + "agents.queue")
	// lentTurns counts other people's turns, by day.
	lentTurns = store.NewTable[int]("agents.lent")
)

// queueFollower puts each request to one of this machine's agents in the queue.
func queueFollower() store.Follower {
	return store.Follower{
		Name:  "agents",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && len(askedAgents(c.Event)) > 0 },
		Act: func(tx *store.Tx, c store.Change) error {
			for _, agent := range askedAgents(c.Event) {
				entry := queueEntry{Seq: c.Seq, Agent: agent.Agent}
				_, queued := queue.Get(tx, entry.key())
				if !queued && agent.Device == tx.Device() && agent.Person == tx.Me().ID {
					queue.Put(tx, entry.key(), entry)
				}
			}
			return nil
		},
	}
}

// pending is an entry of the queue with what the room now says of it.
type pending struct {
	entry queueEntry
	Turn
	// asker is whose turn it counts as: its signer, or whom the owner's own machine acts for.
	asker room.PersonID
	// withdrawn says that the message was deleted or no longer counts.
	withdrawn bool
	// halt is why the turn must not go on, if it must not.
	halt error
	// beforeRestore says that the turn may have been taken before the store was
	// restored, which only another machine can tell.
	beforeRestore bool
	// early says that a task came before events that it needs.
	early bool
	// delay is how long the agent's rate keeps the turn waiting.
	delay time.Duration
	// screenOpen says that the owner has the agent's own screen open on the request's conversation. The delay is then until the next look.
	screenOpen bool
	// reply is the request as a running turn is offered it, and tooLate why it no longer counts as an answer, if so.
	reply   reply
	tooLate string
}

// isDismissed reports whether the request is a reply that is to end with no turn: it came too late, or was stopped while it waited.
func (p pending) isDismissed() bool {
	return p.tooLate != "" || p.reply.request.Steers && !p.StoppedBy.IsZero()
}

// inspect returns what the room now says of an entry of the queue.
func inspect(tx *store.Tx, entry queueEntry) pending {
	ask := tx.At(entry.Seq)
	agent := room.Mention{Person: tx.Me().ID, Agent: entry.Agent, Device: tx.Device()}
	for _, t := range Turns(tx, ask.Event) {
		if t.Ask.ID != ask.ID || t.Agent != agent {
			continue
		}
		origin, _ := tx.Event(t.Origin())
		originToCome := origin.ID.IsZero()
		originStands := origin.Shown() && origin.Stream == ask.Stream && origin.Kind == room.Said.Kind() && origin.Agent == ""
		if !originToCome && !originStands {
			continue
		}
		p := pending{
			entry: entry, Turn: t, asker: ask.Person, halt: checkRights(tx, t),
			beforeRestore: ask.Clock <= tx.Restored(), early: originToCome, delay: rateDelay(tx, entry.Agent),
		}
		if !entry.Begun {
			p.reply = asReply(tx, t)
			p.tooLate = whyTooLate(tx, p.reply)
		}
		if p.asker == agent.Person {
			p.asker = origin.Person
		}
		if !t.StoppedBy.IsZero() {
			p.halt = stopReason("Stopped by " + tx.Rules().Person(t.StoppedBy).Handle + ".")
		}
		return p
	}
	return pending{
		entry: entry, Turn: Turn{Ask: ask, Agent: agent}, withdrawn: true, halt: stopReason("Stopped, as the request was taken back."),
	}
}

// checkRights says why a turn may not go on, by the rules as they stand now.
func checkRights(tx *store.Tx, t Turn) error {
	state := tx.Rules()
	me := tx.Me()
	if !state.Active(tx.Device()) {
		return stopReason(fmt.Sprintf("Stopped, as %s's machine is no longer in the team.", me.Handle))
	}
	verdict := spaces.Judge(tx, talk.Where{Space: t.Ask.Stream.Space, Thread: t.Ask.Root()}, "")
	if verdict != rules.Counts {
		return stopReason(fmt.Sprintf("Stopped, as %s's agents cannot answer here: %s.", me.Handle, verdict))
	}
	// A task needs the rights of its signer and of whoever first asked.
	if err := checkAsker(tx, t, t.Ask.Header); err != nil {
		return err
	}
	origin, _ := tx.Event(t.Origin())
	return checkAsker(tx, t, origin.Header)
}

// checkAsker says why the writer of an event may no longer ask for a turn. One that has not arrived has no writer yet.
func checkAsker(tx *store.Tx, t Turn, by room.Header) error {
	if by.Person.IsZero() {
		return nil
	}
	state := tx.Rules()
	me := tx.Me().ID
	asker := state.Handle(by.Person)
	mayAskAny := state.May(by.Person, rules.Ask, tx.Now())
	mayAskThis := state.MayAsk(by.Person, me, t.Agent.Agent)
	switch {
	case !state.Serves(by.Device, t.Ask.Stream):
		return stopReason(fmt.Sprintf("Stopped, as %s is no longer here.", asker))
	case mayAskAny != rules.Counts && by.Person != me:
		return stopReason(fmt.Sprintf("Stopped, as %s may not ask: %s.", asker, mayAskAny))
	case mayAskThis != rules.Counts:
		return stopReason(fmt.Sprintf("Stopped, as %s.", mayAskThis))
	}
	return nil
}

func dayKey(tx *store.Tx) []byte { return []byte(tx.Now().Format(time.DateOnly)) }

// Budget is how many more turns this machine takes for other people today.
func Budget(tx *store.Tx) int {
	taken, _ := lentTurns.Get(tx, dayKey(tx))
	return lentPerDay - taken
}

func countLentTurn(tx *store.Tx) {
	taken, _ := lentTurns.Get(tx, dayKey(tx))
	lentTurns.Put(tx, dayKey(tx), taken+1)
}

// errOvertaken says that something happened while a request got its slot, so the scheduler must look again:
// another turn took the last of the agent's rate or took the request itself as a reply, or the owner opened the agent's screen.
var errOvertaken = errors.New("the request is not to start now")

// begin commits a turn's start, or returns why it may not have one.
func begin(tx *store.Tx, req *request) error {
	entry := queueEntry{Seq: req.Ask.Seq, Agent: req.agent(), Begun: true}
	queued, isQueued := queue.Get(tx, entry.key())
	if !isQueued {
		return errOvertaken
	}
	current := inspect(tx, queued)
	forOthers := req.asker != tx.Me().ID
	switch {
	case current.isDismissed():
		return errOvertaken
	case current.halt != nil:
		return current.halt
	case current.delay > 0 || workspace.ScreenIsOpen(tx, req.workspaceSpec()):
		return errOvertaken
	case req.paused(tx):
		return refusal("Not taken, as the agent is paused.")
	case req.job.Kind == "":
		return refusal("Not taken, as its machine's teamroom is too old to know that task.")
	case forOthers && Budget(tx) <= 0:
		return refusal(fmt.Sprintf("%s's agents have taken their %d turns for other people today. Ask again tomorrow.",
			tx.Me().Handle, lentPerDay))
	}
	if forOthers {
		countLentTurn(tx)
	}
	countUse(tx, req.agent())
	queue.Put(tx, entry.key(), entry)
	_, err := tx.Write(started.Draft(req.Header(), struct{}{}).Keyed(req.writeKey("start")))
	return err
}
