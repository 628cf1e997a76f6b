package work

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Only the machine that has a branch can move it. So a person asks by an event, from any machine, and that machine answers by another.

const (
	requested room.KindOf[request] = "branch.request"
	// answered has its request as the target.
	answered room.KindOf[Outcome] = "branch.answer"
)

const (
	// requesterWaits is how long a requester is taken to wait for the outcome. A later refusal is posted in the thread.
	requesterWaits = 30 * time.Second
	maxRefusal     = 600
)

// Move is what can be done to a branch between turns.
type Move string

// The moves.
const (
	// Undo takes back the branch's last change: a turn, an update or an undo.
	Undo Move = "undo"
	// Update merges the default branch into it.
	Update Move = "update"
)

type request struct {
	Move Move `cbor:"1,keyasint"`
	// Commit is the branch's as the requester saw it.
	Commit string `cbor:"2,keyasint"`
}

// Outcome is what came of a request.
type Outcome struct {
	// Words says what was done, or why nothing was.
	Words   string `cbor:"1,keyasint"`
	Refused bool   `cbor:"2,keyasint,omitzero"`
	// ConflictsWith and Files are set if it was refused for a conflict with that branch.
	ConflictsWith string   `cbor:"3,keyasint,omitempty"`
	Files         []string `cbor:"4,keyasint,omitempty"`
}

func refusal(format string, args ...any) Outcome {
	return Outcome{Words: fmt.Sprintf(format, args...), Refused: true}
}

// CheckOpen says why a piece has no branch to go on with, if it has none.
func CheckOpen(piece Piece) error {
	switch {
	case piece.Branch.Commit == "":
		return agents.ErrNoChange
	case piece.Branch.Landed:
		return errors.New("that work has landed; ask the agent for a further change")
	case piece.State == Discarded:
		return errors.New("that work is discarded; `undo` gets it back for a week")
	}
	return nil
}

// Request asks the machine that has a piece's branch to move it.
func Request(tx *store.Tx, piece Piece, move Move, key string) (room.Event, error) {
	if err := CheckOpen(piece); err != nil {
		return room.Event{}, err
	}
	maker := piece.Branch.Maker
	switch {
	case maker.Agent == agents.Speaker:
		return room.Event{}, fmt.Errorf("%s is not for a goal's branch; ask an agent in its thread for the change", move)
	case !roster.Plans(tx, maker.Device):
		return room.Event{}, fmt.Errorf("%s's machine has the branch, and runs an older teamroom", tx.Rules().Handle(maker.Person))
	}
	return tx.Write(requested.Draft(markHeader(piece.Thread), request{Move: move, Commit: piece.Branch.Commit}).Keyed(key))
}

// OutcomeOf returns what a machine has answered to a request, if it has.
func OutcomeOf(tx *store.Tx, asked room.Event, by room.DeviceID) (Outcome, bool) {
	for _, e := range slices.Backward(marksOf(tx, threadOf(asked))) {
		if outcome, isAnswer := answered.Read(e); isAnswer && e.Target == asked.ID && e.Device == by {
			return outcome, true
		}
	}
	return Outcome{}, false
}

// openRequests holds the arrivals of those that this machine has yet to look at.
var openRequests = store.NewTable[store.Seq](store.Bound + "work.requests")

// RequestFollower notes each request.
func RequestFollower() store.Follower {
	return store.Follower{
		Name:  "work.requests",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && c.Kind == requested.Kind() && c.Agent == "" },
		Act: func(tx *store.Tx, c store.Change) error {
			openRequests.Put(tx, c.Seq.Key(), c.Seq)
			return nil
		},
	}
}

// Mover carries out the requests for this machine's branches.
type Mover struct {
	Store  *store.Store
	Agents *agents.Agents
	Log    *slog.Logger
}

// Run takes the requests in order, until ctx ends.
func (m Mover) Run(ctx context.Context) error {
	return m.Store.Changed().Until(ctx, func() (bool, error) {
		open, err := store.Read(m.Store, openRequests.All)
		for _, seq := range open {
			if err == nil {
				err = m.take(ctx, seq)
			}
		}
		return false, err
	})
}

