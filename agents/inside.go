package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// What an agent does through teamroom's tools: within a turn, or where its owner started it by hand.

// Inside is a turn, as its own processes and its edits are known to be of it.
type Inside struct {
	Turn
	Team  room.ID
	Kind  driver.Kind
	Asker room.PersonID
	// Tree is its worktree, and Session the same for all turns of its conversation.
	Tree, Session string
	turn          *turn
}

// inside needs the machine's mu.
func (t *turn) inside() *Inside {
	return &Inside{t.Turn, t.agents.store.Rules().Team, t.kind, t.asker, t.tree, string(t.kind) + t.desk(), t}
}

// Inside returns the turn that a process descends from, or else has the token of, or nil.
func (m *Machine) Inside(pid int, token string) *Inside {
	if !m.Busy() {
		return nil
	}
	lineage := proc.Lineage(pid)
	m.mu.Lock()
	defer m.mu.Unlock()
	var found *Inside
	for t := range m.turns {
		if slices.Contains(lineage, t.process) {
			return t.inside()
		} else if t.token() == proc.TurnVariable+"="+token {
			found = t.inside()
		}
	}
	return found
}

// Apart reports whether its conversation ends with it.
func (i *Inside) Apart() bool { return i.turn.apart() }

// Guard is the variables that hold git in its processes. Outside a turn there are none.
func (i *Inside) Guard(ctx context.Context) (proc.Env, error) {
	if i == nil {
		return nil, nil
	}
	at, err := i.turn.deskNow()
	if err != nil {
		return nil, err
	}
	git, err := i.turn.gitAccess(ctx, at)
	return git.Env, err
}

// OpenSandbox returns a box for a command that outlives a lent turn, with some more variables. It is nil for any other turn, and
// where the owner lets commands run without one. The caller closes it.
func (i *Inside) OpenSandbox(ctx context.Context, variables ...string) (*sandbox.Box, error) {
	if i == nil || i.Kind != driver.Lent {
		return nil, nil
	}
	gate := sandbox.Gate{Ask: func(ctx context.Context, host string) error {
		where := talk.Where{Space: i.Ask.Stream.Space, Thread: i.Ask.Root()}
		return i.turn.agents.Consent(ctx, Approval{Permission: driver.HostPermission(host), Agent: i.Agent.Agent, Where: where, Asker: i.Asker})
	}}
	at, err := i.turn.deskNow()
	if err != nil {
		return nil, err
	}
	return i.turn.openSandbox(ctx, at, gate, variables...)
}

// Offer implements driver.Host.
func (t *turn) Offer(tools []driver.Tool) {
	t.agents.machine.update(func() { t.tools = tools })
}

// Tools returns those that the turn's driver has added to teamroom's server. Outside a turn there are none.
func (i *Inside) Tools() []driver.Tool {
	if i == nil {
		return nil
	}
	m := i.turn.agents.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	return i.turn.tools
}

// Permit asks the owner, as for anything else that the turn would do.
func (i *Inside) Permit(ctx context.Context, p driver.Permission) error { return i.turn.Permit(ctx, p) }

// Post writes an agent's message outside its answers, within its rate. It tells the people that it names, and wakes no agent.
func (a *Agents) Post(tx *store.Tx, agent string, w talk.Where, words, key string) (room.Event, error) {
	m := room.Message{Text: words}
	for _, name := range talk.Names(words) {
		if named, err := a.Resolve(tx, name); err == nil && named.Agent == "" && !slices.Contains(m.Mentions, named) && len(m.Mentions) < room.MaxMentions {
			m.Mentions = append(m.Mentions, named)
		}
	}
	if err := cmp.Or(room.CheckText(words), Spend(tx, agent)); err != nil {
		return room.Event{}, err
	}
	return tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread, Agent: agent}, m).Keyed(key))
}

// ErrRate is the refusal of a message past an agent's rate.
var ErrRate = errors.New("wait a little")

// Spend counts a message against the rate of one of your agents.
func Spend(tx *store.Tx, agent string) error {
	said, rate := lastMinute(tx, agent), tx.Rules().Restraint(tx.Me().ID, agent).Rate()
	if len(said) >= rate {
		return fmt.Errorf("%s may write %d messages a minute; %w", room.Speaker(tx.Me().Handle, agent), rate, ErrRate)
	}
	recent.Put(tx, []byte(agent), append(said, tx.Now().UnixMilli()))
	return nil
}

// Relay offers an agent's question to another agent, as a hand-off. Within a turn that is for its asker to allow, and else for the owner.
func Relay(tx *store.Tx, within *Inside, question room.Event, to room.Mention) error {
	h := room.Header{Stream: question.Stream, Thread: question.Root(), Target: question.ID, Agent: question.Agent}
	if within != nil {
		h = within.Header()
	}
	_, err := tx.Write(passed.Draft(h, passing{to, question.ID}))
	return errors.Join(err, MayAsk(tx, question.Stream.Space, to))
}

// Consent is Permit for what is no turn's. It waits until ctx ends, and at most an hour.
func (a *Agents) Consent(ctx context.Context, p Approval) error {
	b := &approval{Approval: p, verdict: make(chan error, 1)}
	b.ID, b.Since = newApprovalID(), time.Now()
	if a.allowedUnasked(b.Approval) {
		return nil
	}
	a.machine.update(func() { a.loose = append(a.loose, b) })
	defer a.machine.update(func() { a.loose = slices.DeleteFunc(a.loose, func(c *approval) bool { return c == b }) })
	select {
	case verdict := <-b.verdict:
		return verdict
	case <-time.After(approvalLife):
		return errors.New("its owner did not answer within an hour")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
