package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kballard/go-shellquote"

	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/agents/sessions"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// Whom an Order may name to hear of its end, besides a coding session.
const (
	toSelf  = "self"
	toOwner = "none"
)

// noTurn is a token of no turn. A process that has it cannot act as the owner.
const noTurn = proc.TurnVariable + "=none"

// maxTitle is how much of a session's title the owner is shown.
const maxTitle = 40

// Caller is who asks for a job: the owner, an agent that was started by hand, or a turn.
type Caller struct {
	// Agent is empty for the owner.
	Agent string
	// Session is the caller's coding session, if that is known, and Dir is its folder.
	Session, Dir string
	// Turn is nil unless the caller is a turn.
	Turn *CallingTurn
}

// CallingTurn is what the rules need to know of a turn that asks for a job.
type CallingTurn struct {
	// Origin is the message that the turn is for.
	Origin room.ID
	// Tree is its worktree, and Conversation is the same for all turns of its conversation.
	Tree, Conversation string
	// Lent says that it works for someone other than the owner, and Isolated that its conversation ends with it.
	Lent, Isolated bool
}

// conversation names the agent's conversation, as Job.By does. It is empty for the owner.
func (c Caller) conversation() string {
	if c.Turn != nil {
		return c.Turn.Conversation
	}
	if c.Agent == "" {
		return ""
	}
	return cmp.Or(c.Session, c.Agent+" in "+c.Dir)
}

func (c Caller) isLent() bool { return c.Turn != nil && c.Turn.Lent }

// Jobs returns those that the caller may list and stop, oldest first. An agent has only those of its own conversation.
func (c Caller) Jobs(tx *store.Tx) []Job {
	own := c.conversation()
	return slices.DeleteFunc(All(tx), func(job Job) bool { return own != "" && job.By != own })
}

// Order is a command that a caller wants run.
type Order struct {
	// Key is the request's. One job is run for it.
	Key     string
	Command []string
	// Dir is absolute.
	Dir string
	// Wake is what to do when it ends, and To who is told so: "self" or "", "none" for the owner, or a coding session.
	Wake, To string
}

// Plan is a job that the rules let its caller ask for. An agent's still needs Confine.
type Plan struct {
	Job Job
	// Promise tells the caller who will hear of its end.
	Promise string

	caller Caller
	// prompted is the coding session that the order named, if it named one.
	prompted *sessions.Session
}

// Plan checks an order, and decides who is to hear of its end. A lent turn runs commands only in its worktree, and for itself.
func (c Caller) Plan(order Order, findSession func(typed string) (sessions.Session, error)) (Plan, error) {
	plan := Plan{caller: c, Promise: "You will be notified when it ends."}
	plan.Job = Job{
		ID:      room.ID(room.Hash("job", []byte(order.Key))).Short(),
		Command: order.Command,
		Dir:     order.Dir,
		Wake:    text.Clip(order.Wake, sessions.MaxSteer),
		By:      c.conversation(),
	}

	to := cmp.Or(order.To, toSelf)
	if c.isLent() && (to != toSelf || !driver.Inside(c.Turn.Tree, order.Dir)) {
		return Plan{}, errors.New("this turn may run a command only in its worktree, and for itself")
	}
	switch to {
	case toOwner:
		return plan, nil
	case toSelf:
		return plan.wakingCaller()
	}

	session, err := findSession(to)
	if err != nil {
		return Plan{}, err
	}
	plan.Job.Session = session.ID
	plan.Promise = "That session will be told when it ends."
	plan.prompted = &session
	return plan, nil
}

// wakingCaller has the caller hear of the job's end, or the owner if the caller has no conversation to take up.
func (p Plan) wakingCaller() (Plan, error) {
	turn := p.caller.Turn
	if turn != nil && turn.Isolated {
		return Plan{}, errors.New("this turn cannot be taken up again, so run the command in your own shell")
	}
	if turn != nil {
		p.Job.Turn = Turn{Message: turn.Origin, Agent: p.caller.Agent}
	}
	if turn != nil || p.caller.Session != "" {
		p.Job.Session = p.caller.Session
		p.Promise = "You will be told when it ends, so end your turn now."
	} else if p.caller.Agent != "" {
		p.Promise = "Your session is not known, so your owner will be notified when it ends."
	}
	return p, nil
}

// Confiner is what a running turn gives a command that outlives it. A nil *agents.RunningTurn gives nothing.
type Confiner interface {
	GitEnv(ctx context.Context) (proc.Env, error)
	OpenSandbox(ctx context.Context, variables ...string) (*sandbox.Box, error)
}

// Confine returns the environment and the sandbox of an agent's job, once permit has had the owner allow it. The sandbox may
// be nil. The owner is shown no variable, so an agent sets none: keyless is the daemon's environment less the endpoints' keys.
func (p Plan) Confine(
	ctx context.Context, keyless proc.Env, turn Confiner, permit func(driver.Permission) error,
) (proc.Env, *sandbox.Box, error) {
	env := keyless
	if p.caller.isLent() {
		env = driver.Plain(env)
	}
	gitEnv, err := turn.GitEnv(ctx)
	if err != nil {
		return nil, nil, err
	}
	env = env.With(gitEnv...).With(noTurn)

	box, err := turn.OpenSandbox(ctx, p.Job.Mark(), noTurn)
	if err != nil {
		return nil, nil, err
	}
	if err := permit(p.permission(box)); err != nil {
		if box != nil {
			err = errors.Join(err, box.Close())
		}
		return nil, nil, err
	}
	return env, box, nil
}

// permission is what the owner is asked to allow.
func (p Plan) permission(box *sandbox.Box) driver.Permission {
	asked := driver.Permission{Tool: "Shell", Title: driver.RunCommand, Detail: p.Job.Line(), Sandbox: driver.Turn{Sandbox: box}.Held()}
	if p.caller.Turn == nil || p.Job.Dir != p.caller.Turn.Tree {
		asked.Detail = "cd " + shellquote.Join(p.Job.Dir) + " && " + asked.Detail
	}
	// The words for a session go in as a prompt. So they are shown, and under this title they are never allowed always.
	if session := p.prompted; session != nil {
		asked.Title = "Run a command, and then prompt a coding session"
		asked.Detail += fmt.Sprintf("\n\nThen %q, in %s, is told: %s", text.Clip(session.Title, maxTitle), session.Folder, p.Job.Wake)
	}
	return asked
}