// pendingMove is a request with all that its machine needs to carry it out.
type pendingMove struct {
	request
	asked room.Event
	piece Piece
	work  workspace.Work
	// isOurs says that this machine has the branch, and has not answered. refused is set if it must not be done.
	isOurs  bool
	refused *Outcome
}

func (m Mover) take(ctx context.Context, seq store.Seq) error {
	pending, err := store.Read(m.Store, func(tx *store.Tx) pendingMove { return m.inspect(tx, tx.At(seq).Event) })
	if err != nil {
		return err
	}
	var notice room.Message
	var outcome Outcome
	if pending.refused != nil {
		outcome = *pending.refused
	} else if pending.isOurs {
		notice, outcome = m.carryOut(ctx, pending)
	}
	return m.Store.Update(func(tx *store.Tx) error {
		openRequests.Delete(tx, seq.Key())
		if !pending.isOurs {
			return nil
		}
		return answer(tx, pending.asked, notice, outcome)
	})
}

func (m Mover) inspect(tx *store.Tx, asked room.Event) pendingMove {
	pending := pendingMove{asked: asked}
	pending.request, _ = requested.Read(asked)
	pending.piece, _ = Of(tx, threadOf(asked))
	maker := pending.piece.Branch.Maker
	_, isAnswered := OutcomeOf(tx, asked, tx.Device())
	pending.isOurs = maker.Device == tx.Device() && !isAnswered
	if !pending.isOurs {
		return pending
	}
	trees := m.Agents.AllWorkIn(tx, asked)
	index := slices.IndexFunc(trees, func(tree workspace.Work) bool { return tree.Tree.Branch == pending.piece.Branch.Branch })
	if index >= 0 {
		pending.work = trees[index]
	}
	switch {
	case index < 0 || pending.work.IsCheckout():
		pending.refused = new(refusal("its worktree is gone"))
	case !mayMove(tx, pending):
		pending.refused = new(refusal("only %s, or a teammate who asked for that work, may do that", tx.Me().Handle))
	case pending.Commit != pending.piece.Branch.Commit || !pending.piece.hasBranch() || pending.piece.State == Discarded:
		pending.refused = new(refusal("the work has moved on since that was asked; look at it again"))
	}
	return pending
}

// mayMove reports whether the requester is the owner, or has had a turn in the worktree and may still ask its agent.
func mayMove(tx *store.Tx, pending pendingMove) bool {
	person := pending.asked.Person
	maker := pending.piece.Branch.Maker
	if person == maker.Person {
		return true
	}
	hasAsked := slices.ContainsFunc(agents.Turns(tx, pending.asked), func(turn agents.Turn) bool {
		origin, _ := tx.Event(turn.Origin())
		return turn.Agent == maker && turn.Branch.Commit != "" && origin.Person == person
	})
	return hasAsked && pending.work.Shared && tx.Rules().MayAsk(person, maker.Person, maker.Agent) == rules.Counts
}

// carryOut moves the branch, and returns the notice that has it as it now is.
func (m Mover) carryOut(ctx context.Context, pending pendingMove) (room.Message, Outcome) {
	var (
		notice room.Message
		words  string
		err    error
	)
	switch pending.Move {
	case Undo:
		notice, err = pending.work.Undo(ctx, pending.piece.Branch.Revision)
		words = "Undid the last change to the branch. Its files are as they were before that, and `/undo` brings the change back."
	case Update:
		var merged string
		notice, merged, err = pending.work.Update(ctx)
		words = "Merged `" + merged + "` into the branch."
	default:
		return notice, refusal("the machine that has the branch runs an older teamroom")
	}
	if err != nil {
		return room.Message{}, m.explain(err)
	}
	return notice, Outcome{Words: words}
}

// MoveCheckout moves work that a person has handed back. That is done in the owner's own checkout of it, so that nobody's files
// change under their hands.
func (m Mover) MoveCheckout(ctx context.Context, piece Piece, checkout workspace.Work, move Move) (Outcome, error) {
	notice, outcome := m.carryOut(ctx, pendingMove{request: request{Move: move}, piece: piece, work: checkout})
	if notice.Revision == nil {
		return outcome, nil
	}
	notice.Text = outcome.Words + describe(*notice.Revision)
	return outcome, m.Store.Update(func(tx *store.Tx) error { return HandBack(tx, piece.Thread, notice) })
}

