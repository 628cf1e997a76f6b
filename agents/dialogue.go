package agents

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"teamroom/agents/driver"
	"teamroom/internal/base/wake"
	"teamroom/internal/base/worker"
	"teamroom/room"
	"teamroom/room/store"
)

// dialogue is a turn's driver.Dialogue. It passes replies to the agent, and knows whether that is planning.
// Its questions are in asking.go.
type dialogue struct {
	request *request
	store   *store.Store
	changed *wake.Signal
	poster  *poster
	log     *slog.Logger
	// wordsOf returns a reply as the agent is given it.
	wordsOf func(context.Context, outgoingReply) (driver.Reply, error)
	// postRemarks posts what the agent has said so far.
	postRemarks func()
	// awaitSlot is slots.awaitFree, and stop ends the turn.
	awaitSlot func(ctx context.Context, taken func()) error
	stop      context.CancelCauseFunc

	// oneAtATime has the questions of an agent and its subagents wait for each other.
	oneAtATime chan struct{}

	mu sync.Mutex
	// run is set while the driver runs, in an attended turn.
	run *dialogueRun
	// teammates is the first reply of each person who has written to the agent, but for its owner and the asker.
	teammates []room.Event
	asking    askingState
	planning  bool
	plan      string
}

// dialogueRun is the dialogue of one run of the driver.
type dialogueRun struct {
	ctx context.Context
	// openToTeam says that others than the owner may write to the agent.
	openToTeam bool
	// offered is the replies that the run has been given.
	offered map[room.ID]reply
	// listening says that the driver takes replies, and unsent is those that it has yet to be given.
	listening bool
	unsent    []outgoingReply
	more      chan struct{}
	replies   chan driver.Reply
}

// outgoingReply is a message for the agent. With picturesOnly, its words have gone in as the answer to a question.
type outgoingReply struct {
	message      room.Event
	picturesOnly bool
}

// open begins the dialogue of a run of the driver, and returns what ends it. Replies that are not taken by then stay in the queue.
func (d *dialogue) open(ctx context.Context, openToTeam bool) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	run := &dialogueRun{
		ctx: ctx, openToTeam: openToTeam, offered: map[room.ID]reply{}, more: make(chan struct{}, 1), replies: make(chan driver.Reply),
	}
	d.update(func() { d.run = run })
	var sending sync.WaitGroup
	sending.Go(func() { d.sendReplies(run) })
	return func() {
		cancel()
		sending.Wait()
		d.update(func() { d.run = nil })
	}
}

// update makes a change, and wakes the scheduler and those who watch.
func (d *dialogue) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	d.changed.Fire()
}

// has reports whether the turn has been given a reply, and may yet take it.
func (d *dialogue) has(id room.ID) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.run == nil {
		return false
	}
	_, found := d.run.offered[id]
	return found
}

// offer gives the turn a reply, and reports whether it has accepted that. One that it has not is offered again after any change.
func (d *dialogue) offer(r reply) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	run := d.run
	if run == nil || run.ctx.Err() != nil || !r.fromOwner && !run.openToTeam {
		return false
	}
	switch d.asking.fit(r) {
	case answersQuestion:
		d.accept(r)
		d.asking.answerWith(r)
		return true
	case replacesQuestion:
		d.stop(errMovedOn)
		return false
	case waitsForQuestion:
		return false
	case apartFromQuestion:
	}
	if !r.mayJoin || !run.listening {
		return false
	}
	d.accept(r)
	run.send(outgoingReply{message: r.Ask.Event})
	return true
}

// accept records a reply as given. Its writer counts from now on, as the agent may act on it before the driver says that it is taken.
func (d *dialogue) accept(r reply) {
	d.run.offered[r.Ask.ID] = r
	writer := r.Ask.Person
	isKnown := slices.ContainsFunc(d.teammates, func(e room.Event) bool { return e.Person == writer })
	if !r.fromOwner && writer != d.request.asker && !isKnown {
		d.teammates = append(d.teammates, r.Ask.Event)
	}
}

// send adds a reply to those that the driver is to be given. The caller holds the dialogue's lock.
func (r *dialogueRun) send(out outgoingReply) {
	r.unsent = append(r.unsent, out)
	select {
	case r.more <- struct{}{}:
	default:
	}
}

// sendReplies gives the driver each reply in order, until its run ends. Fetching one's pictures can take a while.
func (d *dialogue) sendReplies(run *dialogueRun) {
	for {
		select {
		case <-run.more:
		case <-run.ctx.Done():
			return
		}
		for _, out := range d.takeUnsent(run) {
			words, err := d.wordsOf(run.ctx, out)
			if err != nil {
				d.log.Info("a reply is not given to the running turn", "why", err)
				continue
			}
			select {
			case run.replies <- words:
			case <-run.ctx.Done():
				return
			}
		}
	}
}

func (d *dialogue) takeUnsent(run *dialogueRun) []outgoingReply {
	d.mu.Lock()
	defer d.mu.Unlock()
	unsent := run.unsent
	run.unsent = nil
	return unsent
}

// Replies implements driver.Dialogue.
func (d *dialogue) Replies() <-chan driver.Reply {
	var replies chan driver.Reply
	d.update(func() {
		if d.run != nil {
			d.run.listening = true
			replies = d.run.replies
		}
	})
	return replies
}

// Taken implements driver.Dialogue.
func (d *dialogue) Taken(id string) {
	run, r := d.findOffered(id)
	if run == nil {
		return
	}
	// Left in the queue, the reply would be delivered again. So a failure, as on a full disk, is tried again while the turn lasts.
	worker.Retry(run.ctx, d.log, "saving that a reply was taken", func(context.Context) error { return d.saveTaken(r) })
}

// findOffered returns the reply with a driver.Reply's id, and its run. That is nil if there is no such reply.
func (d *dialogue) findOffered(id string) (*dialogueRun, reply) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.run == nil {
		return nil, reply{}
	}
	for offeredID, r := range d.run.offered {
		if offeredID.String() == id {
			return d.run, r
		}
	}
	return nil, reply{}
}

// saveTaken ends a reply's request. A teammate's counts as one of the day's lent turns, unless the agent asked for it.
func (d *dialogue) saveTaken(r reply) error {
	return d.store.Update(func(tx *store.Tx) error {
		_, isQueued := queue.Get(tx, queueEntry{Seq: r.Ask.Seq, Agent: r.Agent.Agent}.key())
		if isQueued && !r.fromOwner && r.request.Answers.IsZero() {
			countLentTurn(tx)
		}
		return endReply(tx, r.Turn, Answered)
	})
}

// steeredBy returns the first reply of each teammate who has written to the agent in this turn, besides its asker.
func (d *dialogue) steeredBy() []room.Event {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.teammates)
}

// Planning implements driver.Dialogue.
func (d *dialogue) Planning() { d.update(func() { d.planning = true }) }

// Planned implements driver.Dialogue.
func (d *dialogue) Planned(plan string) {
	d.update(func() {
		d.planning = true
		d.plan = plan
	})
}

// isPlanning reports whether the turn is in plan mode.
func (d *dialogue) isPlanning() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.planning
}

// givenPlan returns the plan that the driver has given, if it has.
func (d *dialogue) givenPlan() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.plan
}
