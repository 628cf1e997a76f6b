package board

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	allRows = math.MaxInt
	// maxNeedColumns is how much of a question a row has.
	maxNeedColumns = 120
)

// approvals has the owner of each agent that waits to be allowed something, by its thread. No event tells of those.
type approvals map[talk.Where]room.PersonID

func (d Deps) approvals() (approvals, error) {
	statuses, err := d.Agents.Statuses()
	waiting := approvals{}
	for _, status := range statuses {
		for _, activity := range status.Doing {
			if activity.State == agents.Waiting && activity.Asks.IsZero() {
				waiting[talk.Where{Space: activity.Space, Thread: activity.Thread}] = status.Agent.Person
			}
		}
	}
	return waiting, err
}

// listing is some pieces in the order of the board. It reads a thread's messages only for the rows that are asked for.
type listing struct {
	tx        *store.Tx
	entries   []entry
	conflicts map[talk.Where][]work.Conflict
}

type entry struct {
	*work.Piece
	group api.WorkGroup
	// needsApproval says that it waits for its agent's owner to allow a step.
	needsApproval bool
}

func newListing(tx *store.Tx, pieces []work.Piece, waiting approvals) listing {
	board := listing{tx: tx, conflicts: work.ConflictsAmong(pieces)}
	me := tx.Me().ID
	for i := range pieces {
		next := entry{Piece: &pieces[i]}
		owner, isHeld := waiting[next.Thread]
		// Of two that it waits for, you are the one that matters to you.
		if isHeld && next.IsOpen() && (next.State != work.Waiting || owner == me) {
			next.State = work.Waiting
			next.WaitingFor = owner
			next.needsApproval = true
		}
		next.group = groupOf(*next.Piece, me)
		board.entries = append(board.entries, next)
	}
	slices.SortFunc(board.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.Updated, a.Updated))
	})
	return board
}

func groupOf(piece work.Piece, you room.PersonID) api.WorkGroup {
	switch {
	case !piece.IsOpen():
		return api.GroupEnded
	case piece.State == work.Waiting && piece.WaitingFor == you:
		return api.GroupNeedsYou
	case piece.State == work.Waiting:
		return api.GroupWaiting
	case piece.State == work.Queued || piece.State == work.Working:
		return api.GroupWorking
	case piece.State == work.Ready:
		return api.GroupReady
	case piece.State == work.PullRequest:
		return api.GroupInReview
	}
	return api.GroupStopped
}

// rows returns at most some of the first rows.
func (l listing) rows(most int) []api.Work {
	all := []api.Work{}
	for _, listed := range l.entries[:min(len(l.entries), most)] {
		all = append(all, l.row(listed))
	}
	return all
}

func (l listing) row(listed entry) api.Work {
	state := l.tx.Rules()
	me := l.tx.Me().ID
	root, _ := talk.RootOf(l.tx, listed.Thread) // one that has yet to arrive has no title
	row := api.Work{
		ID: listed.Thread.Thread, Title: rows.Title(root), Space: spaces.Name(state, listed.Thread.Space, me), SpaceID: listed.Thread.Space,
		Agent: roster.NameOf(state, listed.Agent), Asker: state.Handle(listed.Asker), WorkStatus: rows.WorkStatus(l.tx, *listed.Piece),
		Branch: listed.Branch.Branch, PullRequest: listed.PullRequest, Updated: rows.JSONTime(listed.UpdatedAt()),
		Group: listed.group, Mine: listed.IsOf(me) || listed.WaitingFor == me, Need: l.need(listed),
	}
	for _, conflict := range l.conflicts[listed.Thread] {
		row.Conflicts = append(row.Conflicts, api.WorkConflict{ID: conflict.Thread, Files: conflict.Files})
	}
	return row
}

// need says what a piece waits for, or how far its goal is.
func (l listing) need(listed entry) string {
	if listed.needsApproval {
		return "a step needs approval"
	}
	question, found := talk.Get(l.tx, listed.Question)
	switch {
	case found && question.Question != nil && question.Question.Plan:
		return "a plan needs approval"
	case found && question.Question != nil:
		return "asks: " + text.Clip(rows.Preview(agents.Question{Question: *question.Question}.WithoutOptions(question.Text)), maxNeedColumns)
	case listed.State == work.Waiting && listed.Steps > 0:
		return "a step is stuck"
	case listed.State == work.Waiting:
		return "its planner has a question"
	case listed.State == work.Working && listed.Steps > 0:
		return fmt.Sprintf("%d of %d steps merged", listed.Merged, listed.Steps)
	}
	return ""
}
