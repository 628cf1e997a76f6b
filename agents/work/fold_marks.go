package work

import (
	"slices"

	"teamroom/agents"
	"teamroom/room"
)

// This file has what each mark does to a piece, in its place among the turns.

func (f *folder) addMarksBefore(clock room.Clock) {
	for len(f.pending) > 0 && f.pending[0].Clock < clock {
		f.addMark(f.pending[0])
		f.pending = f.pending[1:]
	}
}

func (f *folder) addMark(e room.Event) {
	branch := f.piece.Branch
	switch e.Kind {
	case room.Said.Kind():
		f.addMessage(e)
	case proposed.Kind():
		f.addProposal(e)
	case checked.Kind():
		f.addChecks(e)
	case conflicted.Kind():
		compared, _ := conflicted.Read(e)
		if compared.Commit == branch.Commit && e.Device == branch.Maker.Device {
			f.piece.Conflicts = compared.With[:min(len(compared.With), maxCompared)]
		}
	case approved.Kind():
		commit, _ := approved.Read(e)
		if commit == branch.Commit && e.Agent == "" && !slices.Contains(f.piece.ApprovedBy, e.Person) {
			f.piece.ApprovedBy = append(f.piece.ApprovedBy, e.Person)
		}
	case resolved.Kind():
		if e.Agent == "" {
			f.resolved[e.Target], _ = resolved.Read(e)
			// One that is opened again is to be sent again.
			delete(f.sentBy, e.Target)
		}
	case landed.Kind():
		f.addLanding(e)
	}
}

func (f *folder) addMessage(e room.Event) {
	if revision, isRevision := revisionOf(e); isRevision {
		f.addRevision(e, revision)
		return
	}
	message, _ := room.Said.Read(e)
	if message.Anchor != nil {
		f.review.Comments = append(f.review.Comments, Comment{ID: e.ID})
		f.touch(e)
	}
	for _, comment := range message.Fixes {
		f.sentBy[comment] = e.ID
	}
}

// addRevision takes a move of the branch by the machine that has it, or a person's own work on its newest commit.
func (f *folder) addRevision(e room.Event, revision room.Revision) {
	earlier := f.piece.Branch
	maker := earlier.Maker
	if earlier.Commit == "" {
		maker = f.piece.Agent
	}
	counts := e.Device == maker.Device
	if revision.ByHand {
		// Of two that hand back at once the first counts, and the second has to merge that.
		counts = earlier.Commit != "" && revision.Before == earlier.Commit
		maker = room.Mention{Person: e.Person, Device: e.Device}
	}
	if !counts || e.Clock < earlier.Made {
		return
	}
	f.setBranch(Branch{Revision: revision, Maker: maker, Bundles: []room.ID{e.ID}, Made: e.Clock, Landed: earlier.Landed})
	f.review.Revisions[len(f.review.Revisions)-1].IsNotice = true
	f.touch(e)
	if f.piece.State == Ready || f.piece.State == Answered || revision.ByHand {
		f.piece.State = restingState(f.piece)
	}
}

func (f *folder) addLanding(e room.Event) {
	commit, _ := landed.Read(e)
	if commit == "" || commit != f.piece.Branch.Commit || e.Agent != "" || !f.review.MayFinish(f.piece, e.Person) {
		return
	}
	f.piece.Branch.Landed = true
	f.piece.State = Landed
	if f.piece.LandedBy.IsZero() {
		f.piece.LandedBy = e.Person
	}
	f.touch(e)
}

// settleComments gives each comment its state, by the turn that it was last sent to.
func (f *folder) settleComments(turns []agents.Turn) {
	turnOf := map[room.ID]agents.Turn{}
	for _, turn := range turns {
		turnOf[turn.Ask.ID] = turn
	}
	for i := range f.review.Comments {
		comment := &f.review.Comments[i]
		turn, wasSent := turnOf[f.sentBy[comment.ID]]
		switch {
		case f.resolved[comment.ID] || comment.IsCheck && !slices.Contains(f.piece.Checks.Reports, comment.ID):
			comment.State = CommentResolved
		case wasSent && turn.Open():
			comment.State = CommentSent
		case wasSent && turn.Outcome == agents.Answered && !f.review.IsUndone(turn.Said):
			comment.State = CommentAddressed
		default:
			comment.State = CommentOpen
		}
		if comment.State == CommentOpen && !comment.IsCheck {
			f.piece.Comments++
		}
	}
}