// HandBack posts the notice that has a person's own branch. It fails if the thread's work is no longer what that was made from.
func HandBack(tx *store.Tx, thread talk.Where, notice room.Message) error {
	piece, _ := Of(tx, thread)
	if piece.Branch.Commit != notice.Revision.Before {
		return workspace.ErrMovedOn
	}
	if agent := piece.Agent; agent.Agent != agents.Speaker && !roster.Plans(tx, agent.Device) {
		notice.Text += "\n\n" + tx.Rules().Handle(agent.Person) + "'s machine runs an older teamroom. " +
			"Until it is upgraded, its agents and its `land` go on without these changes."
	}
	notice.Notice = true
	notice.Mentions = piece.othersInvolved(tx.Me().ID)
	_, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(thread.Space), Thread: thread.Thread}, notice))
	return err
}

// explain words a failure. Git's own errors can name the owner's files, so they reach only the owner's log.
func (m Mover) explain(err error) Outcome {
	if conflict, conflicts := errors.AsType[worktree.BranchConflict](err); conflicts {
		return Outcome{
			Words: conflict.With + " conflicts with the branch", Refused: true, ConflictsWith: conflict.With, Files: firstFiles(conflict.Files),
		}
	}
	if errors.Is(err, worktree.ErrUpToDate) {
		return Outcome{Words: "The branch is up to date."}
	}
	m.Log.Info("a branch is not moved", "why", err)
	for _, known := range []error{
		workspace.ErrAtWork, workspace.ErrChangedByHand, workspace.ErrNoEarlier, workspace.ErrNotHandedBack, worktree.ErrInTheWay,
	} {
		if errors.Is(err, known) {
			return refusal("%v", known)
		}
	}
	if unfinished, isUnfinished := errors.AsType[worktree.Unfinished](err); isUnfinished {
		return refusal("%v; ask the agent to %s", unfinished, unfinished.Remedy)
	}
	return refusal("the branch could not be moved; %s's daemon.log says why", m.Store.Me().Handle)
}

// answer writes a request's outcome, after the notice that has the branch if that has moved.
func answer(tx *store.Tx, asked room.Event, notice room.Message, outcome Outcome) error {
	outcome.Words = text.Clip(outcome.Words, maxRefusal)
	requester := tx.Rules().Handle(asked.Person)
	switch {
	case notice.Revision != nil:
		notice.Text = outcome.Words + text.When(asked.Person != tx.Me().ID, " "+requester+" asked for that.") + describe(*notice.Revision)
	case outcome.Refused && tx.Now().Sub(asked.Said()) > requesterWaits:
		notice.Text = "Nothing was changed for " + requester + ", as " + outcome.Words + "."
		notice.Mentions = []room.Mention{{Person: asked.Person}}
	}
	if notice.Text != "" {
		if err := Notify(tx, threadOf(asked), notice); err != nil {
			return err
		}
	}
	draft := answered.Draft(room.Header{Stream: asked.Stream, Thread: asked.Thread, Target: asked.ID}, outcome)
	draft.Insist = true
	_, err := tx.Write(draft)
	return err
}

func describe(revision room.Revision) string {
	if revision.Files == 0 {
		return "\n\nThe branch now changes nothing."
	}
	files := text.Count(revision.Files, "file", "files")
	return fmt.Sprintf("\n\nThe branch now changes %s, +%d −%d.", files, revision.Added, revision.Removed)
}

// Notify posts a notice of what you have done with a thread's work. It is written whatever the space's rules, as the thing is done.
func Notify(tx *store.Tx, thread talk.Where, notice room.Message) error {
	notice.Notice = true
	draft := room.Said.Draft(room.Header{Stream: room.TalkIn(thread.Space), Thread: thread.Thread}, notice)
	draft.Insist = true
	_, err := tx.Write(draft)
	return err
}
