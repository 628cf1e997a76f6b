package work

import (
	"errors"
	"fmt"
	"strings"

	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

func (d Deps) registerMoves(r *serve.Registry) {
	serve.Do(r, api.Undo, d.undo)
	serve.Do(r, api.UpdateWork, func(req *serve.Request, in api.ThreadInput) error { return d.move(req, in.ID, work.Update) })
	r.AddFollower(work.RequestFollower())
	r.Workers.Add("moves of branches", d.mover().Run)
}

func (d Deps) mover() work.Mover { return work.Mover{Store: d.Store, Agents: d.Agents, Log: d.Log} }

func (d Deps) agentFor(piece work.Piece) (agent room.Mention, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		agent, err = work.AgentFor(tx, piece)
		return err
	})
	return agent, err
}

func (d Deps) findPiece(req *serve.Request, id string) (piece work.Piece, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		piece, err = caller.FindWork(req, tx, id)
		return err
	})
	return piece, err
}

// undo takes back what was done last to a thread's work: a discard, or else a change to its branch.
func (d Deps) undo(req *serve.Request, in api.ThreadInput) error {
	piece, err := d.findPiece(req, in.ID)
	if err != nil {
		return err
	}
	if piece.State != work.Discarded {
		return d.move(req, in.ID, work.Undo)
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) { return "The work is open again.", work.Restore(tx, piece) })
}

// move asks the machine that has a thread's branch to move it, and waits for the outcome unless that machine is offline.
func (d Deps) move(req *serve.Request, id string, move work.Move) error {
	state, err := d.findState(req, id)
	if err != nil {
		return err
	}
	if state.piece.Branch.ByHand {
		return d.moveHandedBack(req, state, move)
	}
	var piece work.Piece
	var asked room.Event
	err = d.Store.Update(func(tx *store.Tx) (err error) {
		piece, err = caller.FindWork(req, tx, id)
		if err != nil {
			return err
		}
		asked, err = work.Request(tx, piece, move, req.Key+" "+string(move))
		return err
	})
	if err != nil {
		return err
	}
	outcome, isAnswered, err := d.awaitOutcome(req, asked, piece.Branch.Maker.Device)
	if err != nil {
		return err
	}
	if !isAnswered {
		req.Hintf("%s's machine has the branch, and is offline. It will do that when it is back, unless the work has moved on.",
			d.Store.Rules().Handle(piece.Branch.Maker.Person))
		return nil
	}
	return d.report(req, piece, outcome)
}

// moveHandedBack moves work whose newest change is a person's.
func (d Deps) moveHandedBack(req *serve.Request, state threadState, move work.Move) error {
	if err := work.CheckOpen(state.piece); err != nil {
		return err
	}
	switch {
	case !state.mayFinish:
		return errors.New("only the person who asked for that work, or one who has made some of it, may do that")
	case state.isAtWork():
		return workspace.ErrAtWork
	}
	own, err := d.Agents.Checkout(req.Context, state.message.Event, state.title)
	if err != nil {
		return err
	}
	outcome, err := d.mover().MoveCheckout(req.Context, state.piece, own, move)
	if err != nil {
		return err
	}
	return d.report(req, state.piece, outcome)
}

// report tells the caller what came of a move.
func (d Deps) report(req *serve.Request, piece work.Piece, outcome work.Outcome) error {
	switch {
	case outcome.ConflictsWith != "":
		return d.offerConflict(req, piece, outcome.ConflictsWith, outcome.Files)
	case outcome.Refused:
		return errors.New(text.Line(outcome.Words))
	default:
		req.Hint(text.Line(outcome.Words))
	}
	return nil
}

func (d Deps) awaitOutcome(req *serve.Request, asked room.Event, machine room.DeviceID) (outcome work.Outcome, isAnswered bool, err error) {
	err = req.Watch(func() (bool, error) {
		err := d.Store.View(func(tx *store.Tx) error {
			outcome, isAnswered = work.OutcomeOf(tx, asked, machine)
			return nil
		})
		isOffline := machine != d.Store.Device() && !d.Asker.Online()[machine]
		return isAnswered || isOffline, err
	})
	return outcome, isAnswered, err
}

// offerConflict asks whether the agent is to resolve a conflict between its branch and another, and then asks it to.
func (d Deps) offerConflict(req *serve.Request, piece work.Piece, other string, files []string) error {
	worker, err := d.agentFor(piece)
	if err != nil {
		return fmt.Errorf("the branch conflicts with %s in %s, and %w", text.Line(other), listFiles(files), err)
	}
	agent := roster.NameOf(d.Store.Rules(), worker)
	other = asCode(other)
	list := asCode(strings.Join(files, ", "))
	const question = "The branch conflicts with %s in %s, and nothing was changed. Ask %s to resolve that?"
	if err := req.Confirmf(question, other, list, agent); err != nil {
		return err
	}
	words := fmt.Sprintf("@%s Run `git merge %s`, and resolve its conflicts in `%s`. Keep what both sides meant.", agent, other, list)
	_, err = d.Asker.Sender.Send(req, post.Message{To: api.Where{Thread: piece.Thread.Thread.String()}, Message: room.Message{Text: words}})
	if err == nil {
		req.Hintf("Asked %s to resolve it.", agent)
	}
	return err
}

// asCode returns a name, which may be another machine's, as it can stand between backticks.
func asCode(name string) string { return strings.ReplaceAll(text.Clip(name, maxListed), "`", "'") }
