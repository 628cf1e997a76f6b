package agents

import (
	"context"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// RunningTurn is a turn under way on this machine, as other packages act in it: for
// the agent's own processes when they call teamroom, and for a job that conducts it.
type RunningTurn struct {
	Turn
	Team  room.ID
	Kind  driver.Kind
	Asker room.PersonID
	// Tree is the turn's worktree, and Session the same for all turns of its conversation.
	Tree, Session string

	turn *turn
}

// running returns the turn as it is placed by now.
func (t *turn) running() *RunningTurn {
	place := t.placement.get()
	return &RunningTurn{
		Turn: t.request.Turn, Team: t.store.Rules().Team, Kind: place.kind, Asker: t.request.asker,
		Tree: place.tree, Session: string(place.kind) + t.workspace.Key(), turn: t,
	}
}

// Isolated reports whether the turn's conversation ends with it.
func (r *RunningTurn) Isolated() bool { return r.turn.request.isolated() }

// IsSpecialist reports whether the turn is a specialist's.
func (r *RunningTurn) IsSpecialist() bool { return r.turn.request.isSpecialist }

// Secrets knows the secrets that the turn has come across.
func (r *RunningTurn) Secrets() text.Secrets { return r.turn.masker.known() }

// Permit asks the owner, as for anything else that the turn would do.
func (r *RunningTurn) Permit(ctx context.Context, step driver.Permission) error {
	return r.turn.permits.permit(ctx, step)
}

// Tools returns those that the turn's driver has added to teamroom's server. A nil turn has none.
func (r *RunningTurn) Tools() []driver.Tool {
	if r == nil {
		return nil
	}
	return r.turn.placement.get().tools
}

// GitEnv returns the variables that restrict git in the turn's processes. A nil turn has none.
func (r *RunningTurn) GitEnv(ctx context.Context) (proc.Env, error) {
	if r == nil {
		return nil, nil
	}
	record, err := r.turn.workspace.Load()
	if err != nil {
		return nil, err
	}
	git, err := r.turn.confinement.gitAccess(ctx, record)
	return git.Env, err
}

// OpenSandbox returns a box for a command that outlives a lent turn, with some more variables. It is nil for any
// other turn, and where the owner lets commands run without one. The caller closes it.
func (r *RunningTurn) OpenSandbox(ctx context.Context, variables ...string) (*sandbox.Box, error) {
	if r == nil || r.Kind != driver.Lent {
		return nil, nil
	}
	record, err := r.turn.workspace.Load()
	if err != nil {
		return nil, err
	}
	// The command may connect after the turn has ended, so its approvals are not the turn's.
	gate := sandbox.Gate{Ask: func(ctx context.Context, host string) error {
		return r.turn.broker.Ask(ctx, approval.Approval{
			Permission: driver.HostPermission(host), Agent: r.Agent.Agent, Where: r.turn.request.thread(), Asker: r.Asker,
		})
	}}
	return r.turn.confinement.openSandbox(ctx, record, gate, variables...)
}

// Exchange has the turn's engine answer some words in a fresh conversation, or with none
// the request. An answer that vet refuses is asked for once more.
func (r *RunningTurn) Exchange(ctx context.Context, words string, vet func(answer string) error) (string, error) {
	record, err := r.turn.workspace.Load()
	if err != nil {
		return "", err
	}
	if words != "" {
		record.Session = ""
	}
	return r.turn.exchange(ctx, record, words, vet)
}
